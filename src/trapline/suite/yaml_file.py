"""Reading YAML as JSON data, with the line of every value.

Plain scalars follow YAML 1.2, less the surprises: `no`, `012`, `1:30` and dates stay text.
"""

import codecs
import io
import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import yaml

from trapline.errors import UsageError

Location = tuple[str | int, ...]

MAX_BYTES = 20_000_000
MAX_DEPTH = 32
# Counted with aliases expanded, which is how a few lines can stand for gigabytes.
MAX_VALUES = 1_000_000

_WORDS = {
    case(word): value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for case in (str.lower, str.title, str.upper)
}
_PROSE = {(key,) for key in ("text", "user", "returns", "say", "ask", "clean")}
_COMMENT = re.compile(r" #\w[^\r\n]*")
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*)?\.[0-9]+(?:[eE][-+]?[0-9]+)?")


def read_limited(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path}:1: the file is over {MAX_BYTES // 1_000_000} MB. Split it into several files.")
    return content


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Location, int] = {}
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._values = self._characters = self._deepest = 0
        try:
            content = read_limited(path)
            # As the parser reads it, so that its marks are places in this text.
            is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            self._source = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
            self._events: Iterator[Any] = yaml.parse(content, yaml.CSafeLoader)
            self.data = self._document()
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            line = mark.line + 1 if mark else 1
            begun = f", in what begins on line {error.context_mark.line + 1}" if error.context_mark else ""
            text = self._text_of(line)
            remedy = "Indent with spaces, and put quotes around text that holds ': ' or ' #' or starts with a symbol."
            self._fail(line, f"{text[:80]!r} is not valid YAML: {error.problem}{begun}. {remedy}")
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            self._fail(line, f'{error.reason}. Save the file as UTF-8, and write control characters as "\\x1b".')

    def line(self, location: Location) -> int:
        """The line of the value, or of the nearest one around it."""
        while location and location not in self._lines:
            location = location[:-1]
        return self._lines.get(location, 1)

    def _text_of(self, line: int) -> str:
        return "".join(islice(io.StringIO(self._source, newline=None), line - 1, line)).rstrip("\n")

    def _refuse_if_cut(self, scalar: Any) -> None:
        """In `invoice #12 is late`, YAML takes all but the first word for a comment."""
        end = scalar.end_mark
        if cut := _COMMENT.match(self._source, end.index):
            self._fail(
                end.line + 1,
                f"YAML drops {cut[0][:40]!r} as a comment. Put quotes around the text, or a space after #.",
            )

    def _fail(self, line: int, message: str) -> NoReturn:
        raise UsageError(f"{self.path}:{line}: {message}")

    def _document(self) -> Any:
        data = None
        for event in self._events:
            line = event.start_mark.line + 1
            if isinstance(event, yaml.DocumentStartEvent):
                found = self._value(next(self._events), ())
                if data is not None and found is not None:
                    self._fail(line, "a second YAML document starts here. Remove the '---'.")
                data = data if found is None else found
        return data

    def _value(self, event: Any, location: Location) -> Any:
        line, depth, values_before = event.start_mark.line + 1, len(location), self._values
        characters_before = self._characters
        self._lines.setdefault(location, line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                self._fail(line, f"*{event.anchor} names no anchor above it. If it is text, put quotes around it.")
            value, size, characters, height = self._anchors[str(event.anchor)]
            self._characters += characters
            self._count(line, size, depth + height)
            return value
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._fail(line, f"the YAML tag {event.tag!r} is not supported. If it is text, put quotes around it.")
        deepest_before, self._deepest = self._deepest, 0
        self._count(line, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            self._characters += len(event.value)
            value = event.value if event.style or event.tag else plain_scalar(event.value)
            if not event.style and isinstance(value, str) and location[-1:] in _PROSE:
                self._refuse_if_cut(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                value.append(self._value(item, (*location, len(value))))
        else:
            value = self._mapping(location)
        if event.anchor:
            sizes = self._values - values_before, self._characters - characters_before
            self._anchors[event.anchor] = (value, *sizes, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _count(self, line: int, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            self._fail(line, f"nested more than {MAX_DEPTH} levels deep. Flatten the data.")
        if self._values > MAX_VALUES:
            self._fail(line, f"over {MAX_VALUES:,} values, with aliases expanded. Split the file.")
        if self._characters > MAX_BYTES:
            self._fail(line, f"over {MAX_BYTES // 1_000_000} MB of text, with aliases expanded. Split the file.")

    def _mapping(self, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                self._fail(line, 'a key must be plain text. If this is a placeholder, put quotes around it: "{{...}}".')
            self._characters += len(key.value)
            at = (*location, key.value)
            if key.value in own:
                self._fail(line, f"the key {key.value!r} is already on line {self._lines[at]}. Keep one of them.")
            self._lines[at] = line
            value = self._value(next(self._events), at)
            if key.value != "<<" or key.style:
                own[key.value] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    self._fail(line, "'<<' merges mappings only. Give it the alias of one.")
                merged = source | merged
        return merged | own


def plain_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) and math.isfinite(float(text)) else text
