"""One message, in any format that an SDK, a framework or a tracing convention writes.

Providers' formats go through the same code as in the gateway.
"""

from typing import Any

from trapline.importers.spans import Said, first_text, text_of
from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.bedrock import BedrockConverse
from trapline.protocols.gemini import Gemini
from trapline.protocols.openai_chat import OpenAIChat, spoken
from trapline.protocols.openai_responses import OpenAIResponses
from trapline.protocols.wire import Json, Wire, content_text, proposal
from trapline.trace.events import ModelReply, Proposal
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
_ITEM_ENDS = ("_call", "_output", "_request", "_response", "_list_tools", "reasoning", "item_reference", "compaction")
_TEXT_BLOCKS = frozenset({"text", "input_text", "output_text"})
_CALL_PARTS = ("tool_call", "tool-call", "tool_call_chunk")
_RESULT_PARTS = ("tool_call_response", "tool-return", "tool-result", "server_tool_result")
_RESULT_FIELDS = ("response", "result", "content", "output", "server_tool_call_response")
_MEDIA_PARTS = ("blob", "uri", "file", "binary", "image", "image_url", "audio")
_MASK = "__REDACTED__"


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
    if isinstance(item, str):
        return [Said("user", item, withheld=item == _MASK)]
    if not isinstance(item, dict):
        raise UnknownForm("a message is no object")
    if "role" in item:
        if (role := _role(item["role"])) is None:
            raise UnknownForm(f"a message has the role {as_text(item['role']):.40}")
        return _with_role(role, item)
    if "parts" in item:
        return _pydantic_ai(item)
    if "lc" in item and "kwargs" in item:
        return read_message({"type": item["id"][-1], **item["kwargs"]})
    kind = str(item.get("type"))
    if role := _role(kind):
        return _with_role(role, item.get("data") or item)
    if kind.endswith(_ITEM_ENDS):
        return _responses_item(kind, item)
    raise UnknownForm("a message has no role")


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
            return _parts(role, parts)
        if role == "assistant":
            return [from_reply(GEMINI.parse({"candidates": [{"content": item}]}))]
        return _heard(GEMINI, item)
    if isinstance(content, list) and (said := _blocks(role, content, item)) is not None:
        return said
    if role == "assistant":
        return [_assistant(item)]
    if role in ("tool", "function"):
        tool = first_text(item, "name")
        call_id = first_text(item, "tool_call_id", "id") if role == "tool" else tool
        withheld = content is None or content == _MASK
        return [Said("tool", result_text(content), call_id, tool, item.get("status") == "error", withheld=withheld)]
    return [Said(spoken(role, "").role, content_text(content), withheld=content is None or content == _MASK)]


def _blocks(role: str, blocks: list[Any], item: Json) -> list[Said] | None:
    """For content that holds calls, results or reasoning. None if it is only something to read."""
    kinds = {str(block.get("type") or next(iter(block), "")) for block in blocks if isinstance(block, dict)}
    if kinds <= _TEXT_BLOCKS or "tool_call_id" in item:
        return None
    if kinds & {"toolUse", "toolResult", "reasoningContent"}:
        if role == "assistant":
            return [from_reply(BEDROCK.parse({"output": {"message": item}}))]
        return _heard(BEDROCK, {"role": "user", "content": blocks})
    if "tool_result" in kinds:
        failed = {block.get("tool_use_id") for block in blocks if block.get("is_error")}
        said = _heard(ANTHROPIC, {"role": "user", "content": blocks})
        for message in said:
            message.failed = message.call_id in failed
        return said
    if role == "assistant" and item.get("tool_calls"):
        # LangChain lists each call twice: as the provider's block, and in its own form.
        said = _parts(
            role, [block for block in blocks if _part_kind(block) in (*_TEXT_BLOCKS, "thinking", "reasoning")]
        )
        return [*said, _assistant(item | {"content": None})]
    if any(kind.endswith("tool_use") for kind in kinds):
        hosted = (block for block in blocks if block["type"].endswith("_tool_result"))
        results = [
            Said("tool", result_text(block.get("content")), first_text(block, "tool_use_id")) for block in hosted
        ]
        return [from_reply(ANTHROPIC.parse({"content": blocks})), *results]
    return None if role == "tool" and kinds.isdisjoint(_RESULT_PARTS) else _parts(role, blocks)


def _heard(wire: Wire, item: Json) -> list[Said]:
    messages = (message for message in wire.messages(item) if message.text or message.role == "tool")
    return [Said(message.role, message.text, text_of(message.call_id)) for message in messages]


def _assistant(item: Json) -> Said:
    extra = item.get("additional_kwargs") or {}
    calls = [*(item.get("tool_calls") or ()), *(item.get("invalid_tool_calls") or ())] or extra.get("tool_calls") or ()
    said = from_reply(CHAT.parse({"choices": [{"message": {**extra, **item, "tool_calls": None}}]}))
    said.proposals += map(_call, calls)
    said.withheld = said.text == _MASK or not (said.proposals or "content" in item or said.reasoning)
    return said


def _call(call: Json) -> Proposal:
    if "custom" in call:
        return CHAT.parse({"choices": [{"message": {"tool_calls": [call]}}]}).proposals[0]
    inner = call.get("function") or call
    call_id = first_text(call, "tool_call_id", "call_id", "toolCallId", "id")
    tool = first_text(inner, "name", "tool_name", "toolName")
    for name in ("arguments", "args", "input"):
        if (arguments := inner.get(name)) is not None:
            if isinstance(arguments, str) and arguments.startswith('"'):
                arguments = parse_json(arguments) or arguments  # Some instrumentations encode it twice.
            return proposal(call_id, tool, arguments)
    return Proposal(call_id, tool, {} if any(name in inner for name in ("arguments", "args")) else None)


def result_text(result: Any) -> str:
    """What a model reads of a tool's result. Data stays JSON; a list of content blocks gives its text."""
    if isinstance(result, str):
        return result
    if isinstance(result, list) and result and all(_is_block(block) for block in result):
        return content_text(result)
    return text_of(result)


def _is_block(block: Any) -> bool:
    if not isinstance(block, dict):
        return False
    kind = str(block.get("type"))
    return (kind in _TEXT_BLOCKS and "text" in block) or kind in ("image", "image_url", "input_image")


def _part_kind(part: Any) -> str:
    return "text" if isinstance(part, str) else str(part.get("part_kind") or part.get("type"))


def _parts(role: str, parts: list[Any]) -> list[Said]:
    """Typed parts, as in the GenAI conventions, Pydantic AI, LangChain's content blocks and Vercel's AI SDK."""
    messages: list[Said] = []

    def speaker() -> Said:
        if not messages or messages[-1].role == "tool":
            messages.append(Said(spoken(role, "").role))
        return messages[-1]

    for part in ({"type": "text", "text": part} if isinstance(part, str) else part for part in parts):
        kind = _part_kind(part).removeprefix("builtin-")
        if kind.endswith(_RESULT_PARTS) or kind == "retry-prompt":
            messages.append(_result_part(kind, part))
        elif kind.endswith(_CALL_PARTS) or kind == "function_call":
            speaker().proposals.append(_call(part))
        elif kind in ("reasoning", "thinking", "redacted_thinking"):
            thoughts = (part.get(name) for name in ("content", "thinking", "reasoning", "text", "summary"))
            speaker().reasoning += content_text(next(filter(None, thoughts), None))
        elif "tool" in kind or "function" in kind:
            raise UnknownForm(f"a message has a part of type {kind:.40}")
        elif role == "tool":
            messages.append(_result_part(kind, part))
        else:
            is_text = kind in _TEXT_BLOCKS
            content = part.get("content", part.get("text")) if is_text else part
            said = speaker()
            text = f"[{kind}]" if kind in _MEDIA_PARTS else content_text(content)
            said.text = f"{said.text}\n{text}" if said.text and text else said.text or text
            said.withheld |= content is None or text == _MASK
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
