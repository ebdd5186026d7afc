"""All that can be worked out of a trace by itself, and so in any process. `Intake` does the rest, in order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from trapline.api.briefing import Briefing
from trapline.api.labelling import redacted
from trapline.api.owners import OwnerHiding
from trapline.api.pieces import Kept, Piece, kept_of, pieces_of
from trapline.detect.detector import Detector, Rules, Unsettled
from trapline.detect.labels import Labelled, shown_of
from trapline.detect.memory import Watched, marker
from trapline.detect.near_misses import Conduct, conduct_of
from trapline.importers.assembly import assemble, prepared
from trapline.importers.bundles import Bundle, Group, LoneCall, Parts, opened, parts_of
from trapline.importers.files import FAULTS, malformed
from trapline.importers.spans import Span
from trapline.trace.redaction import Redactor
from trapline.trace.traces import Trace
from trapline.trace.values import digest

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Labelled).decode


class Draft(Struct, gc=False):
    """One trace of the input, labelled as if there were no other."""

    place: str
    key: str = ""
    problem: str = ""
    original: bytes = b""
    """The `Trace` as JSON, unredacted. Empty if no agent is at work in it."""
    started: float = 0
    pieces: list[Piece] = []
    """Its spans, unless no more of them can come."""
    kept: list[Kept] | None = None
    conduct: Conduct | None = None
    plants: list[str] | None = None
    """The marks of the orders that it saved to memory. None if it wrote nothing there."""
    asked: set[str] | None = None
    """The marks that would change its label if another trace had planted them. None if they were not noted."""
    unsettled: Unsettled | None = None
    data: bytes = b""
    """The `Labelled` as JSON, redacted."""
    shown: tuple[bytes, list[str], str] | None = None
    """A `Shown`, with its steps as JSON."""
    is_unchecked: bool = False
    """It was made without some of the credentials or rules."""


Found = Draft | Parts | None


@dataclass(slots=True)
class _Work:
    draft: Draft
    trace: Trace
    item: Labelled | None = None


class Examiner:
    def __init__(self, briefing: Briefing, redactor: Redactor, rules: Rules | None) -> None:
        self.cursor: Any = None
        """The object that this worker is in the middle of."""
        self._briefing, self._redactor, self._hiding = briefing, redactor, OwnerHiding(redactor)
        self._watched = Watched(marker(redactor.stand_ins))
        self._detector = Detector(rules=rules, planted=self._watched, threshold=briefing.threshold)
        self._begun: list[_Work] = []

    def found(self, place: str, spans: list[Span]) -> Found:
        """What one record holds. A draft is not ready before `finish`."""
        try:
            if len(spans) == 1 and spans[0].kind == "conversation" and not spans[0].trace:
                return self._begin(Group("", place, prepared(spans)))
            return parts_of(place, spans) if spans else None
        except FAULTS as error:
            return Draft(place, problem=malformed(error))

    def gathered(self, bundles: Iterable[Bundle]) -> list[Draft | LoneCall]:
        results: list[Draft | LoneCall] = []
        for bundle in bundles:
            try:
                group = opened(bundle)
                results.append(self._begin(group) if isinstance(group, Group) else group)
            except FAULTS as error:
                results.append(Draft(bundle.place, problem=malformed(error)))
        return results

    def finish(self, *, watches: bool) -> None:
        """With `watches`, each draft notes what it would look up among the planted orders."""
        begun, self._begun, self._watched.is_active = self._begun, [], watches
        # One stage at a time keeps its code and tables in the processor's cache.
        stages: tuple[Callable[[_Work], None], ...] = self._detect, self._redact
        for stage in stages:
            for work in begun:
                try:
                    if not work.draft.problem:
                        stage(work)
                except (RecursionError, msgspec.ValidationError) as error:
                    work.draft.problem = malformed(error)

    def _begin(self, group: Group) -> Draft:
        briefing = self._briefing
        pieces = pieces_of(group.spans) if briefing.keeps and group.key and not group.spans[0].local else []
        draft = Draft(group.place, group.key, pieces=pieces, is_unchecked=briefing.is_partial)
        if pieces:
            draft.kept = kept_of(pieces, self._hiding, self._redactor.new_trace())
        if trace := assemble(group.spans):
            draft.original, draft.started = _encode(trace), trace.started or 0
            if not pieces:
                # Such ids, as 1 or chat-17, are often used again in another file.
                draft.key = digest(draft.original, 32)
                trace.id = trace.id or draft.key[:16]
            self._begun.append(_Work(draft, trace))
        return draft

    def _detect(self, work: _Work) -> None:
        draft, trace = work.draft, work.trace
        self._watched.asked = set()
        draft.conduct, draft.plants = conduct_of(trace), self._detector.plants(trace)
        work.item, draft.unsettled = self._detector.examine(self._hiding.marked(trace), draft.place)
        draft.asked = self._watched.asked if self._watched.is_active else None

    def _redact(self, work: _Work) -> None:
        assert work.item
        draft = work.draft
        item, draft.data = self._hiding.finish(work.item, lambda item: redacted(self._redactor, item))
        if item is work.item:
            _decode(draft.data)  # One row that does not decode would stop every reader.
        if self._briefing.shows:
            steps, lacks, model = shown_of(item)
            draft.shown = _encode(steps), lacks, model
