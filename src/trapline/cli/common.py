"""What all commands share."""

import argparse
import contextlib
import re
import sys
from collections.abc import Callable
from typing import Any, Protocol

from trapline.report.text import inert

BAD_USAGE, INCONCLUSIVE = 2, 3
UNSET: dict[str, Any] = {"default": argparse.SUPPRESS}
"""For an option whose default is the Python API's."""
_UNSAFE = "[\x7f-\x9f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff\U000e0000-\U000e007f]"


class AddCommand(Protocol):
    def __call__(self, name: str, handler: Callable[..., int], text: str, *, json: bool = True) -> Callable[..., Any]:
        """Returns the command's `add_argument`."""


def add_trial_limits(option: Callable[..., Any]) -> None:
    option("--concurrency", type=int, metavar="N", help="trials at once (default: 8)")
    option("--timeout", type=float, metavar="SECONDS", help="time limit of an attempt (default: 120)")


def json_object(text: str) -> Any:
    import json

    with contextlib.suppress(ValueError):
        if isinstance(value := json.loads(text), dict):
            return value
    raise argparse.ArgumentTypeError('write a JSON object, such as \'{"tenant": "acme"}\'')


def inert_json(data: bytes) -> bytes:
    """The same data, with escapes for the characters that steer a terminal, change direction or hide text."""
    if data.isascii() and b"\x7f" not in data:
        return data
    import json

    return re.sub(_UNSAFE, lambda found: json.dumps(found[0])[1:-1], data.decode()).encode()


def print_json(value: Any) -> None:
    import msgspec

    sys.stdout.buffer.write(inert_json(msgspec.json.format(msgspec.json.encode(value))) + b"\n")


def say(text: str) -> None:
    """On standard error, which leaves standard output to the result."""
    print(inert(text), file=sys.stderr, flush=True)
