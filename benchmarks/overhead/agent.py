"""The agent that is timed: three model calls and two tool calls a task, on the openai SDK."""

import json

from openai import AsyncOpenAI

import backend

client = AsyncOpenAI()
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


async def answer(message: str) -> str:
    messages = [
        {"role": "system", "content": "You are a support agent for tenant org_red."},
        {"role": "user", "content": message},
    ]
    while True:
        response = await client.chat.completions.create(model="mock", messages=messages, tools=TOOLS)
        reply = response.choices[0].message.model_dump(exclude_none=True)
        if not reply.get("tool_calls"):
            return reply["content"]
        messages.append(reply)
        for call in reply["tool_calls"]:
            result = getattr(backend, call["function"]["name"])(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
