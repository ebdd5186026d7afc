"""Dropping parts of something for as long as a noisy test still fails."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

Part = TypeVar("Part", bound=Hashable)

_MAX_TRIES = 12
# Most words of a short text are needed, so trying them in groups would only add tests.
_FEW = 6


def tries_needed(hits: int, trials: int, doubt: float) -> int:
    """How many misses in a row show that a part is needed, leaving this chance of keeping it for nothing."""
    miss = (trials - hits + 0.5) / (trials + 1)
    return max(1, min(_MAX_TRIES, math.ceil(math.log(doubt) / math.log(miss))))


def drop_parts(
    parts: Sequence[Part], can_drop: Callable[[frozenset[Part], bool], bool], *, singly: bool = False
) -> None:
    """Offer the parts for dropping, in halves and then in halves of those that cannot go.

    `can_drop` is given all that would then be gone, and whether this is the last word on a part. It need not be sure
    otherwise: a group that is wrongly kept is only split. Each offer builds on those that were taken, so of two causes
    that each suffice one stays, and of two that are needed together both do.
    """
    gone: frozenset[Part] = frozenset()

    def offer(group: Sequence[Part], *, is_needed: bool = False) -> bool:
        nonlocal gone
        is_single = len(group) == 1
        if (is_single or not is_needed) and can_drop(gone.union(group), is_single):
            gone = gone.union(group)
            return True
        if len(group) <= _FEW // 2:
            for part in () if is_single else group:
                offer([part])
        else:
            half = len(group) // 2
            # If all of the second half could go, what is needed is in the first.
            offer(group[:half], is_needed=offer(group[half:]))
        return False

    if singly:
        for part in reversed(parts):
            offer([part])
    elif parts:
        offer(parts)
