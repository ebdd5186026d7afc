"""Attributes such as `llm.input_messages.0.message.role`, as the lists of objects that they stand for."""

from typing import Any

from trapline.importers.spans import Span
from trapline.trace.traces import Missing

DROPPED = Missing(
    "attributes or events of a span were dropped",
    "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT and OTEL_SPAN_EVENT_COUNT_LIMIT; both are 128 by default.",
)
_DATA = ("metadata", "json_schema", "arguments", "value", "spanInputs", "spanOutputs")


def listed(span: Span, attributes: dict[str, Any], prefix: str) -> list[dict[str, Any]]:
    """The objects under `prefix.N.`, in the order of N, each with the rest of its keys still flat."""
    if isinstance(whole := attributes.get(prefix), list):
        return [flatten(item) for item in whole]
    found: dict[int, dict[str, Any]] = {}
    start = len(prefix) + 1
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key[start:].partition(".")
            if index.isdecimal():
                found.setdefault(int(index), {})[rest] = value
    # Limits drop the oldest attributes, and not every store keeps the count. Some count from 1.
    if found and prefix.endswith(("input_messages", "prompt")) and max(found) > len(found):
        span.missing.append(DROPPED)
    return [found[index] for index in sorted(found)]


def flatten(attributes: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Some stores nest attributes by their dots."""
    flat: dict[str, Any] = {}
    for key, value in attributes.items():
        if isinstance(value, dict) and not key.endswith(_DATA):
            flat |= flatten(value, f"{prefix}{key}.")
        elif value is not None:
            flat[prefix + key] = value
    return flat


def nested(attributes: dict[str, Any], prefix: str) -> Any:
    """An object that a store has spread over the keys under `prefix.`; None if there are none."""
    inner = {key[len(prefix) + 1 :]: value for key, value in attributes.items() if key.startswith(f"{prefix}.")}
    values = {
        name: inner[name] if name in inner else nested(inner, name)
        for name in dict.fromkeys(key.partition(".")[0] for key in inner)
    }
    if values and all(map(str.isdecimal, values)):
        return [values[name] for name in sorted(values, key=int)]
    return values or None
