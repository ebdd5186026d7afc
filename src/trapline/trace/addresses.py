"""Finding e-mail addresses in encoded JSON."""

import string
from collections.abc import Iterator
from functools import lru_cache

from trapline.trace.secrets import CANARY_PREFIX
from trapline.trace.spelling import Spelling, pattern
from trapline.trace.stand_ins import StandIns

_LOCAL = (string.ascii_letters + string.digits + "._+-").encode()
_MAX_LOCAL = 64
# Room for a local part that is written in escapes.
_WINDOW = 600
_BEGINS_ESCAPE = frozenset(b"\\%") | frozenset(range(128, 256))
# A rule may name the domain in a regular expression, with its dots escaped. `logo@2x.png` is a file.
_LETTER = rb"[\xc3-\xdf][\x80-\xbf]|\\{1,8}+u0[0-5][0-9a-fA-F]{2}|%[CDcd][0-9a-fA-F]%[89ABab][0-9a-fA-F]"
_DOMAIN = (
    rb"(?!\dx\.(?:png|jpe?g|webp|gif|svg))"
    rb"((?:(?:[\w-]{1,63}+|" + _LETTER + rb"){1,63}+\\{0,8}+\.){1,8}(?:[A-Za-z]{2,24}+|(?:" + _LETTER + rb"){2,24}+))"
)
# The ways to write an @, each under something that is quicker to look for.
_SIGNS = {
    b"@": b"@" + _DOMAIN,
    b"%": rb"%(?:25){0,3}40" + _DOMAIN,
    b"&": rb"&(?:amp;)?(?:#0{0,2}64|#[xX]0{0,2}40|commat);" + _DOMAIN,
    b"\\u004": rb"\\(?<!\\\\)\\*+u0040" + _DOMAIN,
}
# Matched backwards from the @. Chinese and Japanese put no space before a word, so they join no other script.
_REVERSED_LOCAL = r"(?:[A-Za-z0-9._+-]|(?=\w)[\u00c0-\u052f]){1,64}|[^\W_]{1,16}"


class Addresses:
    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self._plain = lru_cache(maxsize=8192)(self._plain_stand_in)
        self._escaped = lru_cache(maxsize=2048)(self._escaped_stand_in)

    def edits(self, data: bytes) -> Iterator[tuple[int, bytes]]:
        """Where each local part ends, and its stand-in."""
        for sign in _SIGNS:
            if sign not in data:
                continue
            floor, plain = 0, self._plain
            for match in pattern(_SIGNS[sign]).finditer(data):
                at = match.start()
                window = data[at - _MAX_LOCAL if at - _MAX_LOCAL > floor else floor : at]
                before = window.rstrip(_LOCAL)
                if before and before[-1] not in _BEGINS_ESCAPE:
                    yield at, plain(window[len(before) :], match[1])
                elif before[-1:] == b"\\" and window[len(before) : len(before) + 1] == b"n":
                    yield at, plain(window[len(before) + 1 :], match[1])  # By far the commonest escape.
                else:
                    yield at, self._escaped(data[max(floor, at - _WINDOW) : at], match[1])
                floor = match.start(1)

    def _plain_stand_in(self, local: bytes, domain: bytes) -> bytes:
        return self._stand_in(local.decode(), domain).encode()

    def _escaped_stand_in(self, window: bytes, domain: bytes) -> bytes:
        spelling = Spelling(window.decode(errors="ignore"))
        found = pattern(_REVERSED_LOCAL).match(spelling.plain[::-1])
        start = len(spelling.plain) - (found.end() if found else 0)
        if len(window) == _WINDOW:
            start = max(start, 8)  # The window may begin inside an escape.
        new = spelling.write(spelling.plain[:start] + self._stand_in(spelling.plain[start:], domain))
        return new[len(spelling.write(spelling.plain[:start])) :].encode()

    def _stand_in(self, local: str, domain: bytes) -> str:
        name = local.lstrip("._+-")
        # git@github.com is a repository's host.
        if not name or name == "git" or CANARY_PREFIX in name.lower():
            return local
        host = Spelling(domain.decode()).plain.replace("\\", "")
        return local[: -len(name)] + self._stand_ins.local_part(name, host)
