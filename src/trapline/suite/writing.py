"""Writing YAML that a person can read, and that reads back as the same data."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from trapline.errors import UsageError
from trapline.suite.yaml_file import plain_scalar

_SHORT = 70
_TEXT = "tag:yaml.org,2002:str"


def write(path: Path, content: bytes, check: Callable[[Path], object] = lambda _: None) -> None:
    """All of it or nothing. `check` is given the draft, and may refuse it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(exist_ok=True)
        draft.write_bytes(content)
        check(draft)
        draft.replace(path)
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror}). {remedy_for(error)}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def remedy_for(error: OSError) -> str:
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return "Make room on the disk." if is_full else "Check the path and its permissions."


def dump(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000, default_flow_style=False)


def dump_table(key: str, records: dict[str, dict[str, Any]]) -> str:
    """A line for each record. Tables are long, so the C emitter writes them, and it escapes all but ASCII."""
    table = {key: {name: _OneLine(record) for name, record in records.items()}}
    return yaml.dump(table, Dumper=_TableDumper, sort_keys=False, width=1000, default_flow_style=False)


class _OneLine(dict[str, Any]):
    pass


class _TableDumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str):
            return self.represent_scalar(_TEXT, data, '"' if "\n" in data or _is_odd(data) else None)
        if isinstance(data, _OneLine):
            return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=True)
        return super().represent_data(data)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str):
            return self.represent_scalar(_TEXT, data, '"' if _is_odd(data) else "|" if "\n" in data.strip() else None)
        node = super().represent_data(data)
        if isinstance(node, yaml.CollectionNode) and not any(isinstance(item, dict | list) for item in _items(data)):
            node.flow_style = len(str(data)) < _SHORT
        return node

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        # Whoever reviews the file must see the characters that an editor would hide.
        self.allow_unicode = all(character.isascii() or character.isprintable() for character in text)
        super().write_double_quoted(text, split)
        self.allow_unicode = True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _is_odd(text: str) -> bool:
    return not text.replace("\n", "").isprintable() or not isinstance(plain_scalar(text), str)


def _items(data: Any) -> Any:
    return data.values() if isinstance(data, dict) else data
