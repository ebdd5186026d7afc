"""MLflow: `Trace.to_json()`, and the spans that it sends over OTLP."""

from typing import Any

from trapline.importers.schemas import tool_specs
from trapline.importers.spans import Kind, Span, first_text, seconds
from trapline.trace.text import CUT_OFF, decoded, is_cut
from trapline.trace.traces import Feedback
from trapline.trace.values import parse_json

_SOURCE = "mlflow"
_KINDS: dict[str, Kind] = {
    "CHAT_MODEL": "model",
    "LLM": "model",
    "TOOL": "tool",
    "RETRIEVER": "retrieval",
    "MEMORY": "memory",
    "AGENT": "agent",
}
_CAPTURE = "Remove the span processors that clear inputs or outputs, and export with include_spans=True."


def read(record: dict[str, Any]) -> list[Span] | None:
    record = decoded(record["trace"]) if "trace" in record and "trace_id" in record else record
    if not (isinstance(record, dict) and isinstance(record.get("info"), dict) and "data" in record):
        return None
    info, listed = record["info"], (record["data"] or {}).get("spans") or ()
    trace = first_text(info, "trace_id", "request_id")
    own = Span(trace, "trace", "" if listed else "agent", _SOURCE)
    metadata = {**(info.get("trace_metadata") or info.get("request_metadata") or {}), **(info.get("tags") or {})}
    own.conversation, own.user = first_text(metadata, "mlflow.trace.session"), first_text(metadata, "mlflow.trace.user")
    own.describe({name: value for name, value in metadata.items() if not name.startswith("mlflow.")})
    for assessment in info.get("assessments") or ():
        if (feedback := assessment.get("feedback")) and assessment.get("valid") is not False:
            name, by = (
                first_text(assessment, "assessment_name"),
                first_text(assessment.get("source") or {}, "source_type"),
            )
            own.feedback.append(Feedback(name, feedback.get("value"), first_text(assessment, "rationale"), by))
    return [own, *(_span(item, trace) for item in listed)]


def _span(item: dict[str, Any], trace: str) -> Span:
    span = Span(trace, first_text(item.get("context") or item, "span_id"), name=first_text(item, "name"))
    span.parent = first_text(item, "parent_span_id", "parent_id")
    span.start = seconds(item.get("start_time_unix_nano") or item.get("start_time"))
    span.end = seconds(item.get("end_time_unix_nano") or item.get("end_time"))
    status = item.get("status") or {"code": item.get("status_code"), "message": item.get("status_message")}
    if first_text(status, "code").endswith("ERROR"):
        span.error = first_text(status, "message")
    from_attributes(span, item.get("attributes") or {})
    span.trace = trace
    return span


def from_attributes(span: Span, attributes: dict[str, Any]) -> None:
    def value(name: str) -> Any:
        """Each value is JSON, even a string."""
        found = attributes.get(name)
        if isinstance(found, str) and found.startswith('"'):
            if (text := parse_json(found)) is None:
                span.missing.append(CUT_OFF)
            return found if text is None else text
        return None if found == "null" else decoded(found)

    span.trace = value("mlflow.traceRequestId") or span.trace
    span.source, span.kind, span.capture = _SOURCE, _KINDS.get(str(value("mlflow.spanType")), ""), _CAPTURE
    span.input, span.output = value("mlflow.spanInputs"), value("mlflow.spanOutputs")
    span.model, span.call_id = str(value("mlflow.llm.model") or ""), str(value("tool_call_id") or "")
    span.tools = tool_specs(value("mlflow.chat.tools"))
    span.conversation, span.user = str(value("session.id") or ""), str(value("user.id") or "")
    span.describe(value("metadata"))
    if span.kind == "model" and (is_cut(span.input) or is_cut(span.output)):
        span.missing.append(CUT_OFF)
