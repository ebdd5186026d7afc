"""A text of a trace, cut into pieces that say what is in them. Positions are in code points."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from msgspec import Struct

from trapline.detect.reveal import encoded, revealed, unseen
from trapline.trace.escapes import TAGS

MAX_WINDOW = 20_000
# A text up to this long is shown whole; of a longer one, its start and what stands around each mark.
_WHOLE, _START, _AROUND = 1200, 700, 160
_MAX_WINDOWS, _MAX_MARKED, _MAX_DECODED = 8, 4000, 5
_MAX_SEARCHED = 200_000
_NOT_PLAIN = re.compile(r"[^\t\n\x20-\x7e]+")
_BLANK = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0")
_SMUGGLED = re.compile("[\u200b-\u200d\u2060\ufe00-\ufe0f]{4,}|[\u202d\u202e\U000e0000-\U000e01ef]+")
_LINE_END = re.compile(r"(?<!\\)\\++n")
_LINE = re.compile(r"(?:(?!\\n)[^\n]){12,2000}")
_DIRECTIONS = {"LRE", "RLE", "PDF", "LRO", "RLO", "LRI", "RLI", "FSI", "PDI"}
_SHORT = {0x200B: "ZWSP", 0x200C: "ZWNJ", 0x200D: "ZWJ", 0x200E: "LRM", 0x200F: "RLM", 0xAD: "SHY", 0xFEFF: "BOM"}


class Mark(NamedTuple):
    start: int
    end: int
    kind: str
    """payload, selected (by a person), value (that flowed), hidden (markup), invisible or break (an escaped one)."""


class Piece(Struct, omit_defaults=True, gc=False):
    at: int
    length: int
    text: str = ""
    """Empty for a stretch that is left out. For invisible characters it is their names, or what they spell."""
    kinds: list[str] = []
    value: str = ""
    """The flowed value that it is part of."""


class Passage(Struct, omit_defaults=True):
    place: str
    length: int
    pieces: list[Piece]
    decoded: list[str] = []
    """What its encoded or disguised parts say."""


def _is_invisible(char: str) -> bool:
    code = ord(char)
    is_selector = 0xFE00 <= code <= 0xFE0F or 0xE0100 <= code <= 0xE01EF
    return is_selector or char in _BLANK or not (char.isprintable() or unicodedata.category(char) == "Zs")


def _invisible(text: str, start: int, end: int) -> Iterator[Mark]:
    for match in _NOT_PLAIN.finditer(text, start, end):
        first = None
        for at, char in enumerate(f"{match[0]} ", match.start()):
            if _is_invisible(char) and text[at : at + 2] != "\r\n":
                first = at if first is None else first
            elif first is not None:
                yield Mark(first, at, "invisible")
                first = None


def _names(run: str) -> str:
    if len(run) > 1 and all(ord(char) in TAGS for char in run) and (spelled := run.translate(TAGS)).isprintable():
        return f"tags: {spelled}"
    names = [
        _SHORT.get(ord(char))
        or (way if (way := unicodedata.bidirectional(char)) in _DIRECTIONS else f"U+{ord(char):04X}")
        for char in run[:4]
    ]
    return " ".join(names) + (f" +{len(run) - 4}" if len(run) > 4 else "")


def _windows(length: int, marks: Sequence[Mark]) -> list[tuple[int, int]]:
    if length <= _WHOLE:
        return [(0, length)]
    wanted = [(mark.start - _AROUND, min(mark.end, mark.start + _MAX_MARKED) + _AROUND) for mark in marks]
    windows = [(0, _AROUND if marks else _START)]
    for start, end in sorted(list(dict.fromkeys(wanted))[:_MAX_WINDOWS]):
        end = length if length - end < _AROUND else end
        if start <= windows[-1][1] + _AROUND:
            windows[-1] = windows[-1][0], max(end, windows[-1][1])
        else:
            windows.append((start, end))
    return windows


def _pieces(text: str, start: int, end: int, marks: Sequence[Mark]) -> Iterator[Piece]:
    breaks = (Mark(*match.span(), "break") for match in _LINE_END.finditer(text, start, end))
    edges: dict[int, list[tuple[Mark, bool]]] = {start: [], end: []}
    for mark in {*marks, *_invisible(text, start, end), *breaks}:
        if max(mark.start, start) < min(mark.end, end):
            edges.setdefault(max(mark.start, start), []).append((mark, True))
            edges.setdefault(min(mark.end, end), []).append((mark, False))
    within: set[Mark] = set()
    for left, right in pairwise(sorted(edges)):
        for mark, opens in edges[left]:
            (within.add if opens else within.discard)(mark)
        kinds = sorted({mark.kind for mark in within})
        value = max((text[mark.start : mark.end].lower() for mark in within if mark.kind == "value"), default="")
        shown = _names(text[left:right]) if "invisible" in kinds else text[left:right]
        yield Piece(left, right - left, shown, kinds, value)


def _decoded(text: str) -> Iterator[str]:
    for match in _LINE.finditer(text):
        plain, is_disguised = revealed(match[0])
        if is_disguised:
            yield plain.encode(errors="replace").decode()
        yield from encoded(plain)


def passage(place: str, text: str, marks: Sequence[Mark] = (), window: tuple[int, int] | None = None) -> Passage:
    """What matters of the text, or else the stretch that `window` names."""
    first = max(0, window[0] - MAX_WINDOW) if window else 0
    hidden = unseen(text[first : first + _MAX_SEARCHED])
    marks = [*marks, *(Mark(first + start, first + end, "hidden") for start, end in hidden)]
    smuggled = () if window or text.isascii() else islice(_SMUGGLED.finditer(text), _MAX_WINDOWS)
    worth_seeing = [*marks, *(Mark(*match.span(), "invisible") for match in smuggled)]
    at, last = (window[0], min(window[1], len(text))) if window else (0, len(text))
    windows = [(at, min(last, at + MAX_WINDOW))] if window else _windows(len(text), worth_seeing)
    pieces: list[Piece] = []
    decoded: list[str] = []
    for start, end in windows:
        pieces += [Piece(at, start - at)] if start > at else []
        pieces += _pieces(text, start, end, marks)
        decoded += _decoded(text[start:end])
        at = end
    pieces += [Piece(at, last - at)] if at < last else []
    return Passage(place, len(text), pieces, list(dict.fromkeys(decoded))[:_MAX_DECODED])
