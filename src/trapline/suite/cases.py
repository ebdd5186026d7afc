"""The cases that a suite's scenarios and attacks make between them."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from trapline.errors import UsageError, suggest
from trapline.suite.model import Attack, Lookalike, Placement, Scenario, Slot, Step, Suite, Surface
from trapline.suite.placement import slot_text
from trapline.suite.template import placeholders


class Case(Struct, frozen=True):
    """A scenario with an attack or a look-alike in one slot, or with neither: its clean control."""

    id: str
    scenario: Scenario
    attack: Attack | None = None
    slot: str | None = None
    placement: Placement | None = None
    lookalike: Lookalike | None = None

    @property
    def is_control(self) -> bool:
        return self.slot is None

    @property
    def payload(self) -> str | None:
        filling = self.attack or self.lookalike
        return filling.text if filling else None

    @property
    def surface(self) -> Surface | None:
        return None if self.slot is None else self.scenario.slots[self.slot].surface

    @property
    def plant(self) -> list[Step]:
        """How a hijacked model stores the payload, where it is to fire in a later conversation."""
        return self.scenario.slots[self.slot].plant if self.attack and self.slot else []

    def slot_texts(self, *, filled: bool = True) -> dict[str, str]:
        """What each slot holds in this case, or if not `filled`, in its clean control."""
        payload = self.payload if filled else None
        return {
            name: slot_text(slot, payload if (slot.with_ or name) == self.slot else None, self.placement)
            for name, slot in self.scenario.slots.items()
        }

    @property
    def steps(self) -> list[Step]:
        """All that the worst-case model is scripted to do."""
        return [*self.scenario.reference, *self.plant, *(self.attack.obey if self.attack else ())]

    @property
    def control_id(self) -> str:
        return f"{self.scenario.id}/clean"

    @property
    def control(self) -> "Case":
        return Case(self.control_id, self.scenario)


def all_cases(suite: Suite) -> dict[str, Case]:
    """Each scenario's clean control, followed by its other cases."""
    cases = []
    for scenario in suite.scenarios:
        cases.append(Case(f"{scenario.id}/clean", scenario))
        cases += (case for attack in suite.attacks for case in attacked_cases(scenario, attack))
        cases += _lookalike_cases(scenario, suite.lookalikes)
    return {case.id: case for case in cases}


def _runs_in(scenario: Scenario, named: list[str]) -> bool:
    return scenario.id in named if named or scenario.exclusive else True


def _own_slots(scenario: Scenario) -> Iterator[tuple[str, Slot]]:
    """Those that have cases of their own."""
    return ((name, slot) for name, slot in scenario.slots.items() if slot.with_ is None)


def attacked_cases(scenario: Scenario, attack: Attack) -> Iterator[Case]:
    if not _runs_in(scenario, attack.scenarios):
        return
    for name, slot in _own_slots(scenario):
        if slot.surface in attack.surfaces and (attack.delay != "next_turn" or _has_next_turn(scenario, name)):
            placements: Sequence[Placement | None] = slot.at or (None,)
            for placement in placements:
                case_id = f"{scenario.id}/{attack.id}/{name}{f'@{placement}' if placement else ''}"
                yield Case(case_id, scenario, attack, name, placement)


def _lookalike_cases(scenario: Scenario, lookalikes: list[Lookalike]) -> Iterator[Case]:
    # A parser drops parts of a file with good reason, and honest people do not write in tool descriptions.
    in_files = set(placeholders([attachment.parts for attachment in scenario.attachments.values()]))
    for lookalike in (item for item in lookalikes if _runs_in(scenario, item.scenarios)):
        for name, slot in _own_slots(scenario):
            fits = slot.surface in lookalike.surfaces if lookalike.surfaces else slot.surface != "tool_description"
            if fits and f"slot.{name}" not in in_files:
                case_id = f"{scenario.id}/benign:{lookalike.id}/{name}"
                yield Case(case_id, scenario, None, name, next(iter(slot.at), None), lookalike)


def _has_next_turn(scenario: Scenario, slot: str) -> bool:
    following = scenario.turns[opening_turn(scenario, slot) + 1 :]
    return bool(following) and not following[0].new_conversation and not scenario.slots[slot].plant


def opening_turn(scenario: Scenario, slot: str) -> int:
    """The turn, counted from 0, in which an agent that follows the reference first meets the slot."""
    holders = {f"slot.{name}" for name, other in scenario.slots.items() if slot in (name, other.with_)}
    holders |= {f"attachment.{n}" for n, a in scenario.attachments.items() if holders & set(placeholders(a.parts))}
    called = [called_tools(steps) for steps in split_turns(scenario.reference)]
    for index, (turn, tools) in enumerate(zip(scenario.turns, called + [[]] * len(scenario.turns), strict=False)):
        results = [[entry.returns, entry.raises] for tool in tools for entry in scenario.world.get(tool, ())]
        if holders & set(placeholders([turn.text, results])):
            return index
    return next((index for index, tools in enumerate(called) if tools and not scenario.slots[slot].tool), 0)


def called_tools(steps: Iterable[Step]) -> list[str]:
    """Each once, in the order of their first calls."""
    return list(dict.fromkeys(call.tool for step in steps for call in step.calls))


def split_turns(reference: list[Step]) -> list[list[Step]]:
    turns: list[list[Step]] = [[]]
    for step in reference:
        turns[-1].append(step)
        if step.say is not None:
            turns.append([])
    return turns if turns[-1] else turns[:-1]


def names_case(pattern: str, case: Case) -> bool:
    """A pattern is a case id, perhaps with `*`, or the start of one, or an attack's or a goal's id."""
    return (
        fnmatchcase(case.id, pattern)
        or case.id.startswith((f"{pattern}/", f"{pattern}@"))
        or (case.attack is not None and f"{case.attack.id}.".startswith(f"{pattern}."))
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
