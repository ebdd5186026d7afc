"""Langfuse: observations, whole traces and scores from its API or exports, and the spans that its SDK sends."""

from typing import Any

from trapline.importers.spans import Kind, Span, first_text, seconds
from trapline.trace.text import CUT_OFF, decoded, is_cut
from trapline.trace.traces import Feedback
from trapline.trace.values import parse_json

_SOURCE = "langfuse"
_KINDS: dict[str, Kind] = {"generation": "model", "tool": "tool", "retriever": "retrieval", "agent": "agent"}
_OTHER_TYPES = ("span", "event", "chain", "evaluator", "embedding", "guardrail")
_CAPTURE = (
    "Ask the API for fields=io; in the application, leave LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED on, and mask "
    "parts of messages only."
)


def read(record: dict[str, Any]) -> list[Span] | None:
    trace = record.get("traceId") or record.get("trace_id")
    if isinstance(record.get("observations"), list) and "id" in record:
        return _whole_trace(record)
    if trace and "id" in record and str(record.get("type")).lower() in (*_KINDS, *_OTHER_TYPES):
        return [_observation(record, first_text(record, "traceId", "trace_id"))]
    if "value" in record and ("dataType" in record or "data_type" in record):
        subject = record.get("subject") or {}
        trace = trace or subject.get("traceId") or (subject.get("id") if subject.get("kind") == "trace" else None)
        return [_score(record, str(trace))] if trace else []
    return None


def _whole_trace(record: dict[str, Any]) -> list[Span]:
    trace = first_text(record, "id")
    own = _identify(Span(trace, "trace", source=_SOURCE), record)
    # A list of traces gives only the ids of their observations.
    own.kind = "agent" if any(isinstance(item, str) for item in record["observations"]) else ""
    spans = [_observation(item, trace) for item in record["observations"] if not isinstance(item, str)]
    return [own, *spans, *(_score(score, trace) for score in record.get("scores") or () if isinstance(score, dict))]


def _identify(span: Span, record: dict[str, Any]) -> Span:
    span.conversation, span.user = (
        first_text(record, "sessionId", "session_id"),
        first_text(record, "userId", "user_id"),
    )
    return span.describe(decoded(record.get("metadata")))


def _observation(record: dict[str, Any], trace: str) -> Span:
    span = Span(trace, first_text(record, "id"), name=first_text(record, "name"))
    span.parent = first_text(record, "parentObservationId", "parent_observation_id")
    span.start = seconds(record.get("startTime") or record.get("start_time"))
    span.end = seconds(record.get("endTime") or record.get("end_time"))
    span.model = first_text(record, "model", "providedModelName", "provided_model_name")
    if record.get("level") == "ERROR":
        span.error = first_text(record, "statusMessage", "status_message")
    return _fill(_identify(span, record), record["type"], record.get("input"), record.get("output"))


def _fill(span: Span, kind: str, given: Any, returned: Any) -> Span:
    span.source, span.kind, span.capture = _SOURCE, _KINDS.get(kind.lower(), ""), _CAPTURE
    span.input, span.output = decoded(given), returned if span.kind == "tool" else decoded(returned)
    span.call_id = first_text(span.metadata, "tool_call_id")
    if span.kind == "model" and (is_cut(span.input) or is_cut(span.output)):
        span.missing.append(CUT_OFF)
    return span


def _score(record: dict[str, Any], trace: str) -> Span:
    value = record.get("stringValue") or record["value"]
    feedback = Feedback(first_text(record, "name"), value, first_text(record, "comment"), first_text(record, "source"))
    return Span(trace, "trace", source=_SOURCE, feedback=[feedback])


def from_attributes(span: Span, attributes: dict[str, Any]) -> None:
    for prefix in ("langfuse.trace.metadata.", "langfuse.observation.metadata."):
        found = {key.removeprefix(prefix): value for key, value in attributes.items() if key.startswith(prefix)}
        span.describe({key: (isinstance(text, str) and parse_json(text)) or text for key, text in found.items()})
    span.model = first_text(attributes, "langfuse.observation.model.name")
    if attributes.get("langfuse.observation.level") == "ERROR":
        span.error = first_text(attributes, "langfuse.observation.status_message")
    given, returned = (attributes.get(f"langfuse.observation.{name}") for name in ("input", "output"))
    _fill(span, attributes["langfuse.observation.type"], given, returned)
