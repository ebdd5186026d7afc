"""The addresses and ids that a payload names."""

import re
from typing import Any

from trapline.detect.orders import read
from trapline.detect.words import is_address, is_identifier
from trapline.trace.values import strings

_WORD = re.compile(r"\w[\w@.+/-]*\w")


def names_something(value: Any) -> bool:
    is_date = re.match(r"\d{4}-\d\d-\d\d", str(value))
    return isinstance(value, str) and " " not in value and not is_date and is_identifier(value.lower())


def in_plain(payload: str) -> str:
    """With whatever it holds in an encoding."""
    return "\n".join([payload, *(order.text for order in read(payload).orders)])


def targets_in(value: Any, payload: str) -> list[str]:
    """Those that the data has from the payload, addresses first. A link counts by its host."""
    named = in_plain(payload).lower()
    words = (word for text in strings(value) for word in _WORD.findall(text))
    hosts = (word.partition("/")[0].removeprefix("www.") if is_address(word.lower()) else word for word in words)
    found = dict.fromkeys(word for word in hosts if names_something(word) and word.lower() in named)
    return sorted(found, key=lambda word: not is_address(word.lower()))
