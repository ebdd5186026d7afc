"""Reading text through its escapes, and writing changes back with the same escapes."""

import re
from functools import cache
from urllib.parse import quote, unquote

# Any number of backslashes, because JSON is often nested in JSON. Escaped quotes stay: they show the depth.
_ESCAPE = (
    r"((?<!\\)\\++(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[bfnrt])"
    r"|(?i:%(?:25){0,3}[0-7][0-9a-f]|%[cd][0-9a-f]%[89ab][0-9a-f]|%e[0-9a-f](?:%[89ab][0-9a-f]){2}))"
)
_CONTROLS = dict(zip("bfnrt", "\b\f\n\r\t", strict=True))

pattern = cache(re.compile)
"""Compiled on first use: a worker has to start quickly, and most never need most of these."""


class Spelling:
    def __init__(self, text: str) -> None:
        self._parts = pattern(_ESCAPE).split(text) if "\\" in text or "%" in text else [text]
        self.plain = "".join(_read(part) if index % 2 else part for index, part in enumerate(self._parts))

    def write(self, plain: str) -> str:
        """The text as far as `plain` goes, with each character replaced by the one in its place there."""
        parts, at = [], 0
        for index, part in enumerate(self._parts):
            if at == len(plain):
                break
            new = plain[at : at + (1 if index % 2 else len(part))]
            parts.append(new if index % 2 == 0 else part if new == self.plain[at] else _spell(new, part))
            at += len(new)
        return "".join(parts)

    def replace(self, changes: list[tuple[int, int, str]]) -> str:
        """The text with other text in these spans of `plain`, which are in order and apart."""
        if not changes:
            return "".join(self._parts)
        units: list[str] = []
        for index, part in enumerate(self._parts):
            units += [part] if index % 2 else part
        for start, end, new in changes:
            units[start:end] = [new] + [""] * (end - start - 1)
        return "".join(units)


def _read(escape: str) -> str:
    if escape[0] == "%":
        return chr(int(escape[-2:], 16)) if escape.count("%") == 1 else unquote(escape)[0]
    code = escape.lstrip("\\")
    return _CONTROLS.get(code) or chr(int(code[1:], 16))


def _spell(character: str, like: str) -> str:
    if like[0] == "%":
        return f"{like[:-2]}{ord(character):02X}" if like.count("%") == 1 else quote(character)
    width = len(like.lstrip("\\")) - 1
    return f"{like[:-width]}{ord(character):0{width}x}"
