"""The runner's hold on a worker process."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable

import msgspec

from trapline.errors import UsageError
from trapline.runner.messages import (
    WIND_UP_SECONDS,
    FromWorker,
    LoadFailed,
    Ready,
    SecretsFound,
    Setup,
    ToWorker,
    write_all,
)
from trapline.trace.secrets import Scrubber

START_SECONDS = 300
_MAX_LINE = 65536
_END_SECONDS = 10
_decode = msgspec.json.Decoder(FromWorker).decode
_encode = msgspec.json.Encoder().encode


class WorkerProcess:
    def __init__(self, setup: Setup, scrubber: Scrubber) -> None:
        self._scrubber = scrubber
        (its_inbox, self._to_worker), (self._from_worker, its_outbox) = os.pipe(), os.pipe()
        (its_lifeline, self._lifeline), (self._output, its_output) = os.pipe(), os.pipe()
        theirs = (its_inbox, its_outbox, its_lifeline)
        arguments = (*theirs, WIND_UP_SECONDS if setup.suite.stores else 0)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "trapline.runner.launch", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=its_output,
            stderr=its_output,
            pass_fds=theirs,
            start_new_session=True,  # Ctrl-C is the runner's to handle, and killing the group takes any children too.
        )
        for descriptor in (*theirs, its_output):
            os.close(descriptor)
        self._poll = select.poll()
        self._poll.register(self._from_worker, select.POLLIN)
        self._poll.register(self._output, select.POLLIN)
        self._unread: list[bytes] = []
        self._unprinted = b""
        self._recent_output: deque[str] = deque(maxlen=200)
        self._on_output: Callable[[str], None] | None = None
        self._closed = False
        self.pending: list[FromWorker] = []
        self.alive = True
        self.has_threads = False
        self.send(setup)

    def __enter__(self) -> "WorkerProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def send(self, *messages: Setup | ToWorker) -> None:
        # A worker that has died shows as the end of its output.
        with contextlib.suppress(BrokenPipeError):
            write_all(self._to_worker, b"".join(_encode(message) + b"\n" for message in messages))

    def wait_until_ready(self) -> Ready | LoadFailed:
        deadline = time.monotonic() + START_SECONDS
        while self.alive and not self.pending and time.monotonic() < deadline:
            self.wait(1)
        if self.pending and isinstance(first := self.pending.pop(0), Ready | LoadFailed):
            self.has_threads = isinstance(first, Ready) and first.has_threads
            return first
        fate = f"took over {START_SECONDS} s to import" if self.alive else "ended the process while it was imported"
        self.kill()
        raise UsageError(f"The agent {fate}. Check that it can be imported on its own. {self.last_words()}".strip())

    def wait(self, seconds: float) -> None:
        """Take in what the worker has sent; its messages are added to `pending`."""
        for descriptor, _ in self._poll.poll(max(0, seconds) * 1000):
            data = os.read(descriptor, 1 << 16)
            if not data:
                self._poll.unregister(descriptor)
                self.alive &= descriptor != self._from_worker
            elif descriptor == self._output:
                self._take_output(data)
            else:
                self._unread.append(data)
                if b"\n" in data:
                    *lines, rest = b"".join(self._unread).split(b"\n")
                    self._unread = [rest]
                    for message in map(_decode, lines):
                        self._take(message)

    def _take(self, message: FromWorker) -> None:
        if isinstance(message, SecretsFound):
            for value, name in message.known.items():
                self._scrubber.learn(value, name)
        else:
            self.pending.append(message)

    def _take_output(self, data: bytes) -> None:
        # Whole lines, so that a secret is not cut in two before it is looked for.
        text, _, self._unprinted = (self._unprinted + data).rpartition(b"\n")
        if len(self._unprinted) > _MAX_LINE:
            text, self._unprinted = text + self._unprinted, b""
        if text:
            self._recent_output.append(text.decode(errors="replace"))
            if self._on_output:
                self._on_output(self._recent_output[-1])

    def copy_output(self, write: Callable[[str], None]) -> None:
        self._on_output = write
        for text in self._recent_output:
            write(text)

    def last_words(self) -> str:
        return self._recent_output[-1].splitlines()[-1][:300] if self._recent_output and self._recent_output[-1] else ""

    def kill(self) -> int:
        """Ends the worker and its children, and returns its exit status. What it had sent stays in `pending`."""
        if not self._closed:
            self._closed = True
            self._process.terminate()  # Its keeper also finds the processes that have left the group.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_END_SECONDS)
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            # A pipe holds at most a few reads; the bound is for a child that escaped the group and still prints.
            for _ in range(32):
                self.wait(0)
            self._take_output(b"\n")
            for descriptor in (self._to_worker, self._from_worker, self._lifeline, self._output):
                os.close(descriptor)
        self.alive = False
        return self._process.returncode
