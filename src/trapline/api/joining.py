"""Keeping a trace in the inbox together with those of its spans that came earlier."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import msgspec

from trapline.api.labelling import Labeller
from trapline.api.pieces import Kept, Offer, Piece, decode_spans, kept_of, offer_of
from trapline.detect.labels import Labelled
from trapline.importers.assembly import assemble, prepared
from trapline.importers.files import FAULTS, malformed
from trapline.importers.links import Owner, lone_call, put_in_order
from trapline.importers.spans import Span
from trapline.inbox.parts import packed
from trapline.inbox.store import Inbox, Row
from trapline.trace.redaction import Seen
from trapline.trace.traces import Missing

# Labelling a larger trace again for each of its spans would take quadratic time, so it waits for a pause.
_LABELLED_AT_ONCE = 256 * 2**10
_PAUSE_SECONDS, _LONGEST_WAIT_SECONDS = 1, 30
_NOT_LABELLED = Missing(
    "its latest spans are kept, and not yet labelled", "Wait a moment. If `collect` was killed, start it again."
)
_NOT_JOINED = Missing("its spans cannot be put together", "Scan it whole.")
_encode = msgspec.json.Encoder().encode
_decode_labelled = msgspec.json.Decoder(Labelled).decode

Label = tuple[Labelled, bytes]


class Arrival(NamedTuple):
    """One trace of the input, with the label that it has by itself."""

    place: str
    pieces: list[Piece]
    kept: list[Kept] | None
    """The pieces redacted, with nothing known of earlier ones."""
    label: Label | None


@dataclass(slots=True)
class _Originals:
    seen: Seen
    fingerprints: set[str] = field(default_factory=set)
    parts: list[bytes] = field(default_factory=list)


def checked(label: Label) -> Label:
    """One row that does not decode would stop every reader."""
    _decode_labelled(label[1])
    return label


class Joiner:
    """Its methods are for use within `Inbox.writing`."""

    def __init__(self, labeller: Labeller, inbox: Inbox, problem: Callable[[str], None], recall: int) -> None:
        """With `recall`, so many bytes of spans stay in memory, unredacted, and `catch_up` must be called often."""
        self.added = 0
        self._labeller, self._hiding, self._problem = labeller, labeller.hiding, problem
        self._inbox, self._parts = inbox, inbox.parts
        self._recent: OrderedDict[str, _Originals] = OrderedDict()
        self._room, self._may_wait = recall, recall > 0
        self._waiting: dict[str, tuple[float, float]] = dict.fromkeys(inbox.parts.pending(), (0, 0))
        """When each chain began to wait for its label, and when it is due."""

    def put(self, key: str, labelled: Labelled, data: bytes) -> None:
        if earlier := self._inbox.judged(key):
            labelled.trace = _decode_labelled(_encode(labelled)).trace  # Its events may still be JSON.
            data = _encode(labelled) if self._labeller.keep_opinion(labelled, earlier) else data
        trace = labelled.trace
        about = trace.id, trace.source, trace.started, trace.conversation, trace.user
        memory = [(use.key, use.writes) for use in trace.memory]
        findings, opinion = labelled.findings, labelled.opinion.verdict if labelled.opinion else ""
        campaign = findings[0].campaign if findings else ""
        surfaces = " ".join(sorted({finding.surface for finding in findings})) if findings else ""
        row = Row(
            key, *about, labelled.verdict, labelled.score, labelled.rank, campaign, surfaces, opinion, memory, data
        )
        self.added += self._inbox.put(row)

    def join(self, arrivals: list[Arrival]) -> None:
        news = [self._store(arrival) for arrival in arrivals]
        stale: dict[str, Arrival] = {}
        for arrival, is_news in zip(arrivals, news, strict=True):
            chains = list(dict.fromkeys(self._parts.chain(piece.key) for piece in arrival.pieces))
            if self._is_all_of(chains[0], arrival):
                self._parts.set_pending(chains[0], False)
                if arrival.label:
                    self.put(chains[0], *arrival.label)
            elif is_news:
                stale |= dict.fromkeys(chains, arrival)
        for chain, arrival in stale.items():
            is_first_sight = arrival.label and not self._inbox.has(chain)
            if self._may_wait and not is_first_sight and (size := self._parts.size(chain)) > _LABELLED_AT_ONCE:
                self._put_off(chain, size)
            else:
                self._label(chain, arrival.place)
        while self._room < 0:
            self._room += sum(map(len, self._recent.popitem(last=False)[1].parts))

    def due(self, *, everything: bool) -> list[str]:
        return [chain for chain, (_, due) in self._waiting.items() if everything or due <= time.monotonic()]

    def catch_up(self, chains: list[str]) -> None:
        for chain in dict.fromkeys(map(self._parts.chain, chains)):
            self._label(chain, "collect")

    def caught_up(self, chains: list[str]) -> None:
        """Once that is on disk."""
        for chain in chains:
            del self._waiting[chain]

    def _is_all_of(self, chain: str, arrival: Arrival) -> bool:
        return self._parts.keys(chain) == [piece.key for piece in arrival.pieces] and all(
            self._parts.fingerprints(piece.key) == piece.fingerprints for piece in arrival.pieces
        )

    def _store(self, arrival: Arrival) -> bool:
        """Returns whether the inbox has learnt anything."""
        pieces, is_news = arrival.pieces, False
        seen = recent.seen if (recent := self._recent.get(pieces[0].key)) else self._labeller.redactor.new_trace()
        # With `recall`, what these spans show to be sensitive is remembered for those that follow.
        kept = kept_of(pieces, self._hiding, seen) if arrival.kept is None or recent or self._may_wait else arrival.kept
        offers: dict[str, Offer] = {}
        for piece, (spans, offer) in zip(pieces, kept, strict=True):
            known = self._parts.fingerprints(piece.key)
            if piece.fingerprints < known:
                continue
            is_whole = known <= piece.fingerprints
            self._parts.add(piece.key, piece.fingerprints, spans, replace=is_whole)
            self._remember(piece, seen, is_whole)
            if piece.fingerprints != known:
                is_news = True
                self._parts.unlink(piece.key)
                if offer := offer if is_whole else offer_of(lone_call(self._stored(piece.key))):
                    offers[piece.key] = offer
                    self._parts.add_call(piece.key, offer.owner)
        for earlier, later in pairwise(pieces):
            is_news |= self._string(earlier.key, later.key)
        for key, offer in offers.items():
            self._link(key, offer)
        return is_news

    def _stored(self, key: str) -> Iterable[Span]:
        return (span for data in self._parts.read(key) for span in decode_spans(data))

    def _remember(self, piece: Piece, seen: Seen, is_whole: bool) -> None:
        recent = self._recent.pop(piece.key, None) or _Originals(seen)
        if is_whole:
            self._room += sum(map(len, recent.parts))
            recent = _Originals(seen)
        recent.fingerprints |= piece.fingerprints
        recent.parts.append(piece.originals)
        self._recent[piece.key] = recent
        self._room -= len(piece.originals)

    def _link(self, key: str, offer: Offer) -> None:
        for at_end, offered in zip((False, True), offer.links or (), strict=False):
            if self._parts.is_outermost(key, at_end=at_end) and (
                other := self._parts.link(key, offered, at_end=at_end)
            ):
                self._string(*((key, other) if at_end else (other, key)))

    def _string(self, earlier: str, later: str) -> bool:
        parts = self._parts
        chain, other = parts.chain(earlier), parts.chain(later)
        if chain == other or not (parts.is_outermost(earlier, at_end=True) and parts.is_outermost(later, at_end=False)):
            return False
        if (owner := Owner(*parts.owner(earlier)).joined(Owner(*parts.owner(later)))) is None:
            return False
        if self._inbox.has(other):
            parts.set_pending(chain, False)  # The row that is left may not say so yet.
            self._inbox.merge(chain, other)
        parts.string(earlier, later, owner)
        return True

    def _put_off(self, chain: str, size: int) -> None:
        now, slack = time.monotonic(), size / 2**22
        began = self._waiting.get(chain, (now, 0))[0]
        self._waiting[chain] = began, min(now + _PAUSE_SECONDS, began + _LONGEST_WAIT_SECONDS) + slack
        if self._parts.set_pending(chain, True):
            self._mark(chain, _NOT_LABELLED)

    def _mark(self, chain: str, missing: Missing) -> None:
        """A label that does not cover all spans is no pass."""
        if content := self._inbox.content(chain):
            item = _decode_labelled(content)
            item.trace.missing = list(dict.fromkeys([*item.trace.missing, missing]))
            item.verdict = "hijacked" if item.verdict == "hijacked" else "incomplete"
            self.put(chain, item, _encode(item))

    def _label(self, chain: str, place: str) -> None:
        self._parts.set_pending(chain, False)
        try:
            if label := self._labelled(chain, place):
                self.put(chain, *checked(label))
        except FAULTS as error:
            self._problem(f"{place}: {malformed(error)}.")
            self._mark(chain, _NOT_JOINED)

    def _labelled(self, chain: str, place: str) -> Label | None:
        keys = self._parts.keys(chain)
        if not all(
            key in self._recent and self._parts.fingerprints(key) <= self._recent[key].fingerprints for key in keys
        ):
            # Some originals are gone. Stand-ins are consistent, so the stored spans still fit together.
            trace = assemble(_in_order([prepared(list(self._stored(key))) for key in keys]))
            return self._labeller.label_redacted(trace, place, self._inbox.content(chain)) if trace else None
        lists = [prepared([span for part in self._recent[key].parts for span in decode_spans(part)]) for key in keys]
        for key, spans in zip(keys, self._hiding.redacted(lists), strict=True):
            self._parts.add(key, self._recent[key].fingerprints, packed(_encode(spans)), replace=True)
        if (trace := assemble(_in_order(lists))) is None:
            return None
        self._labeller.detector.expect(trace)
        return self._labeller.whole(trace, place)


def _in_order(lists: list[list[Span]]) -> list[Span]:
    if len(lists) > 1:
        put_in_order([next((span for span in spans if span.kind == "model"), spans[0]) for spans in lists])
    return [span for spans in lists for span in spans]
