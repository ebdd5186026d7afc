"""A run's own copy of its suite's audits, with which its folder can be decided anywhere."""

from pathlib import Path

from trapline.runner.folder import RunFolder
from trapline.runner.manifest import Manifest
from trapline.suite.audits import AUDITS, Audits, as_lines, read_audits
from trapline.trace.values import digest

AUDIT_COPY = "audited.jsonl"
_START_AFRESH = f" Or, if the suite's {AUDITS} has every answer on this run, delete this copy."


def run_id(manifest: Manifest) -> str:
    """It stays the same when the folder is moved, or the run resumed."""
    return digest(["run", manifest.salt])


def audits_for(folder: RunFolder, manifest: Manifest, suite_folder: Path | None) -> Audits:
    """The suite's audits where it is given, and else the copy. An answer on this very run counts from either."""
    path = folder.path / AUDIT_COPY
    copy = read_audits(path)
    if suite_folder is None:
        return copy if path.exists() else Audits([], [f"{path}: the run's copy of the audits is missing."])
    today, own = read_audits(suite_folder / AUDITS), run_id(manifest)
    answers = dict.fromkeys([*today.answers, *(answer for answer in copy.answers if answer.run == own)])
    # A damaged line of the copy may be the only record of a violation, if the suite's file was not committed.
    lost = [fault.removesuffix(_START_AFRESH) + _START_AFRESH for fault in copy.faults if f"{AUDIT_COPY}:" in fault]
    return Audits(list(answers), today.faults + lost)


def keep_copy(folder: RunFolder, manifest: Manifest, suite_folder: Path) -> None:
    """Call it under `folder.revising()`."""
    audits = audits_for(folder, manifest, suite_folder)
    folder.replace_bytes(AUDIT_COPY, as_lines([*audits.answers, *map(folder.redactor.text, audits.faults)]))
