"""Reading and labelling production traces."""

import os
import re
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from trapline.api.crew import Crew, Pool, cores
from trapline.api.dealing import found_in
from trapline.api.examining import Found
from trapline.api.intake import Intake, Taken
from trapline.api.labelling import Labeller, Labelling, StrPath
from trapline.detect.labels import Labelled, Scanned, ScannedStep, scanned
from trapline.detect.overview import Overview
from trapline.errors import UsageError
from trapline.importers.files import Reader
from trapline.importers.paths import find_files
from trapline.importers.sources import Source
from trapline.importers.spans import seconds
from trapline.inbox.store import DEFAULT_PATH, Inbox

_MAX_KEPT = 100
_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 604800}
# Spans reach a server some time after they began. What comes twice is kept once.
_OVERLAP_SECONDS = 3600
_decode_steps = msgspec.json.Decoder(list[ScannedStep]).decode


class Scan:
    """Iterate over it for the traces. If any record was unreadable, `UsageError` is raised after the last trace."""

    def __init__(
        self,
        read: Callable[["Scan", Crew, Inbox | None], Iterator[Found]],
        inbox: StrPath | None,
        labelling: Labelling | None,
        on_problem: Callable[[str], None] | None,
        jobs: int = 1,
        scheduler: str | None = None,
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
        self._read, self._on_problem, self._jobs, self._scheduler = read, on_problem, jobs, scheduler
        self._labeller = Labeller(labelling or Labelling())
        self.notes = self._labeller.notes
        self._when_kept: Callable[[], None] | None = None

    def _problem(self, text: str) -> None:
        self.problem_count += 1
        self.problems += [text := self._labeller.redactor.text(text)][: _MAX_KEPT - len(self.problems)]
        if self._on_problem:
            self._on_problem(text)

    def _skip(self, name: str) -> None:
        self.skipped.append(self._labeller.redactor.text(name))

    def __iter__(self) -> Iterator[Scanned]:
        with closing(self._taken(shows=True)) as traces:
            for taken in traces:
                self.overview.add(trace := _with_steps(scanned(taken.item, taken.shown())))
                yield trace

    def json_lines(self) -> Iterator[bytes]:
        """Each trace as `scan --json` has it, which is quicker than to encode what iterating gives."""
        encode = msgspec.json.Encoder().encode
        try:
            with closing(self._taken(shows=True)) as traces:
                for taken in traces:
                    self.overview.add(trace := scanned(taken.item, taken.shown()))
                    yield encode(trace)
        finally:
            for campaign in self.overview.campaigns.values():
                _with_steps(campaign.example)

    def labelled(self) -> Iterator[Labelled]:
        """Each trace with all of its events."""
        with closing(self._taken(shows=False)) as traces:
            yield from map(Taken.whole, traces)

    def _cluster(self) -> Pool | None:
        if self._scheduler is None:
            return None
        from trapline.api.cluster import Cluster, is_exposed

        if is_exposed(self._scheduler):
            self.notes.append(
                "the redaction key and unredacted text cross the network in clear; use a tls:// scheduler"
            )
        return Cluster(self._scheduler)

    def _taken(self, *, shows: bool) -> Generator[Taken, None, None]:
        with ExitStack() as stack:
            inbox = stack.enter_context(closing(Inbox(self.inbox))) if self.inbox else None
            intake = Intake(self._labeller, inbox, self._problem)
            crew = Crew(self._labeller, keeps=inbox is not None, shows=shows, jobs=self._jobs, cluster=self._cluster())
            stack.callback(crew.close)
            for taken in intake.keep(self._read(self, crew, inbox), crew):
                self.count += 1
                self.added = intake.added
                yield taken
            self.without_agent = intake.without_agent
            if self._when_kept:
                self._when_kept()
        if self.problem_count and self._on_problem is None:
            raise UsageError("\n".join(self.problems))


def _with_steps(trace: Scanned) -> Scanned:
    if not isinstance(trace.steps, list):
        trace.steps = _decode_steps(trace.steps)
    return trace


def scan(
    *paths: StrPath,
    inbox: StrPath | None = DEFAULT_PATH,
    labelling: Labelling | None = None,
    sources: Sequence[Source] = (),
    on_problem: Callable[[str], None] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Scan:
    """Read traces of any supported format, label them, and keep them, redacted, in the inbox.

    Args:
        paths: Files, folders, patterns, URLs such as "s3://bucket/prefix", or "-" for standard input.
        inbox: None keeps nothing.
        sources: Readers of your own formats; they are asked first, and run in this process.
        on_problem: Is told of each record that cannot be read, in place of an error at the end.
        jobs: How many worker processes a large input may get. By default one for each core; 1 starts none.
        scheduler: The address of a Dask scheduler, whose workers are used instead.
    """
    if not paths:
        raise UsageError("Name the files or folders to scan, - for standard input, or a server with --from.")
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs {jobs}: write 1 or more, or leave it out to use every core.")
    if jobs is not None and scheduler is not None:
        raise UsageError("--jobs is for this machine, and a cluster has its own workers. Leave out one of the two.")
    if scheduler == "":
        raise UsageError("--scheduler is empty. Give the address that `dask scheduler` prints.")
    names = [os.fspath(path) for path in paths]
    files = find_files(names)
    if inbox is not None:
        # To open and close the inbox as an input would release this process's locks on it.
        own = {os.path.realpath(inbox) + ending for ending in ("", "-wal", "-shm")}
        files = {
            file: is_named
            for file, is_named in files.items()
            if not isinstance(file, str) or os.path.realpath(file) not in own
        }

    def read(result: Scan, crew: Crew, _: Inbox | None) -> Iterator[Found]:
        return found_in(files, crew, sources, result._problem, result._skip)

    result = Scan(read, inbox, labelling, on_problem, jobs or cores(), scheduler)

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

    def read(result: Scan, crew: Crew, inbox: Inbox | None) -> Iterator[Found]:
        first, start = wanted, wanted
        if inbox and (saved := inbox.position(connection.address)) and saved[0] <= wanted <= saved[1]:
            first, start = saved[0], max(wanted, min(saved[1], until) - _OVERLAP_SECONDS)
        try:
            pages = connection.pages(*(datetime.fromtimestamp(at, UTC) for at in (start, until)))
            yield from crew.here(Reader(result._problem).pages(server, pages))
        except UsageError as error:
            result._problem(str(error))  # What has come is kept, and the next pull starts where this one did.
        else:
            if inbox:
                result._when_kept = lambda: inbox.save_position(connection.address, first, until)

    return Scan(read, inbox, labelling, on_problem)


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
