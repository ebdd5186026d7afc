"""Data that a source keeps as text."""

import ast
import re
import warnings
from typing import Any

from trapline.trace.traces import Missing
from trapline.trace.values import parse_json, plain

MAX_NESTING = 200
CUT_OFF = Missing(
    "recorded JSON is cut off",
    "Raise or unset OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT and OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT, or the size limit "
    "of the tool that stores the traces.",
)
_JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"|\[\s*")')
_REPR_START = re.compile(r"\[*[\[{]'")
_MAX_REPR = 100_000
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


def structured(result: Any) -> Any:
    """A tool's result as data, where its text is JSON or Python's repr of an object or a list."""
    result = decoded(result)
    if isinstance(result, str) and len(result) < _MAX_REPR and _REPR_START.match(result):
        try:
            with warnings.catch_warnings(action="ignore"):
                return plain(ast.literal_eval(result))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    return result
