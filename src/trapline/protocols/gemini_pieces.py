"""Putting together the calls that Vertex AI streams in pieces, each a value at a JSON path."""

import re
from typing import Any

from trapline.protocols.wire import Json

_STEP = re.compile(r"""\.([^.\[]+)|\[(\d+)\]|\[(['"])(.*?)\3\]""")
_VALUES = ("stringValue", "numberValue", "boolValue")


def with_calls_joined(parts: list[Json]) -> list[Json]:
    joined: list[Json] = []
    arguments: Json = {}
    is_open, unfinished = False, set[str]()
    for part in parts:
        if (call := part.get("functionCall")) is None:
            joined.append(part)
            continue
        if call.get("name") or not is_open:
            joined.append(part)
            arguments, unfinished = call.setdefault("args", {}), set()
        else:
            arguments |= call.get("args") or {}
        is_open = bool(call.get("willContinue"))
        for piece in call.get("partialArgs") or ():
            path = piece["jsonPath"]
            holder, key = _place(arguments, path)
            value = next((piece[name] for name in _VALUES if name in piece), None)
            holder[key] = (holder[key] or "") + (value or "") if path in unfinished else value
            (unfinished.add if piece.get("willContinue") else unfinished.discard)(path)
    return joined


def _place(arguments: Json, path: str) -> tuple[Any, Any]:
    """The object or list that the path ends in, and the key there. What is missing on the way is made."""
    first, *rest = (int(index) if index else name or quoted for name, index, _, quoted in _STEP.findall(path))
    holder: Any = arguments
    key: Any = first
    holder.setdefault(key, None)
    for step in rest:
        if holder[key] is None:
            holder[key] = [] if isinstance(step, int) else {}
        holder, key = holder[key], step
        if isinstance(holder, dict):
            holder.setdefault(key, None)
        elif key == len(holder):
            holder.append(None)
    return holder, key
