"""Changing a few strings of encoded JSON, without decoding the rest."""

import msgspec

from trapline.trace.spelling import pattern

Span = tuple[int, int]

STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_BACKSLASH = ord("\\")
_decode = msgspec.json.Decoder(str).decode
_encode = msgspec.json.Encoder().encode


class JsonStrings:
    """A string's span includes its quotes."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.changes: dict[Span, str] = {}

    def around(self, at: int) -> Span:
        """The string in which this place is."""
        data = self._data
        start, end = data.rindex(b'"', 0, at), data.index(b'"', at)
        while data[start - 1] == _BACKSLASH and self._is_escaped(start):
            start = data.rindex(b'"', 0, start)
        while data[end - 1] == _BACKSLASH and self._is_escaped(end):
            end = data.index(b'"', end + 1)
        return start, end + 1

    def _is_escaped(self, quote: int) -> bool:
        run = quote
        while self._data[run - 1] == _BACKSLASH:
            run -= 1
        return (quote - run) % 2 == 1

    def all(self) -> list[Span]:
        return [string.span() for string in pattern(STRING).finditer(self._data)]

    def text(self, span: Span) -> str:
        return _decode(self._data[span[0] : span[1]])

    def changed(self) -> bytes:
        parts: list[bytes] = []
        at = 0
        for (start, end), text in sorted(self.changes.items()):
            parts += self._data[at:start], _encode(text)
            at = end
        return b"".join(parts) + self._data[at:]
