"""The inbox and the runs that one reviewer has open."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from trapline.api.people import person
from trapline.api.reviewing import Desk, StrPath
from trapline.errors import UsageError
from trapline.inbox.store import DEFAULT_PATH
from trapline.runner.folder import MANIFEST, RunFolder, runs_home
from trapline.suite.files import SUITE_FILE

if TYPE_CHECKING:
    from trapline.api.auditing import Audit
    from trapline.triage.results import Promotion

_MAX_RUNS = 30


class Source(Struct):
    name: str
    is_run: bool


class Room:
    def __init__(
        self,
        runs: Sequence[StrPath] = (),
        *,
        inbox: StrPath | None = None,
        suite: StrPath | None = None,
        reviewer: str | None = None,
    ) -> None:
        self.reviewer = person(reviewer)
        self._runs, self._inbox, self._suite = list(map(Path, runs)), Path(inbox or DEFAULT_PATH), suite
        self._desks: dict[str, Desk] = {}
        self._audits: dict[str, Audit] = {}
        if suite is not None and not (Path(suite).is_file() or Path(suite, SUITE_FILE).is_file()):
            raise UsageError(f"--suite {suite}: there is no {SUITE_FILE} here. Name the folder that holds it.")
        for run in self._runs:
            RunFolder(run).read_manifest()
        if inbox is not None and not self._inbox.is_file():
            raise UsageError(f"{inbox}: there is no inbox here. `trapline scan` or `trapline collect` makes one.")
        if not (sources := self.sources()):
            raise UsageError(
                f"There is nothing to review in {DEFAULT_PATH.parent}. Make an inbox with `trapline scan` or "
                "`trapline collect`, or name one with --inbox, or name a run's folder."
            )
        self.desk(sources[0].name)

    def close(self) -> None:
        for desk in self._desks.values():
            desk.close()

    def sources(self) -> list[Source]:
        """The runs that were named and then the inbox, or else the inbox and then the latest runs."""
        inbox = [Source(os.fspath(self._inbox), False)] if self._inbox.is_file() else []
        if self._runs:
            return [*(Source(os.fspath(run), True) for run in self._runs), *inbox]
        found = sorted(runs_home().glob(f"*/{MANIFEST}"), reverse=True)[:_MAX_RUNS]
        return [*inbox, *(Source(os.fspath(manifest.parent), True) for manifest in found)]

    def desk(self, source: str) -> Desk:
        if source not in self._desks:
            if source not in (known.name for known in self.sources()):
                raise UsageError(f"{source!r} is not under review. Name it when you start `trapline review`.")
            self._desks[source] = Desk(source, reviewer=self.reviewer)
        return self._desks[source]

    def index(self, seconds: float) -> bool:
        """Go on with the search indexes for about so long. Returns whether there is more to do."""
        return any(desk.index(seconds) for desk in self._desks.values())

    def audit(self, source: str) -> "Audit":
        from trapline.api.auditing import Audit

        if source not in self._audits:
            self._audits[source] = Audit(self.desk(source).path, suite=self._suite, reviewer=self.reviewer)
        return self._audits[source]

    def promotion(self, source: str, trace: str, revision: int | None, **options: Any) -> Callable[[], "Promotion"]:
        """`promote`, ready to be called from any thread, into the suite that was named, the run's, or the one here."""
        from trapline.api.review_promoting import promote_apart

        desk = self.desk(source)
        entry = desk.entry(trace, revision=revision)
        suite = self._suite or desk.suite_path or ("." if Path(SUITE_FILE).is_file() else None)
        if suite is None:
            raise UsageError("A case goes into a suite. Start `trapline review` again with --suite SUITE.")
        return partial(promote_apart, path=desk.path, suite=os.path.abspath(suite), trace=entry.key, **options)
