"""Anthropic messages."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from trapline.protocols.wire import (
    Json,
    Wire,
    content_text,
    drop_choice,
    is_content_filter,
    keep_tools,
    make_direct,
    proposal,
    rewrite_text,
    with_text,
)
from trapline.trace.events import Finish, Message, ModelReply
from trapline.trace.values import as_text

# After any other reason, such as a paused turn, the model had more to say.
_FINISHES: dict[str | None, Finish] = {
    **dict.fromkeys((None, "end_turn", "tool_use", "stop_sequence"), "stop"),
    "refusal": "filtered",
    "cut": "cut",
}
# Anthropic defines these tools, and the application runs them.
_CLIENT_TOOLS = ("custom", "bash_", "text_editor_", "memory_", "computer_2", "wait_")
_TOOL_CHANGES = ("tool_addition", "tool_removal")
_RECORDED_APART = frozenset({"tool_result", "tool_use", "thinking", "redacted_thinking", *_TOOL_CHANGES})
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
        rest = [block for block in content if block.get("type") not in _RECORDED_APART]
        return [
            *(Message("tool", content_text(block.get("content")), block.get("tool_use_id")) for block in results),
            Message(item["role"], content_text(rest)),
        ]

    def definitions(self, body: Json) -> list[Json]:
        tools = list(body.get("tools") or ())
        for message in _system_messages(body):
            changes = (block["tool"] for block in message["content"] if block["type"] == "tool_addition")
            tools += (change["definition"] for change in changes if "definition" in change)
        return tools

    def remove_hosted_tools(self, body: Json) -> list[str]:
        hosted = [
            tool for tool in self.definitions(body) if not (tool.get("type") or "custom").startswith(_CLIENT_TOOLS)
        ]
        names = [tool.get("name") or tool["type"] for tool in hosted]
        if hosted:
            _remove(body, lambda tool: tool in hosted, names)
            make_direct(self.definitions(body), searched=any(name.startswith("tool_search") for name in names))
        return [*names, "mcp"] if body.pop("mcp_servers", None) else names

    def remove_tools(self, body: Json, names: Collection[str]) -> None:
        _remove(body, lambda tool: tool.get("name") in names, names)

    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        rewrite_text(body, "system", change)

    def add_tool(self, body: Json, name: str) -> Json:
        definition: Json = {"name": name}
        body.setdefault("tools", []).append(definition)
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
            finish=_FINISHES.get(reply.get("stop_reason"), "length"),
            tokens=sum(usage.get(field) or 0 for field in _TOKEN_FIELDS),
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        ending: Json = {"stop_reason": "cut"}
        failure: Json = {}
        content: list[Json] = []
        blocks: dict[int, Json] = {}
        for event in events:
            match event.get("type"):
                case "error" if not failure or is_content_filter(failure["error"]):
                    failure = {"error": event.get("error") or event}
                case "message_start":
                    reply, ending = event["message"], {"stop_reason": "cut"}
                    blocks = dict(enumerate(reply.get("content") or ()))
                    content += blocks.values()
                case "content_block_start":
                    # The SDK appends it, even at an index that is taken.
                    blocks[event["index"]] = event["content_block"]
                    content.append(event["content_block"])
                case "content_block_delta":
                    block = blocks[event["index"]]
                    for field in ("text", "thinking", "partial_json"):
                        block[field] = block.get(field, "") + event["delta"].get(field, "")
                case "message_delta":
                    reply |= event["delta"]
                    counted = {key: count for key, count in (event.get("usage") or {}).items() if count}
                    reply["usage"] = {**(reply.get("usage") or {}), **counted}
                case "message_stop":
                    ending = {}
        return {**reply, "content": content, **ending, **failure} if events else {}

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


def _system_messages(body: Json) -> list[Json]:
    """Those that can add and remove tools in mid-conversation."""
    return [item for item in body.get("messages") or () if item["role"] == "system" and type(item["content"]) is list]


def _remove(body: Json, is_removed: Callable[[Json], bool], names: Collection[str]) -> None:
    def stays(block: Json) -> bool:
        if block["type"] not in _TOOL_CHANGES:
            return True
        change = block["tool"]
        if "definition" in change:
            return not is_removed(change["definition"])
        # Providers refuse a reference to a tool that is not offered.
        return change.get("name") not in names and not change["type"].startswith("mcp_")

    keep_tools(body, [tool for tool in body.get("tools") or () if not is_removed(tool)])
    drop_choice(body, "tool_choice", names)
    for message in _system_messages(body):
        message["content"] = list(filter(stays, message["content"]))
        if not message["content"]:
            body["messages"].remove(message)
