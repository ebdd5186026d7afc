"""Hiding what the user names: fields, patterns, and with Presidio people. Trapline's own fields are left alone."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import msgspec

from trapline.trace.field_text import field_spans
from trapline.trace.json_strings import Span
from trapline.trace.own_fields import holds_structs, is_own, open_fields
from trapline.trace.secrets import NEVER_CHANGED
from trapline.trace.spelling import Spelling, pattern
from trapline.trace.stand_ins import StandIns

# A shorter value, such as the id 1, is hidden elsewhere only where it is the whole string.
_MIN_ECHO = 3
_WORD = r"[A-Za-z0-9]+|[^\W_]"
# What is left of a field's value beside its stand-ins, which are blanked out. An address keeps its domain.
_PIECE = r"(?<=\0)@[\w.-]+|([^\W_](?:[^\0]*[^\W_])?)"

Visit = Callable[[str, bool], str]
"""Changes a string, given whether it is the value of a named field."""


class Phrases:
    """A set of values, to be found as whole words in any case. The time does not grow with their number."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values: set[str] = set()
        self._lengths: dict[str, set[int]] = {}
        for value in values:
            self.add(value)

    def add(self, value: str) -> None:
        if first := pattern(_WORD).search(value):
            value = value[first.start() :]
            self.values.add(value.lower())
            self._lengths.setdefault(first[0].lower(), set()).add(len(value))

    def spans(self, text: str) -> Iterator[Span]:
        if self._lengths.keys().isdisjoint(map(str.lower, pattern(_WORD).findall(text))):
            return
        for word in pattern(_WORD).finditer(text):
            for length in self._lengths.get(word[0].lower(), ()):
                start, end = word.start(), word.start() + length
                is_cut = pattern("[A-Za-z0-9]{2}").match(text, end - 1)
                if end <= len(text) and not is_cut and text[start:end].lower() in self.values:
                    yield start, end


class Named:
    def __init__(self, fields: Sequence[str], finders: list[Callable[[str], Iterable[Span]]], stand_ins: StandIns):
        self._fields = frozenset(map(_bare, fields))
        self._names = "|".join(r"[ _-]?".join(map(re.escape, name)) for name in sorted(self._fields) if name)
        self._finders = finders
        self._stand_ins = stand_ins

    def hide(self, value: Any, data: Any, made: Phrases, named: Phrases, own: Collection[str]) -> Any:
        """`data` is `value` as JSON data, with the stand-ins in `made`. What is hidden is added to `named`."""
        readings: dict[tuple[str, bool], tuple[Spelling, str, list[Span]]] = {}

        def find(text: str, is_named: bool) -> str:
            if (text, is_named) not in readings:
                spelling = Spelling(text)
                kept = [match.span() for match in pattern(NEVER_CHANGED).finditer(spelling.plain)]
                kept += ((start, end - (spelling.plain[end - 1] == "@")) for start, end in made.spans(spelling.plain))
                plain = _changed(spelling.plain, kept, lambda old: "\0" * len(old))
                spans = list(self._spans(plain, is_named))
                for start, end in spans:
                    named.add(plain[start:end])
                readings[text, is_named] = spelling, plain, spans
            return text

        @cache
        def replace(text: str, is_named: bool) -> str:
            spelling, plain, spans = readings[text, is_named]
            spans += (
                (start, end)
                for start, end in named.spans(plain)
                if end - start >= (_MIN_ECHO if plain[start].isascii() else 2) or end - start == len(plain)
            )
            if not spans:
                return text
            new = _changed(plain, spans, self._stand_ins.words)
            return spelling.write("".join(a if b == "\0" else b for a, b in zip(spelling.plain, new, strict=True)))

        self._walk(value, data, find, own)
        return self._walk(value, data, replace, own)

    def _spans(self, text: str, is_named: bool) -> Iterator[Span]:
        values = [(0, len(text))] if is_named else field_spans(text, self._names) if self._names else ()
        for start, end in chain(values, *(find(text) for find in self._finders)):
            yield from (piece.span() for piece in pattern(_PIECE).finditer(text, start, end) if piece[1])

    def _walk(self, value: Any, data: Any, visit: Visit, own: Collection[str], is_named: bool = False) -> Any:
        if isinstance(value, msgspec.Struct):
            return data | {
                key: self._walk(getattr(value, name), data[key], visit, own)
                for key, name in open_fields(type(value))
                if key in data and not is_own(value, name, own)
            }
        if isinstance(data, str):
            return visit(data, is_named)
        if isinstance(data, dict):
            items = value.values() if isinstance(value, dict) and len(value) == len(data) else data.values()
            changed = {}
            for original, (key, item) in zip(items, data.items(), strict=True):
                # An attribute such as `user.email` goes by its last part too.
                is_field = not self._fields.isdisjoint((_bare(key), _bare(key.rpartition(".")[2])))
                key = key if is_field or holds_structs(original) else visit(key, False)
                changed[key] = self._walk(original, item, visit, own, is_named or is_field)
            return changed
        if isinstance(data, list):
            originals = value if isinstance(value, list | tuple) else data
            return [self._walk(a, b, visit, own, is_named) for a, b in zip(originals, data, strict=True)]
        if is_named and type(data) in (int, float):
            digits, e, exponent = repr(data).partition("e")
            return type(data)(visit(digits, True) + e + exponent)
        return data


def _changed(text: str, spans: list[Span], change: Callable[[str], str]) -> str:
    """Of spans that begin together the longest counts. Where two overlap, each character is changed once."""
    parts: list[str] = []
    at = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > at:
            parts += text[at:start], change(text[max(start, at) : end])
            at = end
    return "".join(parts) + text[at:]


def _bare(name: str) -> str:
    """`tenant_id`, `tenantId` and `Tenant-ID` are one name."""
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")
