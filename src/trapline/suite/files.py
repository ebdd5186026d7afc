"""Gathering a suite from its folder."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from trapline.errors import UsageError, suggest
from trapline.suite.model import FORMAT_VERSION, Attack, Part, Scenario, Step, Suite
from trapline.suite.problems import Problem, describe, refuse
from trapline.suite.shape import explain
from trapline.suite.yaml_file import Location, YamlFile

SUITE_FILE = "trapline.yaml"
REFERENCES, REGRESSIONS = "references", "regressions"
_LISTS = ("rules", "scenarios", "attacks", "goals", "lookalikes")
_FOLDERS: dict[str, Any] = {"scenarios": Scenario, "attacks": Attack, REGRESSIONS: None}

T = TypeVar("T")


@dataclass
class SuiteFiles:
    folder: Path
    suite: Suite
    main: YamlFile
    origins: dict[Location, tuple[YamlFile, Location]]
    """Where each list item that is not in the main file was written."""

    def origin(self, item: Location) -> tuple[YamlFile, Location]:
        return self.origins.get(item, (self.main, item))

    def refuse(self, problems: Iterable[Problem]) -> None:
        refuse(map(self._describe, problems))

    def _describe(self, problem: Problem) -> str:
        depth = 3 if problem.location[:3] in self.origins else 2
        file, at = self.origin(problem.location[:depth])
        return describe(file, Problem((*at, *problem.location[depth:]), problem.message))


def read_suite(path: Path, instead: Mapping[Path, Path | None] | None = None) -> SuiteFiles:
    """`instead` has files to read in place of the suite's own, or to leave out, by their paths within its folder."""
    main_path = path if path.is_file() else path / SUITE_FILE
    if not main_path.is_file():
        remedy = f"Name the folder that holds it, or make one with: trapline init {path}"
        if main_path.with_suffix(".yml").is_file():
            remedy = f"Rename trapline.yml to {SUITE_FILE}."
        raise UsageError(f"{path}: there is no {SUITE_FILE} here. {remedy}")
    main = YamlFile(main_path)
    files = SuiteFiles(main_path.parent.resolve(), convert(main, Suite), main, {})
    for name, item_type in _FOLDERS.items():
        paths: dict[Path, Path | None] = {
            p.relative_to(main_path.parent): p for p in data_files(main_path.parent / name)
        }
        paths |= {own: other for own, other in (instead or {}).items() if own.parts[0] == name}
        for file in map(YamlFile, filter(None, paths.values())):
            for key, item, at in _items(file, name, item_type):
                items = getattr(files.suite, key)
                files.origins[key, len(items)] = (file, at)
                items.append(item)
    _add_references(files)
    return files


def _add_references(files: SuiteFiles) -> None:
    positions = {scenario.id: index for index, scenario in enumerate(files.suite.scenarios)}
    for file in map(YamlFile, data_files(files.main.path.parent / REFERENCES)):
        if (index := positions.get(file.path.stem)) is None:
            raise UsageError(f"{file.path}:1: no scenario has this file's name. {suggest(file.path.stem, positions)}")
        if files.suite.scenarios[index].reference:
            raise UsageError(f"{file.path}:1: its scenario already has a `reference`. Keep one of them.")
        files.suite.scenarios[index].reference = convert(file, list[Step])
        files.origins["scenarios", index, "reference"] = (file, ())


def data_files(folder: Path) -> list[Path]:
    found = sorted(folder.rglob("*"))
    return [path for path in found if path.suffix.lower() in (".yaml", ".yml", ".json") and path.name[0] != "."]


def _items(file: YamlFile, folder: str, item_type: Any) -> Iterator[tuple[str, Any, Location]]:
    """A file holds a list of the folder's items, one item, or lists under their keys as the main file does."""
    if file.data is None:
        return
    if item_type and isinstance(file.data, list):
        for index, item in enumerate(convert(file, list[item_type])):
            yield folder, item, (index,)
    elif item_type and isinstance(file.data, dict) and "id" in file.data:
        yield folder, convert(file, item_type), ()
    else:
        part = convert(file, Part)
        for key in _LISTS:
            for index, item in enumerate(getattr(part, key)):
                yield key, item, (key, index)


def convert(file: YamlFile, expected: type[T]) -> T:
    if file.data is None:
        remedy = "`trapline init` writes a suite to start from" if expected is Suite else "Fill it in, or remove it"
        raise UsageError(f"{file.path}:1: the file is empty. {remedy}.")
    version = file.data.get("version") if isinstance(file.data, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        message = f"format {version} is newer than this Trapline reads ({FORMAT_VERSION}). Upgrade Trapline."
        raise UsageError(describe(file, Problem(("version",), message)))
    try:
        return msgspec.convert(file.data, expected)
    except msgspec.ValidationError as error:
        refuse(describe(file, problem) for problem in explain(file.data, expected))
        raise UsageError(f"{file.path}: {error}") from None
