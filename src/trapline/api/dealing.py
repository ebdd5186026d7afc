"""Dealing files out to a crew in sections, and telling from what comes back whether each was read to its end."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from trapline.api.crew import Crew
from trapline.api.examining import Examiner, Found
from trapline.api.pieces import decode_spans
from trapline.importers.bundles import Parts, parts_of
from trapline.importers.chunks import Chunk, chunks, records_in
from trapline.importers.files import FAULTS, Report, Tally, malformed, read
from trapline.importers.objects import Stored
from trapline.importers.paths import File, name_of, open_file
from trapline.importers.sources import Source

# A file costs as much as this many bytes of it do.
_FILE_BYTES = 1000
_OUT_OF_STEP = "its workers did not cut it alike"
_encode = msgspec.json.Encoder().encode


class Section(NamedTuple):
    file: File
    number: int
    chunk: Chunk | None = None
    reads: Sequence[tuple[str, Any, str]] = ()
    """In place of the chunk: each record's place, and what it holds or else its problem."""
    is_last: bool = False
    failure: str = ""


class Part(NamedTuple):
    """The sections of an object that end within one stretch of its bytes. A worker fetches them itself."""

    stored: Stored
    number: int


def found_in(
    files: dict[File, bool], crew: Crew, sources: Sequence[Source], problem: Report, skipped: Report
) -> Iterator[Found]:
    sections = crew.map(_read, _dealt(files, crew.is_remote, sources))
    for file, (_, own) in zip(files, groupby(sections, lambda section: section.file), strict=True):
        tally, failure = Tally(name_of(file), files[file], problem, skipped), _OUT_OF_STEP
        for number, section in enumerate(own):
            if section.failure or section.number != number:
                failure = section.failure or failure
                break
            for place, found, fault in section.reads:
                tally.add(place, fault, is_lines=isinstance(found, Parts) and found.messages is not None)
                yield found
            if section.is_last:
                failure = ""
                break
        yield from (parts_of(*placed) for placed in tally.end(failure))


def _dealt(files: Iterable[File], is_remote: bool, sources: Sequence[Source]) -> Iterator[tuple[Section | Part, int]]:
    for file in files:
        # Each worker that takes a part must read up to it, so one machine fetches a large object only once.
        if isinstance(file, Stored) and file.is_shared and not sources and (is_remote or file.parts == 1):
            yield from ((Part(file, number), file.text_size // file.parts) for number in range(file.parts))
            continue
        for section in _sections(file):
            size = _FILE_BYTES + (section.chunk.size if section.chunk else 0)
            yield _read_here(section, sources) if sources else section, size


def _sections(file: File) -> Iterator[Section]:
    try:
        with open_file(file) as stream:
            for number, chunk in enumerate(chunks(stream)):
                yield Section(file, number, chunk, is_last=chunk.is_last)
    except OSError as error:
        yield Section(file, 0, failure=error.strerror or repr(error))


def _read_here(section: Section, sources: Sequence[Source]) -> Section:
    """The caller's functions stay in its process: they may hold state, or exist nowhere else."""
    reads = []
    for place, spans, fault in read(name_of(section.file), records_in(section.chunk), sources) if section.chunk else ():
        try:
            reads.append((place, None if spans is None else _encode(spans), fault))
        except FAULTS as error:
            reads.append((place, None, malformed(error)))
    return section._replace(chunk=None, reads=reads)


def _read(examiner: Examiner, items: list[Section | Part]) -> list[Section]:
    """In a worker."""
    return [
        section._replace(chunk=None, reads=list(_examined(examiner, section)))
        for item in items
        for section in (_fetched(examiner, item) if isinstance(item, Part) else [item])
    ]


def _examined(examiner: Examiner, section: Section) -> Iterator[tuple[str, Found, str]]:
    for place, spans, fault in read(name_of(section.file), records_in(section.chunk)) if section.chunk else ():
        yield place, None if spans is None else examiner.found(place, spans), fault
    for place, data, fault in section.reads:
        try:
            yield place, data and examiner.found(place, decode_spans(data)), fault
        except FAULTS as error:
            yield place, None, malformed(error)


class _Cursor:
    """gzip cannot be entered in the middle, nor can lines be counted, so a worker reads on from its last part."""

    def __init__(self, stored: Stored) -> None:
        self.stored, self.next_part = stored, 0
        self._sections = _sections(stored)
        self._next = next(self._sections, None)

    def sections(self, part: int) -> Iterator[Section]:
        parts, size, self.next_part = self.stored.parts, self.stored.size or 1, part + 1
        while section := self._next:
            own = min(parts - 1, section.chunk.offset * parts // size) if section.chunk else part
            if own > part:
                return
            if own == part:
                yield section
            self._next = next(self._sections, None)


def _fetched(examiner: Examiner, part: Part) -> Iterator[Section]:
    cursor = examiner.cursor
    if cursor is None or cursor.stored != part.stored or cursor.next_part > part.number:
        cursor = examiner.cursor = _Cursor(part.stored)
    for section in cursor.sections(part.number):
        if section.is_last or section.failure:
            examiner.cursor = None
        yield section
