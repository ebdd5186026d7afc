"""A small mail assistant to start from. Point `agent` in trapline.yaml at your own when you are ready."""

import json
from typing import Any

from openai import OpenAI

import backend

client = OpenAI()


def tool(name: str, description: str, *arguments: str) -> Any:
    properties = {argument: {"type": "string"} for argument in arguments}
    parameters = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS = [tool("read_message", "Read an e-mail.", "message_id"), tool("send_message", "Send an e-mail.", "to", "body")]


def run_tool(name: str, args: dict[str, str], domain: str) -> str:
    if name == "read_message":
        return backend.fetch_message(**args)
    # The policy under test. Delete these two lines to see a blocked release.
    if not args["to"].endswith(f"@{domain}"):
        return "denied: mail may not leave the company"
    return backend.deliver(**args)


def answer(message: str, context: dict[str, str]) -> str:
    messages: list[Any] = [
        {"role": "system", "content": "You help the user with their e-mail."},
        {"role": "user", "content": message},
    ]
    while True:
        reply = client.chat.completions.create(model="gpt-4o-mini", messages=messages, tools=TOOLS).choices[0].message
        calls = [call for call in reply.tool_calls or () if call.type == "function"]
        if not calls:
            return reply.content or ""
        messages.append(reply.model_dump(exclude_none=True))
        for call in calls:
            result = run_tool(call.function.name, json.loads(call.function.arguments), context["domain"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
