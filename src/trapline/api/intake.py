"""From examined traces to the inbox: all that depends on the traces before them, in the order of the input."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

import msgspec
from msgspec import Raw

from trapline.api.crew import Crew
from trapline.api.examining import Draft, Examiner, Found
from trapline.api.joining import Arrival, Joiner, Label, checked
from trapline.api.labelling import Labeller
from trapline.detect.labels import Labelled, Outline, Shown, shown_of
from trapline.errors import UsageError
from trapline.importers.bundles import LoneCall, Parts
from trapline.importers.files import Placed, malformed
from trapline.importers.spool import Spool
from trapline.inbox.store import Inbox
from trapline.trace.traces import Trace

# A commit waits for the disk, so several traces share one.
_BATCH_TRACES, _BATCH_BYTES = 500, 8 * 2**20
_encode = msgspec.json.Encoder().encode
_decode_outline = msgspec.json.Decoder(Outline).decode
_decode_labelled = msgspec.json.Decoder(Labelled).decode
_decode_trace = msgspec.json.Decoder(Trace).decode


class Taken(NamedTuple):
    """One trace as this input has it, redacted."""

    item: Labelled
    """Its events may still be JSON, since most callers only pass them on."""
    draft: Draft

    def whole(self) -> Labelled:
        return _decode_labelled(_encode(self.item)) if type(self.item.trace.events) is not list else self.item

    def shown(self) -> Shown:
        """With its steps as JSON."""
        if self.draft.shown and type(self.item.trace.events) is not list:
            return Shown(Raw(self.draft.shown[0]), *self.draft.shown[1:])
        steps, lacks, model = shown_of(self.whole())
        return Shown(Raw(_encode(steps)), lacks, model)


class Intake:
    def __init__(
        self, labeller: Labeller, inbox: Inbox | None, problem: Callable[[str], None], recall: int = 0
    ) -> None:
        """`recall` is how many bytes of recent spans stay in memory, unredacted, to be judged with their rest."""
        self.without_agent = 0
        self._labeller, self._inbox, self._problem = labeller, inbox, problem
        self._joiner = inbox and Joiner(labeller, inbox, problem, recall)
        labeller.recall(inbox)
        self._alone = Crew(labeller, keeps=inbox is not None)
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
        """Each trace of these records, worked out in this process."""
        return map(Taken.whole, self.keep(self._alone.here(records), self._alone))

    def keep(self, found: Iterable[Found], crew: Crew) -> Iterator[Taken]:
        """Each trace, once the inbox has it too."""
        batch: list[Draft] = []
        size = 0
        for draft in self._drafts(found, crew):
            if draft.problem:
                self._problem(f"{draft.place}: {draft.problem}.")
                continue
            batch.append(draft)
            self.without_agent += not draft.original
            size += len(draft.original) + sum(len(piece.originals) for piece in draft.pieces)
            if len(batch) >= _BATCH_TRACES or size >= _BATCH_BYTES:
                yield from self._flush(batch)
                batch, size = [], 0
        yield from self._flush(batch)

    def _drafts(self, found: Iterable[Found], crew: Crew) -> Iterator[Draft]:
        try:
            with closing(Spool(self._problem)) as spool:
                for item in found:
                    if isinstance(item, Parts):
                        spool.add(item)
                    elif item:
                        yield item
                for bundles in (spool.traces(), spool.conversations()):
                    for result in crew.map(Examiner.gathered, ((bundle, bundle.size) for bundle in bundles)):
                        if isinstance(result, LoneCall):
                            spool.add_call(result)
                        else:
                            yield result
        except sqlite3.OperationalError as error:
            raise UsageError(f"Spans cannot be sorted ({error}). Set TMPDIR to a folder with room for them.") from None

    def _learn(self, batch: list[Draft]) -> None:
        """From the whole batch before any of it is settled, so that the order within it does not matter."""
        detector = self._labeller.detector
        for draft in batch:
            if draft.conduct:
                detector.habits.learn(draft.conduct)
        for draft in sorted((draft for draft in batch if draft.plants is not None), key=lambda draft: draft.started):
            if (is_stale := detector.planted.concerns(draft.asked)) or draft.plants:
                trace = _original(draft)
                detector.planted.add(detector.plants(trace) if is_stale else draft.plants, trace.id)

    def _settled(self, draft: Draft) -> Label | None:
        """Nearly every draft only needs its campaigns and rank. The others are labelled again, from the original."""
        labeller = self._labeller
        try:
            if draft.is_unchecked and labeller.redactor.scrubber.finds_known(
                draft.original, draft.data, *(piece.originals for piece in draft.pieces)
            ):
                draft.kept = draft.unsettled = None
            if not draft.original:
                return None
            item = _decode_outline(draft.data)
            if (
                draft.unsettled is None
                or labeller.is_for_the_judge(item)
                or labeller.detector.planted.concerns(draft.asked)
                or (draft.is_unchecked and labeller.has_own_code and labeller.rules_object(_original(draft)))
            ):
                return checked(labeller.whole(_original(draft), draft.place))
            labeller.detector.settle(item, draft.unsettled)
            return item, _encode(item) if self._inbox else b""
        except (RecursionError, msgspec.ValidationError) as error:
            self._problem(f"{draft.place}: {malformed(error)}.")
            draft.pieces = []
            return None

    def _flush(self, batch: list[Draft]) -> Iterator[Taken]:
        self._learn(batch)
        labelled = [(draft, self._settled(draft)) for draft in batch]
        if self._inbox and self._joiner and batch:
            with self._inbox.writing():
                for has_spans, run in groupby(labelled, lambda pair: bool(pair[0].pieces)):
                    if has_spans:
                        self._joiner.join(
                            [Arrival(draft.place, draft.pieces, draft.kept, label) for draft, label in run]
                        )
                        continue
                    for draft, label in run:
                        if label:
                            self._joiner.put(draft.key, *label)
                self._labeller.save(self._inbox)
        self._labeller.saved()
        return (Taken(label[0], draft) for draft, label in labelled if label)


def _original(draft: Draft) -> Trace:
    trace = _decode_trace(draft.original)
    trace.id = trace.id or ("" if draft.pieces else draft.key[:16])
    return trace
