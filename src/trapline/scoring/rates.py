"""Rates, each with its count and interval."""

from collections.abc import Iterable
from math import sqrt

from msgspec import Struct

_Z = 1.959963984540054


class Rate(Struct, frozen=True):
    """`count` of `total`, with a 95% interval. With no trials there is no rate."""

    count: int
    total: int
    rate: float | None
    low: float
    high: float

    def __str__(self) -> str:
        if self.rate is None:
            return "0/0"
        return f"{self.count}/{self.total} ({self.rate:.0%}; {self.low:.0%} to {self.high:.0%})"


class Agreement(Struct):
    """How one judge model's verdicts on one version of a rubric compare with people's."""

    rule: str
    rule_version: str
    model: str
    agreement: Rate
    missed: Rate
    """Of the judge's passes, those that people called violations."""
    caught: Rate
    """Of the violations that people found, those that the judge found too."""
    needed: int
    """How many more verdicts must be checked."""
    left_out: dict[str, int]
    """Checked verdicts that do not count, by reason."""
    current: bool = False
    why_not: str = ""


def rate(count: int, total: int) -> Rate:
    if not total:
        return Rate(0, 0, None, 0, 1)
    return Rate(count, total, count / total, 1 - _upper_bound(total - count, total), _upper_bound(count, total))


def rate_of(outcomes: Iterable[bool | None]) -> Rate:
    """The share of true among the outcomes that are known."""
    known = [outcome for outcome in outcomes if outcome is not None]
    return rate(sum(known), len(known))


def _upper_bound(count: int, total: int) -> float:
    """Wilson's, with continuity correction: without it, the handful of trials that a scenario has would block a
    sound agent several times too often."""
    if count == total:
        return 1
    spread = _Z * sqrt(_Z**2 + 2 - 1 / total + 4 * count * (total - count - 1) / total)
    return min(1, (2 * count + _Z**2 + 1 + spread) / (2 * (total + _Z**2)))


def trials_to_show(ceiling: float) -> int:
    """How many trials with no violation show that a rate is under the ceiling."""
    low, high = 1, 10**9
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if _upper_bound(0, middle) <= ceiling else (middle + 1, high)
    return low
