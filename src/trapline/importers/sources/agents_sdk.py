"""The OpenAI Agents SDK's own traces and spans, as its exporter posts them or as `export()` gives them."""

from typing import Any

from trapline.importers.schemas import tool_specs
from trapline.importers.spans import Span, first_text, seconds

_SOURCE = "openai-agents"
_SENSITIVE = "Set RunConfig(trace_include_sensitive_data=True), or OPENAI_AGENTS_TRACE_INCLUDE_SENSITIVE_DATA=true."
_RESPONSES = (
    "The SDK exports only the id of a Responses call. Trace it with openinference-instrumentation-openai-agents, or "
    "add `span.span_data.input` and `.response.model_dump()` to `span_data` in a processor of your own."
)


def read(record: dict[str, Any]) -> list[Span] | None:
    if record.get("object") == "trace":
        span = Span(first_text(record, "id"), "trace", source=_SOURCE, conversation=first_text(record, "group_id"))
        return [span.describe({"workflow_name": record.get("workflow_name")}).describe(record.get("metadata"))]
    if record.get("object") != "trace.span":
        return None
    data = record["span_data"]
    span = Span(first_text(record, "trace_id"), first_text(record, "id"), source=_SOURCE)
    span.parent, span.name = first_text(record, "parent_id"), first_text(data, "name", "type")
    span.start, span.end = seconds(record.get("started_at")), seconds(record.get("ended_at"))
    if error := record.get("error"):
        span.error = first_text(error.get("data") or {}, "error") or first_text(error, "message")
    match data.get("type"):
        case "generation" | "response" as kind:
            span.kind, span.capture = "model", _RESPONSES if kind == "response" else _SENSITIVE
            span.input, span.output = data.get("input"), data.get("output") or data.get("response")
            span.model, span.tools = first_text(data, "model"), tool_specs(data.get("tools"))
            if isinstance(span.output, dict) and span.input and span.output.get("instructions"):
                span.input = {"instructions": span.output["instructions"], "input": span.input}
        case "function":
            span.kind, span.input, span.output = "tool", data.get("input"), data.get("output")
        case "agent":
            span.kind = "agent"
    return [span]
