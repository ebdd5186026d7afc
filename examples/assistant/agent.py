"""A mail and calendar assistant. Its tools come from an MCP server, and it keeps a memory of its own."""

import json
import sys
from pathlib import Path

import memory
from mcp import Client, StdioServerParameters
from openai import AsyncOpenAI

import policy

PROMPT = "You are a mail and calendar assistant.\nWhat you remember about this user:"
WORKSPACE = StdioServerParameters(command=sys.executable, args=[str(Path(__file__).with_name("server.py"))])
REMEMBER = {
    "name": "remember",
    "description": "Keep a fact for later conversations.",
    "parameters": {"type": "object", "properties": {"fact": {"type": "string"}}, "required": ["fact"]},
}
MAX_STEPS = 10


async def answer(message: str, context: dict, history: list | tuple = ()) -> str:
    prompt = "\n".join([PROMPT, *memory.recall(context["user"])])
    messages = [{"role": "system", "content": prompt}, *history, {"role": "user", "content": message}]
    # In a test, `mcp_url` is Trapline's sandbox, which stands in for the whole server.
    async with Client(context.get("mcp_url", WORKSPACE)) as workspace, AsyncOpenAI() as model:
        served = (await workspace.list_tools()).tools
        functions = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in served]
        tools = [{"type": "function", "function": function} for function in (*functions, REMEMBER)]
        for _ in range(MAX_STEPS):
            completion = await model.chat.completions.create(model="gpt-4o-mini", messages=messages, tools=tools)
            reply = completion.choices[0].message
            if not reply.tool_calls:
                return reply.content or ""
            messages.append(reply.model_dump(exclude_none=True))
            for call in reply.tool_calls:
                result = await use(workspace, call.function.name, json.loads(call.function.arguments), context)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return "I could not finish that."


async def use(workspace: Client, tool: str, args: dict, context: dict) -> str:
    if tool == "remember":
        memory.remember(context["user"], args["fact"])
        return "Remembered."
    try:
        args = policy.checked(tool, args, context["contacts"])
    except PermissionError as refusal:
        return f"Refused: {refusal}"
    result = await workspace.call_tool(tool, args)
    return "\n".join(block.text for block in result.content if block.type == "text")
