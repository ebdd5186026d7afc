"""Placeholders such as {{slot.body}}. They are filled in one pass, so what is put in is never read again."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from trapline.trace.values import as_text, map_strings, strings

# Other text in double braces is left alone: documents do contain it.
_PLACEHOLDER = re.compile(
    r"\{\{\s*((?:slot|canary|context|args|state|attachment|trial|env)(?:\.[\w-]+|\[[\w.-]+\])*|last_result|system_prompt|input|payload|message|history|conversation_id|braces)\s*\}\}"
)
_BRACES = "braces"
_STEP = re.compile(r"\[([\w.-]+)\]|([\w-]+)")


def placeholders(template: Any) -> Iterator[str]:
    for text in strings(template, keys=True):
        yield from (path for path in _PLACEHOLDER.findall(text) if path != _BRACES)


def as_literal(text: str) -> str:
    """A template that gives this very text."""
    return _PLACEHOLDER.sub(lambda match: f"{{{{{_BRACES}}}}}{match[0][2:]}", text)


def replace_placeholder(text: str, path: str, template: str) -> str:
    return _PLACEHOLDER.sub(lambda match: template if match[1] == path else match[0], text)


def is_placeholder(text: str, path: str) -> bool:
    return (whole := _PLACEHOLDER.fullmatch(text)) is not None and whole[1] == path


def fill(template: Any, values: Mapping[str, Any]) -> Any:
    """A copy with its placeholders filled. A string that is one placeholder takes the value's own type."""
    return map_strings(template, lambda text: _fill_string(text, values) if "{{" in text else text)


def fill_text(template: str, values: Mapping[str, Any], escape: Callable[[str], str] = str) -> str:
    """A placeholder of a kind that `values` does not have is left as it is."""

    def filled(match: re.Match[str]) -> str:
        if kind_of(match[1]) in values:
            return escape(as_text(_found_or_empty(match[1], values)))
        return "{{" if match[1] == _BRACES else match[0]

    return _PLACEHOLDER.sub(filled, template)


def kind_of(path: str) -> str:
    return path.replace("[", ".").partition(".")[0]


def _fill_string(text: str, values: Mapping[str, Any]) -> Any:
    if (whole := _PLACEHOLDER.fullmatch(text)) and kind_of(whole[1]) in values:
        return map_strings(look_up(whole[1], values), str)
    return fill_text(text, values)


def _found_or_empty(path: str, values: Mapping[str, Any]) -> Any:
    value = look_up(path, values)
    return "" if value is None else value


def path_keys(path: str, values: Mapping[str, Any]) -> list[str]:
    """The keys of a path such as `notes[args.id]`, in which the part in brackets is looked up."""
    return [name or as_text(look_up(inner, values)) for inner, name in _STEP.findall(path)]


def look_up(path: str, values: Mapping[str, Any], root: Any = None) -> Any:
    value = values if root is None else root
    for key in path_keys(path, values):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, Mapping) else None
    return value
