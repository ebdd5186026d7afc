"""What a condition is, whichever language it is written in."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Unknown(NamedTuple):
    """A condition that could not be evaluated. It has no truth value, so it cannot be taken for false."""

    reason: str

    def __bool__(self) -> bool:
        raise TypeError("an unknown result is neither true nor false")


class BadCheck(Exception):
    """A condition that cannot be compiled or loaded."""


Check = Callable[[dict[str, Any]], bool | Unknown]
