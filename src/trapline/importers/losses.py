"""Signs that a record held more than what is read of it."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any

from trapline.importers.spans import Said
from trapline.trace.text import CUT_OFF, decoded, is_cut_result
from trapline.trace.traces import Missing
from trapline.trace.values import strings

KNOWN_FORMS = "Record messages as a provider's SDK has them, or add a source for this form."
PRINTED = Missing(
    "a message was logged as the printed form of an object",
    "Log model_dump() of each reply and message, and of a stream its final message; default=str loses them.",
)
NO_CALL = Missing(
    "a reply stopped to call a tool, and holds no call",
    "Record the reply's tool calls with its text; for a stream, those of all its chunks.",
)
CALL_LISTS = ("tool_calls", "toolCalls", "toolInvocations")
RESULT_NAMES = ("name", "tool_name", "toolName", "tool")

_CONTENT_FIELDS = frozenset({"content", "parts", "artifact", "parsed"})
_TOOL_FIELDS = _CONTENT_FIELDS | {*RESULT_NAMES}
_CALL_FIELDS = frozenset({*CALL_LISTS, "invalid_tool_calls", "tool_call_chunks", "function_call"})
_CALL_KIND = re.compile(r"(?:\w+_)?(?:tool[_-](?:use|result|call)|function_call)|toolUse|toolResult")
_CALL_BLOCK = re.compile(rf'"type":\s*"(?:{_CALL_KIND.pattern})"|"tool(?:Use|Result)":')
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_OF_CALLS = re.compile(
    r"\b(?:(?:tool|function)s?(?:calls?|uses?)?|(?<!api )(?<!llm )(?<!model )calls?|invocations?|intermediate steps)\b"
)
# The tools on offer, settings, and labels of calls.
_OF_NO_CALL = re.compile(
    r"^(?:tools|functions|function name)$|\b(?:available|allowed|enabled)\b|"
    r"\b(?:s?ids?|type|count|choice|config|configuration|version|status|time|at|duration|url|plan|signatures?|"
    r"definitions?|declarations?|descriptions?|resources|schemas?|specs?)$"
)
_EMPTY = ("", "[]", "{}", "null", "None", "none", "auto")
_SEARCHED_LEVELS = 6
_STOP_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason")
_STOP_HOLDERS = ("response_metadata", "generation_info")
_CALL_STOPS = re.compile(r"(?:tool|function)[_-](?:calls?|use)", re.I)
_PRINTED = re.compile(
    r"""\[?(?:
        <[\w.<> ]{1,200}\ at\ 0x[0-9a-fA-F]+>|<Response\ \[\d
      | [A-Z][\w\[\].]{0,80}\(\s*(?=\w+=)(?s:.{0,2000}?)\b(?:content|choices|role|tool_calls|parts|candidates|output)=
      | [A-Z]\w{0,80}(?:Block|Call|Part|Item|Chunk|Event)\(\s*\w+=
      | (?:content|id|role|parts|sdk_http_response|candidates|model)=['"\[A-Z](?s:.*?)
        \b(?:additional_kwargs|tool_calls|choices|role|usage_metadata)=
      | \{'(?s:.*?)(?:(?<=')(?:choices|tool_calls|candidates)':\ \[|(?<=')type':\ '(?:tool_use|function_call)')
      | data:\ ?\{"|event:\ \w+\s+data:
    )""",
    re.X,
)


def is_printed(value: Any) -> bool:
    """Whether it is what `str` makes of an SDK's reply, message, block or stream."""
    return isinstance(value, str) and _PRINTED.match(value) is not None


def stored_content(role: str, content: Any) -> tuple[list[Any] | None, Missing | None]:
    """Content that was kept as text: its blocks, if they are JSON and hold a call or a result, or else what is lost."""
    if type(content) is not str:
        is_lost = role == "assistant" and isinstance(content, list) and any(map(is_printed, content))
        return None, PRINTED if is_lost else None
    if content[0] not in "[{" or not _CALL_BLOCK.search(content):
        return None, PRINTED if role == "assistant" and _PRINTED.match(content) else None
    if (data := decoded(content)) is content:
        return None, CUT_OFF if is_cut_result(content) else None
    blocks = data if isinstance(data, list) else [data]
    kinds = [str(block.get("type") or next(iter(block), "")) for block in blocks if isinstance(block, dict)]
    return blocks if any(map(_CALL_KIND.fullmatch, kinds)) else None, None


def with_losses(messages: list[Said], role: str, item: dict[str, Any]) -> list[Said]:
    """Note on the last message what the item's other fields show to be lost."""
    read = _TOOL_FIELDS if role in ("tool", "function") else _CONTENT_FIELDS
    calls = [call for message in messages for call in message.proposals]
    # Frameworks keep the provider's own form of the calls beside theirs.
    names = (
        name
        for name, value in call_fields(item, read)
        if not any(name in _CALL_FIELDS or value == call.tool for call in calls)
    )
    lost = unread(name) if (name := next(names, "")) else None
    if role == "assistant" and not (calls or lost):
        lost = NO_CALL if stops_for_call(item) else unread("tools") if item.get("tools") else None
    if lost:
        messages = messages or [Said("assistant")]
        messages[-1].lost = lost
    return messages


def is_call_stop(reason: Any) -> bool:
    return any(map(_CALL_STOPS.search, strings(reason)))


def stops_for_call(holder: dict[str, Any]) -> bool:
    holders = (holder, *(inner for name in _STOP_HOLDERS if isinstance(inner := holder.get(name), dict)))
    return is_call_stop([inner[name] for inner in holders for name in _STOP_FIELDS if name in inner])


def unread(name: str) -> Missing:
    return Missing(f"the field {name:.40} may hold calls, and is not read", KNOWN_FORMS)


def call_fields(value: Any, read: Container[str] = (), levels: int = _SEARCHED_LEVELS) -> Iterator[tuple[str, Any]]:
    """The fields, other than those that are `read`, which hold text and whose names speak of calls."""
    if isinstance(value, list) and levels:
        for item in value:
            yield from call_fields(item, (), levels - 1)
    elif isinstance(value, dict) and levels:
        for name, item in value.items():
            if name in read or not item or isinstance(item, int | float):
                continue
            # Figures, such as the count of each tool's uses, hold no text.
            if (speaks := _speaks_of_calls(name)) and any(text not in _EMPTY for text in strings(item)):
                yield name, item
            elif speaks is None and not isinstance(item, str):
                yield from call_fields(item, (), levels - 1)


@lru_cache(maxsize=1024)
def _speaks_of_calls(name: str) -> bool | None:
    """None if the name says nothing either way."""
    words = " ".join(_WORDS.findall(name[:100])).lower()
    return not _OF_NO_CALL.search(words) if _OF_CALLS.search(words) else None
