"""One attempt, from its job to its report, inside the worker."""

import asyncio
import os
import sys
import time
import traceback
from typing import Any

import msgspec

from trapline.harness import background
from trapline.harness.agent import AgentFailed
from trapline.harness.attempt import Attempt, current
from trapline.harness.failures import describe
from trapline.harness.recording import Playback
from trapline.harness.stores import HookFailed
from trapline.harness.swaps import Swapping
from trapline.runner.masking import Masking
from trapline.runner.messages import Finished, Job
from trapline.runner.rig import Rig
from trapline.suite.cases import Case
from trapline.suite.world import World
from trapline.trace.events import AGENT_RAISED, End, Event, Gap
from trapline.trace.values import plain

# How long a cancelled agent has to unwind.
_GRACE_SECONDS = 0.3


class Execution:
    def __init__(self, rig: Rig, job: Job, case: Case) -> None:
        self._rig = rig
        trial = {"id": f"trapline_{os.urandom(8).hex()}", **(rig.server.new_trial() if rig.server else {})}
        world = World(rig.suite, case, rig.salt, job.id.repeat, trial)
        self._attempt = Attempt(job.id, case, world, job.seed, self._journal)
        if job.recording is not None:
            self._attempt.playback = Playback(job.recording, rig.channel.redactor.text)
        if job.swap is not None:
            self._attempt.swapping = Swapping(job.swap, world)
        self._stored: list[Any] = []
        self._mask = Masking(rig.channel.redactor, rig.readings)
        self._has_stand_ins = False

    async def run(self) -> None:
        rig, attempt = self._rig, self._attempt
        if rig.backends:
            rig.backends.clear_caches()
        rig.attempts.active.add(attempt)
        attempt.note(*rig.attempts.load_gaps)
        current.set(attempt)
        began = time.monotonic()
        timer = asyncio.get_running_loop().call_later(rig.timeout, self._cancel, asyncio.current_task())
        end = End("finished")
        try:
            if attempt.case.scenario.documents:
                await rig.stores.seed(attempt, rig.sandbox.files.materialise)
            await rig.agent.converse(attempt)
        except AgentFailed as error:
            end = End("failed", plain(str(error)))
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
        left_running = attempt.left_running or bool(attempt.stopped and background.running(attempt))
        if attempt.case.scenario.documents:
            left_running |= not await self._remove_documents()
        if attempt.case.scenario.attachments:
            rig.sandbox.files.remove(attempt)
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
        attempt.note(*rig.gaps())
        if attempt.case.scenario.fake:
            with attempt.lock:
                attempt.world.state = plain(attempt.world.state)  # It may have put objects there.
        attempt.close(end)
        rig.attempts.active.discard(attempt)
        if rig.server:
            rig.server.end_trial(attempt)
        finished = Finished(attempt.id, self._stored, attempt.events if self._has_stand_ins else None, left_running)
        rig.channel.send_soon(finished, company=len(rig.attempts.active) // 3 if end.ending == "finished" else 0)
        # A pooled connection keeps the context that it was opened in, and with it the attempt.
        attempt.release()
        self._stored = []

    def _journal(self, at: int, events: list[Event]) -> None:
        masked = self._mask(events)
        if masked.changed:
            self._rig.channel.share(self._mask.seen)
        self._rig.channel.journal(self._attempt.id, at, masked)
        self._stored.append(msgspec.Raw(masked.data))
        self._has_stand_ins |= masked.changed
