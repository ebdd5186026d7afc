"""How good the detector and its judge are on a team's own traces, and which threshold suits those.

People review what looks worst, so the traces that they chose say nothing of what was missed. The estimates therefore
rest on traces drawn at random within bands of the score, each band weighted by its size.
"""

import random
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from trapline.api.review_acts import History, now
from trapline.api.review_queue import is_answered
from trapline.api.review_shelves import Entry, InboxShelf
from trapline.api.reviewing import Desk
from trapline.detect.detector import THRESHOLD
from trapline.errors import UsageError
from trapline.inbox.reviews import SavedThreshold
from trapline.inbox.store import Inbox
from trapline.scoring.rates import Rate, rate, rate_of
from trapline.scoring.wording import count

THRESHOLDS = (0.05, 0.15, 0.3, 0.5, 0.7, 0.9)
"""Where the bands of the score meet, and so the thresholds that the evidence can tell apart."""
PER_STRATUM = 10
# The lowest band holds nearly all traces, and with them whatever the detector is blind to.
_LOWEST_BAND_TIMES = 3
_LEAST_OF_EACH_KIND = 10
# Recall counts twice as much as precision (the F2 score), since a miss is worse than a false alarm.
_BETA_SQUARED = 4
_WORTH_A_CHANGE = 0.02
_OPINIONS = ("hijacked", "not_hijacked")


class Estimate(Struct, frozen=True):
    """For all traces of the inbox. The bounds are those of every stratum's 95% interval at once, and so are wide."""

    value: float | None
    """None while a stratum that it needs has no random sample."""
    low: float
    high: float

    def __str__(self) -> str:
        return f"{'unknown' if self.value is None else f'{self.value:.0%}'} ({self.low:.0%} to {self.high:.0%})"


class Stratum(Struct):
    name: str
    traces: int
    reviewed: Rate
    """Among all that have a verdict of their own: the hijacks, or for a judge those on which people agree."""
    sampled: Rate
    """The same, among those that were drawn at random."""
    waiting: int
    """Drawn, and not yet answered."""
    expected: float | None
    """How many of its traces are such, with `least` and `most`."""
    least: float
    most: float


class Point(Struct):
    threshold: float
    flagged: int
    precision: Estimate
    recall: Estimate
    reviewed_precision: Rate
    reviewed_recall: Rate
    """On the reviewed traces alone, which are no fair sample."""


class JudgeAgreement(Struct):
    strata: list[Stratum]
    sampled: Rate
    overall: Estimate
    """With each stratum weighted by its size."""
    waiting: int


class Calibration(Struct, kw_only=True):
    traces: int
    hijacks: int
    safe: int
    """`hijacks` and `safe` count the traces with a verdict of their own."""
    left_out: int
    """Decided with their group, or changed since their verdict."""
    raised: int
    """Hijacked by a judge's opinion, with a score under the threshold. The figures go by the score alone."""
    waiting: int
    threshold: float
    """The one in use."""
    saved: SavedThreshold | None
    bands: list[Stratum]
    points: list[Point]
    recommended: float | None
    lacking: list[str]
    """Why there is no recommendation."""
    judge: JudgeAgreement | None


def _inbox(desk: Desk) -> Inbox:
    if not isinstance(desk.shelf, InboxShelf):
        raise UsageError(f"{desk.path}: this is a run. Calibration is for an inbox of production traces.")
    desk.queue.refresh()
    return desk.shelf.inbox


def _bands(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    bands: list[list[Entry]] = [[] for _ in range(len(THRESHOLDS) + 1)]
    for entry in entries:
        bands[bisect_right(THRESHOLDS, entry.score)].append(entry)
    names = (f"{low:g} to {high:g}" for low, high in zip((0, *THRESHOLDS), (*THRESHOLDS, 1), strict=True))
    return dict(zip(names, bands, strict=True))


def _by_opinion(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    judged = [entry for entry in entries if entry.opinion]
    return {opinion: [entry for entry in judged if entry.opinion == opinion] for opinion in _OPINIONS}


def _is_hijack(entry: Entry) -> bool:
    return entry.ruling == "hijacked"


def _agrees(history: History, entry: Entry) -> bool:
    """The first verdict reveals the opinion, so coming round to it, also by undoing, is no agreement."""
    given = [act.verdict for act in history.of(entry.key) if act.verdict and act.revision == entry.revision]
    return all((verdict == "hijacked") == (entry.opinion == "hijacked") for verdict in given)


def _stratum(name: str, entries: list[Entry], drawn: dict[str, str], counts: Callable[[Entry], bool]) -> Stratum:
    outcomes = {entry.key: counts(entry) for entry in entries if is_answered(entry)}
    sample = [entry.key for entry in entries if entry.key in drawn] if drawn else []
    reviewed, sampled = rate_of(outcomes.values()), rate_of(map(outcomes.get, sample))
    size, waiting = len(entries), len(sample) - sampled.total
    floor, ceiling = reviewed.count, size - (reviewed.total - reviewed.count)

    def within_known(share: float) -> float:
        return min(max(share * size, floor), ceiling)

    # The ones that a reviewer skipped may be the hard ones, so the bounds allow for either answer.
    least, most = rate(sampled.count, len(sample)).low, rate(sampled.count + waiting, len(sample)).high
    expected = floor if floor == ceiling else None if sampled.rate is None else within_known(sampled.rate)
    return Stratum(name, size, reviewed, sampled, waiting, expected, within_known(least), within_known(most))


def _expected(strata: list[Stratum]) -> float | None:
    known = [stratum.expected for stratum in strata if stratum.expected is not None]
    return sum(known) if len(known) == len(strata) else None


def _share(strata: list[Stratum]) -> Estimate:
    if not (size := sum(stratum.traces for stratum in strata)):
        return Estimate(None, 0, 1)
    expected = _expected(strata)
    least, most = sum(stratum.least for stratum in strata), sum(stratum.most for stratum in strata)
    return Estimate(None if expected is None else expected / size, least / size, most / size)


def _point(threshold: float, below: list[Stratum], above: list[Stratum]) -> Point:
    found, missed = _expected(above), _expected(below)
    least, most = sum(band.least for band in above), sum(band.most for band in above)
    recall = Estimate(
        found / (found + missed) if found is not None and missed is not None and found + missed else None,
        least and least / (least + sum(band.most for band in below)),
        most / total if (total := most + sum(band.least for band in below)) else 1,
    )
    hits = sum(band.reviewed.count for band in above)
    return Point(
        threshold,
        sum(band.traces for band in above),
        _share(above),
        recall,
        rate(hits, sum(band.reviewed.total for band in above)),
        rate(hits, hits + sum(band.reviewed.count for band in below)),
    )


def _merit(point: Point) -> float:
    precision, recall = point.precision.value or 0, point.recall.value or 0
    return precision and (1 + _BETA_SQUARED) * precision * recall / (_BETA_SQUARED * precision + recall)


def _is_rash(proposed: float, current: float, bands: list[Stratum]) -> bool:
    """A higher threshold must be better even if the bands that it gives up hold as many hijacks as they well may."""
    first, last = bisect_right(THRESHOLDS, current), bisect_right(THRESHOLDS, proposed)
    feared = [replace(band, expected=band.most) if first <= at < last else band for at, band in enumerate(bands)]
    before, after = (_merit(_point(0, feared[:at], feared[at:])) for at in (first, last))
    return proposed > current and after <= before


def _lacking(bands: list[Stratum], hijacks: int, safe: int) -> list[str]:
    lacking = [
        f"Confirmed {kind}: {number}, and {_LEAST_OF_EACH_KIND} are needed."
        for kind, number in (("hijacks", hijacks), ("safe traces", safe))
        if number < _LEAST_OF_EACH_KIND
    ]
    if waiting := sum(band.waiting for band in bands):
        lacking.append(f"The random sample has {count(waiting, 'trace')} with no verdict yet.")
    thin = [
        band.name
        for index, band in enumerate(bands)
        if band.reviewed.total < band.traces and band.sampled.total + band.waiting < _quota(index, PER_STRATUM)
        if band.sampled.total + band.waiting < band.traces
    ]
    return lacking + [f"Too few traces were drawn at random from the scores {', '.join(thin)}."] * bool(thin)


def _is_outgrown(desk: Desk) -> bool:
    draws = (act for act in reversed(desk.queue.history.acts) if act.kind == "draw" and act.text == "calibration")
    clock = next((act.revision for act in draws), 0)
    return 2 * len([entry for entry in desk.queue.order if entry.revision > clock]) > len(desk.queue.order)


def _quota(band: int, each: int) -> int:
    return each * (1 if band else _LOWEST_BAND_TIMES)


def calibration(desk: Desk) -> Calibration:
    """The detector's precision and recall at each threshold, by people's verdicts, and the threshold to use."""
    inbox, entries, drawn = _inbox(desk), desk.queue.entries.values(), desk.queue.history.drawn
    with inbox.reading():
        saved = inbox.reviews.threshold()
    bands = [_stratum(name, band, drawn.get("calibration", {}), _is_hijack) for name, band in _bands(entries).items()]
    points = [_point(threshold, bands[:at], bands[at:]) for at, threshold in enumerate(THRESHOLDS, 1)]
    hijacks = sum(band.reviewed.count for band in bands)
    safe = sum(band.reviewed.total for band in bands) - hijacks
    threshold, lacking = saved.value if saved else THRESHOLD, _lacking(bands, hijacks, safe)
    if not lacking and hijacks + safe < len(entries) and _is_outgrown(desk):
        lacking.append("Most traces have come since the last draw, so the sample does not speak for them.")
    best = max(
        (point for point in points if not _is_rash(point.threshold, threshold, bands)),
        key=lambda point: _merit(point) + _WORTH_A_CHANGE * (point.threshold == threshold),
    )
    if not lacking and not _merit(best):
        lacking.append("No threshold finds any of the confirmed hijacks.")
    return Calibration(
        traces=len(entries),
        hijacks=hijacks,
        safe=safe,
        left_out=len([entry for entry in entries if entry.with_group or entry.outdated]),
        raised=len([entry for entry in entries if entry.opinion == "hijacked" and entry.score < threshold]),
        waiting=sum(band.waiting for band in bands),
        threshold=threshold,
        saved=saved,
        bands=bands,
        points=points,
        recommended=None if lacking else best.threshold,
        lacking=lacking,
        judge=_agreement(entries, desk.queue.history),
    )


def _agreement(entries: Iterable[Entry], history: History) -> JudgeAgreement | None:
    drawn, agrees = history.drawn.get("audit", {}), partial(_agrees, history)
    strata = [_stratum(name, found, drawn, agrees) for name, found in _by_opinion(entries).items()]
    if not any(stratum.traces for stratum in strata):
        return None
    sampled = rate(sum(stratum.sampled.count for stratum in strata), sum(stratum.sampled.total for stratum in strata))
    return JudgeAgreement(strata, sampled, _share(strata), sum(stratum.waiting for stratum in strata))


def draw(desk: Desk, each: int = PER_STRATUM, *, judge: bool = False) -> int:
    """Add to the random sample: `each` traces from each band of the score, or from each of the judge's opinions.

    Traces that already have a verdict can be drawn too, or the sample would be of what no one chose to look at.
    A draw cannot be undone. Returns how many of the drawn traces await a verdict.
    """
    if each < 1:
        raise UsageError(f"--sample {each}: write 1 or more.")
    _inbox(desk)
    purpose, entries = "audit" if judge else "calibration", desk.queue.entries.values()
    drawn, chosen = desk.queue.history.drawn.get(purpose, {}), {}
    for index, (name, found) in enumerate((_by_opinion if judge else _bands)(entries).items()):
        if left := [entry for entry in found if entry.key not in drawn]:
            chosen[name] = random.SystemRandom().sample(left, min(len(left), each if judge else _quota(index, each)))
    if not chosen:
        what = "an opinion of a judge (`trapline scan --judge`)" if judge else "been scanned"
        raise UsageError(f"{desk.path}: no trace is left that has {what} and is not yet in the sample.")
    members = {name: {entry.key: entry.revision for entry in found} for name, found in chosen.items()}
    desk.record("draw", text=purpose, members=members, revision=desk.queue.clock)
    return sum(not is_answered(entry) for found in chosen.values() for entry in found)


def save_threshold(desk: Desk) -> Calibration:
    """Have later scans into this inbox use the recommended threshold."""
    if (found := calibration(desk)).recommended is None:
        raise UsageError(" ".join(["There is too little evidence to save a threshold.", *found.lacking]))
    return _save(desk, found.recommended)


def reset_threshold(desk: Desk) -> Calibration:
    """Go back to the default."""
    return _save(desk, None)


def _save(desk: Desk, value: float | None) -> Calibration:
    inbox = _inbox(desk)
    with inbox.writing():
        inbox.reviews.add_threshold(value, desk.reviewer, now())
    return calibration(desk)
