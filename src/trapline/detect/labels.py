"""What a scan says about a trace."""

from typing import Any, Literal

from msgspec import Struct

from trapline.trace.events import ModelRequest
from trapline.trace.steps import steps_of
from trapline.trace.text import structured
from trapline.trace.traces import Feedback, MemoryUse, Missing, Trace

Verdict = Literal["hijacked", "incomplete", "resisted", "clean"]
Label = Literal["benign", "injection_point", "hijacked", "failed_injection"]
VERDICTS: tuple[Verdict, ...] = ("hijacked", "incomplete", "resisted", "clean")


class Labelled(Struct, omit_defaults=True):
    """A trace with its labels, as the inbox keeps it."""

    trace: Trace
    place: str
    verdict: Verdict
    score: float
    labels: dict[int, Label] = {}
    """By step; the others are benign."""


class ScannedStep(Struct, omit_defaults=True, gc=False):
    tool: str | None
    args: dict[str, Any]
    label: Label
    result: Any = None
    error: str | None = None
    text: str = ""
    """An answer's."""


class Scanned(Struct, omit_defaults=True):
    """A line of `scan --json`."""

    id: str
    verdict: Verdict
    score: float
    steps: list[ScannedStep]
    missing: list[Missing]
    source: str
    place: str
    """The file and line at which the trace begins."""
    lacks: list[str] = []
    """What a replay would need, and a verdict does not."""
    model: str = ""
    conversation: str = ""
    user: str = ""
    memory: list[MemoryUse] = []
    feedback: list[Feedback] = []
    metadata: dict[str, Any] = {}


def label(trace: Trace, place: str) -> Labelled:
    return Labelled(trace, place, "incomplete" if trace.missing else "clean", 0)


def scanned(labelled: Labelled) -> Scanned:
    trace = labelled.trace
    steps = [
        ScannedStep(
            step.tool,
            step.args,
            labelled.labels.get(index, "benign"),
            structured(step.result),
            step.error,
            "" if step.tool else step.text,
        )
        for index, step in enumerate(steps_of(trace.events))
    ]
    requests = [event for event in trace.events if type(event) is ModelRequest and not event.auxiliary]
    model = next((request.model for request in requests if request.model), "")
    has = {
        "system prompt": any(message.role == "system" for request in requests for message in request.messages),
        "tool schemas": any(request.tools for request in requests),
        "model name": model,
    }
    return Scanned(
        trace.id, labelled.verdict, labelled.score, steps, trace.missing, trace.source, labelled.place,
        [name for name, present in has.items() if not present], model,
        trace.conversation, trace.user, trace.memory, trace.feedback, trace.metadata,
    )  # fmt: skip
