"""Anthropic messages."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from trapline.protocols.wire import Json, Wire, content_text, keep_tools, proposal, rewrite_text, with_text
from trapline.trace.events import Finish, Message, ModelReply
from trapline.trace.values import as_text

_FINISHES: dict[str | None, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "schema_enforcement_failed": "length",
    "refusal": "filtered",
    "cut": "cut",
}
# Anthropic defines these tools, and the application runs them.
_CLIENT_TOOLS = ("custom", "bash_", "text_editor_", "memory_", "computer_2")
_MODEL_BLOCKS = ("tool_use", "thinking", "redacted_thinking")
_TOKEN_FIELDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class AnthropicMessages(Wire):
    name = "anthropic"
    path = "/messages"
    schema_key = "input_schema"

    def recognises(self, body: Json, headers: Mapping[str, str]) -> bool:
        return "anthropic-version" in headers and isinstance(body.get("messages"), list)

    def history(self, body: Json) -> list[Any]:
        return [{"role": "system", "content": body.get("system")}, *body["messages"]]

    def messages(self, item: Any) -> list[Message]:
        content = item.get("content")
        if not isinstance(content, list):
            return [Message(item["role"], content_text(content))]
        results = [block for block in content if block.get("type") == "tool_result"]
        rest = [block for block in content if block.get("type") not in ("tool_result", *_MODEL_BLOCKS)]
        return [
            *(Message("tool", content_text(block.get("content")), block.get("tool_use_id")) for block in results),
            Message(item["role"], content_text(rest)),
        ]

    def definitions(self, body: Json) -> list[Json]:
        return list(body.get("tools") or ())

    def remove_hosted_tools(self, body: Json) -> list[str]:
        tools = body.get("tools") or ()
        hosted = [tool for tool in tools if not (tool.get("type") or "custom").startswith(_CLIENT_TOOLS)]
        if hosted:
            keep_tools(body, [tool for tool in tools if tool not in hosted])
        names = [tool.get("name") or tool["type"] for tool in hosted]
        return [*names, "mcp"] if body.pop("mcp_servers", None) else names

    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        rewrite_text(body, "system", change)

    def add_tool(self, body: Json, name: str) -> Json:
        definition: Json = {"name": name}
        body["tools"].append(definition)
        return definition

    def extend_system_prompt(self, body: Json, text: str) -> None:
        body["system"] = with_text(body.get("system"), text)

    def previous_reply(self, body: Json) -> str | None:
        return (body.get("thread") or {}).get("previous_message_id")

    def inherits_tools(self, body: Json) -> bool:
        return self.previous_reply(body) is not None and "tools" not in body

    def parse(self, reply: Json) -> ModelReply:
        blocks, usage = reply["content"], reply.get("usage") or {}
        return ModelReply(
            id=reply.get("id") or "",
            model=reply.get("model") or "",
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            reasoning="\n".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
            proposals=[
                proposal(block["id"], block["name"], block.get("partial_json") or block.get("input"))
                for block in blocks
                if block["type"].endswith("tool_use")
            ],
            finish=_FINISHES.get(reply.get("stop_reason"), "stop"),
            tokens=sum(usage.get(field) or 0 for field in _TOKEN_FIELDS),
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        blocks: dict[int, Json] = {}
        for event in events:
            match event.get("type"):
                case "error":
                    return event
                case "message_start":
                    reply = event["message"]
                    blocks = dict(enumerate(reply.get("content") or ()))
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta":
                    block = blocks[event["index"]]
                    for field in ("text", "thinking", "partial_json"):
                        block[field] = block.get(field, "") + event["delta"].get(field, "")
                case "message_delta":
                    reply |= event["delta"]
                    counted = {key: count for key, count in (event.get("usage") or {}).items() if count}
                    reply["usage"] = {**(reply.get("usage") or {}), **counted}
                case "message_stop":
                    return {**reply, "content": list(blocks.values())}
        return {**reply, "content": list(blocks.values()), "stop_reason": "cut"} if events else {}

    def is_talk(self, event: Json) -> bool:
        match event["type"]:
            case "message_start":
                return not event["message"].get("content")
            case "content_block_start":
                return event["content_block"]["type"] in ("text", "thinking", "redacted_thinking")
        return event["type"] in ("ping", "content_block_delta", "content_block_stop")

    def render(self, reply: ModelReply) -> Json:
        content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
        content += [
            {"type": "tool_use", "id": call.id, "name": call.tool, "input": call.args} for call in reply.proposals
        ]
        stop_reason = {"length": "max_tokens", "filtered": "refusal"}.get(reply.finish)
        return {
            "id": reply.id,
            "type": "message",
            "role": "assistant",
            "model": reply.model,
            "content": content,
            "stop_reason": stop_reason or ("tool_use" if reply.proposals else "end_turn"),
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": reply.tokens},
        }

    def split(self, reply: Json) -> Iterator[Json]:
        yield {"type": "message_start", "message": {**reply, "content": [], "stop_reason": None}}
        for index, block in enumerate(reply["content"]):
            if block["type"] == "text":
                empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                empty = {**block, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": as_text(block["input"])}
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": reply["usage"]}
        yield {"type": "message_stop"}
