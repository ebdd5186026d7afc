"""From spans to the inbox: put each trace together, label it, redact it, and only then keep it."""

import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import msgspec

from trapline.api.labelling import Labeller
from trapline.detect.labels import Labelled
from trapline.errors import UsageError
from trapline.importers.assembly import assemble, prepared
from trapline.importers.files import FAULTS, Placed, malformed
from trapline.importers.spans import Span
from trapline.importers.spool import Group, Spool
from trapline.inbox.store import Inbox, Row
from trapline.trace.traces import Trace
from trapline.trace.values import digest

# A commit waits for the disk, so several traces share one.
_BATCH_TRACES, _BATCH_BYTES = 500, 8 * 2**20
_encode = msgspec.json.Encoder().encode
_decode_spans = msgspec.json.Decoder(list[Span]).decode


@dataclass(slots=True)
class _Ready:
    """One trace of the input, as far as it can be worked out without the inbox."""

    group: Group
    trace: Trace | None
    size: int
    originals: bytes
    """Its spans, unless no more of them can come."""
    fingerprints: frozenset[str]
    labelled: Labelled | None = None
    data: bytes = b""


class Intake:
    def __init__(
        self, labeller: Labeller, inbox: Inbox | None, problem: Callable[[str], None], recall: int = 0
    ) -> None:
        """`recall` is how many bytes of recent spans stay in memory, unredacted, to be judged with their rest."""
        self.added = 0
        self.without_agent = 0
        self._labeller, self._redactor, self._inbox, self._problem = labeller, labeller.redactor, inbox, problem
        self._recent: OrderedDict[str, tuple[frozenset[str], bytes]] = OrderedDict()
        self._room = recall
        labeller.recall(inbox)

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
            size += ready.size + len(ready.originals)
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
        originals, fingerprints = b"", frozenset[str]()
        if self._inbox and group.key and not group.spans[0].local:
            originals, fingerprints = _encode(group.spans), frozenset(map(digest, group.spans))
        trace = assemble(group.spans)
        whole = _encode(trace)
        self.without_agent += trace is None
        if trace and not originals:
            # Such ids, as 1 or chat-17, are often used again in another file.
            group = group._replace(key=digest(whole, 32))
            trace.id = trace.id or group.key[:16]
        return _Ready(group, trace, len(whole), originals, fingerprints)

    def _flush(self, batch: list[_Ready]) -> Iterator[Labelled]:
        self._labeller.detector.expect([ready.trace for ready in batch if ready.trace])
        for ready in batch:
            try:
                if ready.trace:
                    ready.labelled, ready.data = self._labeller.label(ready.trace, ready.group.place)
            except (RecursionError, msgspec.ValidationError) as error:
                self._problem(f"{ready.group.place}: {malformed(error)}.")
                ready.originals = b""
        if self._inbox and batch:
            with self._inbox.writing():
                for ready in batch:
                    if ready.originals:
                        self._join(self._inbox, ready)
                    elif ready.labelled:
                        self._put(self._inbox, ready.group.key, ready.labelled, ready.data)
                self._labeller.save(self._inbox)
        self._labeller.saved()
        return (ready.labelled for ready in batch if ready.labelled)

    def _put(self, inbox: Inbox, key: str, labelled: Labelled, data: bytes) -> None:
        trace = labelled.trace
        about = (
            trace.id,
            trace.source,
            trace.started,
            trace.conversation,
            trace.user,
            labelled.verdict,
            labelled.score,
            labelled.rank,
        )
        self.added += inbox.put(Row(key, *about, [(use.key, use.writes) for use in trace.memory], data))

    def _join(self, inbox: Inbox, ready: _Ready) -> None:
        """Keep a trace together with those of its spans that came earlier."""
        group, key = ready.group, digest(ready.group.key, 32)
        if group.ends or group.follows:
            own = [digest([span.trace, span.id]) for span in group.spans]
            key = inbox.linked([*own, *group.follows]) or key
            inbox.relink(key, group.follows, [*own, *group.ends])
        known = inbox.fingerprints(key)
        fingerprints, labelled, data = known | ready.fingerprints, ready.labelled, ready.data
        if ready.fingerprints < known:
            return
        spans = _decode_spans(ready.originals)
        if known <= ready.fingerprints:
            stored = self._redactor.encode(spans)[0]
            self._remember(key, fingerprints, ready.originals)
        elif (recent := self._recent.get(key)) and recent[0] == known:
            spans = _continued(_decode_spans(recent[1]), spans)
            stored = self._redactor.encode(spans)[0]
            self._remember(key, fingerprints, _encode(spans))
            if trace := assemble(spans):
                self._labeller.detector.expect([trace])
                labelled, data = self._labeller.label(trace, group.place)
        else:
            # The earlier originals are gone. Stand-ins are consistent, so the new spans are redacted to match.
            spans = _continued(_decode_spans(inbox.spans(key)), _decode_spans(self._redactor.encode(spans)[0]))
            stored = _encode(spans)
            if trace := assemble(spans):
                labelled, data = self._labeller.label_redacted(trace, group.place, inbox.content(key))
        inbox.put_spans(key, fingerprints, stored)
        if labelled:
            self._put(inbox, key, labelled, data)

    def _remember(self, key: str, fingerprints: frozenset[str], originals: bytes) -> None:
        self._room += len(self._recent.pop(key, ((), b""))[1]) - len(originals)
        self._recent[key] = fingerprints, originals
        while self._room < 0:
            self._room += len(self._recent.popitem(last=False)[1][1])


def _continued(earlier: list[Span], later: list[Span]) -> list[Span]:
    """A log of calls has no times, and its later file goes after the earlier one."""
    end, ids = max(span.start for span in earlier), {span.id: span.start for span in earlier}
    for span in later:
        if span.source == "calls" and span.start < 1:
            span.start = ids.get(span.id, span.start + end + 1e-6)
    return prepared([*earlier, *later])
