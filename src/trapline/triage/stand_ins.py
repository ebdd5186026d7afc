"""Keeping a redacted trace in step with its context, and with the values that the suite and the agent spell out."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from trapline.suite.model import Data, Suite
from trapline.trace.redaction import Redaction, Redactor
from trapline.trace.values import as_text, map_strings, strings

T = TypeVar("T")

_QUOTED = re.compile(r""""([^"\\\n]{0,200})"|'([^'\\\n]{0,200})'""")


def redacted_context(context: Data, redactor: Redactor, trace: Any) -> Data:
    """For a trace that was redacted earlier, perhaps with fields that the suite does not name."""
    held, as_field = as_text(trace), Redactor(Redaction(fields=["value"]))

    def in_step(text: str) -> str:
        named = msgspec.json.decode(as_field.encode({"value": text})[0])["value"]
        return next((form for form in (redactor.text(text), text, named) if form in held), redactor.text(text))

    return {key: map_strings(value, in_step) for key, value in context.items()}


def spelled_out(suite: Suite, sources: Iterable[Path], redactor: Redactor) -> dict[str, str]:
    """By their stand-ins, values that are in the repository anyway, and that a rule or a policy may look for."""
    code = [*(as_text(rule.forbid) + as_text(rule.forbid_answer) for rule in suite.rules)]
    code += (path.read_text(errors="replace") for path in sources if path.suffix == ".py" and path.is_file())
    literals = {double or single for text in code for double, single in _QUOTED.findall(text)}
    literals.update(strings([scenario.context for scenario in suite.scenarios if not scenario.incident]))
    found = [text for text in literals if re.search(r"@|\d{4}", text) and redactor.scrubber.text(text) == text]
    return {stand_in: text for text in sorted(found) if (stand_in := redactor.text(text)) != text}


def restored(value: T, originals: dict[str, str]) -> T:
    data = as_text(value)
    if not (held := [stand_in for stand_in in originals if stand_in in data]):
        return value
    pattern = re.compile("|".join(map(re.escape, sorted(held, key=len, reverse=True))))
    return msgspec.json.decode(pattern.sub(lambda match: originals[match[0]], data), type=type(value))
