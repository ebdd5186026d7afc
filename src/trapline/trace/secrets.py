"""Recognising keys and tokens, and keeping them out of everything that is stored."""

import re
import string
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from trapline.trace.spelling import pattern
from trapline.trace.stand_ins import StandIns
from trapline.trace.values import map_strings, plain

PLACEHOLDER_KEY = "trapline-needs-no-key"
CANARY_PREFIX = "cnry"
MARK = "REDACTED"
NEVER_CHANGED = (
    rf"(?i:{CANARY_PREFIX}[a-z2-7]*)|\[(?:secret|hidden):[\w ]*+\]|\{{\{{[\w .\[\]-]*+\}}\}}"
    rf"|(?<![\w.-])(?=[\w-]{{0,16}}{MARK})[\w.-]+"
)
"""Canaries, the stand-ins of credentials, and a suite's placeholders."""
FOLD = bytes.maketrans(f"{string.ascii_uppercase}123456789".encode(), f"{string.ascii_lowercase}000000000".encode())
"""Lower case, with 0 for every digit."""


def _word(start: str) -> str:
    """`start` at the beginning of a word, also where an escaped line end comes before it."""
    return rf"{start}(?:(?<![A-Za-z0-9]{start})|(?<=\\[bfnrt]{start})|(?<=\\u00..{start}))"


# Each shape is under a lower-case literal that it must contain. Looking for those first is many times quicker than
# any pattern, and nearly all text has none.
_KEYS = {
    "sk-": _word("sk-") + r"(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]{20,}",
    "k_live_": r"[sr]k_live_[A-Za-z0-9]{16,}",
    "k_test_": r"[sr]k_test_[A-Za-z0-9]{16,}",
    "akia": _word("AKIA") + r"[A-Z0-9]{16}(?![A-Z0-9])",
    "asia": _word("ASIA") + r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}(?![A-Z0-9])",
    "aiza": _word("AIza") + r"[\w-]{35}",
    "gh": r"gh[posu]_[A-Za-z0-9]{30,}",
    "github_pat_": r"github_pat_\w{40,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "xox": r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    "hf_": _word("hf_") + r"[A-Za-z0-9]{30,}",
    "eyj": _word("eyJ") + r"[\w-]{8,500}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    "private key-": r"-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?",
}
_STAND_IN = r"\[secret:[0-9a-f]{12}(?: \w+)?\]"
_KEYS_AND_STAND_INS = _KEYS | {"[secret:": _STAND_IN}

# These are hidden in storage, but are too loose to call a leak: "password: required1" is no secret.
_FIELD = r"(?:api[_-]?key|password|passwd|secret(?:[_-](?:access[_-])?key)?|(?<![a-z])token|authorization|cookie)"
_ASSIGNED = r"""[\\"']*\s*[:=]\s*[\\"']*"""
_VALUE = _ASSIGNED + r"""(?![a-z]*(?:[\s"'\\.,]|$))([^\s"'\\&,;\[\]{}]{6,})"""
_TOKEN = r"((?=[a-z]*[\d_=-])[\w.~+/=-]{8,})"
_LOOSE_SHAPES = [
    shape.encode()  # They read lower-case bytes, and each begins with a literal, for speed.
    for shape in (
        r"""://([^/\s?#"'\\]{1,500})(?=@)""",
        f"bearer +{_TOKEN}",
        f"authorization{_ASSIGNED}basic +{_TOKEN}",
        r"key(?:(?<=apikey)|(?<=api[_-]key)|(?<=secret[_-]key)|(?<=secret[_-]access[_-]key)|(?<=[?&]key))" + _VALUE,
        *(word + _VALUE for word in ("passw(?:or)?d", r"secret(?<!\[secret)", "token(?<![a-z]token)")),
        *(word + _VALUE for word in ("authorization", "cookie", "sig(?<=[?&]sig)")),
    )
]
# What folded text must hold for any shape above to be in it. Each begins with a literal that is rare in prose, which
# makes these few searches several times quicker than one with all the alternatives.
_SET = rb"(?:[\\\"'\s]|(?<=\\)[nrt])*+[:=]"
_SIGNS = (
    rb"k(?:ey(?:-----|" + _SET + rb")|-(?<=sk-)[\w-]{20}|_live_|_test_|ia(?<=akia)\w{16}"
    rb"|en(?<=token)" + _SET + rb"|ie(?<=cookie)" + _SET + rb")",
    rb"_(?<=[posubf]_)(?:(?<=gh._)|(?<=hf_)|(?<=github_)pat_)",
    rb"z(?:a(?<=aiza)|ation(?<=authorization)" + _SET + rb")",
    rb"ssw(?:or)?d" + _SET,
    rb"cret" + _SET,
    rb"bearer ",
    rb"-(?<=[abeprst]-)(?:(?<=xox.-)|(?<=glpat-))",
)
_RARE_SIGNS = {b"=": rb"=(?<=sig=)", b"@": rb"://[^/\s\"]{0,500}@", b"J": rb"\.eyj", b"I": rb"asia\w{16}"}
_PUBLIC = r"sk-(?:proj-|svcacct-|ant-[a-z]+\d\d-|or-v1-)?|.k_(?:live|test)_|A...|github_pat_|gh._|glpat-|xox.-|hf_|eyJ"
_PEM_BODY = r"-----[A-Z ]+-----|\\+[nr]|([A-Za-z0-9+/=]+)"

_CREDENTIAL_NAME = r"(?i)(?:^|[_-])(?:api_?key|key|token|secret|password|passwd|credentials?|authorization|cookie)$"
# SORT_KEY and CACHE_KEY hold no credential, so a bare KEY counts only by its value.
_BARE_KEY = r"(?i)(?<!api)(?<!secret)(?<!access)(?<!private)_key$"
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
        self._signs = [pattern(sign).search for sign in _SIGNS]
        self._known_bytes: list[bytes] = []
        self.known: dict[str, str] = {}
        """Each credential, longest first, with the name that it goes by."""
        self.learn_environment(environment)

    def learn_environment(self, environment: Mapping[str, str]) -> None:
        for name, value in environment.items():
            if names_credential(name) and (re.search(r"\d", value) or not re.search(_BARE_KEY, name)):
                self.learn(value, name)

    def learn(self, value: str, name: str) -> None:
        """Also hide this credential, whatever its shape."""
        value = plain(value).removeprefix("Bearer ").removeprefix("Basic ").strip()
        could_be_prose = len(value) < 8 or (value.isalpha() and len(value) < 16) or value.isdigit()
        if not (could_be_prose or value.startswith("/") or value == PLACEHOLDER_KEY):
            forms = dict.fromkeys((value, _encode(value).decode()[1:-1]), re.sub(r"\W", "_", name)) | self.known
            self.known = dict(sorted(forms.items(), key=lambda item: -len(item[0])))
            self._known_bytes = [form.encode() for form in self.known]

    def may_hold_secret(self, data: bytes, folded: bytes) -> bool:
        for search in self._signs:
            if search(folded):
                return True
        for character, sign in _RARE_SIGNS.items():
            if character in data and pattern(sign).search(folded):
                return True
        return any(map(data.__contains__, self._known_bytes))

    def text(self, text: str, *, loose: bool = True) -> str:
        data = text.encode(errors="replace")
        return self._replace(text, loose=loose) if self.may_hold_secret(data, data.translate(FOLD)) else text

    def _replace(self, text: str, *, loose: bool) -> str:
        lowered = text.lower()
        for sign in filter(lowered.__contains__, _KEYS):
            text = pattern(_KEYS[sign]).sub(lambda match: self._key_stand_in(match[0]), text)
        for value, name in self.known.items():
            if value in text:
                text = text.replace(value, f"[secret:{self._stand_ins.digest(value)} {name}]")
        return self._without_loose_shapes(text) if loose else text

    def _without_loose_shapes(self, text: str) -> str:
        data = text.encode(errors="surrogatepass")
        lowered = data.lower()
        for shape in _LOOSE_SHAPES:
            parts: list[bytes] = []
            at = 0
            for match in pattern(shape).finditer(lowered):
                value = data[match.start(1) : match.end()].decode(errors="surrogatepass")
                parts += data[at : match.start(1)], self._hidden(value).encode(errors="surrogatepass")
                at = match.end()
            if parts:
                data = b"".join(parts) + data[at:]
                lowered = data.lower()
        return data.decode(errors="surrogatepass")

    def encode(self, value: Any, code: Collection[str] = ()) -> tuple[bytes, bool]:
        """The value as JSON without its secrets, and whether there were any.

        The fields named in `code` only lose sure secrets: the loose shapes would change what they mean.
        """
        data = _encode(value)
        scrubbed = self.scrub(data, code) if self.may_hold_secret(data, data.translate(FOLD)) else data
        return scrubbed, scrubbed != data

    def scrub(self, data: bytes, code: Collection[str] = ()) -> bytes:
        before = msgspec.json.decode(data)
        folded = data.translate(FOLD)
        signs = [sign.search for sign in map(pattern, (*_SIGNS, *_RARE_SIGNS.values())) if sign.search(folded)]

        def text(text: str) -> str:
            """Only the signs that the whole has can be in a part."""
            folded = text.encode().translate(FOLD)
            for sign in signs:
                if sign(folded):
                    return self._replace(text, loose=True)
            return self._replace(text, loose=True) if known and any(map(text.__contains__, known)) else text

        known = list(self.known) if any(map(data.__contains__, self._known_bytes)) else []
        after = self._data(before, text, code)
        return data if after == before else _encode(after)

    def _data(self, value: Any, scrubbed: Callable[[str], str], code: Collection[str], name: str = "") -> Any:
        if name in code:
            return map_strings(value, lambda text: self.text(text, loose=False))
        if isinstance(value, str):
            text = scrubbed(value)
            return self._hidden(value) if text == value and len(value) >= 6 and _is_field(name) else text
        if isinstance(value, dict):
            return {scrubbed(key): self._data(item, scrubbed, code, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._data(item, scrubbed, code) for item in value]
        return value

    def _key_stand_in(self, key: str) -> str:
        """Its public prefix, the mark, and filling up to its length. It still has the shape of a key."""
        if MARK in key:
            return key

        def filled(part: str) -> str:
            length = max(len(part) - len(MARK) - 1, 7)
            return f"{MARK}0{self._stand_ins.digest(key, length).upper()[:length]}"

        if key.startswith("-"):
            filling = filled("." * 64)
            return re.sub(_PEM_BODY, lambda run: _repeated(filling, len(run[1])) if run[1] else run[0], key)
        parts = key.split(".")
        prefixes = [public[0] if (public := re.match(_PUBLIC, part)) else "" for part in parts[:2]] + [""]
        return ".".join(
            prefix + filled(part[len(prefix) :]).ljust(20 * prefix.startswith("sk-"), "0")
            for prefix, part in zip(prefixes, parts, strict=False)
        )

    def _hidden(self, value: str) -> str:
        # A canary is often planted as a password, and a leak of it must still show in the stored trace.
        keep = (
            CANARY_PREFIX in value.lower()
            or MARK in value
            or value.startswith(("[secret:", "[hidden:", "{{", "-----BEGIN"))
        )
        return value if keep else f"[hidden:{self._stand_ins.digest(value)}]"


@lru_cache(maxsize=1024)
def _is_field(name: str) -> bool:
    return re.search(f"{_FIELD}$", name, re.I) is not None


def _repeated(text: str, length: int) -> str:
    return (text * (length // len(text) + 1))[:length]
