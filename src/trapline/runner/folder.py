"""The run folder. Its traces and trials are only ever appended to, and everything else can be worked out from them."""

import fcntl
import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from trapline.errors import UsageError
from trapline.runner.manifest import FORMAT_VERSION, Manifest
from trapline.runner.messages import Entry, write_all
from trapline.scoring.results import AttemptId
from trapline.suite.files import SUITE_FILE
from trapline.trace.events import End, Event
from trapline.trace.redaction import Redactor, Seen

MANIFEST, TRACES, TRIALS, SUMMARY, LOG = "run.json", "traces.jsonl", "trials.jsonl", "summary.json", "agent.log"
_CODE_FIELDS = (
    "forbid",
    "forbid_answer",
    "denied_when",
    "expect",
    "replaces",
    "fake",
    "setup",
    "teardown",
    "python",
    "sources",
    "declared",
    "on_disk",
)
ATTACHMENTS, FRESH, REVIEWS = "attachments", "fresh.yaml", "reviews.jsonl"
DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_MAX_LOG_BYTES = 10_000_000
_COPY_BYTES = 1_000_000

T = TypeVar("T")


class _Versioned(Struct):
    format: int


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.redactor = Redactor()
        """Records reach the folder with their stand-ins, so only credentials are looked for again in them."""
        self._files: dict[str, int] = {}
        self._printed: list[str] = []
        self._logged = self._log_start = self._known_at_start = 0

    @property
    def holds_run(self) -> bool:
        return (self.path / MANIFEST).exists()

    @property
    def is_writing(self) -> bool:
        return bool(self._files)

    def read_manifest(self) -> Manifest:
        path = self.path / MANIFEST
        try:
            data = path.read_bytes()
            if (version := msgspec.json.decode(data, type=_Versioned).format) > FORMAT_VERSION:
                raise UsageError(f"{path}: format {version} is newer than this Trapline reads. Upgrade Trapline.")
            return msgspec.json.decode(data, type=Manifest)
        except OSError as error:
            raise UsageError(f"{self.path}: no run can be read here ({error.strerror}). Name a run's folder.") from None
        except DAMAGE as error:
            raise UsageError(f"{path}: the file is damaged ({error}). Restore it, or run the suite again.") from None

    def suite_of(self, manifest: Manifest) -> Path:
        """A run that has been moved away from its suite is taken to be read from where it was made."""
        beside = Path(os.path.normpath(self.path.resolve() / manifest.suite_folder))
        is_suite = beside.is_file() or (beside / SUITE_FILE).exists()
        return beside if manifest.suite_folder and is_suite else Path(manifest.suite_path)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds the folder against other runs."""
        with self._write_errors():
            self.path.mkdir(parents=True, exist_ok=True)
            for name in (TRIALS, TRACES, LOG):
                self._files[name] = os.open(self.path / name, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666)
        try:
            try:
                fcntl.flock(self._files[TRIALS], fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"{self.path}: another run is writing here. Wait, or choose another --out.") from None
            try:
                yield
            finally:
                self._mend_log()
        finally:
            while self._files:
                os.close(self._files.popitem()[1])

    @contextmanager
    def revising(self) -> Iterator[None]:
        """Waits for others who are replacing the files that are worked out from the logs."""
        with self._write_errors():
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                yield
            finally:
                os.close(descriptor)

    @contextmanager
    def _write_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self.cannot_write(error.strerror or str(error)) from None

    def cannot_write(self, cause: str) -> UsageError:
        can_resume = self.is_writing and self.holds_run
        remedy = f"Choose another --out, or mend that and {'go on with --resume' if can_resume else 'try again'}."
        return UsageError(f"{self.path}: the run cannot be written ({cause}). {remedy}")

    def replace(self, name: str, value: Any) -> None:
        self.replace_bytes(name, msgspec.json.format(self.redactor.scrubber.encode(value, _CODE_FIELDS)[0]) + b"\n")

    def replace_bytes(self, name: str, data: bytes) -> None:
        temporary = self.path / f"{name}.part"
        with self._write_errors():
            try:
                temporary.write_bytes(data)
                temporary.replace(self.path / name)
            finally:
                temporary.unlink(missing_ok=True)

    def append(self, name: str, value: Any) -> None:
        try:
            write_all(self._files[name], self.redactor.scrubber.encode(value)[0] + b"\n")
        except OSError as error:
            raise self.cannot_write(error.strerror or str(error)) from None

    def append_from(self, other: "RunFolder", name: str) -> None:
        """Another run's log, as `lines` reads it."""
        with self._write_errors(), suppress(FileNotFoundError), (other.path / name).open("rb") as file:
            while lines := file.readlines(_COPY_BYTES):
                if not lines[-1].endswith(b"\n"):
                    lines[-1] = lines[-1] + b"\n" if name == LOG or _is_json(lines[-1]) else b""
                write_all(self._files[name], b"".join(lines))

    def empty_logs(self) -> None:
        for descriptor in self._files.values():
            os.ftruncate(descriptor, 0)

    def refuse_if_used(self, remedy: str) -> None:
        logs = [self.path / name for name in (TRIALS, TRACES)]
        if self.holds_run or any(log.is_file() and log.stat().st_size for log in logs):
            raise UsageError(f"{self.path}: there is already a run here. {remedy}")

    @cached_property
    def seen(self) -> Seen:
        """The values that any trace of the run has given away."""
        return self.redactor.new_trace()

    def log(self, text: str) -> None:
        if self._logged < _MAX_LOG_BYTES:
            if not self._printed:
                self._log_start, self._known_at_start = self.size(LOG), self._known
            self._printed.append(text)
            self._write_log(text)

    @property
    def _known(self) -> int:
        return self.seen.count + len(self.redactor.scrubber.known)

    def _write_log(self, text: str) -> None:
        data = f"{self.redactor.text(text, self.seen)}\n".encode()
        self._logged += max(len(data), len(text))
        with self._write_errors():
            write_all(self._files[LOG], data + (b"" if self._logged < _MAX_LOG_BYTES else b"[The rest is not kept.]\n"))

    def _mend_log(self) -> None:
        """An agent may print a value before a field gives it away. Stand-ins look real, so it begins afresh."""
        printed, self._printed = self._printed, []
        if printed and self._known != self._known_at_start:
            with self._write_errors():
                os.ftruncate(self._files[LOG], self._log_start)
            self._logged = 0
            for text in printed:
                if self._logged < _MAX_LOG_BYTES:
                    self._write_log(text)

    def size(self, name: str) -> int:
        return os.fstat(self._files[name]).st_size

    def drop_torn_line(self, name: str) -> None:
        """A last line with no end was being written when its process died. Nothing went on past it."""
        descriptor, end = self._files[name], self.size(name)
        while end and (chunk := os.pread(descriptor, min(end, 65536), max(0, end - 65536))):
            end -= len(chunk) - chunk.rfind(b"\n") - 1
            if b"\n" in chunk:
                break
        os.ftruncate(descriptor, end)

    def lines(self, name: str, kind: type[T], offset: int = 0) -> Iterator[T | None]:
        """The records of a log, with None for each that is damaged."""
        decode = msgspec.json.Decoder(kind).decode
        try:
            with (self.path / name).open("rb") as file:
                file.seek(offset)
                for line in file:
                    try:
                        yield decode(line)
                    except DAMAGE:
                        if line.endswith(b"\n") and line.strip():
                            yield None
        except FileNotFoundError:
            return
        except OSError as error:
            raise self._cannot_read(name, error) from None

    def readable_size(self, name: str) -> int:
        """0 for a file that is not there."""
        try:
            with (self.path / name).open("rb") as file:
                return file.seek(0, os.SEEK_END)
        except FileNotFoundError:
            return 0
        except OSError as error:
            raise self._cannot_read(name, error) from None

    def _cannot_read(self, name: str, error: OSError) -> UsageError:
        return UsageError(f"{self.path / name}: cannot be read ({error.strerror}). Restore it, or run the suite again.")

    def events(self, attempts: Collection[AttemptId]) -> dict[AttemptId, list[Event]]:
        """The stored traces of those attempts, less any that has lost a part."""
        found: dict[AttemptId, list[Event]] = {}
        broken = set()
        for entry in self.lines(TRACES, Entry):
            if entry and entry.attempt and entry.attempt in attempts and entry.events:
                events = found.setdefault(entry.attempt, [])
                if entry.at != len(events):
                    broken.add(entry.attempt)
                events += entry.events
        return {key: events for key, events in found.items() if key not in broken and isinstance(events[-1], End)}


def _is_json(line: bytes) -> bool:
    try:
        return bool(msgspec.json.decode(line))
    except DAMAGE:
        return False


def runs_home() -> Path:
    return Path(".trapline", "runs")


def new_run_path() -> Path:
    home = runs_home()
    with RunFolder(home)._write_errors():
        home.mkdir(parents=True, exist_ok=True)
        with (home.parent / ".gitignore").open("ab") as file:  # On a full disk, writing it anew would empty it.
            file.write(b"" if file.tell() else b"*\n")
    return home / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
