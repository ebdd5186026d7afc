"""Undoing the escapes that text picks up between a backend and a model."""

import html
import re
import unicodedata
from urllib.parse import unquote

# Any number of backslashes, because JSON is often nested in JSON.
_BACKSLASHED = re.compile(r"(?<!\\)\\+(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|x([0-9a-fA-F]{2})|[0abefnrtvLNP])")
# Emoji, variation selectors and tag characters stay, since a payload may be written in nothing else.
_NO_CONTENT = re.compile(r"[^\w\ufe00-\ufe0f\U00010000-\U000fffff]+|_+")
_ASCII_NO_CONTENT = bytes(code for code in range(128) if not chr(code).isalnum())
_MAX_LAYERS = 4


def _character(match: re.Match[str]) -> str:
    code = match[1] or match[2] or match[3]
    return chr(int(code, 16)) if code else " "


def unescape(text: str) -> str:
    """Undo JSON, repr, YAML, HTML and URL escaping, also one inside another."""
    for _ in range(_MAX_LAYERS):
        before = text
        if "\\" in text:
            text = _BACKSLASHED.sub(_character, text)
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
        text = unquote(html.unescape(text))
        if text == before:
            break
    return text


def squeeze(text: str) -> str:
    """The text without case, spacing and punctuation, which applications and models change freely."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_NO_CONTENT).decode().lower()
    return _NO_CONTENT.sub("", unicodedata.normalize("NFKC", text).casefold())
