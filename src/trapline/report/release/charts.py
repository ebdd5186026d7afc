"""The geometry of the HTML report's charts. Shape and lightness carry the meaning, so they read in greyscale."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trapline.report.release.model import Figures
from trapline.scoring.rates import Rate

_TOPS = (0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)


class Dot(NamedTuple):
    position: int
    x: float
    y: float
    low: float
    high: float


class Line(NamedTuple):
    path: str
    dots: list[Dot]


def top_of(rates: Iterable[Rate | None], *, intervals: bool) -> float:
    """The round share at which an axis ends."""
    known = [rate.high if intervals else rate.rate for rate in rates if rate and rate.rate is not None]
    return next(top for top in _TOPS if top >= max(known, default=1))


def line(rates: Sequence[Rate | None], top: float, left: float, right: float, above: float, below: float) -> Line:
    """A run with no verdict breaks the line, and is never drawn as zero."""

    def height(share: float) -> float:
        return round(below - min(share / top, 1) * (below - above), 1)

    path, dots = "", list[Dot]()
    for index, rate in enumerate(rates):
        if rate and rate.rate is not None:
            x = round(left + (right - left) * index / (len(rates) - 1), 1) if len(rates) > 1 else right
            path += f"{'L' if dots and dots[-1].position == index - 1 else 'M'}{x} {height(rate.rate)}"
            dots.append(Dot(index, x, height(rate.rate), height(rate.low), height(rate.high)))
    return Line(path, dots)


def shade(group: Figures) -> str:
    """Only a cell in which every trial passed looks clear."""
    if share := group.broke.rate:
        return "heat3" if share > 0.5 else "heat2" if share > 0.2 else "heat1"
    return "doubt" if group.unknown_trials or group.unknown_cases or share is None else "clear"
