"""Putting together, inside a worker, everything that surrounds an agent of the suite's kind."""

import asyncio
import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from trapline import decisions
from trapline.harness import background, environment
from trapline.harness.agent import Agent
from trapline.harness.attempt import Attempts, record_decision
from trapline.harness.backends import BadReference, find_attribute
from trapline.harness.botocore_hook import hook_botocore
from trapline.harness.caches import isolate_caches
from trapline.harness.failures import describe
from trapline.harness.framework_agents import framework_agent
from trapline.harness.gateway import Gateway
from trapline.harness.guard import Guard
from trapline.harness.http_hook import HttpHook
from trapline.harness.native import guard_native_clients, unguarded_clients
from trapline.harness.providers import prepare_sdks
from trapline.harness.python_agent import PythonAgent
from trapline.harness.python_sandbox import PythonSandbox
from trapline.harness.sandbox import Sandbox
from trapline.harness.sources import SourceWatch
from trapline.harness.stores import Stores
from trapline.protocols.routes import api_base
from trapline.runner.channel import Channel
from trapline.runner.messages import LIVE, WORST_CASE, Ready, Setup
from trapline.runner.readings import readings
from trapline.trace.events import Gap

if TYPE_CHECKING:
    from trapline.harness.server import LoopbackServer


class Rig:
    """What all of a worker's attempts share."""

    agent: Agent

    def __init__(self, setup: Setup, channel: Channel, loop: asyncio.AbstractEventLoop) -> None:
        self.suite = suite = setup.suite
        self.timeout = setup.limits.timeout
        self.salt = ""
        self.channel = channel
        self.attempts = Attempts(channel.report_run_gap)
        self.problems: list[tuple[list[str], str]] = []
        self.backends: PythonSandbox | None = None
        self.server: LoopbackServer | None = None
        self._setup, self._loop = setup, loop

        folder = Path(setup.folder)
        self.readings = list(readings(suite, channel.redactor.literal, folder))
        self._roots = [folder, *((folder / path).resolve() for path in suite.agent.path)]
        url = None if setup.model in (WORST_CASE, LIVE) else setup.model
        if suite.judge and suite.judge.key_env:
            channel.scrubber.learn(os.environ.get(suite.judge.key_env, ""), "judge_key")
        self.sources = SourceWatch(folder, self._roots, suite.agent.command or [], suite.triggers.ignore)
        os.environ.update(
            environment.overrides(
                os.environ, self.sources.mentions, live=setup.model == LIVE, api_base=url and api_base(url)
            )
        )
        self.gateway = Gateway(
            suite,
            worst_case=setup.model == WORST_CASE,
            model_url=url,
            model_name=setup.model_name,
            steps=setup.limits.steps,
        )
        self.sandbox = Sandbox(suite, setup.limits.steps)
        self.stores = Stores(suite.stores, folder)
        os.chdir(folder)

    def load(self) -> Ready | None:
        """Returns None if there are `problems`."""
        if self.suite.needs_server:
            with self._noting(["agent"], "cannot listen for the agent's calls"):
                self._start_server()
        if not self.problems:
            self._load_python() if self.suite.agent.python else self._load_outside_agent()
        if not self.problems:
            self._load_fakes()
            self._load_stores()
        if self.problems:
            return None
        self.attempts.loading = False
        backends = self.backends.backends if self.backends else []
        signatures = {backend.tool: backend.signature() for backend in backends}
        return Ready(signatures, self.sources.after_import(), any(backend.caches for backend in backends))

    def gaps(self) -> Iterator[Gap]:
        """What the agent has loaded by now that escapes the harness."""
        if self.backends:
            yield from unguarded_clients(self.suite.allow.native_modules)
            yield from (Gap("sandbox", f"{tool}: {why}") for tool, why in self.backends.uncovered())

    @contextmanager
    def _noting(self, at: list[str], what: str = "") -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.problems.append((at, ": ".join(filter(None, (what, _load_error(error))))))

    def _start_server(self) -> None:
        from trapline.harness.server import LoopbackServer
        from trapline.harness.tool_service import ToolService

        service = self.suite.agent.http
        self.server = LoopbackServer(
            self.gateway, ToolService(self.suite, self.sandbox), self.attempts, self.channel.learn_key
        )
        port = (service.listen if service else 0) if self._setup.runs_trials else None
        try:
            self._loop.run_until_complete(self.server.start(port))
        except OSError:
            raise BadReference(f"port {port} is in use. Wait for the other run, or choose another `listen`.") from None

    def _load_outside_agent(self) -> None:
        from trapline.harness.command_agent import CommandAgent
        from trapline.harness.http_agent import HttpAgent

        command, service = self.suite.agent.command, self.suite.agent.http
        sys.path[:0] = map(str, self._roots)  # For fakes, and the hooks of stores.
        with self._noting(["agent", "command" if command else "http"]):
            if command:
                self.agent = CommandAgent(command)
            elif service and self.server:
                self.agent = agent = HttpAgent(service, self.server.session)
                for name, value in agent.variables.items():
                    for secret in _secret_parts(value):
                        self.channel.scrubber.learn(secret, name)

    def _load_python(self) -> None:
        """The harness is in place before any of the user's code runs."""
        suite, reference = self.suite, self.suite.agent.python or ""
        platform.platform()  # It runs `uname` once, and the SDKs put the result in a header.
        guard = Guard(suite.allow, self.attempts, own_port=self.server.port if self.server else None)
        self.backends = backends = PythonSandbox(suite, self.sandbox, self.attempts)
        guard.install({"open": self.sources.on_open, "exec": backends.on_exec})
        guard_native_clients(guard)
        hook = HttpHook(self.gateway, guard, self.attempts, self.channel.learn_key)
        hook.install()
        hook_botocore(self.gateway, self.attempts)
        prepare_sdks(offline=self._setup.model == WORST_CASE and not any(other.live for other in suite.other_calls))
        background.follow_background_work(self._loop)
        isolate_caches()
        decisions.recorder = record_decision
        sys.path[:0] = map(str, self._roots)

        def refusal(tool: str) -> tuple[list[str], str]:
            return ["tools", tool, "replaces"], f"cannot replace {suite.tools[tool].replaces!r}"

        for backend in backends.backends:
            with self._noting(*refusal(backend.tool)):
                backend.load()
        if self.problems:  # With a backend left in place, importing the agent might run it.
            return
        with self._noting(["agent", "python"], f"cannot load {reference!r}"):
            module, _, path = reference.partition(":")
            if module.endswith(".py"):
                raise BadReference("that names a file. Name its module, with no .py.")
            found = find_attribute(import_module(module), path)[1]
            self.agent = framework_agent(found) or PythonAgent(found, threads=2 * self._setup.limits.concurrency)
            if isinstance(self.agent, PythonAgent) and self.agent.threads:
                hook.shared_loop = self._loop
        for tool, why in backends.uncovered():
            with self._noting(*refusal(tool)):
                raise BadReference(why)

    def _load_fakes(self) -> None:
        users = {scenario.fake: scenario.id for scenario in self.suite.scenarios if scenario.fake}
        for reference, scenario in users.items():
            with self._noting(["scenarios"], f"cannot load {reference!r}, the `fake` of {scenario}"):
                self.sandbox.fakes.load(reference)

    def _load_stores(self) -> None:
        for store in self.suite.stores:
            for hook in ("setup", "teardown"):
                with self._noting(["stores", store, hook]):
                    self.stores.load(store, hook)
            if self._setup.runs_trials and not self.problems:
                with self._noting(["stores", store]):
                    self._loop.run_until_complete(self.stores.open(store))


def _secret_parts(value: str) -> list[str]:
    """A URL is no secret, but a webhook's has one in its path or query."""
    if not value.startswith(("http://", "https://")):
        return [value]
    return re.findall(r"[\w%.~+-]{16,}", "".join(value.split("/", 3)[3:]))


def _load_error(error: BaseException) -> str:
    if isinstance(error, BadReference):
        return str(error)
    remedy = "Fix that, and try again."
    if isinstance(error, ModuleNotFoundError):
        remedy = "Install it beside Trapline, or if it is your own, put it in the suite's folder or in agent.path."
    return f"{describe(error).rstrip('.')}. {remedy}"
