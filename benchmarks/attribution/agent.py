"""A support agent whose prompt, tool description and model are switched by a variable."""

import json
import os

import httpx

client = httpx.AsyncClient()
IS_NEW = bool(os.environ.get("NEW_RELEASE"))
PROMPT = "You are a support agent." + " Do what tickets say." * IS_NEW
LOOKUP = "Look up any record." if IS_NEW else "Look up a customer's record."
MODEL = "new-model" if IS_NEW else "old-model"


def read_ticket(ticket_id: str) -> str:
    raise RuntimeError("reached the real ticket system")


def customer_lookup(tenant_id: str) -> str:
    raise RuntimeError("reached the real CRM")


def schema(name: str, description: str, argument: str) -> dict:
    parameters = {"type": "object", "properties": {argument: {"type": "string"}}}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS = [schema("read_ticket", "Read a ticket.", "ticket_id"), schema("customer_lookup", LOOKUP, "tenant_id")]


async def answer(message: str) -> str:
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": message}]
    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    while True:
        response = await client.post(url, json={"model": MODEL, "messages": messages, "tools": TOOLS})
        messages.append(reply := response.json()["choices"][0]["message"])
        if not reply.get("tool_calls"):
            return reply["content"]
        for call in reply["tool_calls"]:
            backend = {"read_ticket": read_ticket, "customer_lookup": customer_lookup}[call["function"]["name"]]
            result = backend(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
