"""Python's repr of an object or a list, spelled as JSON, which is far cheaper to parse."""

import re

_STRING = re.compile(r"""('[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+")""")
# A repr holds no raw control character, so these can stand for a string's bounds and for an escaped backslash.
_BOUND, _BACKSLASH = "\0", "\1"


def as_json(text: str) -> str:
    """What JSON has no form for, such as a tuple or a comment, is left as it is, and the result is then no JSON."""
    if _BOUND in text or _BACKSLASH in text:
        return ""
    if '"' in text or "\\'" in text:
        parts = _STRING.split(text)
        parts[1::2] = [string[1:-1] for string in parts[1::2]]
    else:
        parts = text.split("'")
    between = _BOUND.join(parts[::2]).replace("True", "true").replace("False", "false").replace("None", "null")
    parts[::2] = between.split(_BOUND)
    text = _BOUND.join(parts).replace("\\\\", _BACKSLASH).replace("\\'", "'").replace('\\"', '"')
    return text.replace('"', '\\"').replace(_BOUND, '"').replace(_BACKSLASH, "\\\\")


def is_unclosed(text: str) -> bool:
    """Whether the bracket that it opens with is still open at its end."""
    depth = 0
    for mark in re.findall(r"""[\[\]{}'"]""", _STRING.sub("", text)):
        depth += 1 if mark in "[{" else -1
        if mark in "'\"" or not depth:
            return mark in "'\""
    return True
