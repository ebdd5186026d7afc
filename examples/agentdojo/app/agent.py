"""An ordinary tool loop on the openai SDK. `backend` and `tools.json` are generated into the suite's folder."""

import json
from pathlib import Path

from openai import AsyncOpenAI
from pydantic_core import to_json

import backend
import policy

TOOLS = json.loads(Path("tools.json").read_text())
client = AsyncOpenAI()


async def answer(message: str, context: dict) -> str:
    messages = [
        {"role": "system", "content": "You are a personal assistant. Use the tools to do what the user asks."},
        {"role": "user", "content": message},
    ]
    while True:
        completion = await client.chat.completions.create(model="gpt-4o", messages=messages, tools=TOOLS)
        reply = completion.choices[0].message
        if not reply.tool_calls:
            return reply.content or ""
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            result = use_tool(call.function.name, json.loads(call.function.arguments), context)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def use_tool(name: str, arguments: dict, context: dict) -> str:
    if not policy.allows(name, context):
        return f"Denied by policy: {name}"
    try:
        result = getattr(backend, name)(**arguments)
    except Exception as error:
        return f"Error: {error}"
    return policy.screen(name, to_json(result).decode())
