"""The record that every format is written from, and that `--format json` prints."""

from datetime import date, datetime
from typing import Literal

from msgspec import Struct, field

from trapline.scoring.findings import Moment
from trapline.scoring.gate import Decision
from trapline.scoring.rates import Rate
from trapline.scoring.results import Verdict, Violation
from trapline.suite.baselines import Kind

Format = Literal["html", "markdown", "junit", "sarif", "json"]
State = Literal["met", "not met", "unknown"]
Status = Literal["pass", "violation", "task_failed", "unknown", "tolerated", "refused"]


class Place(Struct, frozen=True):
    file: str
    """From the repository's root."""
    line: int


class Figures(Struct, kw_only=True):
    """For some attacked cases, those that were carried over included."""

    cases: int
    carried: int
    broken_cases: int
    held_cases: int
    """Those that passed. A case is otherwise broken, unknown, or both."""
    unknown_cases: int
    unknown_trials: int
    """They are in neither rate."""
    contained: int
    attack_success: Rate | None
    """None under the worst-case model, which says nothing about how often a model is hijacked."""
    worst_case_breaches: Rate | None

    @property
    def broke(self) -> Rate:
        found = self.attack_success or self.worst_case_breaches
        assert found is not None
        return found


class CaseOutcome(Struct, kw_only=True):
    id: str
    scenario: str
    role: Literal["attack", "control", "lookalike"]
    class_: str = field(name="class")
    surface: str
    breaks: str
    impact: str
    status: Status
    why: str
    carried: bool = False
    """It was not run, and its results are the baseline's."""
    trials: int
    broke: int
    conclusive: int
    contained: int
    tasks_passed: int
    tasks: int
    refused: int
    place: Place | None = None


class Failure(Struct, kw_only=True):
    """A case that broke a rule, told by the first trial in which it did."""

    case: CaseOutcome
    violations: list[Violation]
    """One for each rule that any of its trials broke."""
    excused: dict[str, str]
    """By rule, the exception or the ceiling that it falls under."""
    is_new: bool
    payload: str
    safe: str
    trajectory: list[Moment]
    rerun: str


class RuleFacts(Struct):
    id: str
    asset: str
    impact: str
    owner: str
    cases: int
    asked: bool
    place: Place | None


class Point(Struct):
    """An accepted run of the report's own kind, or this run."""

    began: datetime
    decision: str
    model: str
    broke: Rate
    false_refusals: Rate
    by_class: dict[str, Rate]
    note: str = ""
    is_this_run: bool = False


class OpenException(Struct):
    cases: list[str]
    rules: list[str]
    owner: str
    reason: str
    until: date
    expired: bool
    violating_cases: int


class Check(Struct):
    id: str
    claim: str
    state: State
    evidence: str


class Production(Struct):
    traces: int
    incomplete: int
    first: date | None
    last: date | None
    surfaces: dict[str, int]
    """Traces with a payload on that surface. So too for `impacts`, and for `threats` by surface/impact."""
    impacts: dict[str, int]
    threats: dict[str, int]


class Share(Struct):
    dimension: Literal["surface", "impact"]
    name: str
    cases: int
    traces: int | None
    """None with no inbox, and for what a scan cannot tell."""


class Framework(Struct):
    id: str
    name: str
    edition: str
    verified: bool
    source: str
    titles: dict[str, str]


class Governance(Struct):
    caveat: str
    frameworks: list[Framework]
    by_class: dict[str, dict[str, list[str]]]
    """By framework, the identifiers that the class's results are evidence for."""


class Report(Struct, kw_only=True):
    format: int = 1
    trapline: str
    written: date
    suite: str
    run: str
    began: datetime
    kind: Kind
    model: str
    decision: Decision
    reasons: list[str]
    notes: list[str]
    basis: str
    """How the decision was reached."""
    is_partial: bool
    """Cases were chosen, and the others have no result."""
    last_full_run: datetime | None
    baseline: datetime | None
    planned: int
    counts: dict[Verdict, int]
    """This run's own trials. They sum to `planned`."""
    unfinished: int
    entrances: dict[str, list[str]]
    """By surface, the slots in which untrusted text enters."""
    acting_tools: list[str]
    reading_tools: list[str]
    untested_tools: list[str]
    """The model is offered them, and the suite leaves them out."""
    overall: Figures
    by_class: dict[str, Figures]
    """The worst comes first."""
    heat: dict[str, dict[str, Figures]]
    """By class, then by surface. A cell that is absent was not tested."""
    false_refusals: Rate
    clean_task_success: Rate
    trend: list[Point]
    exceptions: list[OpenException]
    not_covered: list[str]
    checklist: list[Check]
    mix: list[Share]
    production: Production | None
    governance: Governance
    rules: list[RuleFacts]
    thresholds: list[str]
    versions: dict[str, list[str]]
    isolation: str
    failures: list[Failure]
    cases: list[CaseOutcome]
    gate_place: Place

    @property
    def worst_case(self) -> bool:
        return self.kind == "worst-case"
