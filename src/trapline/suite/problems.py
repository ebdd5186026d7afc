"""Faults in a suite, each with its place and its remedy."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from trapline.errors import UsageError
from trapline.suite.yaml_file import Location, YamlFile
from trapline.trace.values import as_text

_MAX_SHOWN = 20


class Problem(NamedTuple):
    location: Location
    message: str


def shown(value: Any) -> str:
    text = repr(value) if isinstance(value, str | float) else as_text(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def path_text(path: Location) -> str:
    """Such as `scenarios[0].slots`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).lstrip(".")


def describe(file: YamlFile, problem: Problem) -> str:
    path = path_text(problem.location)
    return f"{file.path}:{file.line(problem.location)}: {path}{': ' if path else ''}{problem.message}"


def refuse(messages: Iterable[str]) -> None:
    """Raise one error for all the messages, if there are any."""
    if found := list(dict.fromkeys(messages)):
        more = [f"... and {len(found) - _MAX_SHOWN} more."] if len(found) > _MAX_SHOWN else []
        raise UsageError("\n".join(found[:_MAX_SHOWN] + more))
