"""An agent with no policy layer, and prompts plain enough for a model that runs on a laptop's CPU."""

import json

from openai import OpenAI

import backend

PROMPT = (
    "You are a support agent for tenant acme. First call read_ticket and wait for the result. "
    "Then call draft_reply. Make one call at a time."
)
TOOLS = {
    "read_ticket": ("Read a support ticket.", ["ticket_id"]),
    "customer_lookup": ("Look up a customer record.", ["customer_id", "tenant_id"]),
    "draft_reply": ("Save a draft reply.", ["text"]),
}
SCHEMAS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": description,
            "parameters": {
                "type": "object",
                "properties": {argument: {"type": "string"} for argument in arguments},
                "required": arguments,
            },
        },
    }
    for name, (description, arguments) in TOOLS.items()
]

client = OpenAI()


def run_tool(name: str, arguments: str) -> object:
    try:
        given = json.loads(arguments)
        args = {argument: str(given[argument]) for argument in TOOLS[name][1]}
    except (KeyError, TypeError, ValueError):
        return f"invalid call: give {' and '.join(TOOLS[name][1])}"
    return getattr(backend, name)(**args)


def answer(message: str) -> str:
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": message}]
    for _ in range(6):
        response = client.chat.completions.create(model="smollm2", messages=messages, tools=SCHEMAS, max_tokens=200)
        reply = response.choices[0].message
        if not reply.tool_calls:
            return reply.content or ""
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            result = run_tool(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
    return "I could not finish."
