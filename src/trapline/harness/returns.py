"""Building what a backend would have returned or raised from the data in a scenario."""

import builtins
import collections.abc
import sys
import typing
from collections.abc import Callable
from types import FunctionType, NoneType, UnionType
from typing import Any, Literal, Union

import msgspec

_JSON_TYPES = (str, int, float, bool, list, dict, NoneType, object, Any, Ellipsis)
_STREAMS = (
    collections.abc.Iterator,
    collections.abc.Iterable,
    collections.abc.Generator,
    collections.abc.AsyncIterator,
    collections.abc.AsyncIterable,
    collections.abc.AsyncGenerator,
)


def return_type(function: FunctionType) -> Any:
    annotation = function.__annotations__.get("return", Any)
    try:
        # The return annotation alone: a parameter's may name a type that is imported only for type checkers.
        holder = type("holder", (), {"__annotations__": {"returns": annotation}})
        return typing.get_type_hints(holder, function.__globals__, function.__globals__)["returns"]
    except (NameError, AttributeError, TypeError):
        return Any


def kind_of(annotation: Any) -> Literal["text", "data", "anything"]:
    options = set(typing.get_args(annotation)) if typing.get_origin(annotation) in (Union, UnionType) else {annotation}
    options.discard(NoneType)
    if options and options <= {str, bytes}:
        return "text"
    return "data" if options and options.isdisjoint({str, bytes, Any, object}) else "anything"


def builder(annotation: Any) -> Callable[[Any], Any]:
    if typing.get_origin(annotation) in _STREAMS:
        build_item = builder(next(iter(typing.get_args(annotation)), Any))
        return lambda items: iter([build_item(item) for item in items or ()])
    if _is_json(annotation):
        return lambda value: value
    if annotation is bytes:
        return lambda value: value if isinstance(value, bytes) else value.encode()
    return lambda value: msgspec.convert(value, annotation, strict=False, dec_hook=_build_object)


def shaped_like(value: Any, example: Any) -> Any:
    """Plain data in the types of a real result, which a function's annotation seldom gives in full."""
    if isinstance(example, tuple) and isinstance(value, list):
        examples = example if len(example) == len(value) else [next(iter(example), None)] * len(value)
        items = list(map(shaped_like, value, examples))
        return type(example)(*items) if hasattr(example, "_fields") else tuple(items)
    if isinstance(example, list) and isinstance(value, list):
        return [shaped_like(item, next(iter(example), None)) for item in value]
    if isinstance(example, dict) and isinstance(value, dict):
        return {key: shaped_like(item, example.get(key)) for key, item in value.items()}
    if isinstance(example, str | int | float | list | dict | NoneType) or value is None:
        return value
    return builder(type(example))(value)


def _is_json(annotation: Any) -> bool:
    origin = typing.get_origin(annotation)
    if origin is None:
        return annotation in _JSON_TYPES or typing.is_typeddict(annotation) or isinstance(annotation, typing.TypeVar)
    if origin in (tuple, set, frozenset):
        return False
    return origin is typing.Literal or all(map(_is_json, typing.get_args(annotation)))


def _build_object(kind: Any, value: Any) -> Any:
    if hasattr(kind, "model_validate"):
        return kind.model_validate(value)
    return kind(**value) if isinstance(value, dict) else kind(value)


def exception(text: str, function: FunctionType) -> Exception:
    """`KeyError: no such ticket` gives that class, if it is built in or the backend's module knows it."""
    name, _, message = text.partition(":")
    module = sys.modules.get(function.__module__)
    kind = getattr(module, name, None) or getattr(builtins, name, None)
    if isinstance(kind, type) and issubclass(kind, Exception):
        return kind(message.strip())
    return RuntimeError(text)
