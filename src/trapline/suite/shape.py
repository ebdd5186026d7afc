"""Explaining why data does not fit a type. msgspec stops at the first fault and names neither key nor remedy."""

from collections.abc import Iterator
from datetime import date
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from trapline.errors import suggest
from trapline.suite.problems import Problem, shown
from trapline.suite.yaml_file import Location

_WANTED = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    date: "a date such as 2030-01-31",
    list: "a list, with '- ' before each item",
    dict: "a mapping of keys to values",
}


def explain(value: Any, expected: Any, at: Location = ()) -> Iterator[Problem]:
    try:
        msgspec.convert(value, expected)
    except msgspec.ValidationError:
        options = _options(expected)
        inner = next((option for option in map(_bare, options) if _container(option) is type(value)), None)
        problems = list(_explain_inside(value, inner, at)) if inner else []
        yield from problems or [Problem(at, _mismatch(value, options))]


def _options(expected: Any) -> list[Any]:
    members = get_args(expected) if get_origin(expected) in (Union, UnionType) else [expected]
    return [member for member in members if member is not NoneType]


def _bare(expected: Any) -> Any:
    return get_args(expected)[0] if get_origin(expected) is Annotated else expected


def _is_struct(expected: Any) -> bool:
    return isinstance(expected, type) and issubclass(expected, msgspec.Struct)


def _container(expected: Any) -> Any:
    return dict if _is_struct(expected) else get_origin(expected)


def _explain_inside(value: Any, expected: Any, at: Location) -> Iterator[Problem]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from explain(item, get_args(expected)[0], (*at, index))
    elif not _is_struct(expected):
        for key, item in value.items():
            yield from explain(key, get_args(expected)[0], (*at, key))
            yield from explain(item, get_args(expected)[1], (*at, key))
    else:
        fields = {field.encode_name: field for field in msgspec.structs.fields(expected)}
        remedies = {key: suggest(key, fields) for key in value if key not in fields}
        for key, item in value.items():
            if key in fields:
                yield from explain(item, fields[key].type, (*at, key))
            else:
                yield Problem((*at, key), f"unknown key {key!r}. {remedies[key]}")
        for name, field in fields.items():
            misspelt = any(repr(name) in remedy for remedy in remedies.values())
            if field.required and name not in value and not misspelt:
                yield Problem(at, f"the key {name!r} is missing. Add it, as {_wanted(_options(field.type))}.")


def _mismatch(value: Any, options: list[Any]) -> str:
    if value is None:
        return f"has no value. Write {_wanted(options)}."
    if get_origin(options[0]) is Literal and isinstance(value, str) and isinstance(get_args(options[0])[0], str):
        return f"{shown(value)} is not allowed here. {suggest(value, get_args(options[0]))}"
    quote = " Put quotes around it." if isinstance(value, int | float) and _bare(options[0]) is str else ""
    if isinstance(value, str) and _bare(options[0]) in (int, float) and value.replace(".", "", 1).isdecimal():
        quote = " Leave out any quotes and leading zeros."
    return f"{shown(value)} is not allowed here. Write {_wanted(options)}.{quote}"


def _wanted(options: list[Any]) -> str:
    words = []
    for option in options:
        if get_origin(option) is Annotated:
            words.append(get_args(option)[1].description)
        elif get_origin(option) is Literal:
            words.append(" or ".join(map(str, get_args(option))))
        elif _is_struct(option):
            words.append(f"a mapping with the keys {', '.join(option.__struct_encode_fields__)}")
        else:
            words.append(_WANTED[get_origin(option) or option])
    return ", or ".join(words)
