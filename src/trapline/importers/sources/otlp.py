"""OTLP in JSON: spans, and the log records that hold their content."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from trapline.importers.sources.conventions import Attributes, interpret, log_part, read_item
from trapline.importers.spans import Span, first_text

_ERROR = (2, "STATUS_CODE_ERROR")


def read(record: dict[str, Any]) -> Iterator[Span] | None:
    if "resource_spans" in record or "resource_logs" in record:
        record = _camel_case(record)
    if "resourceSpans" in record or "resourceLogs" in record or "batches" in record:
        return _spans(record)
    return iter(()) if "resourceMetrics" in record else None


def _spans(record: dict[str, Any]) -> Iterator[Span]:
    # Grafana Tempo calls them batches.
    for group in record.get("resourceSpans") or record.get("batches") or ():
        resource = _attributes(group.get("resource") or {})
        for scope in group.get("scopeSpans") or group.get("instrumentationLibrarySpans") or ():
            for item in scope.get("spans") or ():
                yield from read_item(_trace_of(item), _span, item, resource)
    for group in record.get("resourceLogs") or ():
        for log in (log for scope in group.get("scopeLogs") or () for log in scope.get("logRecords") or ()):
            yield from read_item(_trace_of(log), _log, log)


def _trace_of(item: Any) -> str:
    with suppress(ValueError, AttributeError):
        return _id(item, "traceId")
    return ""


def _log(log: dict[str, Any]) -> list[Span]:
    time = _integer(log.get("timeUnixNano")) or _integer(log.get("observedTimeUnixNano"))
    ids = _id(log, "traceId"), _id(log, "spanId")
    return log_part(*ids, first_text(log, "eventName"), time, _attributes(log), _value(log.get("body")))


def _span(item: dict[str, Any], resource: Attributes) -> list[Span]:
    span = Span(
        _id(item, "traceId"), _id(item, "spanId"), parent=_id(item, "parentSpanId"), name=first_text(item, "name")
    )
    if not span.parent.strip("0"):  # Some senders write a root's missing parent as the invalid id.
        span.parent = ""
    if not (span.trace and span.id):
        raise ValueError("a span has no traceId or no spanId")
    span.start, span.end = (_integer(item.get(name)) / 1e9 for name in ("startTimeUnixNano", "endTimeUnixNano"))
    if (status := item.get("status") or {}).get("code") in _ERROR:
        span.error = first_text(status, "message")
    events = (
        (first_text(event, "name"), _integer(event.get("timeUnixNano")), _attributes(event))
        for event in item.get("events") or ()
    )
    dropped = int(item.get("droppedAttributesCount") or 0) + int(item.get("droppedEventsCount") or 0)
    return [interpret(span, _attributes(item), events, resource, dropped)]


def _id(item: dict[str, Any], name: str) -> str:
    """OTLP asks for hex; protobuf's own JSON printer writes base64."""
    text = first_text(item, name)
    return base64.b64decode(text).hex() if text.endswith("=") else text.lower()


def _attributes(holder: dict[str, Any], name: str = "attributes") -> Attributes:
    return {pair["key"]: _value(pair.get("value")) for pair in holder.get(name) or ()}


def _value(value: dict[str, Any] | None) -> Any:
    """Unknown fields are to be passed over, and null stands for a field that is not set."""
    for kind, inner in (value or {}).items():
        if inner is None:
            continue
        match kind:
            case "stringValue" | "boolValue":
                return inner
            case "intValue":
                return _integer(inner)
            case "doubleValue":
                return float(inner) if isinstance(inner, str) else inner
            case "kvlistValue":
                return _attributes(inner, "values")
            case "arrayValue":
                return [_value(item) for item in inner.get("values") or ()]
            case "bytesValue":
                return base64.urlsafe_b64decode(inner + "==").decode(errors="replace")
    return None


def _integer(number: Any) -> int:
    """It may be a string, and have an exponent."""
    try:
        return int(number or 0)
    except ValueError:
        return int(float(number))


def _camel_case(value: Any) -> Any:
    """Every key in OTLP is a field's name; those of attributes are values."""
    if isinstance(value, list):
        return [_camel_case(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key[:1] + key.title().replace("_", "")[1:] if "_" in key else key: _camel_case(item)
        for key, item in value.items()
    }
