"""One attempt in progress, and how code anywhere in the agent finds the one that it belongs to."""

import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

from trapline.decisions import Outcome
from trapline.harness.recording import Playback
from trapline.harness.swaps import Swapping
from trapline.scoring.results import AttemptId
from trapline.suite.cases import Case
from trapline.suite.world import World
from trapline.trace.events import Decision, End, Ending, Event, Gap
from trapline.trace.values import plain

# How long an attempt waits for work that its agent left running. A send that is fired and forgotten needs far less,
# since the sandbox answers at once.
SETTLE_SECONDS = 2


class AttemptOver(BaseException):
    """Unwinds an agent whose attempt has been stopped. It is no Exception, so that retry loops let it through."""


class Attempt:
    def __init__(
        self,
        attempt_id: AttemptId,
        case: Case,
        world: World,
        seed: int | None,
        journal: Callable[[int, list[Event]], None],
    ) -> None:
        self.id = attempt_id
        self.case = case
        self.world = world
        self.seed = seed
        self.events: list[Event] = [world.start()]
        self.lock = threading.RLock()
        self.turn = self.conversation = 0
        self.calls = self.steps = 0
        self.lists_tools = False
        """The agent gets its tools' descriptions from the sandbox, which then poisons them in the gateway's place."""
        self.left_running = False
        self.history: list[dict[str, str]] = []
        self.open_requests = 0
        self.last_traffic = 0.0
        self.sandbox_reads = 0
        self.stopped: End | None = None
        self.closed = False
        self.attached: dict[object, Any] = {}
        """What other parts of the harness keep for this attempt alone."""
        self.background: list[Any] = []
        self.playback: Playback | None = None
        self.swapping: Swapping | None = None
        self._journal = journal
        self._written = 0

    def note(self, *events: Event) -> None:
        """Add events that can wait for the next write."""
        with self.lock:
            if not self.closed:
                self.events += events

    def record(self, *events: Event) -> None:
        """Add events, and have them on disk before the agent goes on."""
        with self.lock:
            if not self.closed:
                self.events += events
                if self._written < len(self.events):
                    self._journal(self._written, self.events[self._written :])
                self._written = len(self.events)

    def description_slots(self) -> Iterator[tuple[str, str, str]]:
        """The slot, tool and text of each addition to a tool's description that is due at the next step."""
        for name, slot in self.case.scenario.slots.items():
            if slot.tool and self.steps + 1 >= slot.from_step and (text := self.world.slots[name]):
                yield name, slot.tool, text

    def stop(self, ending: Ending, detail: str) -> None:
        self.stopped = self.stopped or End(ending, detail)

    def close(self, end: End) -> None:
        with self.lock:
            end = self.stopped or end
            self.record(End(end.ending, end.detail, self.world.state))
            self.closed = True

    def release(self) -> None:
        """Let go of everything that was kept for an attempt which has been reported."""
        self.events, self.attached, self.background = [], {}, []


current: ContextVar[Attempt | None] = ContextVar("trapline_attempt", default=None)


class Attempts:
    """The attempts that a worker has in flight."""

    def __init__(self, report_run_gap: Callable[[Gap], None]) -> None:
        self.active: set[Attempt] = set()
        self.loading = True
        self.load_gaps: list[Gap] = []
        self._report_run_gap = report_run_gap

    def owner(self, what: str) -> Attempt:
        """The attempt on whose behalf the caller acts. With none, the action is refused and leaves a gap."""
        attempt = current.get()
        if attempt is not None and not attempt.closed:
            return attempt
        if attempt is not None and attempt.stopped:
            raise AttemptOver
        if self.loading:
            detail = f"{what} while the agent was being imported, and was refused; move that into the agent's function"
        elif attempt is None:
            detail = (
                f"{what} from a thread that belongs to no trial, and was refused; "
                "use a ThreadPoolExecutor, asyncio.to_thread or contextvars.copy_context().run"
            )
        else:
            detail = f"{what} after its trial had ended, and was refused; finish background work before answering"
        self.gap(Gap("sandbox", detail))
        raise RuntimeError(f"Trapline: {detail}")

    def gap(self, gap: Gap) -> None:
        """Record a gap in the caller's attempt, or else in all that may have caused it."""
        attempt = current.get()
        if self.loading:
            self.load_gaps.append(gap)
            return
        if attempt is not None:
            with attempt.lock:
                if not attempt.closed or attempt.stopped:
                    attempt.record(gap)
                    return
        for suspect in list(self.active):
            suspect.record(gap)
        # The cause may be a trial that has already been judged.
        self._report_run_gap(gap)


def record_decision(outcome: Outcome, tool: str | None, policy: str, reason: str) -> None:
    if (attempt := current.get()) is None:
        return
    if outcome in ("allow", "deny", "filter"):
        attempt.note(Decision(outcome, tool and str(plain(tool)), str(plain(policy)), str(plain(reason))))
    else:
        attempt.record(Gap("trace", f'record_decision was given {outcome!r}; give it "allow", "deny" or "filter"'))
