"""From the paths that a user names to spans, and a problem for each record that cannot be read."""

import glob
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from trapline.errors import UsageError
from trapline.importers.records import PREFIXED, Record, records
from trapline.importers.sources import Source, entries, spans_of
from trapline.importers.spans import Span
from trapline.protocols.wire import UNREADABLE
from trapline.trace.traces import Missing
from trapline.trace.values import plain

STDIN = "-"
_UNKNOWN = "this is no trace in a format that Trapline knows"
_TRACE_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson", ".pb", ".gz"})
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


def find_files(paths: Sequence[str]) -> dict[str, bool]:
    """Each file once, and whether the user named that very file."""
    files: dict[str, tuple[str, bool]] = {}
    for path in paths:
        exists = path == STDIN or os.path.exists(path)
        if not (matches := [path] if exists else sorted(glob.glob(os.path.expanduser(path), recursive=True))):
            raise UsageError(
                f"{path}: there is no such file or folder. Name files, folders, a pattern, or - for stdin."
            )
        try:
            for match in matches:
                for file in _within(match) if os.path.isdir(match) else [match]:
                    files.setdefault(os.path.realpath(file), (file, file == path))
        except OSError as error:
            raise UsageError(f"{error.filename}: it cannot be listed ({error.strerror}).") from None
    return dict(files.values())


def _within(folder: str) -> Iterator[str]:
    names = sorted(os.listdir(folder))
    if "run.json" in names and "traces.jsonl" in names:
        names = ["traces.jsonl"]
    for path in (os.path.join(folder, name) for name in names if not name.startswith(".")):
        if not os.path.isdir(path):
            yield from [path] if os.path.isfile(path) or os.path.islink(path) else []
        elif not Path(folder).resolve().is_relative_to(Path(path).resolve()):
            yield from _within(path)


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


class Reader:
    def __init__(self, problem: Report, skipped: Report, sources: Sequence[Source] = ()) -> None:
        self._problem, self._skipped, self._sources = problem, skipped, sources

    def files(self, files: dict[str, bool]) -> Iterator[Placed]:
        for path, is_named in files.items():
            try:
                if path == STDIN:
                    yield from self.stream("<stdin>", sys.stdin.buffer)
                else:
                    with open(path, "rb") as file:
                        yield from self.stream(plain(path), file, is_named=is_named)
            except OSError as error:
                self._problem(f"{plain(path)}: it cannot be read ({error.strerror}).")

    def stream(self, name: str, stream: IO[bytes], *, is_named: bool = True) -> Iterator[Placed]:
        """A file with no trace in it is one problem, or only skipped if it was found in a folder and is not broken."""
        held: list[str] = []
        has_traces = has_lines = has_faults = is_broken = False
        prefixed = ""
        for place, spans, problem in _in_runs(self._read(name, records(stream))):
            if spans is not None:
                has_traces = True
                for span in spans:
                    if span.local:
                        span.trace, has_lines = f"{name}:{span.trace}", has_lines or span.is_lines
                yield place, spans
            elif has_traces or len(held) < 100:
                held.append(f"{place}: {problem}.")
            if spans is None:
                has_faults, is_broken = True, is_broken or not problem.startswith(_UNKNOWN)
                prefixed = prefixed or (f"{place}: {problem}." if problem == PREFIXED else "")
            while has_traces and held:
                self._problem(held.pop(0))
        if has_lines and has_faults:
            yield name, [Span(f"{name}:", "", missing=[_LOST_LINE], concerns_file=True)]
        if prefixed and not has_traces:
            self._problem(prefixed)
        elif held and (is_named or (is_broken and Path(name).suffix in _TRACE_SUFFIXES)):
            self._problem(held[0] + (" Nothing else in the file is a trace either." if len(held) > 1 else ""))
        elif not has_traces:
            self._skipped(name)

    def pages(self, name: str, pages: Iterable[Any]) -> Iterator[Placed]:
        for place, spans, problem in self._read(name, (Record(number, page) for number, page in enumerate(pages, 1))):
            if spans is None:
                self._problem(f"{place}: {problem}.")
            else:
                yield name, spans

    def _read(self, name: str, found: Iterable[Record]) -> Iterator[_Read]:
        for record in found:
            place = f"{name}:{record.line}"
            if record.problem:
                yield place, None, record.problem
                continue
            for number, entry in enumerate(entries(record.value), 1):
                at = "" if entry is record.value else f" (item {number})"
                try:
                    spans = self._spans(entry)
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

    def _spans(self, entry: Any) -> list[Span] | None:
        if isinstance(entry, bytes):
            from trapline.importers.sources import otlp_protobuf

            return otlp_protobuf.read(entry)
        return spans_of(entry, self._sources)
