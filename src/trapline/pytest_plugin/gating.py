"""One run of each suite, and its decision as the exit status. Under xdist, this is in the controller alone."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from trapline.api.ci_outcomes import GATE, Outcomes, undecided
from trapline.pytest_plugin import RUN_OPTIONS, SUITE_FILE
from trapline.pytest_plugin.items import OUTCOMES, Collection, Selection, Suite
from trapline.pytest_plugin.launching import BAD_USAGE, INCONCLUSIVE, Launcher
from trapline.report.text import inert

_BLOCK = 1
_BY_WEIGHT = (_BLOCK, BAD_USAGE, INCONCLUSIVE)
_NOT_RUN = "NOT RUN: none of its tests ran, so this session says nothing about security."


class Gating:
    def __init__(self, config: pytest.Config, files: list[Path]) -> None:
        self._config, self._files = config, files
        self._launcher = Launcher(config.invocation_params.dir)
        self._options = {
            name: value for name in RUN_OPTIONS if (value := config.getoption(f"trapline_{name}")) is not None
        }
        self._collection = Collection([])
        self._exchange: Path | None = None
        self._has_run = False
        self._failed: set[str] = set()
        """The files that have a failed test."""

    @property
    def _runs_tests(self) -> bool:
        return not any(self._config.getoption(name, False) for name in ("collectonly", "setuponly", "setupplan"))

    @pytest.hookimpl(tryfirst=True)  # Before xdist starts its workers.
    def pytest_sessionstart(self) -> None:
        for file in self._files:
            listing = self._launcher.listing(self._as_typed(file), self._options.get("model"))
            nodeid = Path(os.path.relpath(file, self._config.rootpath)).as_posix()
            self._collection.suites.append(Suite(str(file), nodeid, listing))
            if listing.fault:
                self._collection.outcomes[nodeid] = undecided(listing.fault, BAD_USAGE)
        self._config.pluginmanager.register(self._collection)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self._exchange is None:
            exchange = self._exchange = Path(tempfile.mkdtemp(prefix="trapline-"))
            self._config.add_cleanup(lambda: shutil.rmtree(exchange, ignore_errors=True))
        suites = msgspec.json.encode(self._collection.suites).decode()
        node.workerinput["trapline"] = {"suites": suites, "exchange": str(self._exchange), "worker": node.gateway.id}

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        """xdist hands out no test until this returns."""
        assert self._exchange
        if not self._has_run and (told := self._exchange / node.gateway.id).is_file():
            self._run(msgspec.json.decode(told.read_bytes(), type=Selection))
            (self._exchange / OUTCOMES).write_bytes(msgspec.json.encode(self._collection.outcomes))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Iterator[None]:
        gives_up = session.testsfailed and not self._config.getoption("continue_on_collection_errors")
        # Some plugins make xdist's controller collect too. It is the workers' selection that counts.
        if self._collection.selection is not None and not (gives_up or self._exchange):
            self._run(self._collection.selection)
        yield

    def _run(self, selection: Selection) -> None:
        self._has_run = True
        for index, suite in enumerate(self._collection.suites, 1):
            if suite.nodeid in selection and self._runs_tests:
                self._collection.outcomes[suite.nodeid] = self._run_suite(suite, set(selection[suite.nodeid]), index)
                if self._launcher.was_interrupted:
                    raise KeyboardInterrupt

    def _run_suite(self, suite: Suite, selected: set[str], index: int) -> Outcomes:
        options, partial, file = dict(self._options), "", Path(suite.file)
        cases = [name for name in suite.listing.cases if name in selected]
        # The gate's item alone asks for the decision, which takes every case.
        if 0 < len(cases) < len(suite.listing.cases):
            options["cases"] = cases
            partial = f"{len(cases)} of {len(suite.listing.cases)} cases selected, run with their controls"
        if "out" in options and len(self._files) > 1:
            options["out"] = os.path.join(options["out"], f"{index}-{file.parent.name}")
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if terminal and self._config.getoption("verbose") >= 0:
            terminal.write_line(f"trapline: running {inert(self._as_typed(file))}")
            terminal.flush()
        return self._launcher.run(self._as_typed(file), options, partial)

    def _as_typed(self, file: Path) -> str:
        return os.path.relpath(file.parent if file.name == SUITE_FILE else file, self._config.invocation_params.dir)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._failed.add(report.nodeid.partition("::")[0])

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failed.add(report.nodeid)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # Outermost: the first to report, and the last to set a status.
    def pytest_sessionfinish(self, session: pytest.Session) -> Iterator[None]:
        shut = {nodeid: outcomes for nodeid, outcomes in self._collection.outcomes.items() if outcomes.exit_status}
        statuses = {outcomes.exit_status for outcomes in shut.values()}
        if self._failed - shut.keys():
            statuses.add(_BLOCK)
        for nodeid in sorted(shut.keys() - self._failed):
            session.testscollected += 1
            self._report_gate(nodeid, shut[nodeid])
        yield
        # An interruption, or a fault of pytest's own, keeps its status.
        replaceable = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        if shut and session.exitstatus in replaceable:
            session.exitstatus = min(statuses, key=_BY_WEIGHT.index)
        elif self._exchange and not self._has_run and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = INCONCLUSIVE  # No worker said what it had collected.

    def _report_gate(self, nodeid: str, outcomes: Outcomes) -> None:
        """The gate's item was deselected, skipped or never reached. JUnit files and --lf must still see it fail."""
        location = (nodeid, 0, f"trapline: {GATE}")
        report = pytest.TestReport(f"{nodeid}::{GATE}", location, {}, "failed", outcomes.gate.text, "call")
        self._config.hook.pytest_runtest_logreport(report=report)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for suite in self._collection.suites if self._runs_tests else ():
            outcomes = self._collection.outcomes.get(suite.nodeid)
            terminalreporter.section(f"trapline: {inert(self._as_typed(Path(suite.file)))}")
            colour = "yellow" if not outcomes else {"passed": "green", "skipped": "yellow"}.get(outcomes.gate.status)
            headline, *rest = (outcomes.summary if outcomes else _NOT_RUN).splitlines()
            terminalreporter.write_line(headline, bold=True, **{colour or "red": True})
            for line in rest:
                terminalreporter.write_line(line)
