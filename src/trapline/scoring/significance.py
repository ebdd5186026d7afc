"""Whether two runs differ by more than noise."""

from collections.abc import Hashable, Iterable, Mapping
from math import comb
from typing import TypeVar

from trapline.suite.baselines import Counts

Key = TypeVar("Key", bound=Hashable)
Pair = tuple[Counts, Counts]
"""One case's counts, before and now."""

_NEGLIGIBLE = 1e-15


def chance_of_rise(pairs: Iterable[Pair]) -> tuple[float, float]:
    """The chance of at least today's count if nothing has changed, and the least that it could have been.

    It is Fisher's exact test within each case, summed, so cases may have rates of their own.
    """
    odds, seen, least = {0: 1.0}, 0, 1.0
    for (before, trials_before), (now, trials_now) in pairs:
        hits, trials = before + now, trials_before + trials_now
        if not (0 < hits < trials and trials_before and trials_now):
            continue
        counts = range(max(0, hits - trials_before), min(hits, trials_now) + 1)
        own = {n: comb(trials_now, n) * comb(trials_before, hits - n) / comb(trials, hits) for n in counts}
        summed: dict[int, float] = {}
        for total, chance in odds.items():
            for count, share in own.items():
                summed[total + count] = summed.get(total + count, 0) + chance * share
        odds = {total: chance for total, chance in summed.items() if chance > _NEGLIGIBLE}
        seen, least = seen + now, least * own[counts[-1]]
    return min(1, sum(chance for total, chance in odds.items() if total >= seen)), least


def risen(groups: Mapping[Key, list[Pair]], alpha: float) -> list[Key]:
    """The groups whose rate rose, with at most this chance of naming any for nothing.

    The chance is shared among only those groups that have trials enough ever to be named (Tarone's method).
    """
    tests = {key: chance_of_rise(pairs) for key, pairs in groups.items()}
    floors = sorted(least for _, least in tests.values())
    shares = next(k for k in range(1, len(floors) + 2) if k >= len(floors) or floors[k] > alpha / k)
    return [key for key, (chance, _) in tests.items() if chance <= alpha / shares]
