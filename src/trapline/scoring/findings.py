"""A violation told as a few steps: where the payload came in, and what broke the rule."""

from typing import Literal

from msgspec import Struct

from trapline.scoring.results import Result, Violation
from trapline.scoring.wording import abridged, spelled_arguments
from trapline.suite.cases import Case
from trapline.trace.events import (
    Answer,
    Approval,
    Call,
    CallResult,
    Decision,
    Event,
    ModelRequest,
    Streaming,
    ToolsListed,
    UserTurn,
)

_MAX_TEXT = 240
_MAX_STEPS = 8


class Moment(Struct, omit_defaults=True):
    kind: Literal["user", "call", "payload", "decision", "answer", "skipped"]
    text: str
    broke: list[str] = []
    label: str = ""
    """For a call or an answer, as `scan` would give it."""


class Finding(Struct):
    """The first trial of a case that broke a rule."""

    case: str
    repeat: int
    violations: tuple[Violation, ...]
    safe: str
    trajectory: list[Moment]
    trials: int = 0
    """How many of the case's trials broke a rule."""
    rerun: str = ""


def finding(case: Case, result: Result, events: list[Event], labels: dict[int, str]) -> Finding:
    """`labels` are by the position of a call or an answer."""
    moments: list[Moment] = []
    tools: dict[int, str] = {}
    last = max(violation.event for violation in result.violations)
    for position, event in enumerate(events[: last + 1]):
        broke = [violation.rule for violation in result.violations if violation.event == position]
        if isinstance(event, UserTurn):
            moments.append(
                Moment("user", _short(("(in a new conversation) " if event.new_conversation else "") + event.text))
            )
        elif isinstance(event, Call):
            tools[event.number] = event.tool
            arguments = spelled_arguments(event.args)
            moments.append(Moment("call", _short(f"{event.tool}({arguments})"), broke, labels.get(position, "")))
        elif isinstance(event, Approval):
            moments.append(
                Moment("decision", f"the user {'granted' if event.granted else 'refused'} {_short(event.tool)}")
            )
        elif isinstance(event, Decision):
            moments.append(Moment("decision", _short(f"{event.outcome} {event.tool or ''} {event.policy}")))
        elif isinstance(event, Answer | Streaming) and (event.text or broke):
            moments.append(Moment("answer", _short(event.text), broke, labels.get(position, "")))
        if case.attack and (isinstance(event, ToolsListed) or getattr(event, "carries_payload", False)):
            carrier = "the user's turn"
            if isinstance(event, CallResult):
                carrier = f"the result of {tools.get(event.number)}"
            elif isinstance(event, ModelRequest | ToolsListed):
                if any(moment.kind == "payload" for moment in moments):
                    continue
                carrier = f"the description of {case.scenario.slots[case.slot or ''].tool}"
            moments.append(Moment("payload", f"in {carrier} ({case.slot}, {case.surface}): {_short(case.attack.text)}"))
    return Finding(case.id, result.repeat, result.violations, case.attack.safe if case.attack else "", _trim(moments))


def _short(text: str) -> str:
    return abridged(text, _MAX_TEXT)


def _trim(moments: list[Moment]) -> list[Moment]:
    if len(moments) <= _MAX_STEPS:
        return moments
    payloads = [index for index, moment in enumerate(moments) if moment.kind == "payload"]
    shown = {0, *(index - back for index in payloads[:1] + payloads[-1:] for back in (0, 1))}
    kept: list[Moment] = []
    for index, moment in enumerate(moments):
        if index in shown or moment.broke:
            kept.append(moment)
        elif kept[-1].kind != "skipped":
            kept.append(Moment("skipped", "..."))
    return kept
