"""Making a run one shard of a larger one, and joining shards into the run that one machine would have made."""

import contextlib
import os
import re
import subprocess
from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import xor
from pathlib import Path

import msgspec
from msgspec.structs import replace

from trapline.api.loading import LoadedSuite, StrPath
from trapline.api.review_acts import Act
from trapline.errors import UsageError
from trapline.harness.endpoints import pointing_at
from trapline.harness.sources import Sources, variable_digest
from trapline.runner.audit_copy import AUDIT_COPY
from trapline.runner.folder import FRESH, LOG, MANIFEST, REVIEWS, TRACES, TRIALS, RunFolder
from trapline.runner.manifest import Manifest
from trapline.runner.messages import LIVE
from trapline.runner.shards import COMMIT, Shards, positions_in
from trapline.runner.standing import STANDING, Standing, read_standing
from trapline.suite.variables import ENDPOINT_VARIABLES
from trapline.trace.secrets import MARK
from trapline.trace.values import digest

_Part = tuple[RunFolder, Manifest, Shards]
# Each machine makes its own, with its own key.
_STAND_IN = re.compile(rf"\[(?:hidden|secret):[^]]*\]|{MARK}[\w-]*")


def narrow(
    manifest: Manifest, shards: Shards, loaded: LoadedSuite, standing: Standing | None, *, with_fresh: bool
) -> None:
    """Leave in the manifest of a whole run the cases of these shards. `loaded` is without fresh scenarios."""
    cases = [loaded.cases[name] for name in manifest.cases]
    build = {
        "the suite, or Trapline's version": digest([loaded.suite, loaded.contract.version]),
        COMMIT: _commit(loaded.files.folder),
        "--model": _STAND_IN.sub("", manifest.model),
        "--model-name": manifest.model_name or "",
        "--repeats": str(manifest.repeats),
        "--retries": str(manifest.limits.retries),
        "--max-steps": str(manifest.limits.steps),
        "--fresh": str(with_fresh),
        "the baseline, or --require-live": digest(
            standing and [standing.baseline, standing.live, standing.requires_live]
        ),
        "the choice of cases": digest([manifest.patterns, sorted(manifest.cases), sorted(manifest.carried)]),
        "the agent's files or variables": manifest.policy,
    }
    if manifest.model == LIVE:
        build |= {f"${name}": variable_digest(name) for name in pointing_at("") if os.environ.get(name)}
    manifest.shards = replace(shards, positions=positions_in(shards.numbers, shards.of, cases), build=build)
    manifest.cases = [cases[position].id for position in manifest.shards.positions]


def _commit(folder: Path) -> str:
    """It stands for what no digest covers, such as a service's code or a lock file. Empty if it is unknown."""
    with contextlib.suppress(OSError):
        done = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=folder, capture_output=True, text=True)
        if done.returncode == 0:
            return done.stdout.strip()
    # A job's image may have no git, or a git that distrusts the checkout's owner.
    return os.environ.get("GITHUB_SHA") or os.environ.get("CI_COMMIT_SHA", "")


class Merge:
    def __init__(self, runs: Sequence[Path]) -> None:
        """Raises UsageError unless the runs are different shards of one run."""
        parts: list[_Part] = []
        for folder in map(RunFolder, runs):
            manifest = folder.read_manifest()
            if manifest.shards is None:
                raise UsageError(f"{folder.path}: it is no shard. Name one run, or those made with --shard I/N.")
            parts.append((folder, manifest, manifest.shards))
        self._parts = sorted(parts, key=lambda part: part[2].numbers)
        self._refuse_strangers()
        self._refuse_doubles()
        self._sources = self._common_sources()
        self._unfinished = sorted(number for part in self._parts for number in _unfinished(part))
        folder, first, _ = self._parts[0]
        if first.is_compared:
            read_standing(folder)  # A refusal must leave no run behind.

    def _refuse_strangers(self) -> None:
        first, usual, wanted = self._parts[0]
        for folder, manifest, shards in self._parts:
            differing = _differing(wanted.build, shards.build)
            if differing == ["the agent's files or variables"]:
                self._common_sources()  # It can often name the one.
            differing += _differing(usual.declared, manifest.declared)
            if differing := ["the number of shards"] * (shards.of != wanted.of) + differing:
                raise _another_build(first, folder, differing[0])

    def _refuse_doubles(self) -> None:
        holders: dict[int, RunFolder] = {}
        for folder, _, shards in self._parts:
            for number in shards.numbers:
                if holders.setdefault(number, folder) is not folder:
                    raise UsageError(
                        f"{holders[number].path} and {folder.path} are both shard {number}/{shards.of}. "
                        "Name each shard once."
                    )

    def _common_sources(self) -> Sources:
        """A file that the agent opens only in some scenarios is known only to their shards."""
        found: Sources = {}
        holders: dict[str, RunFolder] = {}
        for folder, manifest, _ in self._parts:
            for name, version in manifest.sources.items():
                known, holder = found.setdefault(name, version), holders.setdefault(name, folder)
                is_unused = name[1:] in ENDPOINT_VARIABLES and manifest.model != LIVE
                if known and version and known != version and not is_unused:
                    raise _another_build(holder, folder, name)
                found[name] = version and known
        return found

    def write(self, target: RunFolder, suite: StrPath | None) -> None:
        """Call it under `target.writing()`. `suite` is where the suite is on this machine, if that is known."""
        folders = [folder for folder, _, _ in self._parts]
        for folder, name in product(folders, (TRIALS, TRACES, LOG)):
            target.append_from(folder, name)
        for name in (STANDING, FRESH):
            if (path := folders[0].path / name).is_file():
                target.replace_bytes(name, path.read_bytes())
        if files := [path for folder in folders if (path := folder.path / AUDIT_COPY).is_file()]:
            lines = dict.fromkeys(line for path in files for line in path.read_bytes().splitlines())
            target.replace_bytes(AUDIT_COPY, b"".join(line + b"\n" for line in lines))
        if acts := _acts(folders):
            target.replace_bytes(REVIEWS, b"".join(msgspec.json.encode(act) + b"\n" for act in acts))
        target.replace(MANIFEST, self._manifest(target, suite))  # Last, so that a merge that is cut short is no run.

    def _manifest(self, target: RunFolder, suite: StrPath | None) -> Manifest:
        folder, first, shards = self._parts[0]
        manifests = [manifest for _, manifest, _ in self._parts]
        placed = sorted(pair for _, own, part in self._parts for pair in zip(part.positions, own.cases, strict=False))
        # Machines may have different keys, and a scenario's stand-ins must stay in step with its traces.
        scenarios = {scenario.id: scenario for scenario in first.suite.scenarios}
        for own in manifests:
            names = {name.partition("/")[0] for name in own.cases}
            scenarios |= {scenario.id: scenario for scenario in own.suite.scenarios if scenario.id in names}
        return replace(
            first,
            started=min(own.started for own in manifests),
            suite_path=os.fspath(suite or first.suite_path),
            suite_folder=os.path.relpath(Path(suite or folder.suite_of(first)).resolve(), target.path.resolve()),
            cases=[name for _, name in placed] + first.fresh.cases,
            # The same however they are merged, since audits name a run by it.
            salt=f"{reduce(xor, (int(own.salt, 16) for own in manifests)):032x}",
            sources=self._sources,
            suite=replace(first.suite, scenarios=list(scenarios.values())),
            stand_ins=first.stand_ins if len({own.stand_ins for own in manifests}) == 1 else "",
            shards=replace(
                shards,
                numbers=sorted(number for _, _, part in self._parts for number in part.numbers),
                positions=[position for position, _ in placed],
                unfinished=self._unfinished,
                traces_size=target.size(TRACES),
            ),
        )


def _acts(folders: list[RunFolder]) -> list[Act]:
    """An undo names its act by its line, which is another in the merged file."""
    acts: list[Act] = []
    for folder in folders:
        before = len(acts)
        for act in folder.lines(REVIEWS, Act):
            if act is None:
                raise UsageError(f"{folder.path / REVIEWS}: a line is damaged. Restore the file.")
            acts.append(replace(act, undoes=act.undoes and act.undoes + before))
    return acts


def _differing(one: dict[str, str], other: dict[str, str]) -> list[str]:
    return [name for name in one | other if one.get(name) != other.get(name)]


def _unfinished(part: _Part) -> list[int]:
    """Raises UsageError if a file that is to be merged cannot be read."""
    folder, _, shards = part
    sizes = {name: folder.readable_size(name) for name in (TRIALS, TRACES, LOG, FRESH, AUDIT_COPY, REVIEWS)}
    return shards.numbers if sizes[TRACES] < shards.traces_size else shards.unfinished


def _another_build(one: RunFolder, other: RunFolder, what: str) -> UsageError:
    return UsageError(
        f"{one.path} and {other.path} are not shards of one run: they differ in {what}. "
        "Run every shard on the same build, with the same options."
    )
