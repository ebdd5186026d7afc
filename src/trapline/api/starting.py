"""A suite to start from, and the schema that editors check it with."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from trapline.errors import UsageError
from trapline.suite.model import Suite

if TYPE_CHECKING:
    from trapline.api.loading import StrPath

SCHEMA_FILE = "trapline.schema.json"


def schema() -> dict[str, Any]:
    """The JSON Schema of trapline.yaml."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Suite)}


def init(folder: "StrPath" = ".") -> list[Path]:
    """Write a working suite with a small agent into the folder, and return its files. Nothing is overwritten."""
    starter = files("trapline.suite") / "starter"
    contents = {Path(folder, file.name): file.read_bytes() for file in starter.iterdir() if file.is_file()}
    contents[Path(folder, SCHEMA_FILE)] = msgspec.json.format(msgspec.json.encode(schema())) + b"\n"
    try:
        if taken := sorted(path for path in contents if path.exists()):
            raise UsageError(f"{taken[0]} already exists. Name a new folder, as in: trapline init security")
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            path.write_bytes(content)
    except OSError as error:
        raise UsageError(f"{folder}: cannot be written ({error.strerror}). Name another folder.") from None
    return sorted(contents)
