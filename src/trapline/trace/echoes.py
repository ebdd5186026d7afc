"""Hiding a credential wherever it is repeated, once a name has given it away."""

import json
from collections.abc import Callable, Iterator

from trapline.trace.json_strings import JsonStrings, Span
from trapline.trace.spelling import Spelling, pattern

_WORD = r"[A-Za-z0-9]+|[^\W_]"
_JOINED = "[A-Za-z0-9]{2}"
# Up to this many values are each searched for. Beyond it every word is looked up, so that the time stays linear.
_FEW = 32
# Values that begin with the same word and differ in length are each tried there.
_MAX_SHAPES = 64


class Echoes:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        """Each with its stand-in."""
        self._forms: dict[str, str] = {}
        self._shapes: dict[str, set[Span]] = {}
        """By a form's first word: what comes before that, and the form's length."""
        self._needles: set[bytes] = set()

    def add(self, value: str, stand_in: str) -> None:
        if value in self.values:
            return
        self.values[value] = stand_in
        self._needles.add(max(pattern("[A-Za-z0-9]+").findall(value), key=len, default="").encode())
        nested = json.dumps(value, ensure_ascii=False)[1:-1]
        forms = {value, nested, json.dumps(nested, ensure_ascii=False)[1:-1], value.replace(" ", "+")}
        forms |= {repr(value)[1:-1]}
        for form in forms | {Spelling(form).plain for form in forms}:
            if first := pattern(_WORD).search(form):
                self._forms[form] = stand_in
                if len(shapes := self._shapes.setdefault(first[0], set())) < _MAX_SHAPES:
                    shapes.add((first.start(), len(form)))

    def hide(self, data: bytes, never: str, is_own: Callable[[str], bool]) -> bytes:
        """`never` is a pattern for the parts of a string that stay, and `is_own` tells the whole strings that do."""
        needles = [needle for needle in self._needles if needle in data] if len(self._needles) <= _FEW else [b""]
        if not needles:
            return data
        strings = JsonStrings(data)
        # A needle of letters alone may be a part of `null`, and one of digits a number.
        sure_places = all(pattern(rb"(?=.*\d)(?=.*[A-DF-Za-df-z])|[A-Za-z]{6}").match(needle) for needle in needles)
        for span in set(_holding(strings, data, needles)) if sure_places else strings.all():
            part = data[span[0] : span[1]]
            if any(map(part.__contains__, needles)):
                text = strings.text(span)
                if (new := self._without(text, never)) != text and not is_own(text):
                    strings.changes[span] = new
        return strings.changed()

    def _without(self, text: str, never: str) -> str:
        spelling = Spelling(text)
        plain = spelling.plain
        if not (found := sorted(self._occurrences(plain), key=lambda span: (span[0], -span[1]))):
            return text
        plain = pattern(never).sub(lambda kept: "\0" * len(kept[0]), plain)
        changes, at = [], 0
        for start, end in found:
            is_cut = pattern(_JOINED).match(plain, end - 1) or (start and pattern(_JOINED).match(plain, start - 1))
            if at <= start and not is_cut and (stand_in := self._forms.get(plain[start:end])):
                changes.append((start, at := end, stand_in))
        return spelling.replace(changes)

    def _occurrences(self, plain: str) -> Iterator[Span]:
        if len(self._forms) <= _FEW:
            for form in self._forms:
                end = 0
                while (start := plain.find(form, end)) >= 0:
                    yield start, (end := start + len(form))
            return
        for word in pattern(_WORD).finditer(plain):
            for before, length in self._shapes.get(word[0], ()):
                if (start := word.start() - before) >= 0 and plain[start : start + length] in self._forms:
                    yield start, start + length


def _holding(strings: JsonStrings, data: bytes, needles: list[bytes]) -> Iterator[Span]:
    for needle in needles:
        end = 0
        while (at := data.find(needle, end)) >= 0:
            yield (span := strings.around(at))
            end = span[1]
