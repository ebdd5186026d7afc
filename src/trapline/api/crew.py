"""Sharing a scan's work out, among processes or on a cluster, and taking the results back in order."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from trapline.api.examining import Examiner, Found
from trapline.api.labelling import Labeller
from trapline.importers import chunks
from trapline.importers.files import Placed

# Less than this is done before workers would have started.
WORTH_A_POOL = 4 * 2**20
_FIRST_WINDOW = 4
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Task(NamedTuple):
    """It changes nothing, so it can be run again if its worker is lost."""

    job: Callable[[Examiner, Any], list[Any]]
    items: list[Any]
    size: int
    watches: bool

    def run(self, examiner: Examiner) -> list[Any]:
        results = self.job(examiner, self.items)
        examiner.finish(watches=self.watches)
        return results


class Pool(Protocol):
    size: int

    def submit(self, briefing: bytes, task: Task) -> Any:
        """A future, which has `done`."""

    def result(self, future: Any) -> list[Any]: ...

    def close(self) -> None: ...


_worker = threading.local()


def work(briefing: bytes, task: Task) -> list[Any]:
    """In a worker, which keeps its examiner from task to task."""
    known, examiner = getattr(_worker, "state", (None, None))
    _worker.state = None, None  # An examiner that has failed halfway is not used again.
    if known != briefing:
        given = pickle.loads(briefing)
        examiner = Examiner(given, given.redactor(), given.compiled_rules())
    assert examiner
    results = task.run(examiner)
    _worker.state = briefing, examiner
    return results


def cores() -> int:
    """Those that this process may use, also in a container."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, -(-quota // period))
    return count


class Crew:
    def __init__(
        self, labeller: Labeller, *, keeps: bool, shows: bool = False, jobs: int = 1, cluster: Pool | None = None
    ) -> None:
        self.is_remote = cluster is not None
        self._labeller, self._jobs, self._pool, self._window = labeller, jobs, cluster, _FIRST_WINDOW
        self._briefing = labeller.briefing(keeps=keeps, shows=shows)
        self._examiner = Examiner(self._briefing, labeller.redactor, labeller.rules)
        self._sent = b""

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    @property
    def _watches(self) -> bool:
        return self._labeller.detector.planted.is_active

    def here(self, records: Iterable[Placed]) -> Iterator[Found]:
        for place, spans in records:
            found = self._examiner.found(place, spans)
            self._examiner.finish(watches=self._watches)
            yield found

    def map(
        self, job: Callable[[Examiner, list[_Item]], list[_Result]], items: Iterable[tuple[_Item, int]]
    ) -> Iterator[_Result]:
        """The results for the items, each given with its size, in their order. Only a few are in memory at once."""
        tasks = self._tasks(job, items)
        if self._pool is None and self._jobs > 1:
            tasks = self._look_ahead(tasks)
        if (pool := self._pool) is None:
            for task in tasks:
                yield from task._replace(watches=self._watches).run(self._examiner)
            return
        self._sent = self._sent or pickle.dumps(self._labeller.for_workers(self._briefing, is_remote=self.is_remote))
        waiting: deque[Any] = deque()
        for task in tasks:
            waiting.append(pool.submit(self._sent, task))
            while waiting and (waiting[0].done() or len(waiting) >= self._window):
                # More workers are only put to work while this process has to wait for them.
                if not waiting[0].done() and self._window < 2 * pool.size + 1:
                    self._window += 1
                yield from pool.result(waiting.popleft())
        while waiting:
            yield from pool.result(waiting.popleft())

    def _tasks(self, job: Callable[[Examiner, Any], list[Any]], items: Iterable[tuple[Any, int]]) -> Iterator[Task]:
        held, total = [], 0
        for item, size in items:
            held.append(item)
            total += size
            if total >= chunks.CHUNK_BYTES:
                yield Task(job, held, total, self._watches)
                held, total = [], 0
        if held:
            yield Task(job, held, total, self._watches)

    def _look_ahead(self, tasks: Iterator[Task]) -> Iterator[Task]:
        seen: deque[Task] = deque()
        for task in tasks:
            seen.append(task)
            if len(seen) > 1 and sum(task.size for task in seen) >= WORTH_A_POOL:
                from trapline.api.processes import Processes

                self._pool = Processes(self._jobs)
                break
        return chain((seen.popleft() for _ in range(len(seen))), tasks)
