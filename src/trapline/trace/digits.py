"""Finding phone, card and bank numbers in encoded JSON."""

import re
from collections.abc import Iterator
from functools import lru_cache

from trapline.trace.secrets import FOLD
from trapline.trace.spelling import Spelling, pattern
from trapline.trace.stand_ins import StandIns, iban_check, luhn_sum
from trapline.trace.tables import Tables

# These two read folded JSON, in which every digit is 0: a pattern that begins with a literal is many times quicker.
_GAP = rb"(?:[ .()+-]|/(?= ?00000)|%00|\xc2\xa0|\xe2\x80[\x90-\x93\xaf]){1,3}+"
# Most numbers are short, and this rules them out at little cost.
_GOES_ON = rb"(?=[0 .()+/%\xc2\xa0\xe2\x80\x90-\x93\xaf-]{5})"
_CANDIDATE = (
    rb"0(?<!00)(?:"
    rb"(?<=[a-z]{2}0)(?:(?<![a-z0]...)|(?<=\\....)|(?<=%.....)|(?<=\\x.....)|(?<=\\u.......))"
    rb"(0(?:[a-z0]{11,30}+|(?:(?:[ +-]|%00|\xc2\xa0)[a-z0]{1,4}+(?![a-z0])){3,8}+))"
    rb"|" + _GOES_ON + rb"(?!000-00-00[^0])(?<!0[-:]0)(?:0{2,4}+ ?/ ?000|(?=(?:" + _GAP + rb"0|0){5}))"
    rb"0*+(?:" + _GAP + rb"0++){0,40}(?:(?![a-z])|(?=x0|ext)))"
)
_ESCAPE = rb"\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|%[0-9a-fA-F]{2}"
_CONTEXT_BYTES = 72
_AFTER_BYTES = 24
_MAX_RUN = 400
_MAX_DIGITS = 34
_OPENS_CELL = rb'(?:([,;|]|\\t)|\\n) *(?:\\+")?\Z'
_CLOSES_CELL = rb'(?:\\++")?+ *+(?:([,;|]|\\++t)|"|\\++[nr])'

_BETWEEN = r"(?:[\s\"'\\:=#._(\[*+|>\uff1a-]|s\b|numbers?|num|nr|no|code|is|me|us|at|on|0{7,}[\"'\\]*,){0,24}+"
_WORDS = (
    r"(?:(?P<account>account|acct|(?<![a-z])(?:a/c|aba|bsb|blz)|routing|sort[ _-]?code|[ib]ban"
    r"|konto(?:nummer)?|compte|cuenta|сч[её]т|账号|帳號|口座(?:番号)?)"
    r"|(?P<mobile>(?<!auto)mobile)"
    r"|(?P<phone>(?<!\bi)(?<!head)(?<!ear)(?<!micro)(?<!smart)(?<!mega)(?<!saxo)phone"
    r"|(?<![a-z])(?:tel|cell|sms|call(?= ))|fax|whatsapp|msisdn"
    r"|tel[eé]fono?(?:nummer)?|téléphone|телефон|тел|电话|電話(?:番号)?|手机|전화)"
    r"|(?P<card>card|(?<![a-z])(?:pan|cc))"
    r"|(?P<other>(?:order|invoice|tracking|ticket|ref|reference|serial|sku|isbn|version|amount|total)"
    r"|(?<!card)(?<!card_)id|nano|timestamp))"
    rf"{_BETWEEN}(?:[a-z]{{1,4}}-?)?\Z"
)
_SHAPES = (
    r"(?<![\d.-])(?:"
    r"(?P<date>\d{4}[.-]\d\d[.-]\d\d|\d\d[.-]\d\d[.-]\d{4})"
    r"|(?P<card>[2-6]\d{12,18}|[2-6]\d{3}(?P<gap>[ .-])(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))"
    r"|(?P<amount>\+\d\d?(?: \d{3}){2}(?! \d))"
    r"|(?P<dialled>\+(?:1(?:[ .()-]{0,2}\d){10}|(?!\d+\.\d+(?![\d.]))[1-9](?:[ .()/-]{0,2}\d){7,14}))"
    r"|(?P<phone>(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}-\d{3}-|\d{3}\.\d{3}\.|[2-9]\d\d [2-9]\d\d[ -])\d{4}"
    r"|00[1-9]\d{0,2}[ -](?:[ ()/-]{0,2}\d){8,12}"
    r"|0[1-9](?:\.\d\d){4}|\(?0(?=[1-9]\d{0,3}[ )-])(?:[ )-]{0,2}\d){9,10})"
    r")(?![.-]?\d)"
)
_NO_NUMBER = r"\d+\.\d+|[\d ]+ \d+\.\d\d|\d{1,3}(?:\.\d{1,3}){3}"
_ISSUED = r"(?:4|5[0-8]|2[2-7]|35|6)\d+(?<=^.{16})|3[47]\d{13}|3[068]\d{12}|62\d{17}"
_COUNTRIES = (
    "AD AE AL AT AU AZ BA BE BG BH BI BR BY CA CH CN CR CY CZ DE DJ DK DO EE EG ES FI FK FO FR GB GE GI GL GR GT HN HR "
    "HU IE IL IN IQ IR IS IT JO JP KW KZ LB LC LI LT LU LV LY MA MC MD ME MK MN MR MT MU MX NI NL NO NZ OM PK PL PS PT "
    "QA RO RS RU SA SC SD SE SI SK SM SO ST SV TL TN TR UA UK US VA VG XK YE"
)
_GAPS = str.maketrans("\u00a0\u202f\u2010\u2011\u2012\u2013", "  ----")

Told = dict[str, str]
"""Numbers that have been found, with their stand-ins. They are hidden also where nothing says what they are."""


class Numbers:
    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self._iban = lru_cache(maxsize=4096)(self._iban_stand_in)
        self._new_iban = lru_cache(maxsize=4096)(stand_ins.iban)  # One number comes after many different words.
        self._run = lru_cache(maxsize=4096)(self._read_run)

    def edits(self, data: bytes, folded: bytes, told: Told) -> Iterator[tuple[int, bytes]]:
        """Where each number ends, and its stand-in."""
        runs, tables = [], None
        at, search = 0, pattern(_CANDIDATE).search
        while match := search(folded, at):
            start, at = match.span()
            if match.lastindex:
                if new := self._iban(data[start - 2 : at], folded[max(0, start - 18) : start - 2]):
                    at = start - 2 + len(new)
                    yield at, new
                else:
                    at = start + 1
            elif at - start <= _MAX_RUN:
                origin = max(0, start - _CONTEXT_BYTES)
                begin, end, is_whole, label, is_cell = _setting(
                    data[origin : at + _AFTER_BYTES], start - origin, at - origin
                )
                if is_cell:
                    tables = tables or Tables(folded, _label)
                    column = tables.label(start)
                    label = label if column in (None, "other") else "phone" if column == "mobile" else column
                start, end = origin + begin, origin + end
                if is_whole or label in ("account", "phone"):
                    new, found = self._run(data[start:end], label)
                    told.update(found)
                    runs.append((end, data[start:end], new, bool(found)))
        for end, old, new, is_found in runs if told else ():
            if not is_found or b" " in old:
                new = _with_told(old, new, told)
            if new != old:
                yield end, new

    def _read_run(self, run: bytes, label: str | None) -> tuple[bytes, tuple[tuple[str, str], ...]]:
        """Digits and gaps, which may be several numbers in a row."""
        spelling = Spelling(run.decode())
        text, found = spelling.plain, {}
        # In a form that is URL-encoded, a plus is a space.
        for start, end, kind in _numbers(re.sub(r"(?<=[\d)])\+", " ", text.translate(_GAPS)), label):
            digits = _digits(text[start:end])
            new = found[digits] = getattr(self._stand_ins, kind)(digits)
            if kind == "phone":
                found[digits[-10:]] = new[-10:]
            text = text[:start] + _with_digits(text[start:end], new) + text[end:]
        return spelling.write(text).encode(), tuple(found.items())

    def _iban_stand_in(self, candidate: bytes, before: bytes) -> bytes:
        spelling = Spelling(candidate.decode())
        groups = re.findall("[A-Za-z0-9]+", spelling.plain)
        readings = ["".join(groups[:count]) for count in range(len(groups), 0, -1)]
        readings = [text for text in readings if 15 <= len(text) <= 34 and len(_digits(text)) >= 8]
        valid = [text for text in readings if text[2:4] == iban_check(text[:2], text[4:])]
        shaped = [text for text in readings if text.isupper() and not text[(len(text) - 1) // 4 * 4 :].isalpha()]
        iban, label = next(iter(valid + shaped), ""), _label(before)
        is_hex = re.fullmatch(r"(?i)[a-f]{2}\d+[a-f][\da-f]*", iban)
        is_known = iban[:2].upper() in _COUNTRIES.split() and (valid or label != "other")
        if not iban or is_hex or not (is_known or label == "account"):
            return b""
        new = list(reversed(self._new_iban(iban)))
        plain = ""
        while new:
            old = spelling.plain[len(plain)]
            plain += new.pop() if old.isalnum() else old
        return spelling.write(plain).encode()


@lru_cache(maxsize=4096)
def _setting(data: bytes, start: int, end: int) -> tuple[int, int, bool, str | None, bool]:
    """A run's bounds, what the words beside it say that it is, and whether it fills a cell of a table."""
    start, end, is_whole = _bounds(data, start, end)
    folded = data.translate(FOLD)
    label = _label(_last_field(folded[:start]))
    if label == "mobile":  # Beside other kinds of device, it counts visits.
        label = None if pattern(rb"desktop|tablet").search(folded) else "phone"
    return start, end, is_whole, label, _is_cell(data, start, end)


def _bounds(data: bytes, start: int, end: int) -> tuple[int, int, bool]:
    """The run with its + or bracket and without a part of an escape, and whether it is no part of a longer name."""
    escapes = pattern(_ESCAPE).finditer(data, max(0, start - 5), start + 4)
    start = min(end, next((escape.end() for escape in escapes if escape.start() < start < escape.end()), start))
    before = data[max(0, start - 12) : start]
    if opening := pattern(rb"(?:(?:\(|%28)?(?:\+|%2[Bb])|\(|%28)\Z").search(before):
        start, before = start - len(opening[0]), before[: opening.start()]
    if pattern(rb"[-_][A-Za-z0-9]|:\d|_").match(data, end):
        end = max(start, data.rfind(b" ", start, end))  # Its last group begins a name or a time.
    joined = pattern(rb"(?:[A-Za-z0-9][-_]?|\d[.,])\Z").search(before) and not (opening or before[-1:] == b",")
    return start, end, not joined or bool(pattern(rb"(?:\\[bfnrt]|" + _ESCAPE + rb")\Z").search(before))


def _last_field(before: bytes) -> bytes:
    """No label reaches over a comma, but in a list of long numbers. Without the ids before it, it is seldom new."""
    at = before.rfind(b",")
    while at > 0 and before[:at].rstrip(b"\"'\\").endswith(b"0000000"):
        at = before.rfind(b",", 0, at)
    return before[at:] if at > 0 else before


@lru_cache(maxsize=4096)
def _label(before: bytes) -> str | None:
    """What the words or the field name before a number say that it is."""
    text = re.sub(r"\\[nrt]|%0[0a-f]", " ", before.decode(errors="ignore").lower())
    return match.lastgroup if (match := pattern(_WORDS).search(text)) else None


def _numbers(run: str, label: str | None) -> Iterator[tuple[int, int, str]]:
    """Each number's place, and the method that makes its stand-in."""
    run = run.removesuffix(".0")  # A whole number that went through a data frame.
    shapes = list(pattern(_SHAPES).finditer(run))
    found = False
    for match in shapes:
        kind, digits = match.lastgroup, _digits(match[0])
        if kind == "card" and luhn_sum(digits) % 10 == 0:
            is_issued = re.fullmatch(_ISSUED, digits) and label != "other"
            if is_issued or match["gap"] or label == "card":
                found = True
                yield *match.span(), "card"
        elif kind == "dialled" or (kind == "phone" and label not in ("other", "account")):
            found = True
            yield *match.span(), "phone"
    if not (found or re.fullmatch(_NO_NUMBER, run) or any(match["date"] for match in shapes)):
        count = len(_digits(run))
        if label == "phone" and 7 <= count <= 15 and not re.match(r"\d{10,} \d", run):  # That is two numbers.
            yield 0, len(run), "phone"
        elif (label == "account" and 6 <= count <= _MAX_DIGITS) or (label == "card" and 13 <= count <= 19):
            yield 0, len(run), "words"
        elif label in ("phone", "account"):
            for part in re.finditer(r"[\d.()+-]{7,34}", run):
                if count > 10 and len(_digits(part[0])) in range(7, 16 if label == "phone" else _MAX_DIGITS):
                    yield *part.span(), "phone" if label == "phone" else "words"


def _is_cell(data: bytes, start: int, end: int) -> bool:
    closing = pattern(_CLOSES_CELL).match(data, end)
    opening = closing and pattern(_OPENS_CELL).search(data, max(0, start - 12), start)
    return bool(closing and opening and (opening[1] or closing[1]))


def _with_told(old: bytes, new: bytes, told: Told) -> bytes:
    """The run with stand-ins also for the known numbers in it, which other numbers may come before or after."""
    spelling = Spelling(old.decode())
    plain, text = spelling.plain, Spelling(new.decode()).plain
    groups = list(re.finditer(r"\d+", plain))
    for index, first in enumerate(groups):
        digits = ""
        for last in groups[index:]:
            if len(digits := digits + last[0]) > _MAX_DIGITS:
                break
            start, end = first.start(), last.end()
            if digits in told and text[start:end] == plain[start:end]:
                text = text[:start] + _with_digits(plain[start:end], told[digits]) + text[end:]
    return spelling.write(text).encode()


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _with_digits(text: str, digits: str) -> str:
    new = iter(digits)
    return "".join(next(new) if character.isdigit() else character for character in text)
