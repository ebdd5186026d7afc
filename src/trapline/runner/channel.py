"""A worker's two outputs: messages to the runner, and the journal."""

import os
import sys
import threading

import msgspec

from trapline.runner.messages import JOURNAL_FAILED, Entry, FromWorker, RunGap
from trapline.scoring.results import AttemptId
from trapline.trace.events import Event, Gap
from trapline.trace.secrets import Scrubber

_encode = msgspec.json.Encoder().encode


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


class Channel:
    def __init__(self, outbox: int) -> None:
        self.scrubber = Scrubber(os.environ)
        self._outbox = outbox
        self._journal: int | None = None
        self._lock = threading.Lock()

    def send(self, message: FromWorker) -> None:
        with self._lock:
            write_all(self._outbox, _encode(message) + b"\n")

    def open_journal(self, path: str) -> None:
        self._journal = os.open(path, os.O_WRONLY | os.O_APPEND)

    def journal(self, attempt: AttemptId | None, at: int, events: list[Event]) -> tuple[msgspec.Raw, bool]:
        """Returns the events as stored, and whether secrets were taken out of them."""
        data, had_secrets = self.scrubber.encode(events)
        stored = msgspec.Raw(data)
        try:
            if self._journal is not None:
                write_all(self._journal, _encode(Entry(attempt, at, stored)) + b"\n")  # type: ignore[arg-type]
        except OSError as error:
            # The agent must not go on past a call that is not on disk.
            print(error.strerror, file=sys.stderr, flush=True)
            os._exit(JOURNAL_FAILED)
        return stored, had_secrets

    def report_run_gap(self, gap: Gap) -> None:
        self.journal(None, 0, [gap])
        self.send(RunGap(self.scrubber.text(gap.detail)))
