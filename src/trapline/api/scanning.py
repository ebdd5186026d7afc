"""Reading and labelling production traces."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from trapline.api.intake import Intake
from trapline.api.labelling import Labeller, Labelling, StrPath
from trapline.detect.labels import Labelled, Scanned, scanned
from trapline.detect.overview import Overview
from trapline.errors import UsageError
from trapline.importers.files import Placed, Reader, find_files
from trapline.importers.sources import Source
from trapline.importers.spans import seconds
from trapline.inbox.store import DEFAULT_PATH, Inbox

_MAX_KEPT = 100
_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 604800}
# Spans reach a server some time after they began. What comes twice is kept once.
_OVERLAP_SECONDS = 3600


class Scan:
    """Iterate over it for the traces. If any record was unreadable, `UsageError` is raised after the last trace."""

    def __init__(
        self,
        read: Callable[["Scan", Reader, Inbox | None], Iterator[Placed]],
        inbox: StrPath | None,
        labelling: Labelling | None,
        sources: Sequence[Source],
        on_problem: Callable[[str], None] | None,
    ) -> None:
        self.overview = Overview()
        """Counts, campaigns and near misses, so far."""
        self.count = 0
        self.problems: list[str] = []
        """The first hundred."""
        self.problem_count = 0
        self.skipped: list[str] = []
        """Files in a folder, or under a pattern, that hold no traces."""
        self.added = 0
        """How many traces were new to the inbox."""
        self.without_agent = 0
        """Traces with no model or tool in them, which are not listed."""
        self.inbox = None if inbox is None else Path(inbox)
        self._read, self._sources, self._on_problem = read, sources, on_problem
        self._labeller = Labeller(labelling or Labelling())
        self.notes = self._labeller.notes
        self._when_kept: Callable[[], None] | None = None

    def _problem(self, text: str) -> None:
        self.problem_count += 1
        self.problems += [text := self._labeller.redactor.text(text)][: _MAX_KEPT - len(self.problems)]
        if self._on_problem:
            self._on_problem(text)

    def __iter__(self) -> Iterator[Scanned]:
        for trace in map(scanned, self.labelled()):
            self.overview.add(trace)
            yield trace

    def labelled(self) -> Iterator[Labelled]:
        """Each trace with all of its events."""
        with ExitStack() as stack:
            inbox = stack.enter_context(closing(Inbox(self.inbox))) if self.inbox else None
            intake = Intake(self._labeller, inbox, self._problem)
            for labelled in intake.take(
                self._read(self, Reader(self._problem, self.skipped.append, self._sources), inbox)
            ):
                self.count += 1
                self.added = intake.added
                yield labelled
            self.without_agent = intake.without_agent
            if self._when_kept:
                self._when_kept()
        if self.problem_count and self._on_problem is None:
            raise UsageError("\n".join(self.problems))


def scan(
    *paths: StrPath,
    inbox: StrPath | None = DEFAULT_PATH,
    labelling: Labelling | None = None,
    sources: Sequence[Source] = (),
    on_problem: Callable[[str], None] | None = None,
) -> Scan:
    """Read traces of any supported format, label them, and keep them, redacted, in the inbox.

    Args:
        paths: Files, folders, patterns, or "-" for standard input.
        inbox: None keeps nothing.
        sources: Readers of your own formats; they are asked first.
        on_problem: Is told of each record that cannot be read, in place of an error at the end.
    """
    if not paths:
        raise UsageError("Name the files or folders to scan, - for standard input, or a server with --from.")
    names = [os.fspath(path) for path in paths]
    files = find_files(names)
    if inbox is not None:
        # To open and close the inbox as an input would release this process's locks on it.
        own = {os.path.realpath(inbox) + ending for ending in ("", "-wal", "-shm")}
        files = {file: is_named for file, is_named in files.items() if os.path.realpath(file) not in own}

    def read(result: Scan, reader: Reader, _: Inbox | None) -> Iterator[Placed]:
        return reader.files(files)

    result = Scan(read, inbox, labelling, sources, on_problem)

    def refuse_nothing() -> None:
        # A job that scans the wrong folder must not look like one that found nothing wrong.
        if not (result.count or result.problem_count):
            held = "only spans with no model or tool call" if result.without_agent else "no traces"
            result._problem(f"{', '.join(names)}: found {held}. docs/traces.md says how to export them.")

    result._when_kept = refuse_nothing
    return result


def pull(
    server: str,
    *,
    since: str | datetime = "7d",
    url: str | None = None,
    project: str | None = None,
    inbox: StrPath | None = DEFAULT_PATH,
    labelling: Labelling | None = None,
    on_problem: Callable[[str], None] | None = None,
) -> Scan:
    """Scan the traces on your own Langfuse, LangSmith or Phoenix server. The inbox keeps how far it got.

    Args:
        server: "langfuse", "langsmith" or "phoenix".
        since: An age, such as "12h" or "7d", or a date.
    """
    from trapline.importers.servers import connect

    until = time.time()
    wanted = moment(since, until)
    connection = connect(server, url=url, project=project)

    def read(result: Scan, reader: Reader, inbox: Inbox | None) -> Iterator[Placed]:
        first, start = wanted, wanted
        if inbox and (saved := inbox.position(connection.address)) and saved[0] <= wanted <= saved[1]:
            first, start = saved[0], max(wanted, min(saved[1], until) - _OVERLAP_SECONDS)
        try:
            yield from reader.pages(
                server, connection.pages(*(datetime.fromtimestamp(at, UTC) for at in (start, until)))
            )
        except UsageError as error:
            result._problem(str(error))  # What has come is kept, and the next pull starts where this one did.
        else:
            if inbox:
                result._when_kept = lambda: inbox.save_position(connection.address, first, until)

    return Scan(read, inbox, labelling, (), on_problem)


def moment(since: str | datetime, now: float) -> float:
    """In seconds since the epoch, from an age or a date."""
    try:
        if isinstance(since, datetime):
            then = since.timestamp()
        elif age := re.fullmatch(r"(\d{1,6})([mhdw])", since):
            then = max(0, now - int(age[1]) * _UNITS[age[2]])
        else:
            then = now if since.isdecimal() else seconds(since)
    except ValueError:
        then = now
    if not 0 <= then < now:
        raise UsageError(
            f"--since {since}: write an age, such as 90m, 12h, 7d or 2w, or a past date, such as 2027-01-31."
        )
    return then


def read_inbox(path: StrPath = DEFAULT_PATH) -> Iterator[Labelled]:
    """The traces in an inbox, oldest first, also while `collect` or `scan` writes to it."""
    with closing(Inbox(Path(path), create=False)) as inbox:
        yield from map(msgspec.json.Decoder(Labelled).decode, inbox.contents())
