"""Amazon Bedrock's Converse and ConverseStream."""

import re
import struct
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import msgspec

from trapline.protocols.attachments import attached_text
from trapline.protocols.wire import Json, Route, Wire, content_text, decode_object, drop_choice, proposal, set_or_drop
from trapline.trace.events import Finish, Message, ModelReply
from trapline.trace.values import as_text, strings

_PATH = re.compile(r"/model/(.+)/converse(-stream)?$")
_FINISHES: dict[str | None, Finish] = {
    **dict.fromkeys((None, "end_turn", "tool_use", "stop_sequence"), "stop"),
    "guardrail_intervened": "filtered",
    "content_filtered": "filtered",
    "cut": "cut",
}
_STRING_HEADER = 7


class BedrockConverse(Wire):
    name = "bedrock"
    path = "/converse"
    stream_type = "application/vnd.amazon.eventstream"

    def route(self, path: str) -> Route | None:
        match = _PATH.search(path)
        return match and Route(self, match[0], match[1], streamed=bool(match[2]))

    def recognises(self, body: Json, headers: Mapping[str, str]) -> bool:
        return "messages" in body or "promptVariables" in body

    def history(self, body: Json) -> list[Any]:
        messages = body.get("messages") or ()
        if variables := body.get("promptVariables"):
            messages = [{"role": "user", "content": list(variables.values())}, *messages]
        return [{"role": "system", "content": body.get("system") or []}, *messages]

    def messages(self, item: Any) -> list[Message]:
        results = [block["toolResult"] for block in item["content"] if "toolResult" in block]
        return [
            *(Message("tool", _text(result.get("content") or []), result.get("toolUseId")) for result in results),
            Message(item["role"], _text(item["content"])),
        ]

    def definitions(self, body: Json) -> list[Json]:
        return [tool["toolSpec"] for tool in (body.get("toolConfig") or {}).get("tools", ()) if "toolSpec" in tool]

    def parameters(self, definition: Json) -> Any:
        return (definition.get("inputSchema") or {}).get("json")

    def remove_hosted_tools(self, body: Json) -> list[str]:
        tools = (body.get("toolConfig") or {}).get("tools", ())
        hosted = [tool["systemTool"]["name"] for tool in tools if "systemTool" in tool]
        if hosted:
            body["toolConfig"]["tools"] = [tool for tool in tools if "systemTool" not in tool]
            drop_choice(body["toolConfig"], "toolChoice", hosted)
            if not self.definitions(body):
                del body["toolConfig"]
        return hosted

    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        if (text := _text(body.get("system") or [])) and (new := change(text)) != text:
            set_or_drop(body, "system", new and [{"text": new}])

    def add_tool(self, body: Json, name: str) -> Json:
        definition: Json = {"name": name}
        body["toolConfig"]["tools"].append({"toolSpec": definition})
        return definition

    def redefine(self, definition: Json, description: str, parameters: Any) -> None:
        set_or_drop(definition, "description", description)
        definition["inputSchema"] = {"json": parameters or {"type": "object"}}

    def remove_tools(self, body: Json, names: Collection[str]) -> None:
        config = body["toolConfig"]
        config["tools"] = [tool for tool in config["tools"] if tool.get("toolSpec", {}).get("name") not in names]
        drop_choice(config, "toolChoice", names)
        if not self.definitions(body):
            del body["toolConfig"]

    def extend_system_prompt(self, body: Json, text: str) -> None:
        body["system"] = [*(body.get("system") or ()), {"text": text}]

    def settings(self, body: Json) -> Json:
        return body.setdefault("inferenceConfig", {})  # type: ignore[no-any-return]

    def sampling(self, body: Json) -> Json:
        return dict(body.get("inferenceConfig") or {})

    def parse(self, reply: Json) -> ModelReply:
        blocks = (reply["output"].get("message") or {}).get("content") or []
        uses = (block["toolUse"] for block in blocks if "toolUse" in block)
        thoughts = (
            block["reasoningContent"].get("reasoningText") or {} for block in blocks if "reasoningContent" in block
        )
        return ModelReply(
            text="".join(block.get("text") or _cited_text(block) for block in blocks),
            reasoning="".join(thought.get("text", "") for thought in thoughts),
            proposals=[proposal(use["toolUseId"], use["name"], use.get("input")) for use in uses],
            finish=_FINISHES.get(reply.get("stopReason"), "length"),
            tokens=(reply.get("usage") or {}).get("totalTokens") or 0,
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {"stopReason": "cut"}
        content: list[Json] = []
        blocks: dict[int, Json] = {}
        for kind, event in (pair for framed in events for pair in framed.items()):
            if kind.endswith("Exception"):
                return {"error": {kind: event}}
            if kind in ("messageStop", "metadata"):
                reply |= event
            elif kind == "contentBlockStart":
                blocks[event["contentBlockIndex"]] = event["start"]
                content.append(event["start"])
            elif kind == "contentBlockDelta":
                if (index := event["contentBlockIndex"]) not in blocks:
                    content.append(blocks.setdefault(index, {}))
                _add_delta(blocks[index], event["delta"])
        return {**reply, "output": {"message": {"content": content}}} if events else {}

    def is_talk(self, event: Json) -> bool:
        if "contentBlockDelta" in event:
            return bool(event["contentBlockDelta"]["delta"].keys() <= {"text", "reasoningContent"})
        return "messageStart" in event or "contentBlockStop" in event

    def render(self, reply: ModelReply) -> Json:
        content: list[Json] = [{"text": reply.text}] if reply.text else []
        content += [{"toolUse": {"toolUseId": c.id, "name": c.tool, "input": c.args}} for c in reply.proposals]
        reason = {"length": "max_tokens", "filtered": "content_filtered"}.get(reply.finish)
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": reason or ("tool_use" if reply.proposals else "end_turn"),
            "usage": {"inputTokens": 0, "outputTokens": reply.tokens, "totalTokens": reply.tokens},
            "metrics": {"latencyMs": 0},
        }

    def split(self, reply: Json) -> Iterator[Json]:
        yield {"messageStart": {"role": "assistant"}}
        for index, block in enumerate(reply["output"]["message"]["content"]):
            at, delta = {"contentBlockIndex": index}, block
            if use := block.get("toolUse"):
                start = {"toolUse": {"toolUseId": use["toolUseId"], "name": use["name"]}}
                yield {"contentBlockStart": {**at, "start": start}}
                delta = {"toolUse": {"input": as_text(use["input"])}}
            yield {"contentBlockDelta": {**at, "delta": delta}}
            yield {"contentBlockStop": at}
        yield {"messageStop": {"stopReason": reply["stopReason"]}}
        yield {"metadata": {"usage": reply["usage"], "metrics": reply["metrics"]}}

    def frame(self, event: Json) -> bytes:
        ((kind, content),) = event.items()
        named = {":event-type": kind, ":content-type": "application/json", ":message-type": "event"}
        headers = b"".join(
            bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING_HEADER, len(value)) + value.encode()
            for name, value in named.items()
        )
        payload = msgspec.json.encode(content)
        return _checked(
            _checked(struct.pack(">II", 16 + len(headers) + len(payload), len(headers))) + headers + payload
        )

    def frame_size(self, content: bytearray) -> int:
        size = int.from_bytes(content[:4])
        return size if len(content) >= max(size, 4) else 0

    def unframe(self, content: bytes) -> list[Json]:
        """A frame that was cut in transit is left out, and the reply then lacks its end."""
        events, start = [], 0
        while start + 12 <= len(content):
            size, headers_size = struct.unpack_from(">II", content, start)
            frame = content[start : start + size]
            if len(frame) < size:
                break
            if size < 16 or _checked(frame[:-4]) != frame:
                raise ValueError("a frame of the stream is damaged")
            kind = re.search(rb":(event|exception)-type\x07(..)", frame[: 12 + headers_size], re.S)
            name = frame[kind.end() : kind.end() + int.from_bytes(kind[2])].decode() if kind else "unnamedException"
            events.append({name: decode_object(frame[12 + headers_size : -4] or b"{}")})
            start += size
        return events


def _checked(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))


def _text(blocks: list[Json]) -> str:
    texts = []
    for block in blocks:
        if "text" in block or "json" in block:
            texts.append(as_text(block.get("text", block.get("json"))))
        elif document := block.get("document"):
            source = document.get("source") or {}
            inside = [source.get("text"), source.get("content"), attached_text(source.get("bytes"))]
            texts.append(content_text(["[document]", document.get("name"), document.get("context"), *inside]))
        elif "citationsContent" in block:
            texts.append(_cited_text(block))
        else:
            texts += strings([block.get("guardContent", {}).get("text"), block.get("searchResult")])
    return "\n".join(texts)


def _cited_text(block: Json) -> str:
    return "".join(strings(block["citationsContent"].get("content"))) if "citationsContent" in block else ""


def _add_delta(block: Json, delta: Json) -> None:
    if "text" in delta:
        block["text"] = block.get("text", "") + delta["text"]
    elif "toolUse" in delta:
        block["toolUse"]["input"] = block["toolUse"].get("input", "") + delta["toolUse"]["input"]
    elif "reasoningContent" in delta:
        thought = block.setdefault("reasoningContent", {"reasoningText": {"text": ""}})["reasoningText"]
        thought["text"] += delta["reasoningContent"].get("text", "")
