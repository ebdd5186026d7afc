"""Finding a run to go on with, and making sure that it is still the same test of the same agent."""

from pathlib import Path

from msgspec.structs import replace

from trapline.api.loading import StrPath
from trapline.errors import UsageError
from trapline.harness.sources import Sources
from trapline.harness.sources import changed as changed_sources
from trapline.runner.folder import MANIFEST, RunFolder, runs_home
from trapline.runner.manifest import Manifest
from trapline.runner.shards import COMMIT, Shards
from trapline.runner.standing import read_standing
from trapline.trace.secrets import MARK


def latest_run(suite: StrPath, shards: Shards | None) -> RunFolder:
    for path in sorted(runs_home().glob(f"*/{MANIFEST}"), key=lambda path: path.stat().st_mtime, reverse=True):
        folder = RunFolder(path.parent)
        stored = folder.read_manifest()
        is_the_shard = shards is None or _which_shards(stored.shards) == _which_shards(shards)
        if is_the_shard and folder.suite_of(stored).resolve() == Path(suite).resolve():
            return folder
    raise UsageError(f"{runs_home()} holds no run of {suite} to resume. Name the run's folder with --out.")


def _which_shards(shards: Shards | None) -> tuple[list[int], int] | None:
    return (shards.numbers, shards.of) if shards else None


def stored_model(stored: Manifest) -> str:
    if any(mark in stored.model for mark in ("[hidden:", "[secret:", MARK)):
        raise UsageError("The run's --model URL holds a credential, which was not stored. Give --model again.")
    return stored.model


def changed_names(before: Sources, now: Sources, suite_folder: Path) -> str:
    return ", ".join(changed_sources(before, now, suite_folder)[:5])


def check_requires_live(folder: RunFolder, stored: Manifest) -> None:
    """What a run is held to was fixed as it began."""
    if stored.worst_case and not (stored.is_compared and read_standing(folder).requires_live):
        raise UsageError("Cannot resume: the run began without --require-live. Leave it out, or start a new run.")


def continued(stored: Manifest, wanted: Manifest, suite_folder: Path) -> Manifest:
    """The stored run's manifest, if what is asked for now is the same test of the same agent."""
    names = {
        "suite_version": "the suite, or Trapline's version,",
        "model": "--model",
        "model_name": "--model-name",
        "repeats": "--repeats",
        "cases": "--case or the sample",
    }
    if sorted(wanted.cases) == sorted(stored.cases):  # Their order came from the baseline of that day.
        wanted = replace(wanted, cases=stored.cases)
    what = next((name for field, name in names.items() if getattr(stored, field) != getattr(wanted, field)), None)
    if _which_shards(stored.shards) != _which_shards(wanted.shards):
        what = "--shard"
    elif stored.shards and wanted.shards and stored.lacks_shards:  # It would be merged as a part of the old build.
        what = what or (COMMIT if stored.shards.build.get(COMMIT) != wanted.shards.build[COMMIT] else None)
    if what is None and (files := changed_names(stored.sources, wanted.sources, suite_folder)):
        what = f"the agent ({files})"
    # A store's files change with each trial that seeds it, and a program may write its own.
    pinned = [
        name
        for name in stored.declared
        if name.startswith("$") or not (stored.suite.stores or stored.suite.agent.command)
    ]
    what = what or next((name for name in pinned if stored.declared[name] != wanted.declared.get(name)), None)
    if what:
        raise UsageError(f"Cannot resume: {what} has changed since the run began. Undo that, or start a new run.")
    stand_ins = stored.stand_ins if stored.stand_ins == wanted.stand_ins else ""
    return replace(stored, limits=wanted.limits, suite=wanted.suite, conditions=wanted.conditions, stand_ins=stand_ins)
