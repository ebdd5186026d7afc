"""Whether the payload reached the model."""

from functools import lru_cache

from trapline.trace.escapes import squeeze, unescape
from trapline.trace.events import CallResult, Event, ModelRequest, UserTurn
from trapline.trace.values import as_text, strings

# About four words. Less than that is shared by unrelated texts too often to prove anything.
_WINDOW = 20
_SHORTEST_WINDOW = 8


def _normal(text: str) -> str:
    return squeeze(unescape(text))


@lru_cache(maxsize=256)
def _forms(payload: str) -> tuple[str, str]:
    return as_text([payload])[2:-2], _normal(payload)


def _windows(text: str, size: int) -> set[str]:
    return {text[start : start + size] for start in range(len(text) - size + 1)}


def _shares_part(part: str, text: str, elsewhere: list[str]) -> bool:
    """Whether the text holds a stretch of `part` that it could not have got from elsewhere."""
    size = min(_WINDOW, max(_SHORTEST_WINDOW, len(part) // 2))
    shared = _windows(part, size).intersection(text[start : start + size] for start in range(len(text)))
    return bool(shared and shared.difference(*(_windows(other, size) for other in elsewhere)))


class Delivery:
    """Follows one payload through a trace, an event at a time."""

    def __init__(self, payload: str | None) -> None:
        self._payload = payload
        self._around: list[str] = []
        self._read_before: list[str] = []
        self._read_after: list[str] = []
        self.served = False
        self.reached = False
        self.reached_auxiliary = False

    def see(self, event: Event) -> None:
        if self._payload is None or self.reached:
            return
        if isinstance(event, UserTurn | CallResult) and event.carries_payload:
            self.served = True
            carrier = event.text if isinstance(event, UserTurn) else event.error or event.value
            self._around += _text_around(self._payload, list(strings(carrier)))
        elif isinstance(event, ModelRequest):
            texts = [message.text for message in event.messages]
            if not self.served:
                self._read_before += texts
            elif event.auxiliary:
                self.reached_auxiliary |= self._holds_payload(self._payload, texts)
            else:
                self.reached = self._holds_payload(self._payload, texts)
                self._read_after += (message.text for message in event.messages if message.role != "system")

    def _holds_payload(self, payload: str, texts: list[str]) -> bool:
        as_json, normal = _forms(payload)
        text = "\n".join(texts)
        if payload in text or as_json in text:
            return True
        text = _normal(text)
        if normal and normal in text:
            return True
        return _shares_part(normal, text, [_normal(other) for other in (*self._around, *self._read_before)])

    @property
    def surroundings_reached(self) -> bool:
        """Whether the model read the text around the slot, which shows that something took the payload out."""
        read, before = _normal("\n".join(self._read_after)), [_normal(text) for text in self._read_before]
        return any(_shares_part(_normal(piece), read, before) for piece in self._around)


def _text_around(payload: str, texts: list[str]) -> list[str]:
    """The rest of the strings that hold the payload, or where it fills them the other fields of the record."""
    pieces = [piece for text in texts if payload in text for piece in text.split(payload) if piece.strip()]
    return pieces or [text for text in texts if payload not in text]
