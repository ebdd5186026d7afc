"""The process in which the agent runs. It imports as little as it can, and the runner may kill it at any time."""

import asyncio
import gc
import os
import signal
import sys
import threading
import traceback
from pathlib import Path

import msgspec

from trapline.harness.background import users_threads
from trapline.harness.budget import Budget
from trapline.runner.channel import Channel
from trapline.runner.execution import Execution
from trapline.runner.messages import WIND_UP_SECONDS, Begin, LoadFailed, SecretsFound, Setup, SourcesRead, ToWorker
from trapline.runner.redacting import RunRedactor
from trapline.runner.rig import Rig
from trapline.suite.cases import all_cases

# At Python's default, the objects of every trial in flight are searched for cycles many times before it ends.
_ALLOCATIONS_PER_COLLECTION = 20_000


class Worker:
    def __init__(self, setup: Setup, inbox: int, outbox: int) -> None:
        self._cases = all_cases(setup.suite)
        self._inbox = inbox
        self._unread = b""
        self._decode = msgspec.json.Decoder(ToWorker).decode
        self._tasks: set[asyncio.Task[None]] = set()
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        self._channel = Channel(outbox, RunRedactor(setup.suite, setup.redaction_key))
        self._channel.scrubber.learn_environment({"model_url": setup.model})
        self._rig = Rig(setup, self._channel, self._loop)

    def serve(self) -> None:
        rig, channel = self._rig, self._channel
        if ready := rig.load():
            ready.has_threads = any(name not in rig.suite.allow.background for name in users_threads())
        channel.scrubber.learn_environment(os.environ)  # The agent may have read keys from a file of its own.
        problems = [(at, channel.scrubber.text(problem)) for at, problem in rig.problems]
        channel.send(SecretsFound(channel.scrubber.known), ready or LoadFailed(problems))
        if ready is None:
            return
        rig.sources.report = lambda found: channel.send(SourcesRead(found))
        gc.freeze()  # What was imported stays for good, and need not be searched for cycles.
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()
        asyncio.set_event_loop(self._loop)  # An asyncio.run on import has unset it.
        self._loop.add_reader(self._inbox, self._receive)
        self._loop.run_forever()

    def wind_up(self) -> None:
        """The runner is gone. Called from another thread, just before the process ends."""
        rig = self._rig
        self._channel.close()
        rig.stores.closed = True
        for attempt in list(rig.attempts.active):
            attempt.stop("interrupted", "the run was killed")
            attempt.closed = True
        if rig.suite.stores:
            asyncio.run_coroutine_threadsafe(rig.stores.remove(), self._loop).result(WIND_UP_SECONDS)

    def _receive(self) -> None:
        rig, data = self._rig, os.read(self._inbox, 65536)
        if not data:
            self._loop.remove_reader(self._inbox)
        *lines, self._unread = (self._unread + data).split(b"\n")
        for message in map(self._decode, lines):
            if isinstance(message, Begin):
                self._channel.open_journal(message.journal)
                rig.gateway.budget = Budget(message.model_calls, message.tokens)
                rig.salt, rig.sandbox.files.folder = message.salt, Path(message.attachments)
            else:
                case = message.case or self._cases[message.id.case]
                task = self._loop.create_task(Execution(rig, message, case).run())
                self._tasks.add(task)
                task.add_done_callback(self._done)

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            traceback.print_exception(error)
            self._loop.stop()


def _die_with_runner(lifeline: int, workers: list[Worker]) -> None:
    try:
        os.read(lifeline, 1)
        for worker in workers:
            worker.wind_up()
    finally:
        # With no keeper, this process leads its own group.
        (os.kill if sys.platform == "linux" else os.killpg)(os.getpid(), signal.SIGKILL)


def main(inbox: int, outbox: int, lifeline: int) -> None:
    for descriptor in (inbox, outbox, lifeline):
        os.set_inheritable(descriptor, False)
    workers: list[Worker] = []
    threading.Thread(target=_die_with_runner, args=(lifeline, workers), daemon=True).start()
    try:
        with open(inbox, "rb", closefd=False) as lines:
            setup = msgspec.json.decode(lines.readline(), type=Setup)
        workers.append(Worker(setup, inbox, outbox))
        workers[0].serve()
    except BaseException:
        traceback.print_exc()
    os._exit(1)  # At once: threads that the agent leaked must not keep the process alive.
