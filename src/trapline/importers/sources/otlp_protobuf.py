"""OTLP in protobuf. Its own JSON printer is twenty times slower than reading the messages as they are."""

from collections.abc import Iterable, Iterator
from typing import Any

from trapline.errors import UsageError
from trapline.importers.sources.conventions import Attributes, interpret, log_part, read_item
from trapline.importers.spans import Span

try:
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import Status, TracesData
except ImportError:
    raise UsageError("OTLP in protobuf needs an extra: pip install 'trapline[otlp]'") from None


def read(data: bytes) -> list[Span]:
    """An export request of spans or of logs. Nothing in the bytes says which, but only one has spans' ids or times."""
    try:
        groups = TracesData.FromString(data).resource_spans
        items = (item for group in groups for scope in group.scope_spans for item in scope.spans)
        if any(item.trace_id or item.span_id or item.start_time_unix_nano for item in items):
            return list(_spans(groups))
    except DecodeError:
        pass
    try:
        return list(_logs(LogsData.FromString(data).resource_logs))
    except DecodeError:
        raise ValueError("it is no OTLP export of spans or logs, or it is cut off") from None


def _spans(groups: Iterable[Any]) -> Iterator[Span]:
    for group in groups:
        resource = _attributes(group.resource.attributes)
        for item in (item for scope in group.scope_spans for item in scope.spans):
            yield from read_item(item.trace_id.hex(), _span, item, resource)


def _span(item: Any, resource: Attributes) -> list[Span]:
    if not (item.trace_id and item.span_id):
        raise ValueError("a span has no traceId or no spanId")
    parent = item.parent_span_id.hex() if any(item.parent_span_id) else ""
    span = Span(item.trace_id.hex(), item.span_id.hex(), parent=parent, name=item.name)
    span.start, span.end = item.start_time_unix_nano / 1e9, item.end_time_unix_nano / 1e9
    span.error = item.status.message if item.status.code == Status.STATUS_CODE_ERROR else None
    events = ((event.name, event.time_unix_nano, _attributes(event.attributes)) for event in item.events)
    dropped = item.dropped_attributes_count + item.dropped_events_count
    return [interpret(span, _attributes(item.attributes), events, resource, dropped)]


def _logs(groups: Iterable[Any]) -> Iterator[Span]:
    for log in (log for group in groups for scope in group.scope_logs for log in scope.log_records):
        yield from read_item(log.trace_id.hex(), _log, log)


def _log(log: Any) -> list[Span]:
    time = log.time_unix_nano or log.observed_time_unix_nano
    ids = log.trace_id.hex(), log.span_id.hex()
    return log_part(*ids, log.event_name, time, _attributes(log.attributes), _value(log.body))


def _attributes(pairs: Iterable[Any]) -> Attributes:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: Any) -> Any:
    match kind := value.WhichOneof("value"):
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
        case "array_value":
            return [_value(item) for item in value.array_value.values]
        case "bytes_value":
            return value.bytes_value.decode(errors="replace")
    return kind and getattr(value, kind)
