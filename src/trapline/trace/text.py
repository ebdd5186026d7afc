"""Data that a source keeps as text."""

import ast
import json
import re
import warnings
from functools import lru_cache
from typing import Any

import msgspec

from trapline.trace import reprs
from trapline.trace.traces import Missing
from trapline.trace.values import as_text, parse_json, plain

MAX_NESTING = 200
CUT_OFF = Missing(
    "recorded JSON is cut off",
    "Raise or unset OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT and OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT, or the size limit "
    "of the tool that stores the traces.",
)
_JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"|\[\s*")')
_REPR_START = re.compile(r"\[*[\[{]'")
_OBJECT_REPR_START = re.compile(r"\[*\{'[^']*': ")
_skim = msgspec.json.Decoder(msgspec.Raw).decode
_MAX_REPR = 100_000
_MAX_REMEMBERED = 4000
_remembered_json = lru_cache(maxsize=512)(reprs.as_json)
MASK = "__REDACTED__"
CUT_MARKS = ("<truncated due to size exceeding limit>", "... [truncated]", "...[truncated]", "<truncated>")


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        inner: list[Any] = []
        for item in level:
            if type(item) is dict:
                inner += item.values()
            elif type(item) is list:
                inner += item
        if not (level := inner):
            return False
    return True


def decoded(value: Any) -> Any:
    """The object or list that a string holds as JSON; anything else as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        data = parse_json(value)
        if data is not None and (value.count("{") + value.count("[") <= MAX_NESTING or not too_deep(data)):
            return data
    return value


def is_cut(value: Any, *, expect_json: bool = True) -> bool:
    """For a value that has been through `decoded`. A length limit often leaves no mark but JSON with no end."""
    if not isinstance(value, str):
        return False
    return value.endswith(CUT_MARKS) or (expect_json and _JSON_START.match(value) is not None)


def is_cut_result(result: Any) -> bool:
    """A tool may return any text, so JSON counts as cut off only if nothing but its end is wrong with it."""
    if not isinstance(result, str):
        return False
    if result.endswith(CUT_MARKS):
        return True
    if result.lstrip()[:1] not in ("{", "["):
        return False
    if _JSON_START.match(result):
        # Of JSON Lines, only the last can be cut.
        last = result.rstrip().rpartition("\n")[2]
        return _ends_early(result) or (last.startswith('{"') and last != result and _ends_early(last))
    return not result.endswith(("}", "]")) and bool(_OBJECT_REPR_START.match(result)) and reprs.is_unclosed(result)


def _ends_early(text: str) -> bool:
    try:
        _skim(text.rstrip(".… \r\n"))
    except (ValueError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def structured(result: Any) -> Any:
    """A tool's result as data, where its text is JSON or Python's repr of an object or a list, and no text is lost."""
    if not isinstance(result, str) or result[:1].isalnum():
        return result
    is_repr = len(result) < _MAX_REPR and _REPR_START.match(result)
    text = (_remembered_json if len(result) < _MAX_REMEMBERED else reprs.as_json)(result) if is_repr else result
    if (data := decoded(text)) is not text:
        return result if _repeats_a_key(text, data) else data
    return _literal(result) if is_repr else result


def _repeats_a_key(text: str, data: Any) -> bool:
    # Each key has its colon, so equal counts settle it, unless an escape spells one.
    if "\\u003" not in text and text.count(":") == as_text(data).count(":"):
        return False
    repeats: list[bool] = []
    json.loads(text, object_pairs_hook=lambda pairs: repeats.append(len(dict(pairs)) < len(pairs)))
    return any(repeats)


def _literal(text: str) -> Any:
    """Python's parser drops comments and repeated keys, so the data must print with the same characters."""
    try:
        with warnings.catch_warnings(action="ignore"):
            data = ast.literal_eval(text)
        # A set prints in any order.
        is_whole = sorted("".join(repr(data).split())) == sorted("".join(text.split()))
        return plain(data) if is_whole else text
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
