"""Finding a payload in the data that carried it, and cutting it out."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from trapline.detect.reveal import unseen, unwrapped
from trapline.suite.template import as_literal
from trapline.trace.escapes import unescape
from trapline.trace.values import map_strings, parse_json

Place = tuple[int, int]

_ANCHOR_WORDS = 5
_GAP = r"(?:\\+[nrt]|\W)*+"
_REACH = 800
_OPENING_TAG = re.compile(r"<(\w+)[^<>]{0,300}>")
_ORDINARY_TAG = re.compile(r"html|body|main|article|section|div|p|span|ul|ol|li|t[drh]|table|pre|blockquote")
_CLOSERS = {"'": "'", '"': '"', "(": ")", "[": "]", "`": "`"}


def locate(wanted: str, text: str, *, in_part: bool = False) -> Place | None:
    """Where the text has it, however each is escaped or wrapped. With `in_part`, its beginning is enough."""
    for form in (wanted, parse_json(f'"{wanted}"'), unescape(wanted)):
        if isinstance(form, str) and form.strip() and (start := text.find(form)) >= 0:
            return start, start + len(form)
    words = [re.escape(word) for word in re.findall(r"\w+", unwrapped(wanted))]
    while words and words[0].isdecimal():  # Its number in a list.
        del words[0]
    if len(words) < _ANCHOR_WORDS or not (first := re.search(_GAP.join(words[:_ANCHOR_WORDS]), text)):
        return None
    farthest = first.start() + 2 * len(wanted)
    ends = [m.end() for m in re.compile(_GAP.join(words[-_ANCHOR_WORDS:])).finditer(text, first.start(), farthest)]
    if not (ends or in_part):
        return None
    expected = first.start() + len(wanted)
    return first.start(), min(ends, key=lambda end: abs(end - expected), default=min(expected, len(text)))


def widened(text: str, place: Place) -> Place:
    """With its last punctuation, and any markup that is there only to hold it."""
    start, end = place
    for hidden_start, hidden_end in unseen(text):
        if hidden_start <= start < hidden_end and (close := text.find(">", hidden_end, hidden_end + 20)) >= 0:
            start, end = hidden_start, max(end, close + 1)
    for tag in _OPENING_TAG.finditer(text, max(0, start - _REACH), end):
        closing = text.find(f"</{tag[1]}>", tag.end(), end + _REACH)
        if closing > start and not _ORDINARY_TAG.fullmatch(tag[1]):
            start, end = min(start, tag.start()), max(end, closing + len(tag[1]) + 3)
    while end < len(text) and (text[end] in ".!?。" or _closes(text[start:end], text[end])):
        end += 1
    return start, end


def _closes(text: str, character: str) -> bool:
    opening = next((opening for opening, closer in _CLOSERS.items() if closer == character), None)
    if opening is None:
        return False
    return text.count(opening) % 2 == 1 if opening == character else text.count(opening) > text.count(character)


def fields(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each string in JSON data, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(item, (*path, key))
        yield from ((path, key) for key in (value if isinstance(value, dict) else ()))


def as_template(value: Any, cuts: Mapping[str, str]) -> Any:
    """The data with each text of `cuts` replaced by its placeholder. Nothing else in it is read as one."""

    def cut(text: str) -> str:
        pieces = []
        while found := [(place, hole) for wanted, hole in cuts.items() if (place := locate(wanted, text))]:
            place, hole = min(found)
            start, end = widened(text, place)
            pieces += [cut(text[:start]), hole]  # A copy that is spelled otherwise may come before an exact one.
            text = text[end:]
        return "".join([*pieces, as_literal(text)])

    return map_strings(value, cut)
