"""One message, in any format that an SDK, a framework or a tracing convention writes.

Providers' formats go through the same code as in the gateway.
"""

from itertools import groupby
from typing import Any

from trapline.importers.losses import CALL_LISTS, PRINTED, RESULT_NAMES, is_printed, stored_content, with_losses
from trapline.importers.results import TEXT_BLOCKS, only_resembles_blocks, result_text
from trapline.importers.schemas import tool_specs
from trapline.importers.spans import Said, first_text, text_of
from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.bedrock import BedrockConverse
from trapline.protocols.gemini import Gemini, field
from trapline.protocols.openai_chat import OpenAIChat, spoken
from trapline.protocols.openai_responses import OpenAIResponses
from trapline.protocols.wire import Json, Wire, content_text, proposal
from trapline.trace.events import ModelReply, Proposal
from trapline.trace.text import MASK, decoded
from trapline.trace.values import as_text, parse_json

CHAT, RESPONSES, ANTHROPIC = OpenAIChat(), OpenAIResponses(), AnthropicMessages()
GEMINI, BEDROCK = Gemini(), BedrockConverse()

_ROLES = {
    **{role: role for role in ("system", "developer", "user", "assistant", "tool", "function")},
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "ipython": "tool",
}
_RESULT_ROLES = ("tool", "function")
_SPEAKERS = {role: spoken(role, "").role for role in _ROLES.values()}
_ITEM_ENDS = ("_call", "_output", "_request", "_response", "_list_tools", "reasoning", "item_reference", "compaction")
_CALL_PARTS = ("tool_call", "tool-call", "tool_call_chunk")
_RESULT_PARTS = ("tool_call_response", "tool-return", "tool-result", "server_tool_result")
_RESULT_FIELDS = ("response", "result", "content", "output", "server_tool_call_response")
_GEMINI_CODE = "code_execution"
_MEDIA_PARTS = ("blob", "uri", "file", "binary", "image", "image_url", "audio")
_THOUGHT_PARTS = ("reasoning", "reasoning_content", "thinking", "redacted_thinking")
_PLAIN_FIELDS = frozenset({"role", "content", "name", "tool_calls", "tool_call_id"})


class UnknownForm(ValueError):
    """A message that cannot be read. It is never passed over: it might hold a call."""


def is_message(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    kind = item.get("type")
    if "role" in item or ("parts" in item and "kind" in item) or ("lc" in item and "kwargs" in item):
        return True
    if not isinstance(kind, str) or "traceId" in item or "trace_id" in item:
        return False
    return (_role(kind) is not None and ("data" in item or "content" in item)) or kind.endswith(_ITEM_ENDS)


def read_message(item: Any) -> list[Said]:
    if not isinstance(item, dict):
        return _bare(item)
    if "role" in item:
        if (role := _ROLES.get(item["role"]) or _role(item["role"])) is None:
            raise UnknownForm(f"a message has the role {as_text(item['role']):.40}")
        return _checked(role, item)
    if "parts" in item:
        return with_losses(_pydantic_ai(item), "assistant" if item.get("kind") == "response" else "user", item)
    if "lc" in item and "kwargs" in item:
        return read_message({"type": item["id"][-1], **item["kwargs"]})
    kind = str(item.get("type"))
    if role := _role(kind):
        return _checked(role, item.get("data") or item)
    if kind.endswith(_ITEM_ENDS):
        return _responses_item(kind, item)
    raise UnknownForm("a message has no role")


def _bare(item: Any) -> list[Said]:
    if not isinstance(item, str):
        raise UnknownForm("a message is no object")
    if is_printed(item):
        return [Said("assistant", lost=PRINTED)]
    if is_message(message := decoded(item)) and "role" in message:
        return read_message(message)
    return [Said("user", item, withheld=item == MASK)]


def _checked(role: str, item: Json) -> list[Said]:
    content, lost = item.get("content"), None
    is_plain = item.keys() <= _PLAIN_FIELDS and (role == "assistant" or "tool_calls" not in item)
    if content and role not in _RESULT_ROLES:
        blocks, lost = stored_content(role, content)
        item = item | {"content": blocks} if blocks else item
    if is_plain and type(item.get("content")) is not list:
        messages = [_assistant(item, is_plain=True) if role == "assistant" else _spoken(role, item)]
    else:
        messages = _with_role(role, item)
    if lost:
        messages.append(Said("assistant", lost=lost))
    return messages if is_plain else with_losses(messages, role, item)


def _role(name: Any) -> str | None:
    return _ROLES.get(name) or _ROLES.get(name.strip().removesuffix("Chunk").removesuffix("Message").lower())


def from_reply(reply: ModelReply) -> Said:
    for call in reply.proposals:
        call.id, call.tool = text_of(call.id), text_of(call.tool)
    return Said("assistant", reply.text, reasoning=reply.reasoning, proposals=reply.proposals)


def _with_role(role: str, item: Json) -> list[Said]:
    content = item.get("content")
    if parts := item.get("parts"):
        if "type" in parts[0]:
            return _with_listed(_parts(role, parts), item)
        if role == "assistant":
            return _with_listed(_gemini_reply(parts), item)
        return _heard(GEMINI, item)
    if isinstance(content, list) and (said := _blocks(role, content, item)) is not None:
        return _with_listed(said, item)
    return _with_listed([_assistant(item)], item) if role == "assistant" else [_spoken(role, item)]


def _spoken(role: str, item: Json) -> Said:
    """A message of text that is not the model's."""
    content = item.get("content")
    withheld = content is None or content == MASK
    if role in _RESULT_ROLES:
        tool = first_text(item, *RESULT_NAMES)
        call_id = first_text(item, "tool_call_id", "toolCallId", "id") if role == "tool" else tool
        return Said("tool", result_text(content), call_id, tool, item.get("status") == "error", withheld=withheld)
    return Said(_SPEAKERS[role], content_text(content), withheld=withheld)


def _with_listed(messages: list[Said], item: Json) -> list[Said]:
    """Add the calls that are listed beside the content, unless it holds them too."""
    for name in CALL_LISTS:
        if not (calls := item.get(name)) or (name == "tool_calls" and any(said.proposals for said in messages)):
            continue
        held = [call for message in messages for call in message.proposals]
        if fresh := [call for call in decoded(calls) if _call(call) not in held]:
            # Words beside calls that have their results came after them.
            more = read_calls(fresh)
            messages = [*more, *messages] if len(more) > 1 else [*messages, *more]
    return messages


def read_calls(calls: list[Json]) -> list[Said]:
    """Some forms keep each call's result in the call."""
    proposals = list(map(_call, calls))
    results = (
        Said("tool", result_text(call[name]), made.id, made.tool)
        for call, made in zip(calls, proposals, strict=True)
        if (name := "result" if "result" in call else "output") in call
    )
    return [Said("assistant", proposals=proposals), *results]


def _blocks(role: str, blocks: list[Any], item: Json) -> list[Said] | None:
    """For content that holds calls, results or reasoning. None if it is only something to read."""
    kinds = {str(block.get("type") or next(iter(block), "")) for block in blocks if isinstance(block, dict)}
    if kinds <= TEXT_BLOCKS or "tool_call_id" in item:
        return None
    if kinds & {"toolUse", "toolResult", "reasoningContent"}:
        if role == "assistant":
            return [from_reply(BEDROCK.parse({"output": {"message": item}}))]
        return _heard(BEDROCK, {"role": "user", "content": blocks})
    if "tool_result" in kinds:
        said = _heard(ANTHROPIC, {"role": "user", "content": blocks})
        for message, block in zip(said, (block for block in blocks if block["type"] == "tool_result"), strict=False):
            message.failed = bool(block.get("is_error"))
            if only_resembles_blocks(block.get("content")):
                message.text = result_text(block["content"])
        return said
    if role == "assistant" and item.get("tool_calls"):
        # LangChain lists each of the application's calls twice: as the provider's block, and in its own form.
        own = _assistant(item | {"content": None})
        rest = [block for block in blocks if not _repeats(block, own.proposals)]
        return [*(_with_role(role, {"content": rest}) if rest else ()), own]
    if any(kind.endswith("tool_use") or _is_hosted_result(kind) for kind in kinds):
        return _anthropic_reply(blocks)
    return None if role == "tool" and kinds.isdisjoint(_RESULT_PARTS) else _parts(role, blocks)


def _repeats(block: Any, calls: list[Proposal]) -> bool:
    kind = _part_kind(block)
    if not kind.endswith(("tool_use", "_call", "tool-call", "tool_call_chunk")):
        return kind == "input_json_delta"
    if call_id := first_text(block, "call_id", "toolCallId", "id"):
        return any(call.id == call_id for call in calls)
    return any(call.tool == block.get("name") for call in calls)


def _is_hosted_result(kind: str) -> bool:
    return kind.endswith("_tool_result") and kind not in _RESULT_PARTS


def _anthropic_reply(blocks: list[Any]) -> list[Said]:
    """The provider runs hosted tools within one reply, and the model goes on after each result."""
    messages: list[Said] = []
    typed = ({"type": "text", "text": block} if isinstance(block, str) else block for block in blocks)
    for is_result, run in groupby(typed, lambda block: _is_hosted_result(block["type"])):
        if not is_result:
            messages.append(from_reply(ANTHROPIC.parse({"content": list(run)})))
            continue
        for block in run:
            text, call_id = result_text(block.get("content")), first_text(block, "tool_use_id")
            messages.append(Said("tool", text, call_id, failed=bool(block.get("is_error"))))
    return messages


def _gemini_reply(parts: list[Json]) -> list[Said]:
    """Code that the provider ran is a call like any other."""
    messages: list[Said] = []
    for result, run in groupby(parts, lambda part: field(part, "codeExecutionResult")):
        if result:
            messages += [Said("tool", text_of(result.get("output")), _GEMINI_CODE) for _ in run]
            continue
        spelled = [
            {"functionCall": {"name": _GEMINI_CODE, "args": code}} if (code := field(part, "executableCode")) else part
            for part in run
        ]
        messages.append(from_reply(GEMINI.parse({"candidates": [{"content": {"parts": spelled}}]})))
    return messages


def _heard(wire: Wire, item: Json) -> list[Said]:
    messages = (message for message in wire.messages(item) if message.text or message.role == "tool")
    return [Said(message.role, message.text, text_of(message.call_id)) for message in messages]


def _assistant(item: Json, *, is_plain: bool = False) -> Said:
    calls = item.get("tool_calls") or ()
    if is_plain:
        said = Said("assistant", content_text(item.get("content") or None))
    else:
        extra = item.get("additional_kwargs") or {}
        calls = [*calls, *(item.get("invalid_tool_calls") or ())] or extra.get("tool_calls") or ()
        said = from_reply(CHAT.parse({"choices": [{"message": {**extra, **item, "tool_calls": None}}]}))
        if isinstance(audio := item.get("audio") or extra.get("audio"), dict):
            said.text = content_text([said.text, audio.get("transcript")])
    said.proposals += map(_call, calls)
    said.withheld = said.text == MASK or not (
        "content" in item or said.proposals or said.reasoning or any(map(item.get, CALL_LISTS))
    )
    return said


def _call(call: Json) -> Proposal:
    if "custom" in call:
        return from_reply(CHAT.parse({"choices": [{"message": {"tool_calls": [call]}}]})).proposals[0]
    inner = call.get("function") or call
    call_id = first_text(call, "tool_call_id", "call_id", "toolCallId", "id")
    tool = first_text(inner, "name", "tool_name", "toolName")
    for name in ("arguments", "args", "input"):
        if (arguments := inner.get(name)) is not None:
            if type(arguments) is str and arguments[:1] == '"':
                arguments = parse_json(arguments) or arguments  # Some instrumentations encode it twice.
            return proposal(call_id, tool, arguments)
    return Proposal(call_id, tool, {} if any(name in inner for name in ("arguments", "args")) else None)


def _part_kind(part: Any) -> str:
    return "text" if isinstance(part, str) else str(part.get("part_kind") or part.get("type"))


def _parts(role: str, parts: list[Any]) -> list[Said]:
    """Typed parts, as in the GenAI conventions, Pydantic AI, LangChain's content blocks and Vercel's AI SDK."""
    messages: list[Said] = []

    def speaker() -> Said:
        if not messages or messages[-1].role == "tool":
            messages.append(Said(_SPEAKERS[role]))
        return messages[-1]

    typed: list[Json] = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    for part in typed:
        kind = _part_kind(part).removeprefix("builtin-")
        if kind.endswith(_RESULT_PARTS) or kind == "retry-prompt":
            messages.append(_result_part(kind, part))
        elif kind.endswith(_CALL_PARTS) or kind == "function_call":
            speaker().proposals.append(_call(part))
        elif kind == "tool-invocation":
            messages += read_calls([part["toolInvocation"]])
        elif kind in _THOUGHT_PARTS:
            thoughts = (part.get(name) for name in ("content", *_THOUGHT_PARTS, "text", "summary"))
            speaker().reasoning += content_text(next(filter(None, thoughts), None))
        elif role == "assistant" and kind.endswith(("_call", "_list_tools")):
            messages += _responses_item(kind, part)  # LangChain keeps these items as they came.
        elif "tool" in kind or "function" in kind:
            raise UnknownForm(f"a message has a part of type {kind:.40}")
        elif role == "tool":
            messages.append(_result_part(kind, part))
        else:
            is_text = kind in TEXT_BLOCKS
            content = part.get("content", part.get("text")) if is_text else part
            if kind == "step-start":
                continue
            said = speaker()
            text = first_text(part, "transcript") or (f"[{kind}]" if kind in _MEDIA_PARTS else content_text(content))
            said.text = f"{said.text}\n{text}" if said.text and text else said.text or text
            said.withheld |= content is None or text == MASK
    return messages


def _result_part(kind: str, part: Json) -> Said:
    given = [part[name] for name in _RESULT_FIELDS if name in part]
    call_id, tool = first_text(part, "tool_call_id", "toolCallId", "id"), first_text(part, "tool_name", "name")
    failed = kind == "retry-prompt" or part.get("outcome") not in (None, "success") or bool(part.get("is_error"))
    return Said("tool", result_text(given[0]) if given else "", call_id, tool, failed, withheld=not given)


def _pydantic_ai(item: Json) -> list[Said]:
    if item.get("kind") == "response":
        return _parts("assistant", item["parts"])
    messages = [Said("system", text_of(item["instructions"]))] if item.get("instructions") else []
    for part in item["parts"]:
        kind = _part_kind(part)
        if kind in ("user-prompt", "system-prompt") or (kind == "retry-prompt" and not part.get("tool_name")):
            messages.append(Said("user" if kind == "user-prompt" else "system", content_text(part.get("content"))))
        else:
            messages += _parts("user", [part])
    return messages


def _responses_item(kind: str, item: Json) -> list[Said]:
    if kind.endswith("_output"):
        output = item.get("output")
        return [Said("tool", result_text(output), first_text(item, "call_id"), withheld=output is None)]
    if kind == "function_call":
        return [Said("assistant", proposals=[_call(item)])]
    if kind.endswith("_list_tools"):
        return [Said("assistant", tools=tuple(tool_specs(item.get("tools"))))]
    if kind == "item_reference":
        return [Said("assistant", withheld=True)]
    # The provider ran a hosted tool, and its result is part of the same item.
    results = {name: item.get(name) for name in ("output", "results", "outputs", "result", "error")}
    said = from_reply(RESPONSES.parse({"output": [{key: item[key] for key in item if key not in results}]}))
    if kind == "mcp_call":
        said.proposals = [_call(item)]
    elif kind.endswith("_request"):
        return []
    result = next((result for result in results.values() if result is not None), None)
    if said.proposals and result is not None:
        return [said, Said("tool", result_text(result), said.proposals[0].id, failed=bool(item.get("error")))]
    return [said]
