"""What the agent is made of: its code, the files that it reads and the variables that it names.

Results from two different agents must not be mixed, and any of these can hold a prompt or switch off a policy.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from trapline.harness.imports import is_user_file
from trapline.suite.variables import ENDPOINT_VARIABLES
from trapline.trace.secrets import names_credential
from trapline.trace.values import digest

# Each name's digest, or None for a file that the agent writes: that is its state, not its definition.
Sources = dict[str, str | None]

# These say where and in which job the agent runs, and not what it is.
_PLACE_VARIABLES = {
    *("PATH", "HOME", "PWD", "USER", "TERM", "TMPDIR", "HOSTNAME", "PYTEST_CURRENT_TEST"),
    *("GITHUB_SHA", "GITHUB_REF", "GITHUB_RUN_ID", "GITHUB_WORKSPACE", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"),
    *("CI_COMMIT_SHA", "CI_JOB_ID", "CI_PIPELINE_ID", "CI_NODE_INDEX", "CI_PROJECT_DIR"),
}
_URL_PASSWORD = re.compile(r"(://[^/:@\s]*):[^/\s]*@")
_SKIPPED_FOLDERS = ("__pycache__", "node_modules")
_UNWATCHED = {*_SKIPPED_FOLDERS, ".git", ".trapline", ".cache", ".venv"}
_SOURCE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".go", ".rb", ".java", ".kt", ".cs", ".rs", ".php")
_MAX_BYTES = 5_000_000
_SHORT = 8


def file_digest(path: Path) -> str:
    try:
        size = path.stat().st_size
        if path.name.startswith(".env") and path.is_file():  # A key may be renewed without changing the agent.
            lines = path.read_text(errors="replace").splitlines()
            kept = (line for line in lines if not names_credential(line.partition("=")[0].strip()))
            return digest([_URL_PASSWORD.sub(r"\1@", line) for line in kept])
        if size > _MAX_BYTES or not path.is_file():
            return f"{size} bytes"
        return digest(path.read_bytes().replace(b"\r\n", b"\n"))  # Git may check out either.
    except OSError:
        return "missing"


def variable_digest(name: str) -> str:
    """It is committed with the baseline, so it must not let anyone test guesses at a URL's password, or a short one."""
    value = _URL_PASSWORD.sub(r"\1@", os.environ.get(name, "")).encode(errors="replace")
    return digest(value, 2) if names_credential(name) and len(value) < _SHORT else digest(value)


class SourceWatch:
    def __init__(self, folder: Path, roots: list[Path], command: list[str], ignored: list[str]) -> None:
        self._ignored = _PLACE_VARIABLES.union(name[1:] for name in ignored)
        self._root_folders = roots
        self._command = command
        self._folder = folder
        self._roots = tuple(f"{root}{os.sep}" for root in roots)
        self._seen: set[tuple[str, bool]] = set()
        self._found: Sources = {}
        self.report: Callable[[Sources], None] = self._found.update

    def on_open(self, file: Any, _mode: object, flags: int) -> None:
        writes = bool(flags & (os.O_WRONLY | os.O_RDWR))
        if isinstance(file, int) or (path := os.fsdecode(file), writes) in self._seen:
            return
        self._seen.add((path, writes))
        path = os.path.abspath(path)
        if not writes and path.endswith(".pyc"):  # A module that is cached is not opened itself.
            with suppress(ValueError):
                path = source_from_cache(path)
        if path.startswith(self._roots) and is_user_file(path):
            self._seen.add((path, writes))
            name = os.path.relpath(path, self._folder)
            if not _UNWATCHED.intersection(Path(name).parts) and (writes or os.path.isfile(path)):
                self.report({name: None if writes or (path, True) in self._seen else file_digest(Path(path))})

    def mentions(self, word: str) -> bool:
        files = (file for root in self._root_folders for file in _source_files(root) if file.is_file())
        return any(word.encode() in file.read_bytes().lower() for file in files)

    def after_import(self) -> Sources:
        loaded = (vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__"))
        files = {Path(file) for file in loaded if isinstance(file, str) and file.endswith(".py") and is_user_file(file)}
        # Modules that the agent imports later count too.
        files.update(_source_files(self._folder))
        if self._command:
            files.update(file for root in self._root_folders for file in _source_files(root))
            files.update(self._folder / word for word in self._command if word.endswith(_SOURCE_SUFFIXES))
        sources: Sources = {}
        names = set(ENDPOINT_VARIABLES)
        # These count once they are imported, but a variable that one names may be set without that being seen.
        later = (file for root in self._root_folders for file in _source_files(root) if file.suffix == ".py")
        for file in filter(Path.is_file, files.union(later)):
            if file in files:
                sources[os.path.relpath(file, self._folder)] = file_digest(file)
            names.update(_variables_named(file.read_text(errors="replace")))
        for name in names.intersection(os.environ).difference(self._ignored):
            if not names_credential(name) or len(os.environ[name]) < _SHORT:  # So short, it may be a switch.
                sources[f"${name}"] = variable_digest(name)
        return dict(sorted((sources | self._found).items()))


def _variables_named(source: str) -> set[str]:
    quoted = re.findall(r"[\"'](\w{3,})[\"']", source)
    names = {name.upper() for name in quoted if name.isupper() or "_" in name}
    names.update(re.findall(r"(?:\benv\.|\$\{?)([A-Z][A-Z0-9_]{2,})", source))  # JavaScript and the shell
    if "BaseSettings" in source:  # pydantic-settings reads a variable for each field, perhaps behind a prefix.
        prefixes = ["", *re.findall(r"env_prefix\W+(\w+)", source)]
        names.update((prefix + field).upper() for prefix in prefixes for field in re.findall(r"(?m)^ +(\w+):", source))
    return names


def is_skipped(name: str) -> bool:
    return (name.startswith(".") and name != ".." and not name.startswith(".env")) or name in _SKIPPED_FOLDERS


def _source_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [] if "pyvenv.cfg" in files else [name for name in folders if not is_skipped(name)]
        yield from (Path(parent, name) for name in files if name.endswith(_SOURCE_SUFFIXES))


def policy_version(sources: Sources) -> str:
    return digest({name: version for name, version in sources.items() if name[1:] not in ENDPOINT_VARIABLES})


def changed(before: Sources, now: Sources, folder: Path) -> list[str]:
    """The names that differ. `before` may hold files that the agent read later than on import."""
    names = []
    for name in sorted(before.keys() | now.keys()):
        if before.get(name, "") is not None and now.get(name, "") is not None:
            present = now.get(name) if name in now or name.startswith("$") else file_digest(folder / name)
            if present != before.get(name):
                names.append(name)
    return names
