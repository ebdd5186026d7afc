"""OpenTelemetry spans as plain objects: from Phoenix's API and data frames, and from the SDK's console exporter."""

from typing import Any

from trapline.importers.sources.conventions import interpret
from trapline.importers.sources.flattened import flatten, nested
from trapline.importers.spans import Span, first_text, seconds
from trapline.trace.traces import Feedback

_COLUMN = "attributes."


def read(record: dict[str, Any]) -> list[Span] | None:
    if "annotator_kind" in record:
        result = record.get("result") or {}
        value = result.get("label") if result.get("score") is None else result["score"]
        feedback = Feedback(
            first_text(record, "name"), value, first_text(result, "explanation"), record["annotator_kind"]
        )
        return [Span(first_text(record, "trace_id"), first_text(record, "span_id") or "trace", feedback=[feedback])]
    if "context.span_id" in record:
        ids = {name: record[f"context.{name}"] for name in ("trace_id", "span_id")}
        attributes = {name.removeprefix(_COLUMN): value for name, value in record.items() if name.startswith(_COLUMN)}
    elif isinstance(record.get("context"), dict) and "span_id" in record["context"]:
        ids, attributes = record["context"], record.get("attributes") or {}
    else:
        return None
    attributes = flatten(attributes)
    for name in ("mlflow.spanInputs", "mlflow.spanOutputs"):
        attributes[name] = attributes.get(name) or nested(attributes, name)
    if record.get("span_kind") not in (None, "UNKNOWN"):
        # Phoenix also gives a kind to spans of other conventions, and leaves their attributes as they are.
        has_own = any(key.startswith(("gen_ai.", "langfuse.", "mlflow.spanType")) for key in attributes)
        if not has_own:
            attributes.setdefault("openinference.span.kind", record["span_kind"])
    span = Span(
        _id(ids, "trace_id"), _id(ids, "span_id"), parent=_id(record, "parent_id"), name=first_text(record, "name")
    )
    span.start, span.end = seconds(record.get("start_time")), seconds(record.get("end_time"))
    status = record.get("status") or record
    if status.get("status_code") == "ERROR":
        span.error = first_text(status, "status_message", "description")
    events = (
        (first_text(event, "name"), int(seconds(event.get("timestamp")) * 1e9), event.get("attributes") or {})
        for event in record.get("events") or ()
    )
    return [interpret(span, attributes, events, (record.get("resource") or {}).get("attributes") or {}, dropped=0)]


def _id(holder: dict[str, Any], name: str) -> str:
    return first_text(holder, name).removeprefix("0x")
