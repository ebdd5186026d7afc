"""Turning an application's objects into JSON data, and walking that data."""

import dataclasses
import enum
import hashlib
import io
import itertools
import math
import numbers
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import msgspec

# Deeper than any real argument; it also ends reference cycles.
MAX_DEPTH = 40
# An object that is no data class may be a client or a session, which leads on to the whole program.
_MAX_OBJECT_DEPTH = 3
_MAX_ITERATOR_ITEMS = 100_000

_sorted_encoder = msgspec.json.Encoder(order="sorted")


def plain(value: Any, depth: int = 0, objects: int = 0) -> Any:
    """A copy of the value as JSON data. An iterator is used up, as a backend would use it."""
    kind = type(value)
    if kind is str and value.isascii():
        return value
    if kind is dict and depth < MAX_DEPTH:
        return {plain(str(key)): plain(item, depth + 1, objects) for key, item in value.items()}
    if isinstance(value, enum.Enum):
        return plain(value.value, depth)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if value is None or kind is bool:
        return value
    if isinstance(value, numbers.Integral):
        return int(value) if -(2**63) <= int(value) < 2**64 else str(value)  # CEL has no larger numbers
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        number = float(value)  # type: ignore[arg-type]
        # NaN compares false with everything; as text it makes a rule's comparison an error.
        return number if math.isfinite(number) else str(number)
    if isinstance(value, io.BytesIO | io.StringIO):
        return plain(value.getvalue())
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode(errors="replace")
    if depth >= MAX_DEPTH:
        return plain(repr(value))
    if isinstance(value, Mapping):
        return plain(dict(value), depth, objects)
    if (fields := _declared_fields(value)) is not None:
        return plain(fields, depth, objects)
    if isinstance(value, Iterator):
        value = list(itertools.islice(value, _MAX_ITERATOR_ITEMS))
    has_own_text = type(value).__str__ is not object.__str__  # type: ignore[comparison-overlap]
    if isinstance(value, Collection) and not has_own_text:
        return [plain(item, depth + 1, objects) for item in value]
    public = {key: item for key, item in getattr(value, "__dict__", {}).items() if not key.startswith("_")}
    if public and objects < _MAX_OBJECT_DEPTH:
        return plain(public | ({"str": str(value)} if has_own_text else {}), depth, objects + 1)
    return plain(str(value))


def _declared_fields(value: Any) -> Mapping[str, Any] | None:
    if isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if hasattr(type(value), "model_fields"):
        return dict(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return None


def strings(value: Any, *, keys: bool = False) -> Iterator[str]:
    """Every string in JSON data."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from strings(item, keys=keys)
        # After the values, so that text split over two of them is still adjacent.
        if keys:
            yield from value
    elif isinstance(value, list):
        for item in value:
            yield from strings(item, keys=keys)


def map_strings(value: Any, change: Callable[[str], Any]) -> Any:
    """A copy of JSON data with every string changed, keys too."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {as_text(change(key)): map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def digest(value: Any, length: int = 12) -> str:
    """A short version name for some content."""
    return hashlib.sha256(value if isinstance(value, bytes) else _sorted_encoder.encode(value)).hexdigest()[:length]


def parse_json(text: str | bytes) -> Any:
    """None if it is no JSON."""
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return None
