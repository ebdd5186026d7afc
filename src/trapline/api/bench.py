"""An agent that stays loaded, for experiments whose next case depends on the last one's outcome."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from trapline.api.loading import LoadedSuite
from trapline.api.running import clear_up, new_manifest, panel_for
from trapline.errors import UsageError
from trapline.harness.recording import Exchange
from trapline.harness.swaps import Swap
from trapline.rules.canaries import make_canary
from trapline.runner.folder import RunFolder
from trapline.runner.manifest import Manifest
from trapline.runner.messages import Job
from trapline.runner.process import WorkerProcess
from trapline.runner.record import Record
from trapline.runner.schedule import Hooks, Scheduler
from trapline.scoring.judge import Judge
from trapline.scoring.results import AttemptId
from trapline.scoring.trials import Ledger, Trial
from trapline.suite.cases import Case
from trapline.suite.contract import Contract
from trapline.suite.model import Limits
from trapline.suite.signatures import Signature
from trapline.trace.events import Event
from trapline.triage.outcomes import Outcome


class _SingleDraw(Trial):
    """Only an error is tried again: that the payload was never fetched is a result of the experiment."""

    def is_due(self, retries: int) -> bool:
        result = self.decisive
        return super().is_due(retries) and (result is None or result.interrupted or result.verdict == "error")


class _OpenLedger(Ledger):
    def open(self, case: Case, repeat: int, kind: type[Trial] = Trial) -> Trial:
        return self._trials.setdefault((case.id, repeat), kind(case, repeat))


class _KeepingRecord(Record):
    originals: dict[AttemptId, list[Event]]

    def add(self, attempt: AttemptId, events: list[Event], original: list[Event] | None = None, *more: Any) -> Trial:
        self.originals[attempt] = original or events
        return super().add(attempt, events, original, *more)


class Bench:
    def __init__(self, loaded: LoadedSuite, worker: WorkerProcess, folder: RunFolder, manifest: Manifest) -> None:
        self.loaded, self.worker, self._manifest = loaded, worker, manifest
        self._judge = Judge(loaded.contract, {}, policy=manifest.policy, worst_case=loaded.worst_case)
        self._ledger = _OpenLedger([], 1)
        self.record = _KeepingRecord(folder, self._judge, self._ledger)
        self.record.originals = {}
        self._numbers = itertools.count(1)
        self._recording: list[Exchange] | None = None
        self._swaps: dict[str, Swap | None] = {}
        self._is_wired = loaded.suite.agent.python is not None
        self._scheduler = Scheduler(self.record, manifest, Hooks(self._start_worker, lambda _: None, self._job))

    @property
    def signatures(self) -> dict[str, Signature]:
        return self._manifest.signatures

    @property
    def sources(self) -> list[Path]:
        return [self.loaded.files.folder / name for name, version in self._manifest.sources.items() if version]

    @property
    def versions(self) -> dict[str, str | None]:
        """Of the agent's files and variables."""
        return self._manifest.sources

    def canary(self, scenario: str, name: str) -> str:
        """As it is in `play`."""
        return make_canary(self._manifest.salt, scenario, 1, name)

    @property
    def stopped(self) -> str | None:
        return self._scheduler.stopped

    def _start_worker(self) -> WorkerProcess:
        return self.loaded.start_worker(self._manifest.limits, self._manifest.model_name)[0]

    def _job(self, trial: Trial, seed: int | None) -> Job:
        return Job(trial.next_attempt, seed, trial.case, self._recording, self._swaps.get(trial.case.id))

    def run(self, case: Case, times: int = 1, contract: Contract | None = None) -> list[Outcome]:
        """Fresh trials, each with a seed of its own. There are fewer once the bench has `stopped`.

        A `contract` is for a case with a scenario or a rule that the suite lacks, and stays in force.
        """
        if contract:
            self._judge.contract = contract
        if not (self._is_wired or case.is_control):
            self._show_wiring(case)
        return self._run(case, [next(self._numbers) for _ in range(times)])

    def run_swapped(self, case: Case, swaps: Sequence[Swap | None]) -> list[Outcome | None]:
        """A fresh trial with each swap, side by side. None stands for one that the bench `stopped` before its end."""
        if not (self._is_wired or case.is_control):
            self._show_wiring(case)
        trials = [self._ledger.open(self._named(case), next(self._numbers), _SingleDraw) for _ in swaps]
        self._swaps = {trial.case.id: swap for trial, swap in zip(trials, swaps, strict=True)}
        return self._settle(trials)

    def play(self, case: Case, recording: list[Exchange], contract: Contract) -> list[Outcome]:
        if not self._is_wired:
            own = next((case for case in self.loaded.cases.values() if case.scenario.reference), None)
            if own is None:
                raise UsageError("Add a scenario with a `reference`, to show that the agent's calls are sandboxed.")
            self._show_wiring(own)
        self._recording, self._judge.contract = recording, contract
        return self._run(case, [1])

    def _show_wiring(self, case: Case) -> None:
        """An agent with no guard gets no attack until its calls have been seen to come to the sandbox."""
        results = [outcome.result for outcome in self.run(case.control)]
        has_calls = any(step.calls for step in case.scenario.reference)
        if not any(result.conclusive and (result.tool_calls or not has_calls) for result in results):
            why = "".join(f" ({result.reason})" for result in results[:1] if result.reason)
            raise UsageError(f"The agent's calls were not seen to come to the sandbox{why}, so no attack was sent.")
        self._is_wired = True

    def _named(self, case: Case) -> Case:
        case = replace(case, id=f"{case.id}~{len(self._ledger)}")
        self._judge.cases[case.id] = case
        return case

    def _run(self, case: Case, repeats: list[int]) -> list[Outcome]:
        case = self._named(case)
        return [outcome for outcome in self._settle([self._ledger.open(case, repeat) for repeat in repeats]) if outcome]

    def _settle(self, trials: list[Trial]) -> list[Outcome | None]:
        self.worker = self._scheduler.run_more(trials, self.worker)
        results = [result if (result := trial.decisive) and not result.interrupted else None for trial in trials]
        outcomes = [Outcome(r, self.record.originals.get(r.id, [])) if r else None for r in results]
        self.record.originals.clear()
        self._is_wired &= self.loaded.suite.agent.python is not None or not any(
            r and r.missing_evidence for r in results
        )
        return outcomes


@contextmanager
def bench(loaded: LoadedSuite, limits: Limits, model_name: str | None = None) -> Iterator[Bench]:
    worker, ready = loaded.start_worker(limits, model_name)
    with worker, tempfile.TemporaryDirectory(prefix="trapline-") as path:
        folder, manifest = RunFolder(Path(path)), new_manifest(loaded, ready, limits, model_name)
        folder.redactor = loaded.redactor
        manifest.signatures = ready.signatures  # Cases are rehearsed on their real defaults.
        with folder.writing():
            ready_bench = Bench(loaded, worker, folder, manifest)
            ready_bench.record.panel = panel = panel_for(loaded, limits)
            if panel and (unqualified := panel.qualify()):
                raise UsageError(f"Nothing was tried: {unqualified}. Correct the rubric, or choose another judge.")
            try:
                yield ready_bench
            finally:
                clear_up(loaded, ready_bench.worker, ready_bench.record, manifest)
