"""What the span of a tool, a retriever or a memory store holds, without its framework's wrapping."""

import re
from functools import lru_cache
from typing import Any

from trapline.importers.messages import is_message, read_message
from trapline.importers.results import result_text
from trapline.importers.spans import Span, first_text, text_of
from trapline.protocols.wire import UNREADABLE
from trapline.trace.events import Call
from trapline.trace.text import decoded
from trapline.trace.traces import MemoryUse

_MEMORY = re.compile(r"memor|remember|recall|(?<![a-z])(?:scratchpad|mem0|notes?(?![a-z]))", re.I)
_WRITES = re.compile(r"remember|save|store_|write|add|put|set|create|update|upsert|insert|append|manage", re.I)
_READS = re.compile(r"recall|search|get|read|load|list|retriev|query|fetch|look", re.I)
_KEY_NAMES = ("namespace", "key", "path", "memory_id", "memory_key", "label", "topic", "id", "name")
_TEXT_NAMES = ("page_content", "content", "text")


def arguments(span: Span) -> tuple[dict[str, Any] | None, bool]:
    """The arguments, and whether the source gave their names."""
    given = decoded(span.input)
    if given is None:
        return None, False
    if not isinstance(given, dict):
        return {"query" if span.kind == "retrieval" else "input": given}, False
    if given.keys() == {"args", "kwargs"} and isinstance(given["kwargs"], dict) and isinstance(given["args"], list):
        return {**{str(place): value for place, value in enumerate(given["args"])}, **given["kwargs"]}, not given[
            "args"
        ]
    if given.get("type") == "tool_call" and isinstance(given.get("args"), dict):
        return given["args"], True
    return given, given.keys() != {"input"}


def unwrap_result(span: Span) -> None:
    """LangChain's tools return a message, with the call's id in it."""
    output = decoded(span.output)
    if span.kind == "tool" and is_message(output):
        try:
            (message,) = read_message(output)
        except UNREADABLE:
            return
        if message.role == "tool" and message.call_id:
            span.output, span.call_id = message.text, span.call_id or message.call_id
            span.error = span.error or (message.text if message.failed else None)
    elif isinstance(span.output, list) and span.kind == "tool":
        span.output = result_text(output)


def documents(output: Any) -> list[Any]:
    """A retriever's output as `{text, id, metadata}` for each document. Some record only `id` and `score`."""
    output = decoded(output)
    if isinstance(output, dict) and isinstance(output.get("documents"), list):
        output = output["documents"]
    return [_document(decoded(item)) for item in (output if isinstance(output, list) else [output])]


def _document(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {"text": text_of(item)}
    item = item["kwargs"] if "lc" in item and isinstance(item.get("kwargs"), dict) else item
    if (name := next((name for name in _TEXT_NAMES if name in item), None)) is None:
        return item if item.keys() <= {"id", "score"} else {"text": text_of(item)}
    rest = {key: decoded(value) for key, value in item.items() if key not in (name, "type") and value not in (None, {})}
    return {"text": text_of(item[name]), **rest}


@lru_cache(maxsize=4096)
def is_memory_tool(name: str) -> bool:
    return _MEMORY.search(name) is not None


def memory_use(call: Call, key: str) -> MemoryUse:
    """No convention marks a tool as memory, so its name and arguments must tell."""
    action = f"{call.tool} {first_text(call.args, 'command', 'action', 'operation')}"
    writes = bool(_WRITES.search(action) or "replace" in action) and not _READS.search(action)
    names = (first_text(call.args, name) for name in _KEY_NAMES)
    return MemoryUse(call.number, key or "/".join(filter(None, names)), writes)
