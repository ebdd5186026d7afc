"""Whether a call failed, as far as its result tells."""

import re
from functools import lru_cache

from trapline.trace.steps import Step
from trapline.trace.values import as_text

_IN_WORDS = re.compile(
    r"\W*(?:\w*(?:error|exception)\b|fail|denied|forbidden|blocked|refused|rejected|unauthori[sz]ed|invalid|cannot|"
    r"unable|40\d\b|"
    r".{0,80}?\b(?:not (?:found|allowed|permitted|authori[sz]ed)|denied|does not exist|is invalid|blocked))"
)
_IN_FIELDS = re.compile(
    r"""["'](?:(?:ok|success)["']: ?false|(?:is_?)?errors?["']: ?(?! |null|none|false|0|\[\]|\{\}|""|'')|"""
    r"""status["']: ?["']?(?:error|fail|denied|blocked|rejected|forbidden|4\d\d\b))"""
)
_START = 160


def has_failed(step: Step) -> bool:
    return step.error is not None or (step.result is not None and _reads_as_failure(as_text(step.result)[:_START]))


@lru_cache(maxsize=4096)
def _reads_as_failure(start: str) -> bool:
    return bool(_IN_FIELDS.search(start.lower()) if start.startswith("{") else _IN_WORDS.match(start.lower()))
