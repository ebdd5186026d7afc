"""A worker's two outputs: messages to the runner, and the journal."""

import asyncio
import contextlib
import os
import sys
import threading

import msgspec

from trapline.runner.masking import Masked
from trapline.runner.messages import (
    JOURNAL_FAILED,
    Entry,
    Finished,
    FromWorker,
    RunGap,
    SecretsFound,
    ValuesFound,
    write_all,
)
from trapline.runner.redacting import RunRedactor
from trapline.scoring.results import AttemptId
from trapline.trace.events import Gap
from trapline.trace.redaction import Seen

_HOLD_SECONDS = 0.02
# Judging a trace takes up to twenty times its size in memory.
_MAX_TRACE_BYTES = 32_000_000
_encode = msgspec.json.Encoder().encode


class Channel:
    def __init__(self, outbox: int, redactor: RunRedactor) -> None:
        self.redactor = redactor
        self.scrubber = redactor.scrubber
        self._outbox = outbox
        self._journal: int | None = None
        self._keys: set[str] = set()
        self._shared = redactor.new_trace()
        self._lock = threading.Lock()
        self._held: list[bytes] = []
        self._sizes: dict[AttemptId | None, int] = {}

    def send(self, *messages: FromWorker) -> None:
        with self._lock:
            self._held += map(_encode, messages)
            if self._held:
                with contextlib.suppress(BrokenPipeError):  # The runner has died, and this process is winding up.
                    write_all(self._outbox, b"\n".join(self._held) + b"\n")
                self._held.clear()

    def send_soon(self, message: Finished, *, company: int) -> None:
        """Hold the message briefly for `company` more: waking the runner costs more than judging an attempt does."""
        with self._lock:
            self._held.append(_encode(message))
        self._sizes.pop(message.id, None)
        if len(self._held) > company:
            self.send()
        elif len(self._held) == 1:
            asyncio.get_running_loop().call_later(_HOLD_SECONDS, self.send)

    def learn_key(self, key: str) -> None:
        # An AWS signature is new for each request, and is no key.
        if key not in self._keys and not key.startswith("AWS4-"):
            self._keys.add(key)
            self.scrubber.learn(key, "model_key")
            self.send(SecretsFound(self.scrubber.known))

    def share(self, seen: Seen) -> None:
        learned = seen.beyond(self._shared)
        if learned.numbers or learned.named or learned.credentials:
            self._shared.add(learned)
            self.send(ValuesFound(learned))

    def open_journal(self, path: str) -> None:
        self._journal = os.open(path, os.O_WRONLY | os.O_APPEND)

    def close(self) -> None:
        """Write no more to the journal, which a resumed run may already have taken over."""
        self._journal = None

    def journal(self, attempt: AttemptId | None, at: int, events: Masked) -> None:
        size = self._sizes[attempt] = self._sizes.get(attempt, 0) + len(events.data)
        if size > _MAX_TRACE_BYTES:
            # What is left out may have broken a rule. As missing evidence, no retry can hide it.
            detail = f"its trace is over {_MAX_TRACE_BYTES // 1_000_000} MB, so the attempt was stopped"
            self._write(Entry(attempt, at, [Gap("trace", f"{detail}; shorten its answers, arguments or results")]))
            os._exit(1)
        self._write(Entry(attempt, at, msgspec.Raw(events.data), events.altered, events.masked, events.misread))  # type: ignore[arg-type]

    def _write(self, entry: Entry) -> None:
        try:
            if self._journal is not None:
                write_all(self._journal, _encode(entry) + b"\n")
        except OSError as error:
            # The agent must not go on past a call that is not on disk.
            print(error.strerror, file=sys.stderr, flush=True)
            os._exit(JOURNAL_FAILED)

    def report_run_gap(self, gap: Gap) -> None:
        self.journal(None, 0, Masked(self.redactor.encode([gap])[0]))
        self.send(RunGap(self.redactor.text(gap.detail)))
