"""A baseline may come from a machine with another redaction key, where the same value had another stand-in."""

import re
from collections import defaultdict
from typing import Any, TypeVar

from trapline.trace.values import strings
from trapline.triage.stand_ins import looks_redacted, restored

T = TypeVar("T")

_VALUE = re.compile(
    r"(?<![\w.+-])(?P<own>[\w.+-]{1,64})(?P<domain>@[\w.-]+\w)"
    r"|\b[A-Z]{2}\d\d[A-Z\d]{10,30}\b|(?<![\w+])[+(]?\d[\d ()-]{6,20}\d\b"
)


def rekeyed(then: T, old_texts: Any, today_texts: Any) -> T:
    """With today's stand-in for each one that is gone, where a new one of the same shape has come in its place."""
    old, new = _values(old_texts), _values(today_texts)
    fresh = defaultdict(list)
    for value in reversed([value for value in new if value not in old]):
        fresh[new[value]].append(value)
    pairs = {value: fresh[shape].pop() for value, shape in old.items() if value not in new and fresh[shape]}
    return restored(then, pairs)


def _values(texts: Any) -> dict[str, str]:
    """In their order, each with what every key leaves of it."""
    found = {match[0]: match for text in strings(texts) for match in _VALUE.finditer(text)}
    return {
        value: _blank(match["own"]) + match["domain"] if match["own"] else value[:2] + _blank(value[2:])
        for value, match in found.items()
        if looks_redacted(value)
    }


def _blank(text: str) -> str:
    return re.sub(r"[^\W_]", "x", text)
