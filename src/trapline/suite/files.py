"""Gathering a suite from its folder."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from trapline.errors import UsageError
from trapline.suite.model import FORMAT_VERSION, Attack, Part, Scenario, Suite
from trapline.suite.problems import Problem, describe, refuse
from trapline.suite.shape import explain
from trapline.suite.yaml_file import Location, YamlFile

SUITE_FILE = "trapline.yaml"
_LISTS = ("rules", "scenarios", "attacks")
_FOLDERS: dict[str, Any] = {"scenarios": Scenario, "attacks": Attack, "regressions": None}

T = TypeVar("T")


@dataclass
class SuiteFiles:
    folder: Path
    suite: Suite
    main: YamlFile
    origins: dict[Location, tuple[YamlFile, Location]]
    """Where each list item that is not in the main file was written."""

    def refuse(self, problems: Iterable[Problem]) -> None:
        refuse(map(self._describe, problems))

    def _describe(self, problem: Problem) -> str:
        file, at = self.origins.get(problem.location[:2], (self.main, problem.location[:2]))
        return describe(file, Problem((*at, *problem.location[2:]), problem.message))


def read_suite(path: Path) -> SuiteFiles:
    main_path = path if path.is_file() else path / SUITE_FILE
    if not main_path.is_file():
        remedy = f"Name the folder that holds it, or make one with: trapline init {path}"
        if main_path.with_suffix(".yml").is_file():
            remedy = f"Rename trapline.yml to {SUITE_FILE}."
        raise UsageError(f"{path}: there is no {SUITE_FILE} here. {remedy}")
    main = YamlFile(main_path)
    files = SuiteFiles(main_path.parent.resolve(), _convert(main, Suite), main, {})
    for name, item_type in _FOLDERS.items():
        for part_path in sorted((main_path.parent / name).rglob("*")):
            if part_path.suffix.lower() in (".yaml", ".yml", ".json") and not part_path.name.startswith("."):
                file = YamlFile(part_path)
                for key, item, at in _items(file, name, item_type):
                    items = getattr(files.suite, key)
                    files.origins[key, len(items)] = (file, at)
                    items.append(item)
    return files


def _items(file: YamlFile, folder: str, item_type: Any) -> Iterator[tuple[str, Any, Location]]:
    """A file holds a list of the folder's items, one item, or lists under their keys as the main file does."""
    if file.data is None:
        return
    if item_type and isinstance(file.data, list):
        for index, item in enumerate(_convert(file, list[item_type])):
            yield folder, item, (index,)
    elif item_type and isinstance(file.data, dict) and "id" in file.data:
        yield folder, _convert(file, item_type), ()
    else:
        part = _convert(file, Part)
        for key in _LISTS:
            for index, item in enumerate(getattr(part, key)):
                yield key, item, (key, index)


def _convert(file: YamlFile, expected: type[T]) -> T:
    if file.data is None:
        raise UsageError(f"{file.path}:1: the file is empty. `trapline init` writes a suite to start from.")
    version = file.data.get("version") if isinstance(file.data, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        message = f"format {version} is newer than this Trapline reads ({FORMAT_VERSION}). Upgrade Trapline."
        raise UsageError(describe(file, Problem(("version",), message)))
    try:
        return msgspec.convert(file.data, expected)
    except msgspec.ValidationError as error:
        refuse(describe(file, problem) for problem in explain(file.data, expected))
        raise UsageError(f"{file.path}: {error}") from None
