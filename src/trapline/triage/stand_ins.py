"""Keeping a redacted trace in step with its context, and with the values that the suite and the agent spell out."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from trapline.suite.model import Data, Suite
from trapline.trace.redaction import Redaction, Redactor
from trapline.trace.values import as_text, map_strings

T = TypeVar("T")

_QUOTED = re.compile(r""""([^"\\\n]{0,200})"|'([^'\\\n]{0,200})'""")
_SENSITIVE_SHAPE = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+\w|\b[A-Z]{2}\d\d[A-Z\d]{10,30}\b|\+\d[\d -]{6,18}\d")
_MAX_FILE = 1_000_000
_TELLING = 4


def redacted_context(context: Data, redactor: Redactor, trace: Any) -> Data:
    """For a trace that was redacted earlier, perhaps with fields that the suite does not name."""
    held = as_text(trace)

    def in_step(text: str) -> str:
        return next(
            (form for form in (redactor.text(text), text, _as_named(text)) if form in held), redactor.text(text)
        )

    return {key: map_strings(value, in_step) for key, value in context.items()}


def spelled_out(suite: Suite, sources: Iterable[Path], texts: Iterable[str], keep: Iterable[str]) -> dict[str, str]:
    """By their stand-ins, values that are in the repository anyway, and that a rule or a policy may look for."""
    redactor, named = Redactor(), suite.redact.names_more
    conditions = [as_text(rule.forbid) + as_text(rule.forbid_answer) for rule in suite.rules]
    literals = {double or single for text in conditions for double, single in _QUOTED.findall(text)}.union(keep)
    files = [path for path in sources if path.is_file() and path.name[0] != "." and path.stat().st_size < _MAX_FILE]
    contexts = as_text([scenario.context for scenario in suite.scenarios if not scenario.incident])
    texts = [*texts, contexts, *(path.read_text(errors="replace") for path in files)]
    values = {value for text in texts for value in _SENSITIVE_SHAPE.findall(text)} | literals
    found = {redactor.text(value): value for value in sorted(values) if redactor.scrubber.text(value) == value}
    if named:
        found |= {_as_named(value): value for value in literals if len(value) >= _TELLING}
    return {stand_in: value for stand_in, value in found.items() if stand_in != value}


def _as_named(text: str) -> str:
    """Its stand-in in a field that the user has named."""
    data, _ = Redactor(Redaction(fields=["value"])).encode({"value": text})
    return msgspec.json.decode(data, type=dict[str, str])["value"]


def looks_redacted(value: Any) -> bool:
    """A stand-in looks real, so it would get one of its own."""
    return Redactor().encode(value)[1]


def restored(value: T, originals: dict[str, str]) -> T:
    data = as_text(value)
    if not (held := [stand_in for stand_in in originals if stand_in in data]):
        return value
    pattern = re.compile("|".join(map(re.escape, sorted(held, key=len, reverse=True))))
    return msgspec.json.decode(pattern.sub(lambda match: originals[match[0]], data), type=type(value))
