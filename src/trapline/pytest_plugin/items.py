"""Suites and cases as pytest's nodes. They only show outcomes: the run is over before the first of them starts."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from trapline.api.ci_outcomes import GATE, Listing, Outcome, Outcomes

Selection = dict[str, list[str]]
"""The names of the selected items, by suite."""

OUTCOMES = "outcomes.json"


class Suite(msgspec.Struct):
    file: str
    nodeid: str
    listing: Listing


class Collection:
    """Collects the suites, in the one process or in each of xdist's workers."""

    def __init__(self, suites: list[Suite], exchange: Path | None = None, worker: str = "") -> None:
        self.suites = suites
        self.outcomes: dict[str, Outcomes] = {}
        self.selection: Selection | None = None
        self.collected: set[str] = set()
        self._exchange, self._worker = exchange, worker

    @classmethod
    def of_worker(cls, handed: dict[str, str]) -> "Collection":
        return cls(msgspec.json.decode(handed["suites"], type=list[Suite]), Path(handed["exchange"]), handed["worker"])

    def outcome(self, suite: Suite, name: str) -> Outcome:
        if not self.outcomes and self._exchange and (self._exchange / OUTCOMES).is_file():
            self.outcomes = msgspec.json.decode((self._exchange / OUTCOMES).read_bytes(), type=dict[str, Outcomes])
        if suite.nodeid not in self.outcomes:
            return Outcome("error", "The suite's run is not to be had here. xdist's workers must be on one machine.")
        return self.outcomes[suite.nodeid].of(name)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        for suite in self.suites:
            if file_path.name == os.path.basename(suite.file) and file_path.resolve() == Path(suite.file).resolve():
                return self._node(parent, suite, file_path)
        return None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Iterator[None]:
        """Adds the suites that pytest's own walk did not reach, before anything is deselected."""
        for suite in self.suites:
            if suite.nodeid not in self.collected:
                items.extend(session.genitems(self._node(session, suite, Path(suite.file))))
        self.collected.clear()
        yield

    @pytest.hookimpl(tryfirst=True)  # Before a worker tells xdist that it has collected.
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.selection = {}
        for item in session.items:
            if isinstance(item, CaseItem):
                self.selection.setdefault(item.suite.nodeid, []).append(item.case)
        if self._exchange and self._exchange.is_dir():
            (self._exchange / self._worker).write_bytes(msgspec.json.encode(self.selection))

    def _node(self, parent: pytest.Collector, suite: Suite, path: Path) -> "SuiteFile":
        return SuiteFile.from_parent(parent, path=path, nodeid=suite.nodeid, suite=suite, collection=self)


class SuiteFile(pytest.File):
    def __init__(self, *, suite: Suite, collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self._suite, self._collection = suite, collection

    def collect(self) -> Iterator[pytest.Item]:
        self._collection.collected.add(self._suite.nodeid)
        if self._suite.listing.fault:
            raise self.CollectError(self._suite.listing.fault)
        for name in (*self._suite.listing.cases, GATE):
            yield CaseItem.from_parent(self, name=name, suite=self._suite, collection=self._collection)


class CaseItem(pytest.Item):
    """A case, or the gate."""

    def __init__(self, *, suite: Suite, collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self.suite, self.case, self._collection = suite, self.name, collection
        self.add_marker("trapline")

    def setup(self) -> None:
        if self.config.getoption("setuponly", False):
            return
        outcome = self._collection.outcome(self.suite, self.case)
        if outcome.status == "error":
            pytest.fail(outcome.text, pytrace=False)

    def runtest(self) -> None:
        outcome = self._collection.outcome(self.suite, self.case)
        if outcome.status == "skipped":
            pytest.skip(outcome.text)
        if outcome.status == "xfailed":
            # With --runxfail, pytest.xfail() returns, and the violation would show as a pass.
            raise pytest.xfail.Exception(outcome.text, pytrace=False)
        if outcome.status != "passed":
            pytest.fail(outcome.text, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"trapline: {self.case}"
