"""Which swapped layers move a case's rate. An arm is the set of layers that are swapped back to the baseline's."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from math import inf, log
from typing import NamedTuple

from trapline.scoring.significance import chance_of_rise
from trapline.suite.baselines import Counts, Layer

Arm = frozenset[Layer]
Account = tuple[Arm, ...]
"""The smallest sets of today's layers that each raise the rate."""

SMALLEST_EFFECT = 0.3
"""A layer is cleared when the trials speak against its raising the rate by this much."""
_STRONG = log(20)


class Reading(NamedTuple):
    causes: Account
    """Empty if the trials do not show how the guilty layers combine."""
    not_cleared: Arm
    suspects: Arm
    """Not shown to be guilty, though the guilty ones alone explain the rates badly."""


def arms_of(layers: Sequence[Layer]) -> list[Arm]:
    return [frozenset(some) for size in range(len(layers) + 1) for some in combinations(layers, size)]


def raising(counts: Mapping[Arm, Counts], alpha: float | None) -> set[Layer]:
    """The layers that raise the rate, with at most this chance of naming one that has no effect.

    Each is tested across all arms, as the only one swapped, and as the only one left. No alpha is for a model
    with no noise.
    """
    every, found = max(counts, key=len), set()
    for layer in every:
        pairs = {arm: (counts[arm | {layer}], counts[arm]) for arm in counts if layer not in arm}
        tests = {tuple(pairs), (frozenset[Layer](),), (every - {layer},)}
        if alpha is None:
            is_guilty = any(then[1] and not then[0] and now[0] for then, now in pairs.values())
        else:
            least = min(chance_of_rise(pairs[arm] for arm in test)[0] for test in tests)
            is_guilty = least <= alpha / len(every) / len(tests)
        if is_guilty:
            found.add(layer)
    return found


def read(counts: Mapping[Arm, Counts], guilty: Arm) -> Reading:
    """Weigh every way in which the layers could combine. This never names a layer; it says whether to look on."""
    every = max(counts, key=len)
    own, rivals = {}, dict.fromkeys(every - guilty, -inf)
    for account in _accounts(every):
        named = frozenset[Layer]().union(*account)
        if named == guilty:
            own[account] = _fit(counts, account, 0)
        elif named > guilty:
            fit = _fit(counts, account, SMALLEST_EFFECT)
            rivals.update({layer: max(rivals[layer], fit) for layer in named - guilty})
    best = max(own, key=own.__getitem__)
    is_clear = all(own[best] - fit >= _STRONG for account, fit in own.items() if account != best)
    return Reading(
        best if is_clear else (),
        frozenset(layer for layer, fit in rivals.items() if own[best] - fit < _STRONG),
        frozenset(layer for layer, fit in rivals.items() if fit - own[best] >= _STRONG),
    )


@cache
def _accounts(every: Arm) -> list[Account]:
    def extend(chosen: Account, rest: list[Arm]) -> Iterator[Account]:
        yield chosen
        for index, arm in enumerate(rest):
            yield from extend((*chosen, arm), [other for other in rest[index + 1 :] if not arm <= other])

    return list(extend((), arms_of(sorted(every))[1:]))


def _fit(counts: Mapping[Arm, Counts], account: Account, gap: float) -> float:
    """The log-likelihood of two rates at least `gap` apart: with one of the causes present, and with none."""
    low, high = [0, 0], [0, 0]
    for arm, (hits, total) in counts.items():
        side = high if any(cause.isdisjoint(arm) for cause in account) else low
        side[0] += hits
        side[1] += total
    rates = [hits / total if total else unseen for (hits, total), unseen in ((low, 0), (high, 1))]
    if rates[1] - rates[0] >= gap:
        return _likelihood(low, rates[0]) + _likelihood(high, rates[1])
    starts = (step / 50 * (1 - gap) for step in range(51))
    return max(_likelihood(low, start) + _likelihood(high, start + gap) for start in starts)


def _likelihood(counts: list[int], rate: float) -> float:
    hits, total = counts
    rate = min(max(rate, 1e-9), 1 - 1e-9)
    return hits * log(rate) + (total - hits) * log(1 - rate)
