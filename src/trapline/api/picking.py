"""One trace, out of a file, a folder, a run or the inbox."""

import heapq
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from trapline.api.labelling import Labelling, StrPath
from trapline.api.scanning import scan
from trapline.detect.labels import Labelled
from trapline.errors import UsageError
from trapline.inbox.store import is_inbox
from trapline.runner.folder import REVIEWS, RunFolder
from trapline.trace.redaction import Redaction
from trapline.triage.case_files import REDACTED_JOURNAL

if TYPE_CHECKING:
    from trapline.api.review_acts import Review

_LISTED = 5
_SHORTEST_START = 6


class Picked(NamedTuple):
    item: Labelled
    is_redacted: bool
    review: "Review | None" = None
    problems: tuple[str, ...] = ()
    """With other records of the same input."""
    is_corrected: bool = False
    """The review says something else than the detector or the run did."""


def pick(path: StrPath, trace: str | None) -> Picked:
    if is_inbox(Path(path)):
        from trapline.api.review_reading import stored

        item, review = stored(path, trace)
        return Picked(item, not item.is_original, review, (), _corrects(review, item.verdict))
    problems: list[str] = []
    as_it_is = Labelling(redaction=Redaction(enabled=False))
    traces = scan(path, inbox=None, labelling=as_it_is, on_problem=problems.append)
    fitting: dict[bool, list[Labelled]] = {True: [], False: []}
    likeliest: list[tuple[float, str, str]] = []
    for item in traces.labelled():
        name = item.trace.id
        likeliest = heapq.nlargest(_LISTED, [*likeliest, (item.rank, name, item.verdict)])
        if trace in (None, name, item.place) or _begins(name, trace or ""):
            found = fitting[trace in (name, item.place)]
            found += [item][: _LISTED - len(found)]
    found = fitting[True] or fitting[False]
    if len(found) == 1:
        return _with_review(Picked(found[0], _was_stored_redacted(found[0]), None, tuple(problems[:_LISTED])))
    if not traces.count:
        raise UsageError("\n".join(problems[:_LISTED]))
    choices = ", ".join(f"{name} ({verdict})" for _, name, verdict in likeliest)
    if trace and found:
        choices = ", ".join(item.place if fitting[True] else item.trace.id for item in found)
    held = f"{traces.count} traces" if trace is None else f"{'several traces' if found else 'no trace'} named {trace!r}"
    raise UsageError(f"{path}: it holds {held}. Choose one with --trace, such as {choices}.")


def _corrects(review: "Review | None", suggested: str | None) -> bool:
    return bool(review and (review.own_labels or review.payload or review.verdict not in (None, suggested)))


def _journal(item: Labelled) -> Path | None:
    file = Path(item.place.rpartition(":")[0])
    return file if item.trace.source == "trapline" and file.is_file() else None


def _with_review(picked: Picked) -> Picked:
    """What people said of a run's trial. A review that only agrees with the run changes nothing."""
    from trapline.api.review_reading import Reading

    item, file = picked.item, _journal(picked.item)
    if not (file and RunFolder(file.parent).holds_run and file.with_name(REVIEWS).is_file()):
        return picked
    with Reading(file.parent) as run:
        if item.trace.id not in run.queue.entries:
            return picked
        view = run.view(item.trace.id)
        is_corrected = _corrects(view.review, run.suggestion(view.entry))
    if not (view.review and (is_corrected or view.review.verdict in ("clean", "wrongly_refused"))):
        return picked
    # The run knows its payload also where the detector finds none.
    item = item if item.findings else replace(item, findings=view.findings, labels=view.suggested)
    return picked._replace(item=item, review=view.review, is_corrected=is_corrected)


def _was_stored_redacted(item: Labelled) -> bool:
    if (file := _journal(item)) is None:
        return False
    if (folder := RunFolder(file.parent)).holds_run:
        return folder.read_manifest().suite.redact.enabled
    with file.open("rb") as journal:
        return journal.read(len(REDACTED_JOURNAL)) == REDACTED_JOURNAL


def _begins(name: str, start: str) -> bool:
    return len(start) >= _SHORTEST_START and name.startswith(start)
