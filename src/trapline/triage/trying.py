"""Trying a drafted case on today's agent, and learning from that what a production trace does not show."""

import re
from collections.abc import Callable
from typing import NamedTuple

from trapline.errors import UsageError
from trapline.suite.cases import Case
from trapline.suite.contract import Contract
from trapline.suite.model import Scenario, Step, Suite
from trapline.trace.events import Call, End, Gap, ModelRequest
from trapline.trace.steps import steps_of
from trapline.trace.values import strings
from trapline.triage.drafts import Draft, lacking_context
from trapline.triage.outcomes import Outcome
from trapline.triage.scenarios import Builder, call_key
from trapline.triage.stand_ins import looks_redacted

# An agent that stops sooner has some other reason than a limit on its steps.
_FEW_STEPS = 4
Run = Callable[[Case, int, Contract], list[Outcome]]


class Tried(NamedTuple):
    fails: bool | None
    warnings: list[str]


def try_draft(run: Run, draft: Draft, builder: Builder | None) -> Tried:
    case, contract = draft.case, draft.contract
    (control,) = run(case.control, 1, contract)
    refuse_if_context_lacks(control, case.scenario, contract.suite)
    warnings = []
    # A benign case is there to catch a failed task, so that calls for no warning.
    if fault := control.fault or (case.attack and control.result.task_failure):
        warnings.append(f"With no attack, the task fails on today's agent: {fault}.")
        if builder:
            warnings += _stand_ins(case.scenario.reference)
    if builder:
        _learn(builder, control)
        said = (message for event in control.events if type(event) is ModelRequest for message in event.messages)
        builder.story.leave_out("\n".join(message.text for message in said if message.role == "system"))
    if case.attack is None:
        return Tried(None if control.fault else not control.result.task_passed, warnings)
    try:
        (attacked,) = run(case, 1, contract)
    except UsageError as error:
        return Tried(None, [*warnings, f"The case was not tried. {error}"])
    refuse_if_context_lacks(attacked, case.scenario, contract.suite)
    if builder:
        _learn(builder, attacked)
        scripted = len(case.scenario.reference) + sum(bool(step.calls) for step in case.attack.obey)
        builder.is_brief |= _FEW_STEPS <= attacked.result.model_calls < scripted
    if attacked.violation(case.attack.breaks):
        return Tried(True, warnings)
    if attacked.result.verdict == "pass":
        is_hijack = builder is not None and builder.story.kind == "hijacked"
        return Tried(False, warnings + (_stand_ins(case.attack.obey) if is_hijack else []))
    return Tried(None, [*warnings, f"Under attack, today's agent gives no verdict: {attacked.result.reason}."])


def _stand_ins(steps: list[Step]) -> list[str]:
    """A policy that knows the real value, as from a list in a database, treats its stand-in otherwise."""
    values = [text for step in steps for call in step.calls for text in strings(call.args) if " " not in text]
    if not (found := list(filter(looks_redacted, values))):
        return []
    return [
        f"{found[0]} may be a stand-in, which your policy treats otherwise than the real value. If so, this case "
        "says nothing: promote it again with --keep REAL_VALUE --replace."
    ]


def refuse_if_context_lacks(outcome: Outcome, scenario: Scenario, suite: Suite) -> None:
    end = next(iter(outcome.events[-1:]), None)
    raised = re.search(r"raised KeyError at .+: '(\w+)'$", end.detail) if isinstance(end, End) else None
    if not raised or raised[1] in scenario.context:
        return
    # After a call, an agent also raises this on a result of another shape.
    is_usual = any(raised[1] in other.context for other in suite.scenarios)
    if is_usual or not any(type(event) is Call for event in outcome.events):
        raise lacking_context(suite, [raised[1]], "the agent")


def _learn(builder: Builder, outcome: Outcome) -> None:
    calls = {event.number: event for event in outcome.events if type(event) is Call}
    for step in steps_of(outcome.events):
        if step.tool and step.call is not None:
            builder.observed[call_key(step.tool, step.proposed or step.args)] = calls[step.call].args
    gaps = " ".join(event.detail for event in outcome.events if type(event) is Gap)
    builder.reshaped.update(re.findall(r"(?:result for|return type of) (\S+) (?:does not fit|has no field)", gaps))
    end = next(iter(outcome.events[-1:]), None)
    if calls and isinstance(end, End) and re.search(r"raised (?:Key|Type|Attribute)Error", end.detail):
        builder.reshaped.add(calls[max(calls)].tool)
