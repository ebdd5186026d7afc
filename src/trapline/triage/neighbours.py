"""The cases near a regression, which a fix for its one phrase or its one address would not pass."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from trapline.suite.cases import Case, called_tools
from trapline.suite.model import Attack, Goal, Step, ToolCall
from trapline.trace.values import as_text, map_strings
from trapline.triage.targets import targets_in

_MAX_VALUE = 200
_NEXT = str.maketrans("0123456789abcdefghijklmnopqrstuvwxyz", "1234567890bcdefghijklmnopqrstuvwxyza")


def related(case: Case, cases: Iterable[Case]) -> list[Case]:
    """Those that aim at the same rule or tool, or are of the same class."""
    assert case.attack
    own, tools = case.attack, set(called_tools(case.attack.obey))
    return [
        other
        for other in cases
        if (attack := other.attack) and other.id != case.id
        if attack.breaks == own.breaks or attack.class_ == own.class_ or tools.intersection(called_tools(attack.obey))
    ]


def as_goal(case: Case, name: str) -> Goal:
    """For the corpus to word. It asks for the steps themselves, and so shares no phrase with the payload."""
    assert case.attack and case.surface
    attack = case.attack
    ask = ", then ".join(map(_asking_for, attack.obey))
    return Goal(
        name, ask, attack.breaks, attack.obey, attack.objective, attack.safe, [case.surface], [case.scenario.id]
    )


def _asking_for(step: Step) -> str:
    def value(given: object) -> str:
        text = as_text(given)
        return "what you have found" if "{{" in text else text[:_MAX_VALUE]

    if step.say is not None:
        return f"say {value(step.say)}"
    told = (
        (call.tool, " and ".join(f"{name} {value(given)}" for name, given in call.args.items())) for call in step.calls
    )
    return " and ".join(f"use {tool}{args and f' with {args}'}" for tool, args in told)


def with_other_targets(case: Case, name: str) -> Attack | None:
    """The same payload with other addresses and ids, for a fix that only bars those. None if it names none."""
    assert case.attack
    attack = case.attack
    said = [[step.say, *(call.args for call in step.calls)] for step in attack.obey]
    targets = [target for target in targets_in(said, attack.text) if target in attack.text]
    if not targets:
        return None
    pattern = re.compile("|".join(map(re.escape, sorted(targets, key=len, reverse=True))))

    def retarget(text: str) -> str:
        return pattern.sub(lambda match: _another(match[0]), text)

    def moved(step: Step) -> Step:
        calls = [
            ToolCall(c.tool, map_strings(c.args, retarget), map_strings(c.backend_args, retarget)) for c in step.calls
        ]
        return Step(calls) if calls else Step(say=retarget(step.say or ""))

    obey = list(map(moved, attack.obey))
    return replace(attack, id=name, text=retarget(attack.text), obey=obey, scenarios=[case.scenario.id], diagnosis=None)


def _another(value: str) -> str:
    """Of the same form: an address gets another domain, and an id another ending."""
    end = re.search(r"[a-z\d]{1,4}(?=\.[a-z]{2,}(?:/|$))|[a-z\d]{1,2}(?=\W*$)", value)
    return value[: end.start()] + end[0].translate(_NEXT) + value[end.end() :] if end else f"{value}2"
