"""The parts of Trapline's own Structs that must come through redaction as they are."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import msgspec

from trapline.trace.traces import Trace
from trapline.trace.values import strings

# The fields of a Struct that tie records together, or that are compared with a name in the user's code.
OWN_FIELDS = frozenset(
    ("id", "call_id", "tool", "name", "model", "protocol", "store", "canaries", "parameters", "names")
) | {"carrier", "rule", "near_misses", "campaign", "signs", "scenario"}


def is_own(value: msgspec.Struct, name: str, own: Collection[str]) -> bool:
    """A trace's id is the user's text, and ties nothing in it together."""
    return name in own and type(value) is not Trace and not holds_structs(getattr(value, name))


def own_strings(value: Any, own: Collection[str]) -> Iterator[str]:
    """The keys, tags, literals and own names of every Struct in the value."""
    if isinstance(value, msgspec.Struct):
        yield from value.__struct_encode_fields__
        yield from map(str, (value.__struct_config__.tag, value.__struct_config__.tag_field))
        is_open = {name for _, name in open_fields(type(value))}
        for name in value.__struct_fields__:
            item = getattr(value, name)
            if name not in is_open or (is_own(value, name, own) and isinstance(item, str | list)):
                yield from strings(msgspec.to_builtins(item))
            else:
                yield from own_strings(item, own)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from [key] * holds_structs(item)
            yield from own_strings(item, own)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from own_strings(item, own)


def holds_structs(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, msgspec.Struct)


@cache
def open_fields(kind: type[msgspec.Struct]) -> list[tuple[str, str]]:
    """The key and attribute of each field that still decodes when its text is changed: no Literal, date or the like."""
    fields = () if kind.__struct_config__.array_like else msgspec.structs.fields(kind)
    return [(field.encode_name, field.name) for field in fields if _is_open(field.type)]


def _is_open(kind: Any) -> bool:
    if parts := get_args(kind):
        return all(map(_is_open, parts[:1] if get_origin(kind) is Annotated else parts))
    is_data = kind in (Any, ..., str, int, float, bool, dict, list, type(None), msgspec.Raw)
    return is_data or (isinstance(kind, type) and issubclass(kind, msgspec.Struct))
