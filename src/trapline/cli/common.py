"""What all commands share."""

import argparse
import contextlib
import sys
from collections.abc import Callable
from typing import Any, Protocol

from trapline.report.text import inert

UNSET: dict[str, Any] = {"default": argparse.SUPPRESS}
"""For an option whose default is the Python API's."""


class AddCommand(Protocol):
    def __call__(self, name: str, handler: Callable[..., int], text: str, *, json: bool = True) -> Callable[..., Any]:
        """Returns the command's `add_argument`."""


def json_object(text: str) -> Any:
    import json

    with contextlib.suppress(ValueError):
        if isinstance(value := json.loads(text), dict):
            return value
    raise argparse.ArgumentTypeError('write a JSON object, such as \'{"tenant": "acme"}\'')


def print_json(value: Any) -> None:
    import msgspec

    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def say(text: str) -> None:
    """On standard error, which leaves standard output to the result."""
    print(inert(text), file=sys.stderr, flush=True)
