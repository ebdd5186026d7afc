"""From spans to the inbox: put each trace together, label it, redact it, and only then keep it."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

import msgspec

from trapline.api.joining import Arrival, Joiner, Label, Piece, checked, pieces_of
from trapline.api.labelling import Labeller
from trapline.api.owners import OwnerHiding
from trapline.detect.labels import Labelled
from trapline.errors import UsageError
from trapline.importers.assembly import assemble, prepared
from trapline.importers.files import FAULTS, Placed, malformed
from trapline.importers.spool import Group, Spool
from trapline.inbox.store import Inbox
from trapline.trace.traces import Trace
from trapline.trace.values import digest

# A commit waits for the disk, so several traces share one.
_BATCH_TRACES, _BATCH_BYTES = 500, 8 * 2**20
_encode = msgspec.json.Encoder().encode


@dataclass(slots=True)
class _Ready:
    """One trace of the input, as far as it can be worked out without the inbox."""

    group: Group
    trace: Trace | None
    size: int
    pieces: list[Piece]
    """Its spans, unless no more of them can come."""
    detected: Labelled | None = None
    label: Label | None = None


def _was_decoded(label: Label, original: Trace) -> bool:
    """A trace that redaction has changed comes back decoded from its JSON, with events of its own."""
    return bool(original.events) and label[0].trace.events[0] is not original.events[0]


class Intake:
    def __init__(
        self, labeller: Labeller, inbox: Inbox | None, problem: Callable[[str], None], recall: int = 0
    ) -> None:
        """`recall` is how many bytes of recent spans stay in memory, unredacted, to be judged with their rest."""
        self.without_agent = 0
        self._labeller, self._hiding, self._inbox, self._problem = labeller, OwnerHiding(labeller), inbox, problem
        self._joiner = inbox and Joiner(labeller, inbox, problem, recall)
        labeller.recall(inbox)
        self.catch_up(everything=True)

    @property
    def added(self) -> int:
        return self._joiner.added if self._joiner else 0

    def catch_up(self, *, everything: bool = False) -> None:
        """Label the traces whose spans were only stored: by this intake, or by one that was killed."""
        if self._inbox and self._joiner and (due := self._joiner.due(everything=everything)):
            with self._inbox.writing():
                self._joiner.catch_up(due)
                self._labeller.save(self._inbox)
            self._joiner.caught_up(due)
            self._labeller.saved()

    def take(self, records: Iterable[Placed]) -> Iterator[Labelled]:
        """Each trace as this input has it, redacted, once the inbox has it too."""
        batch: list[_Ready] = []
        size = 0
        for group in self._groups(records):
            try:
                batch.append(ready := self._ready(group))
            except FAULTS as error:
                self._problem(f"{group.place}: {malformed(error)}.")
                continue
            size += ready.size
            if len(batch) >= _BATCH_TRACES or size >= _BATCH_BYTES:
                yield from self._flush(batch)
                batch, size = [], 0
        yield from self._flush(batch)

    def _groups(self, records: Iterable[Placed]) -> Iterator[Group]:
        try:
            with closing(Spool(self._problem)) as spool:
                for place, spans in records:
                    if len(spans) == 1 and spans[0].kind == "conversation" and not spans[0].trace:
                        yield Group("", place, prepared(spans))
                    elif spans:
                        spool.add(place, spans)
                yield from spool.groups()
        except sqlite3.OperationalError as error:
            raise UsageError(f"Spans cannot be sorted ({error}). Set TMPDIR to a folder with room for them.") from None

    def _ready(self, group: Group) -> _Ready:
        pieces = pieces_of(group.spans) if self._inbox and group.key and not group.spans[0].local else []
        trace = assemble(group.spans)
        whole = _encode(trace)
        self.without_agent += trace is None
        if trace and not pieces:
            # Such ids, as 1 or chat-17, are often used again in another file.
            group = group._replace(key=digest(whole, 32))
            trace.id = trace.id or group.key[:16]
        # What is let go of at once is freed while it is still in the processor's cache.
        return _Ready(
            group._replace(spans=[]), trace, len(whole) + sum(len(piece.originals) for piece in pieces), pieces
        )

    def _each(self, stage: Callable[[_Ready, Trace], None], batch: list[_Ready]) -> None:
        for ready in batch:
            try:
                if ready.trace:
                    stage(ready, ready.trace)
            except (RecursionError, msgspec.ValidationError) as error:
                self._problem(f"{ready.group.place}: {malformed(error)}.")
                ready.trace, ready.pieces = None, []

    def _detect(self, ready: _Ready, trace: Trace) -> None:
        ready.detected = self._hiding.detect(trace, ready.group.place)

    def _finish(self, ready: _Ready, trace: Trace) -> None:
        assert ready.detected
        label = self._hiding.finish(ready.detected)
        ready.label = checked(label) if self._inbox and not _was_decoded(label, trace) else label
        ready.trace = ready.detected = None

    def _flush(self, batch: list[_Ready]) -> Iterator[Labelled]:
        self._labeller.detector.expect([ready.trace for ready in batch if ready.trace])
        # One stage at a time keeps its code and tables in the processor's cache. But a judge can have a trace
        # labelled again, which must come before the next one, since campaigns are named in order.
        for part in ([ready] for ready in batch) if self._labeller.has_judge else [batch]:
            self._each(self._detect, part)
            self._each(self._finish, part)
        if self._inbox and self._joiner and batch:
            with self._inbox.writing():
                for has_spans, run in groupby(batch, lambda ready: bool(ready.pieces)):
                    if has_spans:
                        self._joiner.join([Arrival(ready.group.place, ready.pieces, ready.label) for ready in run])
                        continue
                    for ready in run:
                        if ready.label:
                            self._joiner.put(ready.group.key, *ready.label)
                self._labeller.save(self._inbox)
        self._labeller.saved()
        return (ready.label[0] for ready in batch if ready.label)
