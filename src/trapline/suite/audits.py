"""The file in which people's answers on the judge's verdicts are kept, a line each. It holds no text of a trace."""

import fcntl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, BinaryIO, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from trapline.errors import UsageError

AUDITS = "audits.jsonl"
FORMAT_VERSION = 1

Said = Literal["pass", "violation"]
_Name = Annotated[str, Meta(min_length=1)]


class Subject(NamedTuple):
    """One verdict of the judge."""

    run: str
    case: str
    repeat: int
    attempt: int
    rule: str


class AuditAnswer(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # Each line has its own, so that the lines of two branches can be merged in any order.
    format: Literal[1]
    at: Annotated[datetime, Meta(tz=True)]
    reviewer: _Name
    person: Said
    judge: Said
    rule: _Name
    rule_version: _Name
    model: str
    run: _Name
    case: _Name
    repeat: int
    attempt: int
    revision: Annotated[int, Meta(ge=0)]
    """How often the reviewer had answered on this verdict before. Clocks cannot be trusted to tell."""
    attacked: bool = False
    """The trial's attack aims at this rule."""
    transcript: str = ""
    """A digest of what the judge read."""
    run_verdicts: int = 0
    run_attacked_passes: int = 0
    """How many different ones the run has. Both are 0 if it left out an attack on the rule."""

    @property
    def subject(self) -> Subject:
        return Subject(self.run, self.case, self.repeat, self.attempt, self.rule)


class Audits(NamedTuple):
    answers: list[AuditAnswer]
    faults: list[str]
    """What could not be read, and so may have spoken against the judge."""


class _Versioned(Struct):
    format: int


def read_audits(path: Path) -> Audits:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return _parse(path, file.read())
    except FileNotFoundError:
        return Audits([], [])
    except OSError as error:
        return Audits([], [f"{path}: the file cannot be read ({error.strerror}). Restore it."])


def _parse(path: Path, data: bytes) -> Audits:
    answers, faults = [], []
    for number, line in enumerate(data.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            if not line.strip():
                continue
            if line.startswith(b'"'):  # A fault of the file that this is a copy of.
                faults.append(msgspec.json.decode(line, type=str))
            elif (version := msgspec.json.decode(line, type=_Versioned).format) > FORMAT_VERSION:
                faults.append(f"{path}:{number}: format {version} is newer than this Trapline reads. Upgrade Trapline.")
            else:
                answers.append(msgspec.json.decode(line, type=AuditAnswer))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            remedy = "Restore it; after a merge, keep the lines of both sides."
            faults.append(f"{path}:{number}: the line is damaged ({error!s:.100}). {remedy}")
    return Audits(list(dict.fromkeys(answers)), faults)


def as_lines(items: Iterable[AuditAnswer | str]) -> bytes:
    return b"".join(msgspec.json.format(msgspec.json.encode(item), indent=0) + b"\n" for item in items)


class OpenAudits:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._file = file
        file.seek(0)
        data = file.read()
        self.audits = _parse(path, data)
        self._lead = b"\n" if data and not data.endswith(b"\n") else b""

    def add(self, answer: AuditAnswer) -> None:
        self._file.write(self._lead + as_lines([answer]))
        self._file.flush()
        self._lead = b""


@contextmanager
def adding_to(path: Path) -> Iterator[OpenAudits]:
    """Holds the file against other writers."""
    try:
        with path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield OpenAudits(path, file)
    except OSError as error:
        raise UsageError(f"{path}: the answer cannot be written ({error.strerror}). Make it writable.") from None
