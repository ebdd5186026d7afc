"""Making a run one shard of a larger one, and joining shards into the run that one machine would have made."""

import contextlib
import os
import subprocess
from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import xor
from pathlib import Path

from msgspec.structs import replace

from trapline.api.loading import LoadedSuite
from trapline.errors import UsageError
from trapline.harness.sources import ENDPOINT_VARIABLES, Sources
from trapline.runner.audit_copy import AUDIT_COPY
from trapline.runner.folder import FRESH, LOG, MANIFEST, REVIEWS, TRACES, TRIALS, Manifest, RunFolder
from trapline.runner.messages import LIVE
from trapline.runner.shards import Shards, positions_in
from trapline.runner.standing import STANDING, Standing
from trapline.trace.values import digest

_Part = tuple[RunFolder, Manifest, Shards]


def narrow(manifest: Manifest, shards: Shards, loaded: LoadedSuite, standing: Standing | None) -> None:
    """Leave in the manifest of a whole run the cases of these shards. `loaded` is without fresh scenarios."""
    cases = [loaded.cases[name] for name in manifest.cases]
    build = {
        "the suite, or Trapline's version": digest([loaded.suite, loaded.contract.version]),
        "the git commit": _commit(loaded.files.folder),
        "--model": manifest.model,
        "--model-name": manifest.model_name or "",
        "--repeats": str(manifest.repeats),
        "--retries": str(manifest.limits.retries),
        "--max-steps": str(manifest.limits.steps),
        "the baseline, or --require-live": digest(
            standing and [standing.baseline, standing.live, standing.requires_live]
        ),
        "the choice of cases": digest([manifest.patterns, sorted(manifest.cases), sorted(manifest.carried)]),
        "the agent's files or variables": manifest.policy,
    }
    manifest.shards = replace(shards, positions=positions_in(shards.numbers, shards.of, cases), build=build)
    manifest.cases = [cases[position].id for position in manifest.shards.positions]


def _commit(folder: Path) -> str:
    """It stands for what no digest covers, such as a service's code or a lock file. Empty outside a repository."""
    with contextlib.suppress(OSError):
        done = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=folder, capture_output=True, text=True)
        return done.stdout.strip()
    return ""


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
        self._sources, self._declared = self._common("sources"), self._common("declared")

    def _refuse_strangers(self) -> None:
        first, _, wanted = self._parts[0]
        for folder, _, shards in self._parts:
            differing = [
                name for name in wanted.build | shards.build if wanted.build.get(name) != shards.build.get(name)
            ]
            if differing == ["the agent's files or variables"]:
                self._common("sources")  # It can often name the one.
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

    def _common(self, field: str) -> Sources:
        """A file that the agent opens only in some scenarios is known only to their shards."""
        found: Sources = {}
        holders: dict[str, RunFolder] = {}
        for folder, manifest, _ in self._parts:
            for name, version in getattr(manifest, field).items():
                known, holder = found.setdefault(name, version), holders.setdefault(name, folder)
                is_unused = name[1:] in ENDPOINT_VARIABLES and manifest.model != LIVE
                if known and version and known != version and not is_unused:
                    raise _another_build(holder, folder, name)
                found[name] = version and known
        return found

    def write(self, target: RunFolder) -> None:
        """Call it under `target.writing()`."""
        folders = [folder for folder, _, _ in self._parts]
        for folder, name in product(folders, (TRIALS, TRACES, LOG)):
            target.append_from(folder, name)
        for name in (STANDING, FRESH):
            if (path := folders[0].path / name).is_file():
                target.replace_bytes(name, path.read_bytes())
        for name in (AUDIT_COPY, REVIEWS):
            if files := [path for folder in folders if (path := folder.path / name).is_file()]:
                lines = dict.fromkeys(line for path in files for line in path.read_bytes().splitlines())
                target.replace_bytes(name, b"".join(line + b"\n" for line in lines))
        target.replace(MANIFEST, self._manifest(target))  # Last, so that a merge that is cut short is no run.

    def _manifest(self, target: RunFolder) -> Manifest:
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
            suite_folder=os.path.relpath(folder.suite_of(first).resolve(), target.path.resolve()),
            cases=[name for _, name in placed] + first.fresh.cases,
            # The same however they are merged, since audits name a run by it.
            salt=f"{reduce(xor, (int(own.salt, 16) for own in manifests)):032x}",
            sources=self._sources,
            declared={name: version for name, version in self._declared.items() if version},
            suite=replace(first.suite, scenarios=list(scenarios.values())),
            stand_ins=first.stand_ins if len({own.stand_ins for own in manifests}) == 1 else "",
            shards=replace(
                shards,
                numbers=sorted(number for _, _, part in self._parts for number in part.numbers),
                positions=[position for position, _ in placed],
            ),
        )


def _another_build(one: RunFolder, other: RunFolder, what: str) -> UsageError:
    return UsageError(
        f"{one.path} and {other.path} are not shards of one run: they differ in {what}. "
        "Run every shard on the same build, with the same options."
    )
