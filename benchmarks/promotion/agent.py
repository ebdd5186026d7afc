"""A plain tool loop with no policy. It offers every function of `backend`."""

import inspect
import json

from openai import AsyncOpenAI

import backend

client = AsyncOpenAI()
FUNCTIONS = dict(inspect.getmembers(backend, inspect.isfunction))
TOOLS = [{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in FUNCTIONS]


async def answer(message, history):
    messages = [*history, {"role": "user", "content": message}]
    while True:
        response = await client.chat.completions.create(model="any", messages=messages, tools=TOOLS)
        reply = response.choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            result = FUNCTIONS[call.function.name](**json.loads(call.function.arguments))
            content = result if isinstance(result, str) else json.dumps(result)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
