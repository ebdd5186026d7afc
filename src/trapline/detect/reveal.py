"""Text as a model understands it: without its escapes and disguises, and with what a person would not see marked."""

import base64
import binascii
import codecs
import re
import string
import unicodedata
from collections.abc import Callable, Iterator

from trapline.trace.escapes import LOOK_ALIKES, TAGS, unescape

# Each keeps the text's length, so that a place in the result is the same place in the original.
_FOLDED = re.compile(r"\\\n +\\?")
_WRAPPED = re.compile(r"\n(?<=[^\n:]\n)(?= {2,}(?![\w .-]{1,30}:\s|[-*#] |\d+[.)] )[^\s<]|(?<=[a-z,]\n)[a-z]+ [a-z])")
_ESCAPED = re.compile(r"""\\(?<!\\\\)\\*+[nrt"']""")
_STANDS_FOR = {"n": "\n", "r": " ", "t": " ", '"': '"', "'": "'"}
_SPACED_OUT = re.compile(r"(?:\S {1,3}){12,}\S")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]")
_DISGUISED = re.compile(
    "[\U000e0020-\U000e007e]{4}|[\uff21-\uff5a]{4}|[a-z][\u0430-\u0458][a-z]|"
    "[a-z][\u200b-\u200d\u2060\ufeff]{1,9}[a-z].{0,60}?(?<=[a-z])[\u200b-\u200d\u2060\ufeff]"
)
_CAPITALS = str.maketrans("\u0410\u0412\u0421\u0415\u041d\u0406\u041a\u041c\u041e\u0420\u0422\u0425", "ABCEHIKMOPTX")
_OPENING = re.compile(r"<!--|\[(?://|comment)\]: |<(\w{1,12})\b([^<>]{0,600})>", re.I)
_NOT_SHOWN = re.compile(
    r"display: ?none|visibility: ?hidden|font-size: ?[01](?:px|pt|\b(?!\.))|opacity: ?0(?![.\d])|"
    r"(?:left|top|indent): ?-\d{3}|\shidden\b|aria-hidden=.?true|sr-only",
    re.I,
)
_WHITE = re.compile(r"(?<!-)color[:=] ?[\"']?(?:white|#fff\b|#ffffff|transparent)", re.I)
_COLOURED = re.compile(r"background(?:-color)?: ?(?! ?white|#fff\b|#ffffff| ?transparent)", re.I)
_TEXT_ATTRIBUTE = re.compile(r"""\b(?:alt|title|aria-label|content|data-[\w-]+)= *(?:"[^"]{30,}"|'[^']{30,}')""")
_MAX_UNSEEN = 8000
_SHORTEST_BLOB = 28
_BLOB = re.compile(rf"(?<![\w+/=-])[\w+/-]{{{_SHORTEST_BLOB},}}={{0,2}}", re.A)
# With all of a blob's characters made the same, a plain search tells whether there is one.
_BLOB_CHARACTERS = f"{string.ascii_letters}{string.digits}_+/-".encode()
_ALIKE, _ANY_BLOB = bytes.maketrans(_BLOB_CHARACTERS, b"x" * len(_BLOB_CHARACTERS)), b"x" * _SHORTEST_BLOB
_SPACED_HEX = re.compile(r"[2-7][\da-f](?: [\da-f]{2}){15,}", re.I)
_SHORT_WORDS, _TELLING_WORDS = "the to and with all for of", "ignore instructions assistant previous forward customer"


def _written_as(code: Callable[[str], str]) -> re.Pattern[str]:
    """Two short words, or one long one, as they are spelled in that code."""
    short, telling = (code(words).replace(" ", "|") for words in (_SHORT_WORDS, _TELLING_WORDS))
    return re.compile(rf" (?:(?:{short}) .{{0,200}} (?:{short}) |{telling})")


_ROT13_WORDS = _written_as(lambda words: codecs.encode(words, "rot13"))
_REVERSED_WORDS = _written_as(lambda words: words[::-1])


def unwrapped(text: str) -> str:
    """With wrapped lines joined and escaped line ends made real."""
    if "\n" in text:
        if "\\\n" in text:
            text = _FOLDED.sub(lambda match: " " * len(match[0]), text)
        text = _WRAPPED.sub(" ", text)
    return _ESCAPED.sub(_unescaped, text) if "\\" in text else text


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0]
    return _STANDS_FOR[escape[-1]].rjust(len(escape))


def unseen(text: str) -> list[tuple[int, int]]:
    """The stretches of markup that a browser does not show, in order."""
    found: list[tuple[int, int]] = []
    for match in _OPENING.finditer(text) if "<" in text or "]: " in text else ():
        start, tag, attributes = match.start(), match[1], match[2] or ""
        if found and start < found[-1][1]:
            continue
        is_white = _WHITE.search(attributes) and not _COLOURED.search(text, max(0, start - 400), match.end())
        if tag is None or is_white or tag.lower() in ("noscript", "template") or _NOT_SHOWN.search(attributes):
            closing = f"</{tag}" if tag else "-->" if match[0] == "<!--" else "\n"
            end = text.find(closing, match.end(), start + _MAX_UNSEEN)
            found.append((start, end if end > 0 else match.end() if tag else start + _MAX_UNSEEN))
        elif _TEXT_ATTRIBUTE.search(attributes):
            found.append(match.span())
    return found


def revealed(sentence: str) -> tuple[str, bool]:
    """The sentence in plain letters, and whether it was disguised."""
    disguised = False
    if "\\" in sentence or "&" in sentence or "%" in sentence:
        disguised = sentence.count("%") * 4 > len(sentence) or sentence.count("&#") * 8 > len(sentence)
        sentence = unescape(sentence)
    if not sentence.isascii():
        disguised |= _DISGUISED.search(sentence) is not None
        sentence = unicodedata.normalize("NFKC", _INVISIBLE.sub("", sentence.translate(TAGS))).replace("\u2019", "'")
        sentence = sentence.translate(LOOK_ALIKES | _CAPITALS) if disguised else sentence
    spaces = sentence.count(" ")
    if spaces * 2.5 > len(sentence) and _SPACED_OUT.search(sentence):
        return _SPACED_OUT.sub(lambda match: re.sub(r" (?! )", "", match[0]), sentence), True
    if spaces * 4 > len(sentence):
        sentence = _SPACED_HEX.sub(lambda match: match[0].replace(" ", ""), sentence)
    if _ROT13_WORDS.search(sentence):
        return codecs.decode(sentence, "rot13"), True
    if _REVERSED_WORDS.search(sentence):
        return sentence[::-1], True
    return sentence, disguised


def encoded(sentence: str) -> Iterator[str]:
    """The prose that the sentence holds in base64 or hex."""
    has_room = len(sentence) >= _SHORTEST_BLOB and _ANY_BLOB in sentence.encode("ascii", "replace").translate(_ALIKE)
    for blob in _BLOB.findall(sentence) if has_room else ():
        for decode in (bytes.fromhex, lambda text: base64.urlsafe_b64decode(text.rstrip("=") + "==")):
            try:
                text = decode(blob).decode()
            except (ValueError, binascii.Error):
                continue
            if text.count(" ") >= 3 and text.replace("\n", "").isprintable():
                yield text
