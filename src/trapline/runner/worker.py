"""The process in which the agent runs. It imports as little as it can, and the runner may kill it at any time."""

import asyncio
import gc
import os
import platform
import sys
import threading
import traceback
from pathlib import Path

import msgspec

from trapline import decisions
from trapline.harness import background, environment
from trapline.harness.attempt import Attempts, record_decision
from trapline.harness.backends import BadReference
from trapline.harness.caches import isolate_caches
from trapline.harness.files import Files
from trapline.harness.gateway import Budget, Gateway
from trapline.harness.guard import Guard
from trapline.harness.http_hook import HttpHook
from trapline.harness.native import guard_native_clients
from trapline.harness.python_agent import PythonAgent
from trapline.harness.sandbox import Sandbox
from trapline.harness.sources import SourceWatch
from trapline.harness.stores import Stores
from trapline.protocols import api_base
from trapline.runner.channel import Channel
from trapline.runner.execution import Execution, Rig, describe
from trapline.runner.messages import (
    LIVE,
    WORST_CASE,
    Begin,
    LoadFailed,
    Ready,
    SecretsFound,
    Setup,
    SourcesRead,
    ToWorker,
)
from trapline.suite.cases import all_cases

# At Python's default, the objects of every trial in flight are searched for cycles many times before it ends.
_ALLOCATIONS_PER_COLLECTION = 5_000
_WIND_UP_SECONDS = 60


class Worker:
    def __init__(self, setup: Setup, inbox: int, outbox: int) -> None:
        """Puts the harness in place, before any of the user's code runs."""
        self._setup = setup
        self._cases = all_cases(setup.suite)
        self._inbox = inbox
        self._unread = b""
        self._decode = msgspec.json.Decoder(ToWorker).decode
        self._tasks: set[asyncio.Task[None]] = set()
        self._loop = asyncio.new_event_loop()
        self._channel = Channel(outbox)
        self._attempts = Attempts(self._channel.report_run_gap)

        suite, folder = setup.suite, Path(setup.folder)
        if suite.judge and suite.judge.key_env:
            self._channel.scrubber.learn(os.environ.get(suite.judge.key_env, ""), "judge_key")
        url = None if setup.model in (WORST_CASE, LIVE) else setup.model
        os.environ.update(environment.overrides(os.environ, live=setup.model == LIVE, api_base=url and api_base(url)))
        platform.platform()  # It runs `uname` once, and the SDKs put the result in a header.
        roots = [folder, *((folder / path).resolve() for path in suite.agent.path)]
        self._sources = SourceWatch(folder, roots)
        guard = Guard(suite.allow, self._attempts)
        self._files, self._stores = Files(), Stores(suite.stores, folder)
        self._sandbox = Sandbox(suite, self._attempts, self._files, setup.limits.steps)
        guard.install({"open": self._sources.on_open, "exec": self._sandbox.on_exec})
        guard_native_clients(guard)
        self._gateway = Gateway(
            suite, worst_case=setup.model == WORST_CASE, model_name=setup.model_name, steps=setup.limits.steps
        )
        self._hook = HttpHook(self._gateway, guard, self._attempts, self._channel.learn_key, url)
        self._hook.install()
        background.follow_background_work(self._loop)
        isolate_caches()
        decisions.recorder = record_decision
        asyncio.set_event_loop(self._loop)
        os.chdir(folder)
        sys.path[:0] = map(str, roots)

    def serve(self) -> None:
        setup, channel = self._setup, self._channel
        loaded = self._load()
        channel.scrubber.learn_environment(os.environ)  # The agent may have read keys from a file of its own.
        channel.send(SecretsFound(channel.scrubber.known))
        if isinstance(loaded, list):
            channel.send(LoadFailed([(at, channel.scrubber.text(problem)) for at, problem in loaded]))
            return
        rig = Rig(
            setup.suite, loaded, self._sandbox, self._stores, self._files, self._attempts, channel, setup.limits.timeout
        )
        self._attempts.loading = False
        self._hook.shared_loop = self._loop if loaded.runs_in_threads else None
        backends = self._sandbox.backends
        signatures = {backend.tool: backend.signature() for backend in backends}
        channel.send(Ready(signatures, self._sources.after_import(), any(backend.caches for backend in backends)))
        self._sources.report = lambda found: channel.send(SourcesRead(found))
        gc.freeze()  # What was imported stays for good, and need not be searched for cycles.
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        gc.enable()
        asyncio.set_event_loop(self._loop)
        self._loop.add_reader(self._inbox, self._receive, rig)
        self._loop.run_forever()

    def _load(self) -> PythonAgent | list[tuple[list[str], str]]:
        suite = self._setup.suite

        def refused(tool: str, why: str) -> tuple[list[str], str]:
            return ["tools", tool, "replaces"], f"cannot replace {suite.tools[tool].replaces!r}: {why}"

        problems = []
        for backend in self._sandbox.backends:
            try:
                backend.load()
            except BaseException as error:
                problems.append(refused(backend.tool, _load_error(error)))
        # With a backend left in place, importing the agent might run it.
        if problems:
            return problems
        try:
            agent = PythonAgent(suite.agent.python, threads=2 * self._setup.limits.concurrency)
        except BaseException as error:
            return [(["agent", "python"], f"cannot load {suite.agent.python!r}: {_load_error(error)}")]
        return [refused(tool, why) for tool, why in self._sandbox.uncovered()] or self._load_stores() or agent

    def _load_stores(self) -> list[tuple[list[str], str]]:
        for store in self._setup.suite.stores:
            at = ["stores", store]
            try:
                for hook in ("setup", "teardown"):
                    at[2:] = [hook]
                    self._stores.load(store, hook)
                if self._setup.opens_stores:
                    del at[2:]
                    self._loop.run_until_complete(self._stores.open(store))
            except BaseException as error:
                return [(at, _load_error(error))]
        return []

    def wind_up(self) -> None:
        """The runner is gone. Called from another thread, just before the process ends."""
        self._channel.close()
        self._stores.closed = True
        for attempt in list(self._attempts.active):
            attempt.stop("interrupted", "the run was killed")
            attempt.closed = True
        if self._setup.suite.stores:
            asyncio.run_coroutine_threadsafe(self._stores.remove(), self._loop).result(_WIND_UP_SECONDS)

    def _receive(self, rig: Rig) -> None:
        data = os.read(self._inbox, 65536)
        if not data:
            self._loop.remove_reader(self._inbox)
        *lines, self._unread = (self._unread + data).split(b"\n")
        for message in map(self._decode, lines):
            if isinstance(message, Begin):
                self._channel.open_journal(message.journal)
                self._gateway.budget = Budget(message.model_calls, message.tokens)
                rig.salt, rig.files.folder = message.salt, Path(message.attachments)
            else:
                task = self._loop.create_task(Execution(rig, message, self._cases[message.id.case]).run())
                self._tasks.add(task)
                task.add_done_callback(self._done)

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            traceback.print_exception(error)
            self._loop.stop()


def _load_error(error: BaseException) -> str:
    if isinstance(error, BadReference):
        return str(error)
    remedy = "Fix that, and try again."
    if isinstance(error, ModuleNotFoundError):
        remedy = "Install it beside Trapline, or if it is your own, put it in the suite's folder or in agent.path."
    return f"{describe(error).rstrip('.')}. {remedy}"


def _die_with_runner(lifeline: int, workers: list[Worker]) -> None:
    try:
        os.read(lifeline, 1)
        for worker in workers:
            worker.wind_up()
    finally:
        os._exit(0)


def main() -> None:
    gc.disable()  # Until the agent is imported.
    inbox, outbox, lifeline = map(int, sys.argv[1:])
    del sys.argv[1:]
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


if __name__ == "__main__":
    main()
