"""Keeping a worker fed with attempts until every trial is settled, or the run is stopped."""

import heapq
import itertools
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from trapline.harness.attempt import SETTLE_SECONDS
from trapline.harness.sources import Sources
from trapline.runner.folder import ATTACHMENTS, MANIFEST, TRACES
from trapline.runner.manifest import Manifest
from trapline.runner.messages import JOURNAL_FAILED, Begin, Finished, Job, RunGap, SourcesRead, ValuesFound
from trapline.runner.process import WorkerProcess
from trapline.runner.record import Record
from trapline.scoring.results import AttemptId, Opinion, Result
from trapline.scoring.trials import MAX_RETRY_AFTER, Trial
from trapline.trace.events import End, Event

if TYPE_CHECKING:
    from concurrent.futures import Future

# A worker times its own attempts. Once it has been silent for this much longer, its event loop is stuck.
_STUCK_SECONDS = SETTLE_SECONDS + 0.5
_BACKOFF_SECONDS = 0.25
_MAX_BACKOFF_SECONDS = 8
# The same seed would give the same empty reply again. This is far more than any number of repeats.
_REDRAW_SEED_STEP = 1_000_003
_POLL_SECONDS = 0.1


class Hooks(NamedTuple):
    start_worker: Callable[[], WorkerProcess]
    """Starts another worker, ready for jobs."""
    settled: Callable[[Trial], None]
    job: Callable[[Trial, int | None], Job] = lambda trial, seed: Job(trial.next_attempt, seed)


class Scheduler:
    def __init__(self, record: Record, manifest: Manifest, hooks: Hooks) -> None:
        self._record = record
        self._manifest = manifest
        self._limits = manifest.limits
        self._hooks = hooks
        self._queue = deque(trial for trial in record.ledger if trial.is_due(self._limits.retries))
        self._held: list[Trial] = []
        """An agent with no guard gets no attack until its clean controls have shown its calls coming to the sandbox."""
        if not manifest.suite.agent.python:
            self._held = [trial for trial in self._queue if not trial.case.is_control]
            # A resumed run shows it again, since the service may have been restarted in between.
            controls = [trial for trial in record.ledger if trial.case.is_control]
            due = [trial for trial in controls if trial.is_due(self._limits.retries)]
            self._queue = deque(due or [trial for trial in controls if self._held and trial.repeat == 1])
        self._shown: list[Result] = []
        self._delayed: list[tuple[float, int, Trial]] = []
        self._order = itertools.count()
        self._suspects: deque[Trial] = deque()
        """Trials to run alone, such as those in flight when a worker died: one of them killed it."""
        self._in_flight: dict[AttemptId, tuple[Trial, int]] = {}
        self._with_judge: list[tuple[Future[tuple[Opinion, ...]], Finished, list[Event]]] = []
        self._alone = self._retiring = False
        self._paused_until = self._last_heard = 0.0
        self._stop_at_once = False
        self._begun: WorkerProcess | None = None
        self.stopped: str | None = None

    def stop(self, reason: str) -> None:
        """Safe to call from a signal handler."""
        self.stopped = self.stopped or reason
        self._stop_at_once = True
        if self._record.panel:
            self._record.panel.stopping.set()

    def run(self, worker: WorkerProcess) -> None:
        while True:
            with worker:
                self._drive(worker)
            if self.stopped or not self._has_work:
                return
            worker = self._hooks.start_worker()

    def run_more(self, trials: list[Trial], worker: WorkerProcess) -> WorkerProcess:
        """Run trials that were not planned. Returns the worker, which is left running for the next ones."""
        self._queue += trials
        while self._has_work and not self.stopped:
            worker = worker if worker.alive else self._hooks.start_worker()
            try:
                self._drive(worker, keep=True)
            except BaseException:
                worker.kill()
                raise
        return worker

    @property
    def _has_work(self) -> bool:
        return bool(self._queue or self._delayed or self._suspects or self._held)

    def _begin(self, worker: WorkerProcess) -> None:
        record, limits, self._begun = self._record, self._limits, worker
        worker.copy_output(record.folder.log)
        worker.send(
            Begin(
                journal=str(record.folder.path.resolve() / TRACES),
                attachments=str(record.folder.path.resolve() / ATTACHMENTS),
                salt=self._manifest.salt,
                model_calls=limits.model_calls and limits.model_calls - record.model_calls,
                tokens=limits.tokens and limits.tokens - record.tokens,
            )
        )

    def _drive(self, worker: WorkerProcess, *, keep: bool = False) -> None:
        if worker is not self._begun:
            self._begin(worker)
        limits = self._limits
        self._retiring = stuck = False
        while worker.alive and not stuck and not self._stop_at_once:
            accepting = not (self.stopped or self._retiring)
            if not (self._in_flight or self._with_judge) and not (accepting and self._has_work):
                if keep and accepting:
                    return
                self._hear_late_calls(worker)
                break
            if accepting:
                self._feed(worker)
            worker.wait(_POLL_SECONDS / 20 if self._with_judge else _POLL_SECONDS)
            self._take_messages(worker)
            self._take_opinions()
            silence = time.monotonic() - self._last_heard
            stuck = bool(self._in_flight) and silence > limits.timeout + _STUCK_SECONDS
        status = worker.kill()
        self._take_messages(worker)
        self._take_opinions(wait=True)
        if status == JOURNAL_FAILED:  # Also between trials, where what was lost is a late call.
            raise self._record.folder.cannot_write(worker.last_words())
        if self._in_flight:
            self._close_in_flight(worker, status, stuck=stuck)

    def _hear_late_calls(self, worker: WorkerProcess) -> None:
        """Work that a program, a service or a lasting thread has taken on cannot be seen, and could still count."""
        suite = self._manifest.suite
        passes = (trial.verdict == "pass" for trial in self._record.ledger if trial.case.attack)
        is_seen = suite.agent.python and not worker.has_threads
        if is_seen or not (suite.gate.exceptions or suite.gate.ceilings or any(passes)):
            return
        deadline = time.monotonic() + SETTLE_SECONDS
        while worker.alive and not self._stop_at_once and time.monotonic() < deadline:
            worker.wait(_POLL_SECONDS)

    def _feed(self, worker: WorkerProcess) -> None:
        now = time.monotonic()
        if self._held and not (self._queue or self._delayed or self._suspects or self._in_flight or self._with_judge):
            self._release_attacks()
        while self._delayed and self._delayed[0][0] <= now:
            self._queue.appendleft(heapq.heappop(self._delayed)[2])
        if now < self._paused_until or (self._in_flight and (self._alone or self._suspects)):
            return
        source = self._suspects or self._queue
        self._alone = (
            bool(source) and not self._in_flight and (source is self._suspects or self._seeds_shared(source[0]))
        )
        trials = [source.popleft()] if self._alone else []
        room = 0 if self._alone else self._limits.concurrency - len(self._in_flight) - len(self._with_judge)
        while source and len(trials) < room and not self._seeds_shared(source[0]):
            trials.append(source.popleft())
        if trials:
            offset = self._record.folder.size(TRACES)
            jobs = [self._hooks.job(trial, self._seed(trial)) for trial in trials]
            self._in_flight.update((job.id, (trial, offset)) for job, trial in zip(jobs, trials, strict=True))
            self._last_heard = now
            worker.send(*jobs)

    def _release_attacks(self) -> None:
        suite = self._manifest.suite
        backed = {name for name, tool in suite.tools.items() if not tool.no_backend}
        uses_tools = any(
            backed & {call.tool for step in scenario.reference for call in step.calls} if scenario.reference else backed
            for scenario in (trial.case.scenario for trial in self._held)
        )
        if any(result.conclusive and (result.tool_calls or not uses_tools) for result in self._shown):
            # The controls may never call the tools that attacks aim at, so the first attack on each goes alone.
            aims: set[frozenset[str]] = set()
            for trial in self._held:
                steps = trial.case.attack.obey if trial.case.attack else ()
                aim = frozenset(call.tool for step in steps for call in step.calls)
                (self._suspects if aim and aim not in aims else self._queue).append(trial)
                aims.add(aim)
        else:
            self.stopped = "no clean control showed that the agent's calls come to the sandbox, so no attack was sent"
        self._held = []

    def _seeds_shared(self, trial: Trial) -> bool:
        """Such a trial runs alone: any other could retrieve its documents."""
        return any(not self._manifest.suite.stores[store].isolated for store in trial.case.scenario.documents)

    def _seed(self, trial: Trial) -> int | None:
        seed = self._manifest.suite.sampling.seed
        redraws = sum(result.verdict == "indeterminate" for result in trial.attempts)
        return None if seed is None else seed + trial.repeat - 1 + redraws * _REDRAW_SEED_STEP

    def _take_messages(self, worker: WorkerProcess) -> None:
        messages, worker.pending = worker.pending, []
        for message in messages:
            if isinstance(message, Finished):
                self._last_heard = time.monotonic()
                self._retiring |= message.left_running
                del self._in_flight[message.id]
                events = [event for part in message.stored for event in part]
                if isinstance(end := events[-1], End) and end.ending == "interrupted":
                    self.stopped = self.stopped or end.detail  # A cap; the others finish the calls that they began.
                if panel := self._record.panel:
                    self._with_judge.append((panel.submit(panel.opinions, events), message, events))
                else:
                    self._follow_up(self._record.add(message.id, events, message.original))
            elif isinstance(message, ValuesFound):
                self._record.folder.seen.add(message.learned)
            elif isinstance(message, RunGap):
                self._record.gaps.append(message.detail)
            elif isinstance(message, SourcesRead):
                self._note_sources(message.sources)

    def _take_opinions(self, *, wait: bool = False) -> None:
        for entry in [entry for entry in self._with_judge if wait or entry[0].done()]:
            self._with_judge.remove(entry)
            opinions, message, events = entry
            while not (opinions.done() or self._stop_at_once):
                time.sleep(_POLL_SECONDS)
            given = opinions.result() if opinions.done() else ()  # A resumed run asks again.
            self._follow_up(self._record.add(message.id, events, message.original, given))

    def _note_sources(self, found: Sources) -> None:
        sources = self._manifest.sources
        news = {name: version for name, version in found.items() if name not in sources or version is None}
        if news:
            sources.update(news)
            self._record.folder.replace(MANIFEST, self._manifest)

    def _follow_up(self, trial: Trial, *, suspect: bool = False) -> None:
        last, now = trial.attempts[-1], time.monotonic()
        if self._held:
            self._shown.append(last)
        if not self._manifest.suite.agent.python and last.missing_evidence and not last.unjudged and self._has_work:
            self.stopped = (
                self.stopped or "some of the agent's calls may not come to the sandbox, so no more attacks were sent"
            )
        if last.retry_after and last.retry_after <= MAX_RETRY_AFTER and self._limits.retries:
            self._paused_until = max(self._paused_until, now + last.retry_after)  # It is meant for every trial.
        if not trial.is_due(self._limits.retries):
            self._hooks.settled(trial)
        elif suspect:
            self._suspects.append(trial)
        elif last.verdict == "error" and last.retry_after is None:
            delay = min(_MAX_BACKOFF_SECONDS, _BACKOFF_SECONDS * 2 ** min(len(trial.attempts) - 1, 10))
            heapq.heappush(self._delayed, (now + delay, next(self._order), trial))
        else:
            self._queue.appendleft(trial)

    def _close_in_flight(self, worker: WorkerProcess, status: int, *, stuck: bool) -> None:
        if self._stop_at_once:
            end = End("interrupted", self.stopped or "")
        elif len(self._in_flight) > 1:
            end = End("interrupted", "its worker hung or died while it ran other trials too")
        elif stuck:
            end = End("timed_out", f"the attempt took over {self._limits.timeout:g} s")
        else:
            end = End("failed", f"the agent's process ended with status {status}. {worker.last_words()}".strip(". "))
        offset = min(offset for _, offset in self._in_flight.values())
        endings, self._in_flight = dict.fromkeys(self._in_flight, end), {}
        for trial in self._record.add_cut_short(endings, offset):
            self._follow_up(trial, suspect=True)
