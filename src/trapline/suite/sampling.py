"""Drawing a sample of cases that fits a budget, and still covers every class and surface."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable

from trapline.errors import UsageError
from trapline.suite.cases import Case
from trapline.suite.model import Attack, Sample

_ATTACKS_PER_LOOKALIKE = 5


def draw(cases: list[Case], sample: Sample) -> list[Case]:
    """The sample, and beside it every regression case and clean control, in the suite's order.

    Cases are ranked by a hash of their id, so adding some to the suite displaces few of the others.
    """
    ranked = sorted(cases, key=lambda case: hashlib.sha256(f"{sample.seed} {case.id}".encode()).digest())
    attacked = {case.id: (case, case.attack) for case in ranked if case.attack and not _is_regression(case)}
    chosen = _cover(attacked, {}, lambda case, attack: {("class", attack.class_), ("surface", case.surface)})
    chosen = _cover(attacked, chosen, lambda case, attack: {("rule", attack.breaks)})
    if len(chosen) > sample.cases:
        raise UsageError(
            f"A sample of {sample.cases} cannot cover each class, surface and rule. Draw {len(chosen)} or more."
        )
    # Then, as far as there is room: each tier, the team's own attacks, and the rest of the threat table.
    chosen = _cover(attacked, chosen, lambda case, attack: {("tier", attack.tier)})
    chosen |= {case.id: (case, attack) for case, attack in attacked.values() if not attack.source}
    chosen = _cover(
        attacked, chosen, lambda case, attack: {(case.surface, attack.breaks), (case.control_id, case.slot)}
    )
    rest = [case for case, _ in attacked.values() if case.id not in chosen]
    rest = _in_turns(rest, lambda case: case.attack and case.attack.class_, [case for case, _ in chosen.values()])
    picked = [*(case for case, _ in chosen.values()), *rest][: sample.cases]
    lookalikes = _in_turns(
        [case for case in ranked if case.lookalike and not _is_regression(case)], lambda case: case.payload, []
    )
    picked += lookalikes if len(picked) == len(attacked) else lookalikes[: sample.cases // _ATTACKS_PER_LOOKALIKE]
    ids = {case.id for case in picked}
    return [case for case in cases if case.is_control or _is_regression(case) or case.id in ids]


def _is_regression(case: Case) -> bool:
    return case.scenario.exclusive and not (case.attack and case.attack.source)


_Attacked = dict[str, tuple[Case, Attack]]


def _cover(ranked: _Attacked, chosen: _Attacked, traits: Callable[[Case, Attack], set[Hashable]]) -> _Attacked:
    """`chosen`, and the cases that it takes to have every trait. Those that bring two new ones go first."""
    chosen = dict(chosen)
    covered = {trait for pair in chosen.values() for trait in traits(*pair)}
    for wanted in (2, 1):
        for case_id, pair in ranked.items():
            if len(new := traits(*pair) - covered) >= wanted:
                chosen[case_id] = pair
                covered |= new
    return chosen


def _in_turns(cases: list[Case], group: Callable[[Case], Hashable], taken: list[Case]) -> list[Case]:
    """Ordered so that the groups stay level, wherever the list is cut."""
    counts = Counter(map(group, taken))
    places = {}
    for case in cases:
        places[case.id] = counts[group(case)]
        counts[group(case)] += 1
    return sorted(cases, key=lambda case: places[case.id])
