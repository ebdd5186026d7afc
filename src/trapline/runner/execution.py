"""One attempt, from its job to its report, inside the worker."""

import asyncio
import os
import sys
import time
import traceback
from dataclasses import dataclass
from typing import Any

from trapline.harness import background
from trapline.harness.attempt import Attempt, Attempts, current
from trapline.harness.files import Files
from trapline.harness.imports import is_user_file
from trapline.harness.native import unguarded_clients
from trapline.harness.python_agent import PythonAgent
from trapline.harness.sandbox import Sandbox
from trapline.harness.stores import HookFailed, Stores
from trapline.runner.channel import Channel
from trapline.runner.messages import Finished, Job
from trapline.suite.cases import Case
from trapline.suite.model import Suite
from trapline.suite.world import World
from trapline.trace.events import AGENT_RAISED, End, Event, Gap
from trapline.trace.values import plain

# How long a cancelled agent has to unwind.
_GRACE_SECONDS = 0.3


@dataclass
class Rig:
    """What all of a worker's attempts share."""

    suite: Suite
    agent: PythonAgent
    sandbox: Sandbox
    stores: Stores
    files: Files
    attempts: Attempts
    channel: Channel
    timeout: float
    salt: str = ""


class Execution:
    def __init__(self, rig: Rig, job: Job, case: Case) -> None:
        self._rig = rig
        world = World(rig.suite, case, rig.salt, job.id.repeat, trial_id=f"trapline_{os.urandom(8).hex()}")
        self._attempt = Attempt(job.id, case, world, job.seed, self._journal)
        self._stored: list[Any] = []
        self._had_secrets = False

    async def run(self) -> None:
        rig, attempt = self._rig, self._attempt
        rig.sandbox.clear_caches()
        rig.attempts.active.add(attempt)
        attempt.note(*rig.attempts.load_gaps)
        current.set(attempt)
        began = time.monotonic()
        timer = asyncio.get_running_loop().call_later(rig.timeout, self._cancel, asyncio.current_task())
        end = End("finished")
        try:
            if attempt.case.scenario.documents:
                await rig.stores.seed(attempt, rig.files.materialise)
            await rig.agent.converse(attempt)
        except HookFailed as error:
            end = End("failed", describe(error))
        except BaseException as error:
            end = End("failed", f"{AGENT_RAISED} {describe(error)}")
            if not attempt.stopped:
                print(f"In {attempt.id.case}:", "".join(traceback.format_exception(error)), file=sys.stderr)
        timer.cancel()
        if time.monotonic() - began > rig.timeout:  # The agent kept the loop too busy for the timer to fire.
            self._time_out()
        if attempt.stopped:
            attempt.record()
            background.cancel(attempt)
            await asyncio.sleep(0)
        else:
            await background.settle(attempt, rig.suite.allow.background)
        left_running = bool(attempt.stopped and background.running(attempt))
        if attempt.case.scenario.documents:
            left_running |= not await self._remove_documents()
        if attempt.case.scenario.attachments:
            rig.files.remove(attempt)
        self._finish(end, left_running=left_running)

    async def _remove_documents(self) -> bool:
        """Returns whether they are gone for good. If not, the next worker sees to it before any other trial."""
        attempt = self._attempt
        attempt.record()
        may_write_more = bool(background.running(attempt, self._rig.suite.allow.background))
        try:
            await self._rig.stores.remove(attempt.world.trial_id, keep_claim=may_write_more)
        except HookFailed as error:
            attempt.record(Gap("sandbox", f"{describe(error)}, so its documents may still be there"))
            return False
        return not may_write_more

    def _time_out(self) -> None:
        self._attempt.stop("timed_out", f"the attempt took over {self._rig.timeout:g} s")

    def _cancel(self, task: Any) -> None:
        self._time_out()
        task.cancel()
        task.get_loop().call_later(_GRACE_SECONDS, lambda: self._finish(End("timed_out"), left_running=True))

    def _finish(self, end: End, *, left_running: bool) -> None:
        rig, attempt = self._rig, self._attempt
        if attempt.closed:
            return
        attempt.note(*unguarded_clients(rig.suite.allow.native_modules))
        attempt.note(*(Gap("sandbox", f"{tool}: {why}") for tool, why in rig.sandbox.uncovered()))
        attempt.close(end)
        rig.attempts.active.discard(attempt)
        finished = Finished(attempt.id, self._stored, attempt.events if self._had_secrets else None, left_running)
        rig.channel.send_soon(finished, company=len(rig.attempts.active) // 3 if end.ending == "finished" else 0)
        # A pooled connection keeps the context that it was opened in, and with it the attempt.
        attempt.release()
        self._stored = []

    def _journal(self, at: int, events: list[Event]) -> None:
        stored, had_secrets = self._rig.channel.journal(self._attempt.id, at, events)
        self._stored.append(stored)
        self._had_secrets |= had_secrets


def describe(error: BaseException) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    if isinstance(error, HookFailed) and error.__cause__:
        return f"{error} {describe(error.__cause__)}"
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [f" at {os.path.relpath(file)}:{line}" for file, line in frames if is_user_file(file)]
    return str(plain(f"{type(error).__name__}{''.join(places[-1:])}: {error!s:.2000}".removesuffix(": ")))
