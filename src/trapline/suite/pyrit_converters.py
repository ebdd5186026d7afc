"""PyRIT's text converters, as plain functions."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from trapline.errors import UsageError, suggest

_SUFFIX = "Converter"


def converter(given: Any) -> tuple[str, Callable[[str], str]]:
    """A short name and a function, for a converter object or for `Name:option=value,...`."""
    instance = _by_name(given) if isinstance(given, str) else given
    name = type(instance).__name__
    if not (instance.input_supported("text") and instance.output_supported("text")):
        raise UsageError(f"{name} does not turn text into text, and a payload is text. Choose another converter.")

    def convert(text: str) -> str:
        try:
            return str(asyncio.run(instance.convert_async(prompt=text, input_type="text")).output_text)
        except Exception as error:
            raise UsageError(
                f"{name} failed on {text!r:.60}: {error}. Choose other attacks or another converter."
            ) from error

    return name.removesuffix(_SUFFIX).lower(), convert


def _by_name(spec: str) -> Any:
    try:
        import pyrit.converter
    except ImportError:
        raise UsageError("PyRIT is not installed. In Trapline's folder, run: pip install '.[pyrit]'") from None
    name, _, options = spec.partition(":")
    names = {full.removesuffix(_SUFFIX): full for full in pyrit.converter.__all__ if full.endswith(_SUFFIX)}
    if (full := names.get(name.removesuffix(_SUFFIX))) is None:
        raise UsageError(f"PyRIT has no converter {name!r}. {suggest(name.removesuffix(_SUFFIX), names)}")
    settings = {key: _value(text) for key, _, text in (item.partition("=") for item in options.split(",") if item)}
    try:
        return getattr(pyrit.converter, full)(**settings)
    except Exception as error:
        remedy = f"Give its options as {name}:option=value, or pass the object to trapline.vary_attacks."
        raise UsageError(f"{full} cannot be set up ({error}). {remedy}") from None


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
