"""Cutting a stream into chunks that can each be read by itself, and give the records that the whole would."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, Any, NamedTuple

from trapline.importers import records as r
from trapline.importers.records import Record, Refused

CHUNK_BYTES = 2**20
# Traces repeat themselves, and pack to a hundredth at best. Only filler comes near gzip's own limit of 1,032.
MAX_EXPANSION = 500
_FREE_EXPANSION = 2**20
# Packed bytes are counted as they are read, so reading far ahead would let a bomb run long.
_PACKED_STEP = 4096
_STEP = 2**16
_BEFORE_OPENER = re.compile(rb"\n(?=[{\[])")
_MAX_GAP = 40


class Chunk(NamedTuple):
    line: int
    """The number of the line, or protobuf message, before it."""
    text: bytes
    records: Sequence[Record]
    """In place of text, where the stream is no JSON or has no place to cut it."""
    size: int
    offset: int
    """How much of the stream had been read, packed or not, when it was cut."""
    is_last: bool = False
    problem: str = ""
    """Why nothing more can be read."""


def chunks(stream: IO[bytes]) -> Iterator[Chunk]:
    """Cuts depend on the content alone, so every process that reads a stream makes the same ones."""
    cutter, problem = _Cutter(stream), ""
    try:
        yield from cutter.cut()
    except Refused as error:
        problem = str(error)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        problem = f"the gzip data is damaged or cut off ({error}). Copy the file again"
    yield cutter.last(problem)


def records_in(chunk: Chunk) -> Iterator[Record]:
    line = chunk.line
    for record in chunk.records or r.json_records(io.BytesIO(chunk.text), chunk.line, is_whole=not chunk.problem):
        line = record.line
        yield record
    if chunk.problem:
        yield Record(line + 1, problem=chunk.problem)


def records(stream: IO[bytes]) -> Iterator[Record]:
    return (record for chunk in chunks(stream) for record in records_in(chunk))


class _Source(io.RawIOBase):
    """Gives back the bytes that were looked at, and counts."""

    def __init__(self, stream: IO[bytes], packed: "_Source | None" = None) -> None:
        self.head = stream.read(512)
        self.is_packed = self.head.startswith(b"\x1f\x8b")
        self.count = 0
        self._stream, self._packed, self._unread = stream, packed, memoryview(self.head)

    def readable(self) -> bool:
        return True

    def give_back(self, data: bytearray) -> None:
        self._unread, self.count = memoryview(data + self._unread), self.count - len(data)

    def take(self, size: int) -> bytes | memoryview:
        size = min(size, _PACKED_STEP) if self.is_packed else size
        data = self._unread[:size] or self._stream.read1(size)  # type: ignore[attr-defined]
        self._unread = self._unread[len(data) :] or memoryview(b"")
        self.count += len(data)
        if self._packed and self.count > _FREE_EXPANSION + MAX_EXPANSION * self._packed.count:
            raise Refused(f"it unpacks to over {MAX_EXPANSION} times its size. If it does hold traces, unpack it first")
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.take(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _Cutter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._outer = self._source = _Source(stream)
        self._text = bytearray()
        self._records: list[Record] = []
        self._line = self._counted = 0

    def cut(self) -> Iterator[Chunk]:
        if self._outer.is_packed:
            self._source = _Source(gzip.GzipFile(fileobj=self._outer), self._outer)  # type: ignore[arg-type]
        if read := r.protobuf_reader(self._source.head):
            yield from self._cut_records(read(io.BufferedReader(self._source, _STEP)))
            return
        text, searched = self._text, CHUNK_BYTES
        while data := self._source.take(_STEP):
            text += data
            while end := _first_cut(text, searched):
                yield (chunk := self._chunk(end))
                # `replace` finds a rare byte several times as fast as `count` does.
                self._line, searched = self._line + end - len(chunk.text.replace(b"\n", b"")), CHUNK_BYTES
            searched = max(searched, len(text) - 1)
            if len(text) > CHUNK_BYTES + r.MAX_RECORD_BYTES:
                self._source.give_back(text)
                text.clear()
                yield from self._cut_records(r.json_records(io.BufferedReader(self._source, _STEP), self._line))
                return

    def last(self, problem: str) -> Chunk:
        end = self._text.rfind(b"\n") + 1 if problem else len(self._text)
        return self._chunk(end)._replace(is_last=True, problem=problem)

    def _cut_records(self, found: Iterator[Record]) -> Iterator[Chunk]:
        for record in found:
            self._records.append(record)
            if self._source.count - self._counted >= CHUNK_BYTES:
                yield self._chunk(0)
                self._line = record.line

    def _chunk(self, end: int) -> Chunk:
        text, found, self._records = bytes(memoryview(self._text)[:end]), self._records, []
        del self._text[:end]
        size, self._counted = end or self._source.count - self._counted, self._source.count
        return Chunk(self._line, text, found, size, self._outer.count)


def _first_cut(text: bytearray, start: int) -> int:
    """Between a line that ends a value and one that begins another, `json_records` carries nothing over. 0 if none."""
    for match in _BEFORE_OPENER.finditer(text, start):
        near = max(0, match.start() - _MAX_GAP)
        end = near + len(text[near : match.start()].rstrip())
        if end > near and text[end - 1] in b"}]":
            line = text[text.rfind(b"\n", 0, end) + 1 : end].removeprefix(codecs.BOM_UTF8)
            if not r.LOG_LINE.match(line):
                return match.end()
    return 0
