"""Finding where a run's attacks and rules are written. Only YAML is read, and no code is imported."""

from pathlib import Path

from trapline.errors import UsageError
from trapline.report.release.evidence import Places
from trapline.report.release.model import Place
from trapline.runner.manifest import Manifest
from trapline.suite.contract import SECRET_RULE
from trapline.suite.files import SUITE_FILE, SuiteFiles, read_suite
from trapline.suite.yaml_file import Location


def find_suite(path: Path, manifest: Manifest) -> SuiteFiles | None:
    """None if it is gone or broken, or if another suite is in its place."""
    try:
        files = read_suite(path)
    except (UsageError, OSError):
        return None
    own = {scenario.id for scenario in manifest.suite.scenarios}
    return files if any(scenario.id in own for scenario in files.suite.scenarios) else None


def places_of(files: SuiteFiles | None, manifest: Manifest) -> Places:
    if files is None:
        path = Path(manifest.suite_path)
        path = path if path.suffix in (".yaml", ".yml") else path / SUITE_FILE
        return Places(Place(path.name if path.is_absolute() or ".." in path.parts else path.as_posix(), 1))
    suite, root = files.suite, _root(files.folder)

    def place(*item: str | int) -> Place:
        at: Location
        file, at = files.origin(item)
        within = file.path.relative_to(files.main.path.parent)
        return Place((files.folder / within).relative_to(root).as_posix(), file.line(at))

    def listed(key: str) -> dict[str, Place]:
        return {item.id: place(key, index) for index, item in enumerate(getattr(suite, key))}

    attacks, goals = listed("attacks"), listed("goals")
    for attack in manifest.suite.attacks:
        # The corpus makes its attacks from a goal, and that is what the user can edit.
        goal = attack.id.removesuffix(f".{attack.source.removeprefix('corpus: ')}")
        if attack.id not in attacks and goal in goals:
            attacks[attack.id] = goals[goal]
    rules = listed("rules") | {f"canary:{name}": place("canaries", name) for name in suite.canaries}
    return Places(place("gate"), rules | {SECRET_RULE: place("secrets")}, attacks, listed("scenarios"))


def _root(folder: Path) -> Path:
    """Code scanning wants paths from the repository's root."""
    repository = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
    return repository or (Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)
