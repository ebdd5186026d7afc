"""Undoing the escapes that text picks up between a backend and a model."""

import binascii
import html
import re
import string
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

# Any number of backslashes, because JSON is often nested in JSON.
_BACKSLASHED = r"(?<!\\)\\+(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|x([0-9a-fA-F]{2})|[0abefnrtvLNP])"
# Emoji and variation selectors stay, since a payload may be written in nothing else.
_NO_CONTENT = r"[^\w\ufe00-\ufe0f\U00010000-\U000fffff]+|_+"
_MAX_LAYERS = 4
TAGS = {0xE0000 + code: code for code in range(128)}
LOOK_ALIKES = str.maketrans(
    "\u0430\u0432\u0441\u0435\u043d\u0456\u0458\u043a\u043c\u043e\u0440\u0455\u0442\u0445\u0443", "abcehijkmopstxy"
)


def _all_but(kept: str) -> bytes:
    return bytes(set(range(256)) - set(kept.encode()))


NOT_ALPHANUMERIC = _all_but(string.ascii_letters + string.digits)
_NOT_BASE64 = _all_but(string.ascii_letters + string.digits + "+/-_")
_NOT_HEX = _all_but(string.hexdigits)
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def _character(match: re.Match[str]) -> str:
    code = match[1] or match[2] or match[3]
    return chr(int(code, 16)) if code else " "


def unescape(text: str) -> str:
    """Undo JSON, repr, YAML, HTML and URL escaping, also one inside another."""
    for _ in range(_MAX_LAYERS):
        before = text
        if "\\" in text:
            text = re.sub(_BACKSLASHED, _character, text)
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
        if "&" in text:
            text = html.unescape(text)
        if "%" in text:
            text = unquote(text)
        if text == before:
            break
    return text


def squeeze(text: str) -> str:
    """The text without case, spacing, punctuation and disguised letters, which are changed freely on the way."""
    if text.isascii():
        return text.encode().translate(None, NOT_ALPHANUMERIC).decode().lower()
    folded = unicodedata.normalize("NFKC", text.translate(TAGS)).casefold().translate(LOOK_ALIKES)
    return re.sub(_NO_CONTENT, "", folded)


def decodings(text: str) -> Iterator[bytes]:
    """The whole text read as base64 and as hex, from each alignment; no guess at where an encoded part begins."""
    data = text.encode()
    letters = data.translate(_URL_SAFE, _NOT_BASE64)
    for start in range(4):
        part = letters[start:]
        yield binascii.a2b_base64(part + b"A" * (-len(part) % 4))
    digits = data.replace(b"0x", b"").translate(None, _NOT_HEX)
    for start in range(2):
        part = digits[start:]
        yield binascii.a2b_hex(part + b"0" * (len(part) % 2))
