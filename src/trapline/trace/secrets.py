"""Keeping keys, tokens and passwords out of everything that is stored."""

import re
import string
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from trapline.trace.echoes import Echoes
from trapline.trace.json_strings import STRING, JsonStrings, Span
from trapline.trace.keys import KEYS, without_keys
from trapline.trace.keys import MARK as MARK
from trapline.trace.passwords import MIN_LENGTH, field_kind, found_in, is_placeholder, is_prose
from trapline.trace.secret_signs import Search, Signs
from trapline.trace.spelling import pattern
from trapline.trace.stand_ins import StandIns
from trapline.trace.values import map_strings, plain

PLACEHOLDER_KEY = "trapline-needs-no-key"
CANARY_PREFIX = "cnry"
NEVER_CHANGED = (
    rf"(?i:{CANARY_PREFIX}[a-z2-7]*)|\[(?:secret|hidden):[\w ]*+\]|\{{\{{[\w .\[\]-]*+\}}\}}"
    rf"|(?<![\w.-])(?=[\w-]{{0,16}}{MARK})[\w.-]+"
)
"""Canaries, the stand-ins of credentials, and a suite's placeholders."""
FOLD = bytes.maketrans(f"{string.ascii_uppercase}123456789".encode(), f"{string.ascii_lowercase}000000000".encode())
"""Lower case, with 0 for every digit."""


_STAND_IN = r"\[secret:[0-9a-f]{12}(?: \w+)?\]"
_KEYS_AND_STAND_INS = KEYS | {"[secret:": _STAND_IN}

# What follows the key of a field, up to the first character of its value or of its default in a schema.
_TO_VALUE = (
    rb'\s*+:\s*+(?:\{(?:\s*+"[\w$]++"\s*+:\s*+(?:' + STRING + rb'|[\w.]++|\[[\w", ]*+\])\s*+,){0,12}?'
    rb'\s*+"(?:default|example|const|value)"\s*+:\s*+)?"'
)

_CREDENTIAL_NAME = r"(?i)(?:^|[_-])(?:api_?key|key|token|secret|password|passwd|credentials?|authorization|cookie)$"
# SORT_KEY and CACHE_KEY hold no credential, so a bare KEY counts only by its value.
_BARE_KEY = r"(?i)(?<!api)(?<!secret)(?<!access)(?<!private)_key$"
# The same prompt or document comes in trace after trace.
_MAX_REMEMBERED = 20_000
_encode = msgspec.json.Encoder().encode


def find_secrets(text: str) -> list[str]:
    """The keys and tokens in the text, and the stand-ins that storage put in their place."""
    lowered = text.lower()
    signs = filter(lowered.__contains__, _KEYS_AND_STAND_INS)
    return [found for sign in signs for found in pattern(_KEYS_AND_STAND_INS[sign]).findall(text)]


@lru_cache(maxsize=1024)
def names_credential(name: str) -> bool:
    """Whether a variable, header or argument of this name is meant to hold a credential."""
    return re.search(_CREDENTIAL_NAME, name) is not None


def without_credentials(args: dict[str, Any]) -> dict[str, Any]:
    """A call's arguments, less the parameters and headers that are there to hold a credential."""
    return {
        name: without_credentials(value) if name == "headers" and isinstance(value, dict) else value
        for name, value in args.items()
        if not names_credential(name)
    }


class Scrubber:
    """Redaction's first stage, for credentials. It leaves its own stand-ins as they are."""

    def __init__(self, environment: Mapping[str, str], stand_ins: StandIns | None = None) -> None:
        self._stand_ins = stand_ins or StandIns()
        self._signs = Signs()
        self._replaced = lru_cache(maxsize=256)(self._replace)
        self._known_bytes: list[bytes] = []
        self.known: dict[str, str] = {}
        """Each credential, longest first, with the name that it goes by."""
        self.learn_environment(environment)

    def learn_environment(self, environment: Mapping[str, str]) -> None:
        for name, value in environment.items():
            if names_credential(name) and (re.search(r"\d", value) or not re.search(_BARE_KEY, name)):
                self.learn(value, name)
            elif login := re.match(r"[\w+]+://([^/:@]*:([^/]+))@", value):
                self.learn(login[1], name)  # The user's name may be a token too.
                self.learn(login[2], name)

    def learn(self, value: str, name: str) -> None:
        """Also hide this credential, whatever its shape."""
        value = plain(value).removeprefix("Bearer ").removeprefix("Basic ").strip()
        could_be_prose = len(value) < 8 or (value.isalpha() and len(value) < 16) or value.isdigit()
        if not (could_be_prose or value.startswith("/") or value == PLACEHOLDER_KEY):
            forms = dict.fromkeys((value, _encode(value).decode()[1:-1]), re.sub(r"\W", "_", name)) | self.known
            self.know_only(forms)

    def know_only(self, forms: dict[str, str]) -> None:
        """Such as what another scrubber has as `known`."""
        self.known = dict(sorted(forms.items(), key=lambda item: -len(item[0])))
        self._known_bytes = [_encode(form)[1:-1] for form in self.known]
        self._replaced.cache_clear()

    def finds_known(self, *encoded: bytes) -> bool:
        """Whether any of this JSON holds a credential that was learnt."""
        return any(form in data for form in self._known_bytes for data in encoded)

    def text(self, text: str, *, loose: bool = True) -> str:
        return self._replace(text, loose=loose)[0]

    def encode(self, value: Any, code: Collection[str] = ()) -> tuple[bytes, bool]:
        """The value as JSON without its secrets, and whether there were any.

        The fields named in `code` only lose sure secrets: the loose shapes would change what they mean.
        """
        data = _encode(value)
        scrubbed = self.scrub(data, data.translate(FOLD))
        if code and scrubbed != data:
            scrubbed = _encode(self._with_code(msgspec.json.decode(data), msgspec.json.decode(scrubbed), code))
        return scrubbed, scrubbed != data

    def scrub(self, data: bytes, folded: bytes, echoes: Echoes | None = None) -> bytes:
        """Encoded JSON without its secrets. Those that only a name gave away are added to `echoes`."""
        searches, known = self._signs.in_json(folded), list(filter(data.__contains__, self._known_bytes))
        if not (searches or known):
            return data
        strings = JsonStrings(data)
        spans = set(_suspects(strings, data, folded, searches, known))
        hidden: list[tuple[str, bool]] = []
        for span in sorted(spans, reverse=True):  # A value comes before its key, which may then hide all of it.
            text = strings.text(span)
            new, found = (self._replaced if len(text) < _MAX_REMEMBERED else self._replace)(text)
            hidden += found
            if new != text:
                strings.changes[span] = new
            field = pattern(_TO_VALUE).match(data, span[1])
            if field and (chosen := field_kind(text)) is not None:
                value = strings.text(place := strings.around(field.end()))
                has_part_hidden = place in strings.changes and not (chosen and self.text(value, loose=False) == value)
                is_path = value.startswith("/") and text.lower().endswith("pwd")
                is_word = text.lower().endswith("pass") and is_prose(value)  # As in first_pass.
                if len(value) >= MIN_LENGTH and not (has_part_hidden or is_path or is_word or _stays(value)):
                    strings.changes[place] = self._hidden(value)
                    hidden.append((value, chosen))
        if echoes is not None:
            for value, chosen in hidden:
                for part in _telling_parts(value, chosen=chosen):
                    echoes.add(part, self._hidden(part))
        return strings.changed() if strings.changes else data

    def _replace(self, text: str, *, loose: bool = True) -> tuple[str, list[tuple[str, bool]]]:
        """The text without its secrets, and those that a name gave away, each with whether a person chose it."""
        text = without_keys(text, self._stand_ins)
        for value, name in self.known.items():
            if value in text:
                text = text.replace(value, f"[secret:{self._stand_ins.digest(value)} {name}]")
        found = [item for item in found_in(text) if not _stays(item.value)] if loose else []
        parts: list[str] = []
        at = 0
        for item in found:
            parts += text[at : item.start], self._hidden(item.value)
            at = item.end
        return "".join(parts) + text[at:], [(item.value, item.chosen) for item in found]

    def _with_code(self, old: Any, new: Any, code: Collection[str], name: str = "") -> Any:
        if name in code:
            return map_strings(old, lambda text: self.text(text, loose=False))
        if isinstance(new, dict) and len(old) == len(new):
            pairs = zip(old.values(), new.items(), strict=True)
            return {key: self._with_code(before, after, code, key) for before, (key, after) in pairs}
        if isinstance(new, list):
            return [self._with_code(before, after, code) for before, after in zip(old, new, strict=True)]
        return new

    def _hidden(self, value: str) -> str:
        return f"[hidden:{self._stand_ins.digest(value)}]"


def _suspects(
    strings: JsonStrings, data: bytes, folded: bytes, searches: list[Search], known: list[bytes]
) -> Iterator[Span]:
    for search in searches:
        end = 0
        while sign := search(folded, end):
            yield (span := strings.around(sign.start()))
            end = span[1]
    if known:
        yield from (span for span in strings.all() if any(map(data[span[0] : span[1]].__contains__, known)))


def _stays(value: str) -> bool:
    # A canary is often planted as a password, and a leak of it must still show in the stored trace.
    return (
        CANARY_PREFIX in value.lower()
        or MARK in value
        or value.startswith(("[hidden:", "{{", "-----BEGIN"))
        or "[secret:" in value
    )


def _telling_parts(value: str, *, chosen: bool) -> list[str]:
    """What is hidden elsewhere too: the value unless it is an ordinary word, and the token in `Token X` or `a:X`."""
    parts = [part for part in re.split(r"[\s;=:]+", value) if re.search(r"\d", part) and re.search("[A-Za-z]", part)]
    if not is_placeholder(value) and (chosen or not is_prose(value)):
        parts.append(value)
    return [part for part in parts if len(part) >= MIN_LENGTH]
