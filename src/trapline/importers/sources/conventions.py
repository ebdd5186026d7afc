"""An OpenTelemetry span, however it was stored, read by the conventions that its attributes follow."""

from collections.abc import Callable, Iterable
from typing import Any

from trapline.importers.sources import genai, langfuse, mlflow, openinference
from trapline.importers.sources.flattened import DROPPED
from trapline.importers.spans import Span, first_text
from trapline.protocols.wire import UNREADABLE
from trapline.trace.traces import Missing

Attributes = dict[str, Any]
SpanEvent = tuple[str, int, Attributes]

_LOST_ITEM = Missing("one of its spans or log records could not be read", "Upgrade its instrumentation.")
_RESOURCE = ("service.name", "service.version", "deployment.environment.name", "deployment.environment")


def interpret(
    span: Span, attributes: Attributes, events: Iterable[SpanEvent], resource: Attributes, dropped: Any
) -> Span:
    """A span that cannot be read makes its own trace incomplete. The other traces of its batch are not lost."""
    try:
        _interpret(span, attributes, events)
    except UNREADABLE:
        span.kind = span.kind or "agent"
        span.missing.append(
            Missing("a span's attributes do not follow their convention", "Upgrade its instrumentation.")
        )
    span.metadata |= {name: resource[name] for name in _RESOURCE if name in resource}
    if dropped:
        span.missing.append(DROPPED)
    return span


def _interpret(span: Span, attributes: Attributes, events: Iterable[SpanEvent]) -> None:
    if "mlflow.spanType" in attributes:
        mlflow.from_attributes(span, attributes)
    elif "openinference.span.kind" in attributes:
        openinference.from_attributes(span, attributes)
    elif "langfuse.observation.type" in attributes:
        langfuse.from_attributes(span, attributes)
    else:
        genai.from_attributes(span, attributes)
    if span.source != "mlflow":
        conversation = first_text(attributes, "gen_ai.conversation.id", "session.id", "langfuse.session.id")
        span.conversation = conversation or span.conversation
        span.user = first_text(attributes, "user.id", "enduser.id", "langfuse.user.id") or span.user
    for name, time, details in events:
        if name == "exception" and span.error == "":
            span.error = first_text(details, "exception.message", "exception.type")
        genai.from_event(span, name, time, details, None)


def read_item(trace: str, read: Callable[..., list[Span]], *given: Any) -> list[Span]:
    """One span or log record of a batch. If it is bad, the others are kept, and its own trace is incomplete."""
    try:
        return read(*given)
    except (*UNREADABLE, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:200]
        lost = [Span(trace, "unreadable", missing=[_LOST_ITEM])] if trace.strip("0") else []
        return [Span("", "", problem=cause or "it cannot be read"), *lost]


def log_part(trace: str, span: str, name: str, time: int, attributes: Attributes, body: Any) -> list[Span]:
    """A log record, as a part of the span in which it was written."""
    part = Span(trace, span)
    is_content = genai.from_event(part, name or first_text(attributes, "event.name"), time, attributes, body)
    if is_content and not (trace.strip("0") and span):
        raise ValueError("a log record holds a message, and names no span; export traces beside the logs")
    return [part] if is_content else []
