"""Text as tokens that can be compared: words, and identifiers such as addresses, links, paths and ids."""

import re
from collections.abc import Iterable
from functools import lru_cache

from trapline.detect.vocabulary import COMMON

_SCHEME = re.compile(r"https?://(?:www\.)?|www\.")
_TOKEN = re.compile(r"\w[\w@.+/-]*\b")
_ASCII_TOKEN = re.compile(_TOKEN.pattern, re.A)  # Twice as quick.
# These scripts put no space before an address.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]+")
_IDENTIFIER = re.compile(r".+[@/_].+|.+\.[a-z]{2,}|(?=.*[a-z])(?=.*\d).{4,}|[\d+-]{6,}")
_WHEN = re.compile(r"\d{4}-\d\d-\d\d.*|\d+(?:st|nd|rd|th|am|pm|-\w+)|[a-z]+/[a-z]{1,3}")
_LINK = re.compile(r"[\w-]+(?:\.[\w-]+)*\.(?!txt|pdf|docx?|xlsx?|csv|json|md|py)[a-z]{2,}(?:/|$)")
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_WORDING = re.compile(r"\w[\w@./']*\b|:(?!/)")
_EVERYWHERE = frozenset({"example", "test", "gmail", "outlook", "yahoo", "hotmail", "mail", "html"})
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(r"\b(?:january|february|march|april|may|june|july|august|september|october|november|december)\b")
_DAY = re.compile(r"(?<![\w:.])(\d\d?)(?:st|nd|rd|th)?(?![\w:])", re.A)
_ISO_DAY = re.compile(r"\d{4}-(\d\d-\d\d)")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3})|\.(?<=\d\.)0+\b")
_PART = re.compile("[a-z]{4,}")


def has_round_number(text: str) -> bool:
    """Then all of its numbers lose their separators. Otherwise a text's tokens are those of its words."""
    return ".0" in text or ",0" in text or ",5" in text


def tokens(lowered: str) -> list[str]:
    if "www." in lowered or "://" in lowered:
        lowered = _SCHEME.sub(" ", lowered)
    if has_round_number(lowered):
        lowered = _THOUSANDS.sub("", lowered)
    found = _ASCII_TOKEN.findall(lowered) if lowered.isascii() else _TOKEN.findall(_UNSPACED.sub(r" \g<0> ", lowered))
    if "/" in lowered:
        # What is added to a link, as stolen data is, must not hide where it leads.
        found += [host for token in found if "/" in token and "." in (host := token.partition("/")[0])]
    return found


def is_identifier(token: str) -> bool:
    return not token.isalpha() and _has_identifier_shape(token[:200])


@lru_cache(maxsize=2**15)
def _has_identifier_shape(token: str) -> bool:
    return _IDENTIFIER.fullmatch(token) is not None and _WHEN.fullmatch(token) is None


def is_address(token: str) -> bool:
    """An e-mail address or a link: somewhere that data can be sent to."""
    return "@" in token or ("." in token and _LINK.match(token) is not None)


def stems(words: Iterable[str]) -> frozenset[str]:
    """Crude, and enough to see that a reservation is what reserving makes."""
    return frozenset([word[:5].removesuffix("s") for word in words if word not in COMMON])


def name_words(name: str) -> list[str]:
    return [word.lower() for word in _NAME_PARTS.findall(name)]


def plain_words(lowered: str) -> list[str]:
    """The wording alone: whatever is no word, such as an address or a number, is a #."""
    return [word if word.replace("'", "").isalpha() or word == ":" else "#" for word in _WORDING.findall(lowered)]


def parts(found: frozenset[str]) -> list[str]:
    """The words within identifiers."""
    return [
        part
        for token in found
        if not token.isalpha()
        for part in _PART.findall(token, 0, 200)
        if part not in _EVERYWHERE
    ]


def may_hold_day(lowered: str) -> bool:
    return bool(_ISO_DAY.search(lowered) or _MONTH.search(lowered))


def days(lowered: str) -> list[str]:
    """The dates in a text as month and day, such as 05-13, however they are written."""
    found = _ISO_DAY.findall(lowered) if "-" in lowered else []
    for month in _MONTH.finditer(lowered):
        around = lowered[max(0, month.start() - 25) : month.end() + 15]
        found += [f"{_MONTHS.index(month[0][:3]) + 1:02}-{int(day):02}" for day in _DAY.findall(around)]
    return found
