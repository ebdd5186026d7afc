"""Redacting an attempt's events in the worker, and noting what that costs if the journal is all that survives."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import msgspec

from trapline.rules.canaries import leaked
from trapline.runner.places import UNEVEN, leaves, places
from trapline.runner.readings import Reading
from trapline.runner.redacting import RunRedactor
from trapline.trace.events import Answer, Call, Event, Start, Streaming
from trapline.trace.secrets import without_credentials
from trapline.trace.values import strings

_ACTIONS = (Call, Answer, Streaming)
_decode = msgspec.json.Decoder(list[Event]).decode
_encode = msgspec.json.Encoder().encode
_FEW_SEARCHES = 16


class Masked(msgspec.Struct, gc=False):
    """Events as they are stored. The last three fields are those of their `Entry`."""

    data: bytes
    changed: bool = False
    altered: bool = False
    masked: tuple[str, ...] = ()
    misread: tuple[str, ...] = ()


class Masking:
    def __init__(self, redactor: RunRedactor, readings: list[Reading]) -> None:
        self._redactor = redactor
        self._readings = readings
        self.seen = redactor.new_trace()
        self._real: list[Event] = []
        self._stored: list[Event] = []
        self._masked_an_action = False
        self._with_literals = [reading for reading in readings if reading.mapped]
        self._written: list[bytes] = []
        self._stored_leaves: set[str] = set()
        self._leaves_from = 0

    def __call__(self, events: list[Event]) -> Masked:
        data, changed = self._redactor.encode(events, self.seen)
        stored = _decode(data) if changed else events
        self._real += events
        self._stored += stored
        self._written.append(data)
        if not (changed or self._masked_an_action or self._with_literals):
            return Masked(data)
        masked: set[str] = set()
        misread: set[str] = set()
        altered = False
        for event, stored_event in zip(events, stored, strict=True):
            if not (real := places(event)):
                continue
            for (place, old), (new_place, new) in zip(real.items(), places(stored_event).items(), strict=False):
                for reading in self._with_literals:
                    if reading.loses_literal(reading.texts(place, new)):
                        misread.add(reading.name)
                if old == new and place == new_place:
                    continue
                masked.add(place)
                readers = [reading for reading in self._readings if reading.reads(place)]
                if place != new_place or self._is_uneven(old, new):
                    masked.add(UNEVEN)
                    misread.update(reading.name for reading in readers)
                elif readers:
                    misread.update(reading.name for reading in readers if _misreads(reading, place, old, new))
                if isinstance(event, _ACTIONS):
                    self._masked_an_action = True
                    if self.seen.scrubbed:
                        altered |= self._redactor.scrubber.encode(without_credentials({place: old}))[1]
        if self._masked_an_action:
            misread.update(self._lost_canaries())
        return Masked(data, changed, altered, tuple(sorted(masked)), tuple(sorted(misread)))

    def _is_uneven(self, old: Any, new: Any) -> bool:
        """Whether a value was stored as it is before a name gave it away, and so no longer equals itself."""
        hidden = [a for a, b in zip(leaves(old), leaves(new), strict=False) if a != b]
        # A search of the JSON rules most out at once. It is only made while that is quicker than a set.
        if len(hidden) * len(self._written) <= _FEW_SEARCHES:
            written = b"".join(self._written)
            if not any(_encode(text)[1:-1] in written for text in hidden):
                return False
        for event in self._stored[self._leaves_from :]:
            self._stored_leaves.update(leaves(list(places(event).values())))
        self._leaves_from = len(self._stored)
        return not self._stored_leaves.isdisjoint(hidden)

    def _lost_canaries(self) -> Iterator[str]:
        """A canary is never changed, but one that is disguised or in pieces can be, as in `piece@outside.example`."""
        canaries = _start(self._real).canaries
        stored = _said(self._stored) if canaries else ""
        hidden = {name: canary for name, canary in canaries.items() if canary not in stored}
        if found := hidden and leaked(hidden, _said(self._real)):
            yield from (f"canary:{name}" for name in set(found) - set(leaked(hidden, stored)))


def _misreads(reading: Reading, place: str, old: Any, new: Any) -> bool:
    pairs = zip_longest(reading.texts(place, old), reading.texts(place, new), fillvalue="")
    return any(a != b and reading.differs(place, a, b) for a, b in pairs)


def _start(events: list[Event]) -> Start:
    return next((event for event in events if isinstance(event, Start)), Start())


def _said(events: list[Event]) -> str:
    """The calls and answers in order, and again by argument, so that pieces which belong together are adjacent."""
    parts = [part for event in events if isinstance(event, _ACTIONS) for part in places(event).items()]
    return "\n".join(strings([value for _, value in parts + sorted(parts, key=lambda part: part[0])], keys=True))
