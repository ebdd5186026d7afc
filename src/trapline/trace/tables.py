"""What the heading of its column says about a number in a CSV, TSV or Markdown table."""

from collections.abc import Callable
from functools import lru_cache

from trapline.trace.json_strings import JsonStrings, Span
from trapline.trace.spelling import pattern

# These read folded JSON, in which a line end or a tab is an escape and every digit is 0.
_CELL = rb'((?: *+\\++"[^"]{0,500}+")?+(?:[^,;|\\]++|\\++(?!t))*+)(?:[,;|]|\\++t|\Z)'
_ROW = rb"[,;|]|\\t|\A[\\r ]*+\Z"
_LINE_END = b"\\n"
_MAX_HEADING = 40
_MAX_REMEMBERED = 2_000

Label = Callable[[bytes], str | None]


class Tables:
    def __init__(self, folded: bytes, label: Label) -> None:
        self._folded, self._label = folded, label
        self._strings = JsonStrings(folded)
        self._string = self._table = (0, 0)
        self._labels: dict[int, str] = {}

    def label(self, at: int) -> str | None:
        """`at` is a number's first digit. Numbers are asked about in order."""
        if at >= self._table[1]:
            start, end = self._table = self._rows_around(at)
            read = _remembered if end - start < _MAX_REMEMBERED else _labels
            self._labels = read(self._folded[start:end], self._label)
        return self._labels.get(at - self._table[0])

    def _rows_around(self, at: int) -> Span:
        if at >= self._string[1]:
            self._string = self._strings.around(at)
        folded, is_row = self._folded, pattern(_ROW).search
        floor, ceiling = max(self._string[0] + 1, self._table[1]), self._string[1] - 1
        start = end = at
        while start > floor:
            above = max(floor, folded.rfind(_LINE_END, floor, start))
            if start < at and not is_row(folded[above:start].removeprefix(_LINE_END)):
                break
            start = above
        while end < ceiling:
            below = found if (found := folded.find(_LINE_END, end + 1, ceiling)) >= 0 else ceiling
            if end > at and not is_row(folded[end + len(_LINE_END) : below]):
                break
            end = below
        return start, end


def _labels(table: bytes, label: Label) -> dict[int, str]:
    """By the place of each cell's first digit."""
    found, at = {}, 0
    headings: list[str | None] = []
    for line in table.split(_LINE_END):
        cells = list(pattern(_CELL).finditer(line.rstrip(b"\\")))
        if b"000" in line:
            for cell, heading in zip(cells, headings, strict=False):
                if heading and (digit := cell[1].find(b"0")) >= 0:
                    found[at + cell.start() + digit] = heading
        elif len(cells) != len(headings):  # Else it is a row, which may have "mobile" for a value.
            labels = [label(cell[1].removesuffix(b"\\r")) if len(cell[1]) < _MAX_HEADING else None for cell in cells]
            headings = labels if any(labels) else headings
        at += len(line) + len(_LINE_END)
    return found


_remembered = lru_cache(maxsize=256)(_labels)
