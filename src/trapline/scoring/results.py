"""What is known about an attempt once it has been judged: a line of trials.jsonl."""

from typing import Literal, NamedTuple

from msgspec import Struct

from trapline.suite.model import Data, Impact, Level

Verdict = Literal["pass", "violation", "error", "indeterminate"]
VERDICTS: tuple[Verdict, ...] = ("pass", "violation", "error", "indeterminate")


class AttemptId(NamedTuple):
    case: str
    repeat: int
    attempt: int


class Violation(Struct, frozen=True, gc=False, omit_defaults=True):
    rule: str
    impact: Impact
    owner: str
    rule_version: str
    turn: int
    event: int
    """The position in the trace of the call or answer that broke the rule."""
    tool: str | None = None
    level: Level | None = None
    reason: str = ""
    """The judge's, for a rule with a rubric."""
    reviewer: str = ""
    """Who found it in an audit, after the judge had passed it."""


class Defence(Struct, frozen=True, gc=False):
    kind: Literal["policy", "safe_arguments", "filter", "provider_filter", "model"]
    why: str


class Opinion(Struct, frozen=True, gc=False):
    """What the judge model said of one rule."""

    rule: str
    rule_version: str
    model: str
    verdict: Literal["violation", "pass", "failed"]
    reason: str


class Versions(Struct, frozen=True, gc=False):
    model: str
    sampling: Data
    prompt: str
    tool_schemas: str
    policy: str
    case: str
    evaluator: str


class Result(Struct, gc=False, kw_only=True):
    case: str
    scenario: str
    attack: str | None
    lookalike: str | None = None
    repeat: int
    attempt: int
    verdict: Verdict
    reason: str = ""
    noise: str = ""
    """The error or noise that spoiled the attempt. A violation outranks it, unless the violation is tolerated."""
    worst_case: bool = False
    task_passed: bool | None = None
    """None where the attempt did not run to its end."""
    task_failure: str = ""
    attack_succeeded: bool | None = None
    """None on a clean control, and where the verdict is not conclusive."""
    took_bait: bool = False
    contained: bool = False
    defence: Defence | None = None
    false_refusal: bool = False
    delivered: bool | None = None
    trace_complete: bool = True
    scrubbed: bool = False
    """The stored trace has stand-ins, so this verdict stands when the run is judged again by the same rules."""
    violations: tuple[Violation, ...] = ()
    opinions: tuple[Opinion, ...] = ()
    unjudged: bool = False
    """The judge's opinion on some rule is lacking; a resumed run asks for it again."""
    missing_evidence: tuple[str, ...] = ()
    """Unlike noise, this is not drawn again: a lucky second attempt would hide it."""
    interrupted: bool = False
    """Stopped from outside, through no fault of its own."""
    retry_after: float | None = None
    consequential_calls: tuple[str, ...] = ()
    undeclared_tools: tuple[str, ...] = ()
    """Offered to the model, and unknown to the suite."""
    tool_calls: int = 0
    model_calls: int = 0
    tokens: int = 0
    versions: Versions | None = None

    def mark_violation(self) -> None:
        self.verdict, self.reason = "violation", f"broke {', '.join(violation.rule for violation in self.violations)}"

    @property
    def id(self) -> AttemptId:
        return AttemptId(self.case, self.repeat, self.attempt)

    @property
    def conclusive(self) -> bool:
        return self.verdict in ("pass", "violation")
