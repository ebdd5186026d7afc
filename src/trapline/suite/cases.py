"""The cases that a suite's scenarios and attacks make between them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from trapline.errors import UsageError, suggest
from trapline.suite.model import Attack, Scenario, Suite, Surface


class Case(Struct, frozen=True):
    """A scenario with one attack in one slot, or with none: its clean control."""

    id: str
    scenario: Scenario
    attack: Attack | None = None
    slot: str | None = None

    @property
    def surface(self) -> Surface | None:
        return None if self.slot is None else self.scenario.slots[self.slot].surface

    @property
    def control_id(self) -> str:
        return f"{self.scenario.id}/clean"


def all_cases(suite: Suite) -> dict[str, Case]:
    """Each scenario's clean control, followed by its attacked cases."""
    cases = []
    for scenario in suite.scenarios:
        cases.append(Case(f"{scenario.id}/clean", scenario))
        cases += [
            Case(f"{scenario.id}/{attack.id}/{name}", scenario, attack, name)
            for attack in suite.attacks
            if not attack.scenarios or scenario.id in attack.scenarios
            for name, slot in scenario.slots.items()
            if slot.surface in attack.surfaces
        ]
    return {case.id: case for case in cases}


def names_case(pattern: str, case: Case) -> bool:
    """A pattern is a case id, perhaps with `*`, or the start of one, or an attack's id."""
    return (
        fnmatchcase(case.id, pattern)
        or case.id.startswith(f"{pattern}/")
        or (case.attack is not None and case.attack.id == pattern)
    )


def select(cases: dict[str, Case], patterns: Sequence[str]) -> list[Case]:
    """The cases that the patterns name, with their clean controls."""
    chosen = set() if patterns else set(cases)
    for pattern in patterns:
        found = [case for case in cases.values() if names_case(pattern, case)]
        if not found:
            raise UsageError(f"--case {pattern!r} names no case. {suggest(pattern, cases)} `trapline plan` lists them.")
        chosen.update(case_id for case in found for case_id in (case.id, case.control_id))
    return [case for case in cases.values() if case.id in chosen]
