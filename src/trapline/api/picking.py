"""One trace, out of a file, a folder, a run or the inbox."""

import heapq
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from trapline.api.labelling import Labelling, StrPath
from trapline.api.scanning import scan
from trapline.detect.labels import Labelled
from trapline.errors import UsageError
from trapline.inbox.store import is_inbox
from trapline.runner.folder import RunFolder
from trapline.trace.redaction import Redaction
from trapline.triage.case_files import REDACTED_JOURNAL

if TYPE_CHECKING:
    from trapline.api.reviewing import Review

_LISTED = 5
_SHORTEST_START = 6


class Picked(NamedTuple):
    item: Labelled
    is_redacted: bool
    review: "Review | None" = None
    problems: tuple[str, ...] = ()
    """With other records of the same input."""


def pick(path: StrPath, trace: str | None) -> Picked:
    if is_inbox(Path(path)):
        from trapline.api.reviewing import stored

        item, review = stored(path, trace)
        return Picked(item, not item.is_original, review)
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
        return Picked(found[0], _was_stored_redacted(found[0]), None, tuple(problems[:_LISTED]))
    if not traces.count:
        raise UsageError("\n".join(problems[:_LISTED]))
    choices = ", ".join(f"{name} ({verdict})" for _, name, verdict in likeliest)
    if trace and found:
        choices = ", ".join(item.place if fitting[True] else item.trace.id for item in found)
    held = f"{traces.count} traces" if trace is None else f"{'several traces' if found else 'no trace'} named {trace!r}"
    raise UsageError(f"{path}: it holds {held}. Choose one with --trace, such as {choices}.")


def _was_stored_redacted(item: Labelled) -> bool:
    if item.trace.source != "trapline" or not (file := Path(item.place.rpartition(":")[0])).is_file():
        return False
    if (folder := RunFolder(file.parent)).holds_run:
        return folder.read_manifest().suite.redact.enabled
    with file.open("rb") as journal:
        return journal.read(len(REDACTED_JOURNAL)) == REDACTED_JOURNAL


def _begins(name: str, start: str) -> bool:
    return len(start) >= _SHORTEST_START and name.startswith(start)
