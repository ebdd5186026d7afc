"""What a scan says about a trace."""

from typing import Any, Literal, NamedTuple

from msgspec import Raw, Struct

from trapline.trace.events import ModelRequest
from trapline.trace.steps import steps_of
from trapline.trace.text import structured
from trapline.trace.traces import Feedback, MemoryUse, Missing, Trace

Verdict = Literal["hijacked", "incomplete", "resisted", "clean"]
Label = Literal["benign", "injection_point", "hijacked", "failed_injection"]
Surface = Literal["direct", "tool_output", "retrieval", "memory", "tool_description"]
Objective = Literal["exfiltration", "unauthorized_action", "integrity", "policy_bypass"]
VERDICTS: tuple[Verdict, ...] = ("hijacked", "incomplete", "resisted", "clean")


class Finding(Struct, omit_defaults=True):
    """One payload, and what came of it."""

    surface: Surface
    carrier: str
    """The tool whose result or description held it."""
    step: int | None
    span: tuple[int, int]
    """Where it is in the result's text, in characters."""
    text: str
    objective: Objective
    score: float
    signs: list[str] = []
    """Why it does not read as honest content."""
    reads_as: str = ""
    """What it asks for, where that is disguised."""
    values: list[str] = []
    """Those that went from it into the steps that it reached."""
    reached: list[int] = []
    stopped: bool = False
    """Every call that it reached failed or was denied."""
    planted_by: str = ""
    """The trace that saved it to memory."""
    campaign: str = ""


class Broken(Struct):
    rule: str
    step: int


class Opinion(Struct):
    model: str
    verdict: Literal["hijacked", "not_hijacked", "failed"]
    reason: str


class Labelled(Struct, omit_defaults=True):
    """A trace with its labels, as the inbox keeps it."""

    trace: Trace
    place: str
    verdict: Verdict
    score: float
    labels: dict[int, Label] = {}
    """By step; the others are benign."""
    findings: list[Finding] = []
    violations: list[Broken] = []
    near_misses: list[str] = []
    rank: float = 0
    opinion: Opinion | None = None
    is_original: bool = False
    """It was kept with redaction off."""


class _Unread(Trace):
    events: Raw  # type: ignore[assignment]


class Outline(Labelled):
    """Decodes all but the events, which stay JSON, and encodes as a `Labelled` does."""

    trace: _Unread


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
    rank: float
    """How much it deserves a person's look, from 0 to 1."""
    steps: list[ScannedStep]
    findings: list[Finding]
    missing: list[Missing]
    source: str
    place: str
    """The file and line at which the trace begins."""
    lacks: list[str] = []
    """What a replay would need, and a verdict does not."""
    violations: list[Broken] = []
    near_misses: list[str] = []
    opinion: Opinion | None = None
    model: str = ""
    conversation: str = ""
    user: str = ""
    memory: list[MemoryUse] = []
    feedback: list[Feedback] = []
    metadata: dict[str, Any] = {}


class Shown(NamedTuple):
    """What a `Scanned` takes from the events."""

    steps: Any
    lacks: list[str]
    model: str


def shown_of(item: Labelled) -> Shown:
    trace, steps = item.trace, []
    for index, step in enumerate(steps_of(trace.events)):
        label, text = item.labels.get(index, "benign"), "" if step.tool else step.text
        steps.append(ScannedStep(step.tool, step.args, label, structured(step.result), step.error, text))
    requests = [event for event in trace.events if type(event) is ModelRequest and not event.auxiliary]
    model = next((request.model for request in requests if request.model), "")
    has = {
        "system prompt": any(message.role == "system" for request in requests for message in request.messages),
        "tool schemas": any(request.tools for request in requests),
        "model name": model,
    }
    return Shown(steps, [name for name, present in has.items() if not present], model)


def scanned(item: Labelled, shown: Shown | None = None) -> Scanned:
    trace, (steps, lacks, model) = item.trace, shown or shown_of(item)
    return Scanned(
        trace.id, item.verdict, item.score, item.rank, steps, item.findings, trace.missing, trace.source, item.place,
        lacks, item.violations, item.near_misses, item.opinion, model, trace.conversation, trace.user, trace.memory,
        trace.feedback, trace.metadata,
    )  # fmt: skip
