"""Finding credentials that have no shape of their own, by the name before them or their place in a URL or command.

These are hidden in storage, but are too loose to call a leak: "password: required1" is no secret.
"""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from trapline.trace.spelling import pattern
from trapline.trace.values import parse_json

MIN_LENGTH = 6
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def _after(word: str, *starts: str) -> str:
    return "|".join(f"(?<={start}{word})|(?<={start}[ _-]{word})" for start in starts)


# These read lower-case text. Each is under the literal that it begins with, for speed.
_NAMES = {
    "passw": r"passw(?:or)?d",
    "passphrase": r"passphrase",
    "pass": r"pass(?<=[_-]pass)",
    "pwd": r"pwd(?<!oldpwd)",
    "key": rf"key(?:{_after('key', 'api', 'secret', 'access', 'private')}|(?<=accountkey)|(?<=[?&]key))",
    "secret": r"secret(?<!\[secret)",
    "token": (
        rf"token(?:{_after('token', 'access', 'auth', 'refresh', 'api', 'session')}|(?<![a-z]token))"
        rf"(?!{_after('token', 'page', 'next', 'continuation', 'pagination', 'cursor', 'sync')})"
    ),
    "authorization": r"authorization",
    "cookie": r"cookie",
    "sig": r"sig(?:(?<=[?&]sig)(?:nature)?|(?<=amz-sig)nature|(?<=goog-sig)nature)",
}
# What people choose themselves, which may be a plain word or hold any punctuation.
_CHOSEN = ("passw", "passphrase", "pwd")
_SCHEMA_VALUE = r"""\{[^{}]{0,400}?["'](?:default|example|const|value)\\*+["']\s*+:\s*+"""
_LINK = (
    r"""(?:(?:\\*+["']\]?|[*`]{1,2})?\s*+(?P<sign>:=|=>|:|=(?!=))(?:\*\*(?=\s))?\s*+"""
    rf"""(?:{_SCHEMA_VALUE}(?=\\*+["']))?"""
    r"""|(?P<tag>(?: [\w:]{1,32}=[^\s<>]{1,200}+){0,4}>)\s*+"""
    r"""|[*`]{0,2} *+(?P<cell>\|) *+| (?P<verb>is|was):? ++|(?P<flag> ++)(?!-))"""
)
# The backslashes before a quote show how deep it is nested, so a string ends at a quote with just as many.
_QUOTED = r"""(\\*+["'`])(?![\s,)\]}])([^\n]{0,4096}?)(?<!\\)\1"""
_OPENING = r"""(?:\\*+["'`]|\*\*)?+"""
_WORD = _OPENING + r"""([^\s"'`\\&,;<|\[\]{}]++)"""
_CHOSEN_WORD = _OPENING + r"""(?![\[{])((?:(?![&;,][\w -]{1,30}=|</|<br)[^\s"'`\\])++)"""
_TOKEN = r"((?=[a-z]*+[\d_=-]|[a-z]{20})[\w.~+/=-]{8,})"
_PLACES = {
    "@": (
        r"""://(?!git@)([^/\s?#"'\\]{1,500}(?=@)"""
        r"""|[\w.%-]{0,64}+:(?!\d++[/?#])[^\s@"'\\]{1,200}+(?=@[\w\[]))"""
    ),
    "bearer ": f"bearer ++{_TOKEN}",
    "authorization": rf"""authorization[\\"'\]]*+\s*+[:=]\s*+[\\"']*+(?:basic|token|(?:api-?)?key|bot) ++{_TOKEN}""",
    "cookie:": r"""cookie: *+([\w.-]{1,64}+=[^\s"'\\;]*+(?:; ?[\w.-]{1,64}+=[^\s"'\\;]*+)++)""",
    "curl ": r"""-(?<=\s-)(?:u ?|-user[ =])[\\"']*+[^\s:"']{0,64}+:(?!\$)([^\s"'\\]{4,})""",
}
_NO_VALUE = (
    r"(?i:string|integer|number|boolean|object|secret(?:str)?|required|optional|missing|invalid|incorrect|correct"
    r"|expired|changed|updated|unchanged|hidden|redacted|unknown|undefined|provided|enabled|disabled|password"
    r"|description|[*x.•]+)|\$\{.*|\$[A-Z_]+|<[\w -]+>"
)
_CODE = r"(?i:https?://|www\.).*|(?i:(?:self|this|args|os|config|settings|request|process)\.[a-z_.]+|[a-z_.]*passw[a-z_]*)|[A-Za-z_.]+[(\[]\W*"
_PROSE = r"[A-Z]?[a-z]{1,19}|[A-Z]{1,15}"


class Found(NamedTuple):
    start: int
    end: int
    value: str
    """Without the escapes of the string that it is in."""
    chosen: bool = False


def found_in(text: str) -> list[Found]:
    """In order, and without overlaps."""
    lowered = text.lower() if text.isascii() else text.translate(_LOWER)
    found = [
        Found(*match.span(1), text[match.start(1) : match.end(1)])
        for sign in filter(lowered.__contains__, _PLACES)
        for match in pattern(_PLACES[sign]).finditer(lowered)
    ]
    for word in filter(lowered.__contains__, _NAMES):
        found += _after_name(text, lowered, word)
    kept: list[Found] = []
    for item in sorted(found, key=lambda item: (item.start, -item.end)):
        if not kept or item.start >= kept[-1].end:
            kept.append(item)
    return kept


def _after_name(text: str, lowered: str, word: str) -> Iterator[Found]:
    at, search, chosen = 0, pattern(_NAMES[word] + _LINK).search, word in _CHOSEN
    while link := search(lowered, at):
        at = link.end()
        if link["flag"] and not pattern(r"--[\w-]*\Z").search(lowered, max(0, link.start() - 24), link.start()):
            continue
        if link["tag"]:
            is_opening = pattern(r"<[\w:-]*\Z").search(lowered, max(0, link.start() - 32), link.start())
            if element := is_opening and pattern(r"([^<\n]{1,4096}+)\s*+</").match(text, at):
                value = element[1].rstrip()
                yield from [Found(at, at + len(value), value, chosen)] * is_value(value)
        elif quoted := pattern(_QUOTED).match(text, at):
            value = _unquoted(quoted[2], quoted[1])
            is_scheme = pattern(r"(?i)(?:bearer|basic|token) \S+").fullmatch(value)  # Its token is found alone.
            if is_value(value) and not (is_scheme and word == "authorization") and (chosen or not is_prose(value)):
                yield Found(*quoted.span(2), value, chosen)
                at = quoted.end()
        elif bare := pattern(_CHOSEN_WORD if chosen else _WORD).match(text, at):
            value, at = bare[1].rstrip(".,;:]}*|" + ")" * ("(" not in bare[1])), bare.end()
            is_path = word == "pwd" and value.startswith("/")
            if is_value(value) and not is_path and _is_meant(value, link, text, at, chosen=chosen):
                yield Found(bare.start(1), bare.start(1) + len(value), value, chosen)
            else:
                at = max(link.end(), at - 32)  # Another name may end it, as in "password: password: X".


def _is_meant(value: str, link: re.Match[str], text: str, end: int, *, chosen: bool) -> bool:
    """Whether a value without quotes is more than the next word of a sentence, a link, or a name in code."""
    if pattern(_CODE).fullmatch(value):
        return False
    if link["verb"] or link["cell"]:
        return not pattern(r"[^\W\d_][a-z]*+(?:[-/_][a-z]++)*+|[A-Z]{1,15}").fullmatch(value)
    if not is_prose(value):
        return True
    ends = text[end - 1] in ",;" or pattern(r"""[ \t]*+(?:[\r\n\\"'`<]|\Z)""").match(text, end)
    return chosen and bool(link["sign"] != ":" or ends)


def _unquoted(value: str, quote: str) -> str:
    for _ in range(len(quote).bit_length() if "\\" in value else 0):
        value = parse_json('"' + value.replace("\\'", "'") + '"') or value
    return value


def is_value(value: str) -> bool:
    return len(value) >= MIN_LENGTH and not is_placeholder(value)


def is_placeholder(value: str) -> bool:
    return pattern(_NO_VALUE).fullmatch(value) is not None


def is_prose(value: str) -> bool:
    return pattern(rf"(?:{_PROSE})(?:[ .](?:{_PROSE}))*+\.?").fullmatch(value) is not None


@lru_cache(maxsize=1024)
def field_kind(name: str) -> bool | None:
    """None unless a field of this name holds a credential, and then whether it is one that people choose."""
    lowered = name[-40:].lower()
    words = (word for word in filter(lowered.__contains__, _NAMES) if pattern(_NAMES[word] + r"\Z").search(lowered))
    return next((word in _CHOSEN for word in words), None)
