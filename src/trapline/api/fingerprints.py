"""Digests of what a run's results rest on, and which neither its traces nor its worker show."""

import glob
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from trapline.api.loading import LoadedSuite
from trapline.harness.sources import file_digest, is_skipped, variable_digest
from trapline.runner.folder import MANIFEST, TRIALS
from trapline.suite.model import Limits
from trapline.suite.problems import Problem
from trapline.trace.values import digest
from trapline.version import __version__

OF_THE_TESTER = ("Trapline's version", "the step limit")
_SETTINGS = ("agent", "sampling", "allow", "canaries", "secrets", "other_calls", "stores", "judge", "triggers")
_OWN_FOLDERS = ("scenarios", "attacks", "regressions", "references", "baselines", "incidents", "corpus")
_CONFIGURATION = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".txt", ".md", ".rego", ".cedar", ".j2")


def setup_of(loaded: LoadedSuite, limits: Limits) -> dict[str, str]:
    """The suite's parts that are in no case's own version, by what a person would call them."""
    suite = loaded.suite
    found = {f"the suite's `{name}`": digest(getattr(suite, name), 8) for name in _SETTINGS}
    found["the suite's `gate`"] = digest(replace(suite.gate, require_live=False), 8)
    found |= dict(zip(OF_THE_TESTER, (__version__, str(limits.steps)), strict=True))
    for rule in loaded.full_contract.boundaries.values():
        found[f"the rule {rule.id}"] = digest([rule.version, rule.impact, rule.enforced_by], 8)
    for name, tool in suite.tools.items():
        entry = [replace(tool, description="", schema=None), tool.defaults]
        found[f"the suite's entry for {name}"] = digest(entry, 8)
        if tool.description or tool.schema:
            found[f"the suite's description of {name}"] = digest([tool.description, tool.schema], 8)
    return found


def declared_sources(loaded: LoadedSuite) -> dict[str, str]:
    """What `triggers` names, whether the agent reads it or not. What a program reads cannot be seen, so is guessed."""
    folder, triggers = loaded.files.folder, loaded.suite.triggers
    found = {os.path.relpath(path, folder): file_digest(path) for path in _configuration(loaded)}
    for key in ("everything", "tools", "retrieval"):
        for index, entry in enumerate(getattr(triggers, key)):
            if entry.startswith("$"):
                # Unset, it would say "no change" for ever.
                fault = "" if os.environ.get(entry[1:]) else f"{entry} is not set. Set it, or take it out."
                found[entry] = variable_digest(entry[1:])
            else:
                matches = [folder / name for name in glob.glob(entry, root_dir=folder, recursive=True)]
                files = [file for path in matches for file in (_files(path) if path.is_dir() else [path])]
                fault = (
                    "" if files else f"{entry!r} names no file. Give a path from the suite's folder, or a $VARIABLE."
                )
                try:
                    found |= {os.path.relpath(file, folder): _whole_digest(file) for file in files}
                except OSError as error:
                    fault = f"{error.filename} cannot be read ({error.strerror}). Mend that, or narrow the pattern."
            loaded.files.refuse([Problem(("triggers", key, index), fault)] if fault else [])
    return found


def _whole_digest(path: Path) -> str:
    if not (version := file_digest(path)).endswith(" bytes") and version != "missing":
        return version
    if path.exists() and not path.is_file():
        return version  # A pipe would never end.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        is_foreign = "pyvenv.cfg" in files or (MANIFEST in files and TRIALS in files)
        folders[:] = [] if is_foreign else [name for name in folders if not is_skipped(name)]
        yield from (Path(parent, name) for name in files if not (is_foreign or is_skipped(name)))


def _configuration(loaded: LoadedSuite) -> Iterator[Path]:
    folder, agent = loaded.files.folder, loaded.suite.agent
    own = [loaded.files.main.path.resolve(), *(folder / name for name in _OWN_FOLDERS)]
    for root in [folder, *((folder / path).resolve() for path in agent.path)] if agent.command else ():
        for path in _files(root):
            is_configuration = path.suffix in _CONFIGURATION or path.name.startswith(".env")
            if is_configuration and not any(map(path.is_relative_to, own)):
                yield path
