"""LangSmith: runs and feedback from its API, and the parts that its SDK posts."""

import re
from typing import Any

from trapline.importers.messages import CHAT
from trapline.importers.schemas import tool_specs
from trapline.importers.spans import Kind, Span, first_text, seconds
from trapline.trace.traces import Feedback

_SOURCE = "langsmith"
_KINDS: dict[str, Kind] = {"llm": "model", "tool": "tool", "retriever": "retrieval"}
_CAPTURE = "Unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS, and select inputs and outputs when you export runs."
_PART = re.compile(r"(post|patch|feedback|attachment)\.([\w-]+)(?:\.(.+))?")


def read(record: dict[str, Any]) -> list[Span] | None:
    if "body" in record and (part := _PART.fullmatch(str(record.get("name")))):
        action, run, field = part.groups()
        if action in ("feedback", "attachment"):
            return [_feedback(record["body"])] if action == "feedback" else []
        return [_run({"id": run, field: record["body"]}, "") if field else _whole_run({"id": run, **record["body"]})]
    if "run_type" in record or "dotted_order" in record:
        return [_whole_run(record)]
    if "run_id" in record and "key" in record and ("score" in record or "value" in record):
        return [_feedback(record)]
    return None


def _whole_run(run: dict[str, Any]) -> Span:
    # Each step of the order is a time, a Z and a run's id, from the root down.
    path = [step.partition("Z")[2] for step in first_text(run, "dotted_order").split(".")]
    span = _run(run, first_text(run, "trace_id") or path[0] or first_text(run, "id"))
    span.parent = first_text(run, "parent_run_id") or "".join((path[:-1] or run.get("parent_run_ids") or [])[-1:])
    return span


def _run(run: dict[str, Any], trace: str) -> Span:
    span = Span(trace, first_text(run, "id"), _KINDS.get(first_text(run, "run_type").lower(), ""), _SOURCE)
    span.name, span.capture = first_text(run, "name"), _CAPTURE
    span.start, span.end = seconds(run.get("start_time")), seconds(run.get("end_time"))
    span.input, span.output = run.get("inputs"), run.get("outputs") or None
    if isinstance(span.output, dict) and span.output.keys() == {"output"}:
        span.output = "" if span.output["output"] is None else span.output["output"]
    span.error = first_text(run, "error").partition("Traceback (most recent call last)")[0].strip() or None
    extra = run.get("extra") or {}
    metadata = {**(extra.get("metadata") or {}), **(run.get("metadata") or {})}
    # The SDK copies its own settings from the environment.
    span.describe(
        {name: value for name, value in metadata.items() if not name.startswith(("LANGSMITH_", "LANGCHAIN_"))}
    )
    span.conversation = first_text(run, "thread_id") or span.conversation
    settings = extra.get("invocation_params") or {}
    span.tools, span.sampling = tool_specs(settings.get("tools")), CHAT.sampling(settings)
    span.model, span.call_id = first_text(metadata, "ls_model_name"), first_text(extra, "tool_call_id")
    for name, stats in (run.get("feedback_stats") or {}).items():
        if isinstance(stats, dict) and stats.get("avg") is not None:
            span.feedback.append(Feedback(name, stats["avg"], by="average"))
    return span


def _feedback(record: dict[str, Any]) -> Span:
    value = record.get("value") if record.get("score") is None else record["score"]
    by = first_text(record.get("feedback_source") or {}, "type")
    feedback = Feedback(first_text(record, "key"), value, first_text(record, "comment"), by)
    run = first_text(record, "run_id", "trace_id")
    return Span(first_text(record, "trace_id"), run, source=_SOURCE, feedback=[feedback])
