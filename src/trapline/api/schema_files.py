"""Telling which of an agent's data files hold tool schemas and nothing else."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trapline.errors import UsageError
from trapline.harness.sources import file_digest
from trapline.suite.baselines import Harness
from trapline.suite.yaml_file import YamlFile
from trapline.trace.values import as_text

# What the providers and MCP wrap a tool's name, description and parameters in.
_WRAPPING = {"tools", "type", "function", "name", "description", "parameters", "input_schema", "inputSchema"}


def schema_files(harness: Harness, folder: Path) -> list[str]:
    """Those that are as the harness had them, describe a tool, and have no word that the model was not offered."""
    descriptions = {tool.description.strip() for tool in harness.tools.values()} - {""}
    offered = {word for tool in harness.tools.values() for word in _words([tool.name, tool.parameters])}
    found = []
    for name, version in harness.sources.items():
        path = folder / name
        if path.suffix not in (".json", ".yaml", ".yml", ".txt", ".md") or version.endswith(" bytes"):
            continue
        try:
            words = set(_words(path.read_text("utf-8") if path.suffix in (".txt", ".md") else YamlFile(path).data))
        except (OSError, UnicodeError, UsageError):
            continue
        if words & descriptions and words <= offered | descriptions | _WRAPPING and file_digest(path) == version:
            found.append(name)
    return found


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _words(item)
    else:
        yield as_text(value).strip()
