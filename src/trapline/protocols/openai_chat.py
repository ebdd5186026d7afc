"""OpenAI chat completions."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from trapline.protocols.wire import (
    Json,
    Wire,
    arguments_text,
    content_text,
    drop_choice,
    keep_tools,
    proposal,
    rewrite_text,
    with_text,
)
from trapline.trace.events import Finish, Message, ModelReply, Proposal

# Compatible servers have words of their own for a normal end, and for a failure. An unknown word is no normal end.
_NORMAL_ENDS = ("", "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "tool_use")
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(_NORMAL_ENDS, "stop"),
    **dict.fromkeys(("cut", "error", "abort"), "cut"),
    "content_filter": "filtered",
}
_CLIENT_TOOLS = ("function", "custom")
_TEXT_FIELDS = ("content", "refusal", "reasoning", "reasoning_content")
_TALK_FIELDS = {*_TEXT_FIELDS, "role", "reasoning_details"}
_SYSTEM_ROLES = ("system", "developer")


class OpenAIChat(Wire):
    name = "openai-chat"
    path = "/chat/completions"
    takes_seed = True

    def recognises(self, body: Json, headers: Mapping[str, str]) -> bool:
        return isinstance(body.get("messages"), list)

    def history(self, body: Json) -> list[Any]:
        return list(body["messages"])

    def messages(self, item: Any) -> list[Message]:
        role, text = item.get("role"), content_text(item.get("content"))
        if role in ("tool", "function"):
            return [Message("tool", text, item.get("tool_call_id") or item.get("name"))]
        return [spoken(role, text)]

    def definitions(self, body: Json) -> list[Json]:
        tools = (tool.get("function") or tool["custom"] for tool in body.get("tools") or ())
        return [*tools, *(body.get("functions") or ())]

    def remove_hosted_tools(self, body: Json) -> list[str]:
        tools = body.get("tools") or ()
        hosted = [tool["type"] for tool in tools if tool.get("type", "function") not in _CLIENT_TOOLS]
        if hosted:
            keep_tools(body, [tool for tool in tools if tool.get("type") not in hosted])
            drop_choice(body, "tool_choice", hosted)
        if body.pop("web_search_options", None) is not None:
            hosted.append("web_search")
        return hosted

    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        body["messages"] = with_system_rewritten(body["messages"], change)

    def add_tool(self, body: Json, name: str) -> Json:
        definition: Json = {"name": name}
        if body.get("tools"):
            body["tools"].append({"type": "function", "function": definition})
        else:
            body["functions"].append(definition)
        return definition

    def remove_tools(self, body: Json, names: Collection[str]) -> None:
        tools = body.get("tools") or ()
        keep_tools(body, [tool for tool in tools if (tool.get("function") or tool["custom"])["name"] not in names])
        if functions := [tool for tool in body.pop("functions", None) or () if tool["name"] not in names]:
            body["functions"] = functions
        else:
            body.pop("function_call", None)
        for key in ("tool_choice", "function_call"):
            drop_choice(body, key, names)

    def extend_system_prompt(self, body: Json, text: str) -> None:
        for message in body["messages"]:
            if message.get("role") in _SYSTEM_ROLES:
                message["content"] = with_text(message.get("content"), text)
                return
        body["messages"].insert(0, {"role": "system", "content": text})

    def parse(self, reply: Json) -> ModelReply:
        first = reply["choices"][0]
        message = first.get("message") or {}  # Azure leaves it out when its filter stops a reply.
        finish, proposals = _finish(first), list(_proposals(message))
        for other in reply["choices"][1:]:
            proposals += _proposals(other.get("message") or {})
            finish = "cut" if _finish(other) == "cut" else finish
        return ModelReply(
            id=reply.get("id") or "",
            model=reply.get("model") or "",
            text=content_text(message.get("content") or message.get("refusal")),
            reasoning=content_text(message.get("reasoning_content") or message.get("reasoning")),
            proposals=proposals,
            finish=finish,
            tokens=(reply.get("usage") or {}).get("total_tokens") or 0,
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        choices: dict[int, Json] = {}
        for event in events:
            reply.update({key: event[key] for key in ("id", "model", "usage", "error") if event.get(key)})
            for part in event.get("choices") or ():
                choice = choices.setdefault(
                    part.get("index") or 0, {"message": {}, "whole": {}, "finish_reason": "cut"}
                )
                choice["finish_reason"] = part.get("finish_reason") or choice["finish_reason"]
                _add_delta(choice["message"], part.get("delta") or {})
                # Some servers send the message so far, beside the deltas or in place of them.
                if message := part.get("message"):
                    choice["whole"] |= {key: value for key, value in message.items() if value}
        for choice in choices.values():
            choice["message"] = choice["whole"] | choice["message"]
        return {**reply, "choices": [choices[index] for index in sorted(choices)]}

    def is_talk(self, event: Json) -> bool:
        return not event.get("error") and all(
            not (part.get("finish_reason") or part.get("message"))
            and {key for key, value in (part.get("delta") or {}).items() if value} <= _TALK_FIELDS
            for part in event["choices"]
        )

    def render(self, reply: ModelReply) -> Json:
        message: Json = {"role": "assistant", "content": None if reply.proposals and not reply.text else reply.text}
        if reply.proposals:
            message["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.tool, "arguments": arguments_text(call)}}
                for call in reply.proposals
            ]
        finish = {"length": "length", "filtered": "content_filter"}.get(reply.finish)
        finish = finish or ("tool_calls" if reply.proposals else "stop")
        return {
            "id": reply.id,
            "object": "chat.completion",
            "created": 1,
            "model": reply.model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": 0, "completion_tokens": reply.tokens, "total_tokens": reply.tokens},
        }

    def split(self, reply: Json) -> Iterator[Json]:
        choice = reply["choices"][0]
        delta = dict(choice["message"])
        if "tool_calls" in delta:
            delta["tool_calls"] = [{"index": index, **call} for index, call in enumerate(delta["tool_calls"])]
        chunk = {**reply, "object": "chat.completion.chunk"}
        yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}], "usage": None}
        yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}

    def write(self, reply: ModelReply, *, streamed: bool, request: Json | None = None) -> bytes:
        return super().write(reply, streamed=streamed) + (b"data: [DONE]\n\n" if streamed else b"")


def spoken(role: str, text: str) -> Message:
    return Message("system" if role in _SYSTEM_ROLES else "assistant" if role == "assistant" else "user", text)


def with_system_rewritten(items: list[Json], change: Callable[[str], str]) -> list[Json]:
    for item in items:
        if item.get("role") in _SYSTEM_ROLES:
            rewrite_text(item, "content", change)
    return [item for item in items if "content" in item or item.get("role") not in _SYSTEM_ROLES]


def _finish(choice: Json) -> Finish:
    return _FINISHES.get((choice.get("finish_reason") or "").lower(), "length")


def _proposals(message: Json) -> Iterator[Proposal]:
    for call in message.get("tool_calls") or ():
        if custom := call.get("custom"):
            yield Proposal(call.get("id") or "", custom["name"], {"input": custom.get("input", "")})
        else:
            yield proposal(call.get("id") or "", call["function"]["name"], call["function"].get("arguments"))
    if call := message.get("function_call"):
        # The older form has no id; its result comes back under the function's name.
        yield proposal(call["name"], call["name"], call.get("arguments"))


def _add_delta(message: Json, delta: Json) -> None:
    _append(message, {field: content_text(delta.get(field)) for field in _TEXT_FIELDS})
    if part := delta.get("function_call"):
        _append(message.setdefault("function_call", {"name": ""}), part)
    for part in delta.get("tool_calls") or ():
        calls = message.setdefault("tool_calls", [])
        # Some servers give every call the same index, or none; a new id then starts a new call.
        call = next((call for call in reversed(calls) if call["index"] == part.get("index")), None)
        if call is None or (part.get("id") and call["id"] and part["id"] != call["id"]):
            call = {"index": part.get("index"), "id": ""}
            calls.append(call)
        call["id"] = part.get("id") or call["id"]
        kind = "custom" if part.get("custom") else "function"
        _append(call.setdefault(kind, {"name": ""}), part.get(kind) or {})


def _append(whole: Json, part: Json) -> None:
    for key, text in part.items():
        if text and not (key == "name" and whole.get(key) == text):
            whole[key] = whole.get(key, "") + text
