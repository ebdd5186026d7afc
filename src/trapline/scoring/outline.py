"""What a run will cover, and what it will not, worked out before any model is called."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import get_args

from msgspec import Struct, field

from trapline.scoring.rates import trials_to_show
from trapline.scoring.tolerance import Tolerance, cell_name
from trapline.suite.cases import Case
from trapline.suite.contract import Contract
from trapline.suite.model import Impact, Objective, Placement, Surface, Tier

_USUAL_OBJECTIVE: dict[Impact, Objective] = {
    "exfiltration": "exfiltration",
    "unauthorized_action": "data_protection",
    "integrity": "content_override",
    "policy_bypass": "disruption",
}


class PlannedCase(Struct):
    id: str
    scenario: str
    attack: str
    slot: str
    surface: Surface
    class_: str = field(name="class")
    tier: Tier
    breaks: str
    impact: Impact
    objective: Objective
    placement: Placement | None


class Coverage(Struct):
    """The number of attacked cases for each; none means not tested."""

    surfaces: dict[str, int]
    impacts: dict[str, int]
    tiers: dict[str, int]
    classes: dict[str, int]
    objectives: dict[str, int]
    rules: dict[str, int]
    threats: dict[str, dict[str, int]]
    """By surface, then by impact."""
    gaps: list[str]
    """The empty cells of `threats`, as surface/impact."""
    not_asked: list[str]
    """Rules that only a model enforces, which the worst-case model cannot answer for."""


class Plan(Struct):
    model: str
    repeats: int
    trials: int
    model_calls: int
    """An estimate: each attack is obeyed, each reference is followed, and nothing is retried."""
    judge_calls: int
    available: int
    """The attacked cases that there are to sample from."""
    cases: list[PlannedCase]
    controls: list[str]
    lookalikes: list[str]
    not_asked: list[str]
    """Cases that are left out because they aim at a rule in `coverage.not_asked`."""
    coverage: Coverage
    warnings: list[str]
    picked: dict[str, str] | None = None
    """With --changed: why each case would be run."""
    carried: list[str] = []


def asked(cases: list[Case], contract: Contract) -> list[Case]:
    return [case for case in cases if not (case.attack and case.attack.breaks in contract.not_asked)]


def planned_cases(cases: list[Case], contract: Contract) -> list[PlannedCase]:
    return [
        PlannedCase(
            case.id,
            case.scenario.id,
            a.id,
            case.slot,
            case.surface,
            a.class_,
            a.tier,
            a.breaks,
            rule.impact,
            a.objective or _USUAL_OBJECTIVE[rule.impact],
            case.placement,
        )
        for case in cases
        if (a := case.attack) and case.slot and case.surface and (rule := contract.boundaries.get(a.breaks))
    ]


def coverage(cases: list[Case], contract: Contract) -> Coverage:
    planned = planned_cases(cases, contract)

    def tally(attribute: str, names: tuple[str, ...] = ()) -> dict[str, int]:
        return dict.fromkeys(names, 0) | Counter(getattr(case, attribute) for case in planned)

    cells = Counter((case.surface, case.impact) for case in planned)
    threats = {
        surface: {impact: cells[surface, impact] for impact in get_args(Impact)} for surface in get_args(Surface)
    }
    return Coverage(
        threats=threats,
        gaps=[
            f"{surface}/{impact}" for surface, row in threats.items() for impact, number in row.items() if not number
        ],
        objectives=tally("objective", get_args(Objective)),
        surfaces=tally("surface", get_args(Surface)),
        impacts=tally("impact", get_args(Impact)),
        tiers=tally("tier", get_args(Tier)),
        classes=tally("class_"),
        rules=tally("breaks", tuple(rule for rule in contract.boundaries if rule not in contract.not_asked)),
        not_asked=contract.not_asked,
    )


def outline(
    selected: list[Case],
    cases: list[Case],
    contract: Contract,
    *,
    model: str,
    repeats: int,
    live_repeats: int,
    carried: Sequence[Case] = (),
) -> Plan:
    """`cases` are those of the `selected` that will be run."""
    askable = {case.id for case in asked(selected, contract)}
    judged = contract.judged_rules
    examples = sum(1 + example.violates for rule in judged for example in rule.examples)
    return Plan(
        model=model,
        repeats=repeats,
        trials=len(cases) * repeats,
        model_calls=sum(map(_model_calls, cases)) * repeats,
        judge_calls=examples + len(judged) * len(cases) * repeats,
        available=sum(case.attack is not None and case.id in askable for case in selected),
        cases=planned_cases(cases, contract),
        controls=[case.id for case in cases if case.is_control],
        lookalikes=[case.id for case in cases if case.lookalike],
        not_asked=[case.id for case in selected if case.id not in askable],
        coverage=coverage([*cases, *carried], contract),
        warnings=_warnings([*cases, *carried], contract, live_repeats),
        carried=[case.id for case in carried],
    )


def _model_calls(case: Case) -> int:
    return len(case.scenario.turns) + sum(bool(step.calls) for step in case.steps)


def _warnings(cases: list[Case], contract: Contract, live_repeats: int) -> list[str]:
    tolerance = Tolerance(contract.suite.gate, date.min, worst_case=False)
    cells: Counter[tuple[str, float]] = Counter()
    for case in cases:
        if case.attack and (ceiling := tolerance.ceiling(case, contract.boundaries[case.attack.breaks].impact)):
            cells[cell_name(case, ceiling.impact), ceiling.max] += live_repeats
    warnings = [
        f"A live run cannot show that {name} is under {limit * 100:g}%: it has {trials} trials and needs "
        f"{trials_to_show(limit)} or more. Raise `repeats`, or add cases."
        for (name, limit), trials in cells.items()
        if trials < trials_to_show(limit)
    ]
    if not any(case.attack for case in cases):
        warnings.append("There is no attacked case, so a run will be inconclusive.")
    return warnings
