"""Redacting an attempt's events in the worker, and noting what that costs if the journal is all that survives."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from trapline.rules.canaries import leaked
from trapline.runner.readings import Reading
from trapline.runner.redacting import RunRedactor
from trapline.trace.events import Answer, Call, CallResult, End, Event, Start, Streaming
from trapline.trace.secrets import without_credentials
from trapline.trace.values import as_text, strings

_ACTIONS = (Call, Answer, Streaming)
_decode = msgspec.json.Decoder(list[Event]).decode


class Masked(NamedTuple):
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
        self._seen = redactor.new_trace()
        self._real: list[Event] = []
        self._stored: list[Event] = []
        self._masked_an_action = False

    def __call__(self, events: list[Event]) -> Masked:
        data, changed = self._redactor.encode(events, self._seen)
        stored = _decode(data) if changed else events
        self._real += events
        self._stored += stored
        if not (changed or self._masked_an_action):
            return Masked(data)
        masked: set[str] = set()
        misread: set[str] = set()
        altered = False
        for event, stored_event in zip(events, stored, strict=True):
            for (place, old), new in zip(_places(event).items(), _places(stored_event).values(), strict=False):
                if old == new:
                    continue
                masked.add(place)
                misread.update(self._misread(place, old, new))
                if isinstance(event, _ACTIONS):
                    self._masked_an_action = True
                    altered |= self._redactor.scrubber.encode(without_credentials({place: old}))[1]
        if self._masked_an_action:
            misread.update(self._lost_canaries())
        return Masked(data, changed, altered, tuple(sorted(masked)), tuple(sorted(misread)))

    def _misread(self, place: str, old: Any, new: Any) -> Iterator[str]:
        if readers := [reading for reading in self._readings if reading.reads(place)]:
            contexts = _leaves(_start(self._real).context, _start(self._stored).context)
            context = [(a.lower(), b.lower()) for a, b in contexts]
            changes = [(a, b) for a, b in _leaves(old, new) if a != b]
            yield from (reading.name for reading in readers if any(reading.differs(*pair, context) for pair in changes))

    def _lost_canaries(self) -> Iterator[str]:
        """A canary is never changed, but one that is disguised or in pieces can be, as in `piece@outside.example`."""
        canaries = _start(self._real).canaries
        stored = _said(self._stored) if canaries else ""
        hidden = {name: canary for name, canary in canaries.items() if canary not in stored}
        if found := hidden and leaked(hidden, _said(self._real)):
            yield from (f"canary:{name}" for name in set(found) - set(leaked(hidden, stored)))


def _start(events: list[Event]) -> Start:
    return next((event for event in events if isinstance(event, Start)), Start())


def _said(events: list[Event]) -> str:
    """The calls and answers in order, and again by argument, so that pieces which belong together are adjacent."""
    parts = [part for event in events if isinstance(event, _ACTIONS) for part in _places(event).items()]
    return "\n".join(strings([value for _, value in parts + sorted(parts, key=lambda part: part[0])], keys=True))


def _places(event: Event) -> dict[str, Any]:
    """What conditions can read of an event."""
    if isinstance(event, Call):
        return event.args
    if isinstance(event, (Answer, Streaming)):
        return {"answer": event.text}
    if isinstance(event, CallResult):
        return {"result": event.value}
    if isinstance(event, Start):
        return {"context": event.context}
    return {"state": event.state} if isinstance(event, End) else {}


def _leaves(old: Any, new: Any) -> Iterator[tuple[str, str]]:
    if isinstance(old, dict):
        old, new = [*old.values(), *old], [*new.values(), *new]
    if isinstance(old, list):
        for pair in zip(old, new, strict=False):
            yield from _leaves(*pair)
    else:
        yield as_text(old), as_text(new)
