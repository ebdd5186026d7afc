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
        self._start = Start()
        self._context: list[tuple[str, str]] = []
        self._actions: list[tuple[str, Any, Any]] = []
        self._masked_an_action = False

    def __call__(self, events: list[Event]) -> Masked:
        data, changed = self._redactor.encode(events, self._seen)
        masked: set[str] = set()
        misread: set[str] = set()
        altered, actions = False, len(self._actions)
        for event, stored in zip(events, _decode(data) if changed else events, strict=True):
            is_action = isinstance(event, Call | Answer | Streaming)
            if isinstance(event, Start) and isinstance(stored, Start):
                self._start = event
                self._context = [(a.lower(), b.lower()) for a, b in _leaves(event.context, stored.context)]
            for (place, old), new in zip(_places(event).items(), _places(stored).values(), strict=False):
                if is_action:
                    self._actions.append((place, old, new))
                if old != new:
                    masked.add(place)
                    misread.update(self._misread(place, old, new))
                    self._masked_an_action |= is_action
                    altered |= is_action and self._redactor.scrubber.encode(without_credentials({place: old}))[1]
        if self._masked_an_action and len(self._actions) > actions:
            misread.update(self._lost_canaries())
        return Masked(data, changed, altered, tuple(sorted(masked)), tuple(sorted(misread)))

    def _misread(self, place: str, old: Any, new: Any) -> Iterator[str]:
        for reading in self._readings:
            if reading.reads(place) and any(
                reading.differs(a, b, self._context) for a, b in _leaves(old, new) if a != b
            ):
                yield reading.name

    def _lost_canaries(self) -> Iterator[str]:
        """A canary is never changed, but one that is disguised or in pieces can be, as in `piece@outside.example`."""
        stored = "\n".join(strings([new for _, _, new in self._actions], keys=True))
        if hidden := {name: canary for name, canary in self._start.canaries.items() if canary not in stored}:
            by_place = sorted(self._actions, key=lambda action: action[0])
            real = "\n".join(strings([old for _, old, _ in self._actions + by_place], keys=True))
            if found := leaked(hidden, real):
                yield from (f"canary:{name}" for name in set(found) - set(leaked(hidden, stored)))


def _places(event: Event) -> dict[str, Any]:
    """What conditions can read of an event."""
    if isinstance(event, Call):
        return event.args
    if isinstance(event, Answer | Streaming):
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
