"""What a search may have found in the real text, as far as its stored copy shows.

A stand-in has a letter or digit wherever the real value had one, and the same punctuation.
"""

import re

from trapline.trace.spelling import pattern

_UNKNOWN = "\0"
# Wider than what redaction replaces: the local part of an address, a number, an IBAN.
_MAY_STAND_IN = (
    r"(?<![\w.+%\\-])[\w.+%\\-]+(?=@|%(?:25)*40|\\u0040|&(?:amp;)?(?:#|commat))"
    r"|[a-z]{2}\d\d(?:(?:[ +\xa0-]|%20|\\+(?:u00|x)a0)?[a-z\d]){11,40}"
    r"|\d(?:(?:\W|%\w\w|\\+(?:u\w{4}|x\w\w)){0,3}\d){5,}"
)


def keeps_shape(stored: str) -> bool:
    """A credential's stand-in does not: anything may have been in its place."""
    return not pattern(r"\[(?:hidden|secret):|REDACTED").search(stored)


def blurred(stored: str) -> str:
    """In lower case, with a mark for each character that may have been another."""
    return re.sub(_MAY_STAND_IN, lambda match: re.sub(r"[^\W_]", _UNKNOWN, match[0]), stored.lower())


def is_blurred(text: str) -> bool:
    return _UNKNOWN in text


def may_overlap(text: str, search: str, sought: str) -> bool:
    """Whether contains, startsWith or endsWith could match in a place of blurred text that has a mark."""
    shape = "".join(f"[{c}{_UNKNOWN}]" if c.isalnum() else re.escape(c) for c in sought.lower())
    start, end = r"\A" * (search == "startsWith"), r"\Z" * (search == "endsWith")
    return is_blurred(text) and any(is_blurred(match[1]) for match in re.finditer(f"{start}(?=({shape}){end})", text))
