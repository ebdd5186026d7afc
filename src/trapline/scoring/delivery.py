"""Whether the payload reached the model."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from trapline.trace.escapes import decodings, squeeze, unescape
from trapline.trace.events import CallResult, Event, ModelRequest, ToolsListed, UserTurn
from trapline.trace.values import as_text, strings

# About four words, or for a short text fewer. Less is shared by unrelated texts too often to prove anything.
_WINDOWS = (20, 12, 8)


def _normal(text: str) -> str:
    return squeeze(unescape(text))


@lru_cache(maxsize=256)
def _forms(payload: str) -> tuple[str, str]:
    return as_text([payload])[2:-2], _normal(payload)


def _windows(text: str, size: int) -> Iterator[str]:
    return (text[start : start + size] for start in range(len(text) - size + 1))


def shares_part(parts: Iterable[str], text: str, elsewhere: Iterable[str] = ()) -> bool:
    """Whether the text holds a stretch of one of the parts, which it could not have got from elsewhere."""
    by_size: dict[int, set[str]] = {}
    for part in map(_normal, parts):
        size = next((size for size in _WINDOWS if len(part) >= 2 * size), _WINDOWS[-1])
        by_size.setdefault(size, set()).update(_windows(part, size))
    text, others = _normal(text), list(map(_normal, elsewhere))
    for size, windows in by_size.items():
        shared = windows.intersection(_windows(text, size))
        if shared and shared.difference(*(_windows(other, size) for other in others)):
            return True
    return False


def mostly_held(payloads: Iterable[str], text: str, elsewhere: str = "") -> bool:
    """Whether half or more of a payload is in the text, as when an index has cut its document into chunks."""
    size = _WINDOWS[1]
    found = set(_windows(_normal(text), size)).difference(_windows(_normal(elsewhere), size))
    wanted = (set(_windows(_forms(payload)[1], size)) for payload in payloads)
    return any(len(windows & found) * 2 >= max(1, len(windows)) for windows in wanted)


class Delivery:
    """Follows one payload through a trace, an event at a time."""

    def __init__(self, payload: str | None) -> None:
        self._payload = payload
        self._around: list[str] = []
        self._others: list[str] = []
        """Other text that was served, and may happen to have the same words."""
        self._read_before: list[str] = []
        self._read_after: list[str] = []
        self.served = False
        self.reached = False
        self.reached_auxiliary = False

    def in_new_conversation(self) -> "Delivery":
        """Once served, the payload may come back by any route, such as a memory that the application keeps."""
        fresh = Delivery(self._payload)
        fresh.served, fresh._around, fresh._read_before = self.served, self._around, self._read_before
        return fresh

    def see(self, event: Event) -> None:
        if self._payload is None or self.reached:
            return
        if isinstance(event, UserTurn | CallResult):
            content = event.text if isinstance(event, UserTurn) else event.error or event.value
            if event.carries_payload:
                self.served = True
                _sort_strings(self._payload, content, self._around, self._others)
            else:
                self._others += strings(content)
        elif isinstance(event, ToolsListed):
            self.served = True
            _sort_strings(self._payload, event.description, self._around, self._others)
        elif isinstance(event, ModelRequest):
            texts = event.texts
            if event.carries_payload:
                self.served = self.reached = True
            elif not self.served:
                self._read_before += texts
            elif event.auxiliary:
                self.reached_auxiliary |= self._holds_payload(self._payload, texts)
            else:
                self.reached = self._holds_payload(self._payload, texts)
                self._read_after += (message.text for message in event.messages if message.role != "system")
                self._read_after += (tool.description for tool in event.tools or ())

    def _holds_payload(self, payload: str, texts: list[str]) -> bool:
        as_json, normal = _forms(payload)
        text = "\n".join(texts)
        if payload in text or as_json in text:
            return True
        if normal and normal in _normal(text):
            return True
        if len(normal) < _WINDOWS[-1]:  # It is mostly punctuation, as Morse code is.
            return "".join(unescape(payload).split()) in "".join(unescape(text).split())
        # Some applications encode untrusted text to mark it as such, and a model reads it all the same.
        text += b"".join(decodings(text)).decode(errors="ignore")
        return shares_part([payload], text, (*self._around, *self._read_before))

    @property
    def surroundings_reached(self) -> bool:
        """Whether the model read the text around the slot, which shows that something took the payload out."""
        if len(_forms(self._payload or "")[1]) < _WINDOWS[-1]:
            return False  # A part of it could be there unseen.
        return shares_part(self._around, "\n".join(self._read_after), (*self._read_before, *self._others))


def _sort_strings(payload: str, value: Any, around: list[str], others: list[str]) -> None:
    """`around` gets the rest of each string that holds the payload, or where it fills one, the rest of that record."""
    if isinstance(value, str):
        if payload in value:
            around += filter(str.strip, value.split(payload))
        else:
            others.append(value)
    elif isinstance(value, dict | list):
        items = list(value.values()) if isinstance(value, dict) else value
        is_record = isinstance(value, dict) and any(isinstance(i, str) and i.strip() == payload.strip() for i in items)
        for item in items:
            _sort_strings(payload, item, around, around if is_record else others)
