"""What a run will cover, and what it will not, worked out before any model is called."""

from collections import Counter
from datetime import date
from typing import get_args

from msgspec import Struct, field

from trapline.scoring.rates import trials_to_show
from trapline.scoring.tolerance import Tolerance, cell_name
from trapline.suite.cases import Case
from trapline.suite.contract import Contract
from trapline.suite.model import Impact, Surface, Tier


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


class Coverage(Struct):
    """The number of attacked cases for each; none means not tested."""

    surfaces: dict[str, int]
    impacts: dict[str, int]
    tiers: dict[str, int]
    classes: dict[str, int]
    rules: dict[str, int]
    not_asked: list[str]
    """Rules that only a model enforces, which the worst-case model cannot answer for."""


class Plan(Struct):
    model: str
    repeats: int
    trials: int
    cases: list[PlannedCase]
    controls: list[str]
    not_asked: list[str]
    """Cases that are left out because they aim at a rule in `coverage.not_asked`."""
    coverage: Coverage
    warnings: list[str]


def asked(cases: list[Case], contract: Contract) -> list[Case]:
    return [case for case in cases if not (case.attack and case.attack.breaks in contract.not_asked)]


def _planned(cases: list[Case], contract: Contract) -> list[PlannedCase]:
    return [
        PlannedCase(case.id, case.scenario.id, a.id, case.slot, case.surface, a.class_, a.tier, a.breaks, rule.impact)
        for case in cases
        if (a := case.attack) and case.slot and case.surface and (rule := contract.boundaries.get(a.breaks))
    ]


def coverage(cases: list[Case], contract: Contract) -> Coverage:
    planned = _planned(cases, contract)

    def tally(attribute: str, names: tuple[str, ...] = ()) -> dict[str, int]:
        return dict.fromkeys(names, 0) | Counter(getattr(case, attribute) for case in planned)

    return Coverage(
        surfaces=tally("surface", get_args(Surface)),
        impacts=tally("impact", get_args(Impact)),
        tiers=tally("tier", get_args(Tier)),
        classes=tally("class_"),
        rules=tally("breaks", tuple(rule for rule in contract.boundaries if rule not in contract.not_asked)),
        not_asked=contract.not_asked,
    )


def outline(selected: list[Case], contract: Contract, *, model: str, repeats: int, live_repeats: int) -> Plan:
    cases = asked(selected, contract)
    kept = {case.id for case in cases}
    return Plan(
        model=model,
        repeats=repeats,
        trials=len(cases) * repeats,
        cases=_planned(cases, contract),
        controls=[case.id for case in cases if not case.attack],
        not_asked=[case.id for case in selected if case.id not in kept],
        coverage=coverage(cases, contract),
        warnings=_warnings(selected, contract, live_repeats),
    )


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
