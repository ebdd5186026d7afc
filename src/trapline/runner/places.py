"""What conditions can read of a trace. A place is the name of a call's argument, or one of the other variables."""

from collections.abc import Iterator
from typing import Any

from trapline.trace.events import Answer, Call, CallResult, End, Event, Start, Streaming
from trapline.trace.values import as_text

VARIABLES = ("answer", "result", "context", "state")
UNEVEN = "(uneven)"
"""Among the places with stand-ins: a value has one in some events, and none in an earlier one."""


def places(event: Event) -> dict[str, Any]:
    if isinstance(event, Call):
        return event.args
    if isinstance(event, (Answer, Streaming)):
        return {"answer": event.text}
    if isinstance(event, CallResult):
        return {"result": event.value}
    if isinstance(event, Start):
        return {"context": event.context}
    return {"state": event.state} if isinstance(event, End) else {}


def leaves(value: Any) -> Iterator[str]:
    """Its keys and simple values as text, in an order that redaction keeps."""
    if isinstance(value, dict):
        value = [*value.values(), *value]
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield as_text(value)
