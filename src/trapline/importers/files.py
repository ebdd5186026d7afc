"""From a file's records to spans, and a problem for each record that cannot be read."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

from trapline.importers.chunks import records
from trapline.importers.records import PREFIXED, Record
from trapline.importers.sources import Source, entries, spans_of
from trapline.importers.spans import Span
from trapline.protocols.wire import UNREADABLE
from trapline.trace.traces import Missing

_UNKNOWN = "this is no trace in a format that Trapline knows"
_TRACE_NAME = re.compile(r"\.(?:gz|(?:json|jsonl|ndjson|pb)(?:\.(?:zst|zstd|bz2|xz|zip))?)\Z", re.IGNORECASE)
_LOST_LINE = Missing(
    "a line of its file could not be read, and may be one of its messages", "Mend the lines that are reported."
)
_MESSAGES_AT_ONCE = 100
FAULTS = (*UNREADABLE, OverflowError)

Report = Callable[[str], object]
Placed = tuple[str, list[Span]]
"""The spans of one record, and where it is."""
_Read = tuple[str, list[Span] | None, str]
"""A place, and its spans or its problem."""


def malformed(error: Exception, at: str = "") -> str:
    cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:200]
    return f"the record is malformed{at}: {cause}. Export it again, or remove it"


def _in_runs(found: Iterator[_Read]) -> Iterator[_Read]:
    """Lines that are each a message of one conversation share a span, since a span costs more than its message."""
    run: tuple[str, list[Span], str] | None = None
    for place, spans, problem in found:
        line = spans[0] if spans and len(spans) == 1 and spans[0].is_lines else None
        if run and line and line.trace == run[1][0].trace and len(run[1][0].logged) < _MESSAGES_AT_ONCE:
            run[1][0].logged += line.logged
            continue
        if run:
            yield run
        run = (place, [line], "") if line else None
        if not line:
            yield place, spans, problem
    if run:
        yield run


def read(name: str, found: Iterable[Record], sources: Sequence[Source] = ()) -> Iterator[_Read]:
    """Records of the file with this name, in any process."""
    for place, spans, problem in _in_runs(_each(name, found, sources)):
        for span in spans or ():
            if span.local:
                span.trace = f"{name}:{span.trace}"
        yield place, spans, problem


def _each(name: str, found: Iterable[Record], sources: Sequence[Source]) -> Iterator[_Read]:
    for record in found:
        place = f"{name}:{record.line}"
        if record.problem:
            yield place, None, record.problem
            continue
        for number, entry in enumerate(entries(record.value), 1):
            at = "" if entry is record.value else f" (item {number})"
            try:
                spans = _spans(entry, sources)
            except FAULTS as error:
                yield place, None, malformed(error, at)
                continue
            if spans is None:
                yield place, None, f"{_UNKNOWN}{at}. docs/traces.md lists the formats"
                continue
            yield place, [span for span in spans if not span.problem], ""
            for span in spans:
                if span.problem:
                    yield place, None, f"one item was left out{at}: {span.problem}"


def _spans(entry: Any, sources: Sequence[Source]) -> list[Span] | None:
    if isinstance(entry, bytes):
        from trapline.importers.sources import otlp_protobuf

        return otlp_protobuf.read(entry)
    return spans_of(entry, sources)


class Tally:
    """A file with no trace in it is one problem, or only skipped if it was found in a folder and is not broken."""

    def __init__(self, name: str, is_named: bool, problem: Report, skipped: Report) -> None:
        self._name, self._is_named, self._problem, self._skipped = name, is_named, problem, skipped
        self._held: list[str] = []
        self._has_traces = self._has_lines = self._has_faults = self._is_broken = False
        self._prefixed = ""

    def add(self, place: str, problem: str, *, is_lines: bool) -> None:
        if not problem:
            self._has_traces, self._has_lines = True, self._has_lines or is_lines
        else:
            self._held += [f"{place}: {problem}."] if self._has_traces or len(self._held) < 100 else []
            self._has_faults, self._is_broken = True, self._is_broken or not problem.startswith(_UNKNOWN)
            self._prefixed = self._prefixed or (f"{place}: {problem}." if problem == PREFIXED else "")
        while self._has_traces and self._held:
            self._problem(self._held.pop(0))

    def end(self, failure: str = "") -> Iterator[Placed]:
        """`failure` is why the file was not read to its end."""
        name, held = self._name, self._held
        if self._has_lines and (self._has_faults or failure):
            yield name, [Span(f"{name}:", "", missing=[_LOST_LINE], concerns_file=True)]
        if failure:
            self._problem(f"{name}: it cannot be read{' to its end' * self._has_traces} ({failure}).")
        elif self._prefixed and not self._has_traces:
            self._problem(self._prefixed)
        elif held and (self._is_named or (self._is_broken and _TRACE_NAME.search(name))):
            self._problem(held[0] + (" Nothing else in the file is a trace either." if len(held) > 1 else ""))
        elif not self._has_traces:
            self._skipped(name)


class Reader:
    """For what is already in this process: a request's body, or a server's pages."""

    def __init__(self, problem: Report) -> None:
        self._problem = problem

    def stream(self, name: str, stream: IO[bytes]) -> Iterator[Placed]:
        tally = Tally(name, True, self._problem, len)
        for place, spans, problem in read(name, records(stream)):
            tally.add(place, problem, is_lines=any(span.is_lines for span in spans or ()))
            if spans is not None:
                yield place, spans
        yield from tally.end()

    def pages(self, name: str, pages: Iterable[Any]) -> Iterator[Placed]:
        for place, spans, problem in _each(name, (Record(number, page) for number, page in enumerate(pages, 1)), ()):
            if spans is None:
                self._problem(f"{place}: {problem}.")
            else:
                yield name, spans
