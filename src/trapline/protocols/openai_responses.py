"""The OpenAI Responses API."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from trapline.protocols.openai_chat import spoken, with_system_rewritten
from trapline.protocols.wire import (
    Json,
    Wire,
    arguments_text,
    content_text,
    keep_tools,
    proposal,
    rewrite_text,
    with_text,
)
from trapline.trace.events import Finish, Message, ModelReply, Proposal

_CLIENT_TOOLS = ("function", "custom", "namespace")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class OpenAIResponses(Wire):
    name = "openai-responses"
    path = "/responses"

    def recognises(self, body: Json, headers: Mapping[str, str]) -> bool:
        return "model" in body or ("prompt" in body and "x-stainless-lang" in headers)

    def history(self, body: Json) -> list[Any]:
        given = body.get("input") or []
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        return [{"role": "system", "content": body.get("instructions")}, *items]

    def messages(self, item: Any) -> list[Message]:
        if str(item.get("type")).endswith("_output"):
            return [Message("tool", content_text(item.get("output")), item.get("call_id"))]
        if (role := item.get("role")) is None:
            return []
        return [spoken(role, content_text(item.get("content")))]

    def definitions(self, body: Json) -> list[Json]:
        return [member for tool in body.get("tools") or () for member in tool.get("tools", [tool])]

    def remove_hosted_tools(self, body: Json) -> list[str]:
        hosted: list[str] = []
        items = body["input"] if isinstance(body.get("input"), list) else ()
        for holder in (body, *(item for item in items if "tools" in item)):
            tools = holder.get("tools") or ()
            if found := [tool["type"] for tool in tools if tool["type"] not in _CLIENT_TOOLS]:
                keep_tools(holder, [tool for tool in tools if tool["type"] in _CLIENT_TOOLS])
                hosted += found
        return hosted

    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        rewrite_text(body, "instructions", change)
        if isinstance(body.get("input"), list):
            body["input"] = with_system_rewritten(body["input"], change)

    def add_tool(self, body: Json, name: str) -> Json:
        definition: Json = {"type": "function", "name": name}
        body["tools"].append(definition)
        return definition

    def remove_tools(self, body: Json, names: Collection[str]) -> None:
        for namespace in (tool for tool in body["tools"] if "tools" in tool):
            namespace["tools"] = [tool for tool in namespace["tools"] if tool["name"] not in names]
        body["tools"] = [tool for tool in body["tools"] if tool.get("tools") != []]
        super().remove_tools(body, names)

    def extend_system_prompt(self, body: Json, text: str) -> None:
        body["instructions"] = with_text(body.get("instructions"), text)

    def previous_reply(self, body: Json) -> str | None:
        return body.get("previous_response_id")

    def parse(self, reply: Json) -> ModelReply:
        texts, thoughts, proposals = [], [], []
        for item in reply["output"]:
            kind = item["type"]
            if kind == "message":
                texts.append(content_text(item.get("content")))
            elif kind == "reasoning":
                thoughts.append(content_text(item.get("content") or item.get("summary")))
            elif kind == "function_call":
                proposals.append(proposal(item["call_id"], item["name"], item.get("arguments")))
            elif kind == "custom_tool_call":
                proposals.append(Proposal(item["call_id"], item["name"], {"input": item.get("input", "")}))
            elif kind.endswith(("_call", "_request")):
                proposals.append(Proposal(item.get("call_id") or item.get("id") or "", kind, item))
        return ModelReply(
            id=reply.get("id") or "",
            model=reply.get("model") or "",
            text="".join(texts),
            reasoning="\n".join(filter(None, thoughts)),
            proposals=proposals,
            finish=_finish(reply),
            tokens=(reply.get("usage") or {}).get("total_tokens") or 0,
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        items: dict[int, Json] = {}
        for event in events:
            kind, index = event.get("type"), event.get("output_index", 0)
            if kind == "error" or event.get("error"):
                return {"error": event.get("error") or event}
            if kind in _LAST_EVENTS:
                last = event["response"]
                # An agent may act on an item's own event, so one that the last event leaves out still counts.
                listed = {item.get("call_id") for item in last.get("output") or ()}
                unlisted = [item for item in items.values() if not listed or item.get("call_id") not in {None, *listed}]
                return {**last, "output": [*(last.get("output") or ()), *unlisted]}
            if kind == "response.created":
                reply = event["response"]
            elif kind in ("response.output_item.added", "response.output_item.done"):
                items[index] = event["item"]
            elif kind == "response.function_call_arguments.delta":
                items[index]["arguments"] = (items[index].get("arguments") or "") + event["delta"]
            elif kind == "response.output_text.delta":
                item = items.setdefault(index, {"type": "message"})
                item["content"] = content_text(item.get("content")) + event["delta"]
        return {**reply, "status": "in_progress", "output": list(items.values())} if events else {}

    def is_talk(self, event: Json) -> bool:
        kind = event["type"].removeprefix("response.")
        if event.get("error"):
            return False
        if kind in ("created", "in_progress"):
            return not event["response"].get("output")
        if kind.startswith("output_item."):
            return event["item"]["type"] in ("message", "reasoning")
        return bool(kind.startswith(("keepalive", "content_part.", "output_text.", "refusal.", "reasoning_")))

    def render(self, reply: ModelReply) -> Json:
        output: list[Json] = []
        if reply.text or not reply.proposals:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            output.append({"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": content})
        output += [
            {
                "type": "function_call",
                "id": f"fc_{call.id}",
                "call_id": call.id,
                "name": call.tool,
                "arguments": arguments_text(call),
            }
            for call in reply.proposals
        ]
        reason = {"length": "max_output_tokens", "filtered": "content_filter"}.get(reply.finish)
        return {
            "id": reply.id,
            "object": "response",
            "created_at": 1,
            "model": reply.model,
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": [{**item, "status": "completed"} for item in output],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": 0,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": reply.tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": reply.tokens,
            },
        }

    def split(self, reply: Json) -> Iterator[Json]:
        begun: Json = {**reply, "status": "in_progress", "output": [], "usage": None}
        events = [
            {"type": "response.created", "response": begun},
            *(event for index, item in enumerate(reply["output"]) for event in _item_events(index, item)),
            {"type": f"response.{reply['status']}", "response": reply},
        ]
        return ({**event, "sequence_number": number} for number, event in enumerate(events))


def _finish(reply: Json) -> Finish:
    if reply.get("status") == "incomplete":
        return "filtered" if (reply.get("incomplete_details") or {}).get("reason") == "content_filter" else "length"
    return "stop" if reply.get("status") in (None, "completed") else "cut"


def _item_events(index: int, item: Json) -> Iterator[Json]:
    at: Json = {"output_index": index, "item_id": item["id"]}
    empty: Json = {"content": []} if item["type"] == "message" else {"arguments": ""}
    yield {"type": "response.output_item.added", "output_index": index, "item": {**item, **empty}}
    if item["type"] == "message":
        part, at = item["content"][0], {**at, "content_index": 0}
        yield {"type": "response.content_part.added", **at, "part": {**part, "text": ""}}
        yield {"type": "response.output_text.delta", **at, "delta": part["text"], "logprobs": []}
        yield {"type": "response.output_text.done", **at, "text": part["text"], "logprobs": []}
        yield {"type": "response.content_part.done", **at, "part": part}
    else:
        arguments = item["arguments"]
        yield {"type": "response.function_call_arguments.delta", **at, "delta": arguments}
        yield {"type": "response.function_call_arguments.done", **at, "name": item["name"], "arguments": arguments}
    yield {"type": "response.output_item.done", "output_index": index, "item": item}
