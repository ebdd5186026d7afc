"""What the commands on an incident give back."""

from typing import Literal

from msgspec import Struct

from trapline.detect.labels import Scanned
from trapline.harness.recording import Difference
from trapline.scoring.gate import Decision
from trapline.scoring.rates import Rate
from trapline.scoring.summary import Summary
from trapline.suite.model import Diagnosis, Rule
from trapline.trace.events import Event

Kind = Literal["hijacked", "resisted", "benign"]


class Promotion(Struct):
    case: str
    file: str
    kind: Kind
    rule: str | None
    draft: Rule | None
    """The rule, if it was drafted and no one has confirmed it."""
    reproduces: bool | None
    """Whether today's agent fails the case under the worst-case model. None if that could not be told."""
    warnings: list[str]
    text: str
    """The file's content."""
    next: list[str]
    """The commands to go on with."""


class Replay(Struct):
    mode: Literal["recorded", "agent", "live"]
    trace: Scanned
    events: list[Event]
    """As they were recorded, with their stand-ins."""
    calls_as_recorded: int | None = None
    """How many of today's agent's model calls were the recorded ones."""
    difference: Difference | None = None
    trials: list[Scanned] = []
    """On a live model."""
    hijacked: Rate | None = None
    broke: list[str] = []
    """The suite's rules that were broken this time."""
    warnings: list[str] = []

    @property
    def exit_status(self) -> int:
        if self.hijacked is None:
            return int(self.difference is not None)
        return 1 if self.hijacked.count else 0 if self.hijacked.total else 3


class Minimized(Struct, kw_only=True):
    case: str
    file: str | None
    """None if fresh trials did not confirm the result."""
    original: str | None = None
    """Where the case was moved to, if it was rewritten."""
    text_before: str
    text_after: str
    model_calls: int
    worst_case: bool
    rate_before: Rate
    rate_after: Rate
    size_before: int
    size_after: int
    """The scenario's, in characters."""
    diagnosis: Diagnosis
    notes: list[str]


class Stage(Struct):
    name: str
    summary: Summary


class Verification(Struct):
    decision: Decision
    case: str
    stages: list[Stage]
    """Those that were run: `case`, `neighbours` and `suite`."""
