"""The records in a stream of bytes: JSON values, however they are laid out, or OTLP messages in protobuf."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

import msgspec

from trapline.trace.text import MAX_NESTING, too_deep
from trapline.trace.values import map_strings, plain

MAX_RECORD_BYTES = 64 * 2**20
_BUFFER = 2**18
_TOO_LARGE = (
    f"the record is larger than {MAX_RECORD_BYTES // 2**20} MiB. Save one trace or one export request on each line; "
    "for a list, jq -c '.[]' does that"
)
_TOO_DEEP = f"the record is nested more than {MAX_NESTING} levels deep. Remove it"
PREFIXED = "the JSON has a logger's text before it. Log the JSON alone, or cut that text with sed 's/^[^{]*//'"
LOG_LINE = re.compile(
    rb"""(?=[^{"]{0,200}?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|TRACE|WARN|WARNING|ERROR)\b))"""
    rb"""[^{"]{1,400}\{.*?["'](?:messages|role|contents|resourceSpans)["']\s*:"""
)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_OPENERS, _GOES_ON = (b"{", b"["), (b",", b"[", b":")
_decode_all = msgspec.json.Decoder().decode_lines


class Record(NamedTuple):
    line: int
    """In protobuf, the number of the message."""
    value: Any = None
    """JSON data, or the bytes of a protobuf message."""
    problem: str = ""


class Refused(Exception):
    """Nothing more can be read from this stream."""


def protobuf_reader(head: bytes) -> Callable[[IO[bytes]], Iterator[Record]] | None:
    """For a stream that begins so. None if it may be JSON."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Refused("it is saved as UTF-16. Save it as UTF-8")
    if (
        head.startswith((b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"BZh", b"\xfd7zXZ", b"\x1f\x8b"))
        or head[257:262] == b"ustar"
    ):
        raise Refused("it is an archive, or is packed otherwise than once with gzip. Unpack it first")
    # JSON has no control characters, and protobuf has some within its first bytes.
    if head.startswith(b"\n") and _CONTROL.search(head):
        return _protobuf
    return _framed_protobuf if head[:1] < b"\x04" and head[4:5] == b"\n" and _CONTROL.match(head) else None


def _protobuf(stream: IO[bytes]) -> Iterator[Record]:
    """Export requests that follow one another are a single one, whose only field repeats. Each is read by itself."""
    number = 0
    while start := stream.read(1):
        number, size = number + 1, 0
        for shift in range(0, 35, 7):
            start += (byte := stream.read(1))
            size |= (int.from_bytes(byte) & 127) << shift
            if byte < b"\x80":
                break
        if not start.startswith(b"\n"):
            raise Refused("the protobuf data is damaged. Export it again")
        yield Record(number, start + _exactly(stream, size))


def _framed_protobuf(stream: IO[bytes]) -> Iterator[Record]:
    """The Collector's file exporter puts each request's length before it."""
    for number, size in enumerate(iter(lambda: stream.read(4), b""), 1):
        yield Record(number, _exactly(stream, int.from_bytes(size)))


def _exactly(stream: IO[bytes], size: int) -> bytes:
    if size > MAX_RECORD_BYTES:
        raise Refused(f"a protobuf message is larger than {MAX_RECORD_BYTES // 2**20} MiB. Export smaller batches")
    if len(data := stream.read(size)) < size:
        raise Refused("the protobuf data is cut off. Export it again")
    return data


def json_records(stream: IO[bytes], number: int, *, is_whole: bool = True) -> Iterator[Record]:
    """A line that is no whole value begins a longer one, which goes on until a line can only begin another.

    Args:
        number: That of the line before the stream.
        is_whole: False if the stream breaks off for a reason that is reported already.
    """
    held = bytearray()
    first = 0
    last = b""
    skipping = False
    while line := stream.readline(MAX_RECORD_BYTES + 1):
        number += 1
        is_long = len(line) > MAX_RECORD_BYTES
        # Files that were joined each bring their own mark.
        line = line.removeprefix(codecs.BOM_UTF8)
        if first and line.startswith(_OPENERS) and not last.rstrip().endswith(_GOES_ON):
            yield from () if skipping else _held_values(held, first)
            first, skipping = 0, False
        if line.isspace():
            held += line[-1:] if first and not skipping else b""
            continue
        if not (first or is_long):
            try:
                yield from [Record(number, value) for value in _values(line)]
                continue
            except ValueError:
                pass
        if b"{" in line and LOG_LINE.match(line) and not is_long:
            yield Record(number, problem=PREFIXED)
            continue
        if not first:
            first, held = number, bytearray()
        last = line[-80:]
        if not skipping and len(held) + len(line) > MAX_RECORD_BYTES:
            yield Record(first, problem=_TOO_LARGE)
            held, skipping = bytearray(), True
        elif not skipping:
            held += line
        while is_long and line and not line.endswith(b"\n"):
            line, last = stream.readline(_BUFFER), b""
    if first and is_whole and not skipping:
        yield from _held_values(held, first)


def _held_values(held: bytearray, first: int) -> Iterator[Record]:
    try:
        yield from [Record(first, value) for value in _values(held)]
        return
    except ValueError as error:
        problem = Record(
            first + min(getattr(error, "lineno", 1) - 1, held.rstrip().count(b"\n")), problem=_explain(error)
        )
    lines = held.splitlines()
    if len(lines[0].strip()) <= 2:
        yield problem  # It is pretty-printed.
        return
    # A line that was cut off has taken the next ones with it.
    yield problem._replace(line=first)
    for number, line in enumerate(lines[1:], first + 1):
        try:
            if line.startswith(_OPENERS) or (line.lstrip().startswith(b'{"') and not line.rstrip().endswith(b",")):
                yield from [Record(number, value) for value in _values(line)]
        except ValueError as error:
            yield Record(number, problem=_explain(error))


def _values(data: bytes | bytearray) -> list[Any]:
    try:
        try:
            values = _decode_all(data)
        except msgspec.DecodeError:
            # Python writes NaN, and half of a character that was cut in two, and a payload can bring those about.
            values = [map_strings(json.loads(data.decode(), parse_constant=str), plain)]
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    # `replace` finds a rare byte several times as fast as `count` does.
    brackets = len(data) - len(data.replace(b"{", b"").replace(b"[", b""))
    if brackets > MAX_NESTING and any(map(too_deep, values)):
        raise ValueError(_TOO_DEEP)
    return values


def _explain(error: ValueError) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "the text is not UTF-8. Save the file as UTF-8"
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
        return "the JSON is cut off. Export the record again, or remove it"
    cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return f"this is no valid JSON ({cause}). Mend the record, or remove it"
