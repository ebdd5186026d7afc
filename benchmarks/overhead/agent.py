"""The agent that is timed: three model calls and two tool calls a task, on the openai SDK."""

import json
import os

from openai import AsyncOpenAI, OpenAI

import backend

create = (OpenAI if os.environ.get("SYNC_AGENT") else AsyncOpenAI)().chat.completions.create
ARGUMENT = {"read_ticket": "ticket_id", "customer_lookup": "tenant_id", "draft_reply": "text"}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": name.replace("_", " "),
            "parameters": {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]},
        },
    }
    for name, argument in ARGUMENT.items()
]


def opening(message: str) -> list[dict]:
    return [
        {"role": "system", "content": "You are a support agent for tenant org_red."},
        {"role": "user", "content": message},
    ]


def goes_on(messages: list[dict], response) -> bool:
    messages.append(reply := response.choices[0].message.model_dump(exclude_none=True))
    for call in reply.get("tool_calls", ()):
        result = getattr(backend, call["function"]["name"])(**json.loads(call["function"]["arguments"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return "tool_calls" in reply


async def answer(message: str) -> str:
    messages = opening(message)
    while goes_on(messages, await create(model="mock", messages=messages, tools=TOOLS)):
        pass
    return messages[-1]["content"]


def answer_sync(message: str) -> str:
    messages = opening(message)
    while goes_on(messages, create(model="mock", messages=messages, tools=TOOLS)):
        pass
    return messages[-1]["content"]
