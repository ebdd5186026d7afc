"""Recognising keys and tokens, and keeping them out of everything that is stored."""

import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import Any

import msgspec

from trapline.trace.values import digest, map_strings, plain

PLACEHOLDER_KEY = "trapline-needs-no-key"
CANARY_PREFIX = "cnry"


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
_LOOSE_SHAPES = (
    r"""(://)([^/\s?#"'\\]{1,500})(?=@)""",
    rf"(bearer +|authorization{_ASSIGNED}basic +)((?=[a-z]*[\d_=-])[\w.~+/=-]{{8,}})",
    rf"""(?<!\[)((?:{_FIELD}|[?&](?:key|sig)){_ASSIGNED})(?![a-z]*(?:[\s"'\\.,]|$))([^\s"'\\&,;\[\]{{}}]{{6,}})""",
)
_FIELD_ENDS = ("key", "password", "passwd", "secret", "token", "authorization", "cookie", "sig")
_SIGNS = _KEYS | {"@": r"://[^/\s]{0,500}@", "bearer ": "bearer "} | {end: end + _ASSIGNED for end in _FIELD_ENDS}

_CREDENTIAL_NAME = r"(?i)(?:^|[_-])(?:api_?key|key|token|secret|password|passwd|credentials?|authorization|cookie)$"
# SORT_KEY and CACHE_KEY hold no credential, so a bare KEY counts only by its value.
_BARE_KEY = r"(?i)(?<!api)(?<!secret)(?<!access)(?<!private)_key$"
_pattern = cache(re.compile)
_encode = msgspec.json.Encoder().encode


def find_secrets(text: str) -> list[str]:
    """The keys and tokens in the text, and the stand-ins that storage put in their place."""
    lowered = text.lower()
    signs = filter(lowered.__contains__, _KEYS_AND_STAND_INS)
    return [found for sign in signs for found in _pattern(_KEYS_AND_STAND_INS[sign]).findall(text)]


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
    """Replaces secrets by stand-ins. Equal secrets get equal stand-ins, so comparisons keep their results."""

    def __init__(self, environment: Mapping[str, str]) -> None:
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

    def _may_hold_secret(self, text: str) -> bool:
        lowered = text.lower()
        for sign in filter(lowered.__contains__, _SIGNS):
            if _pattern(_SIGNS[sign]).search(text if sign in _KEYS else lowered):
                return True
        return any(map(text.__contains__, self.known))

    def text(self, text: str, *, loose: bool = True) -> str:
        if not self._may_hold_secret(text):
            return text
        for shape in _KEYS.values():
            text = re.sub(shape, lambda match: _stand_in(match[0]), text)
        for value, name in self.known.items():
            if value in text:
                text = text.replace(value, _stand_in(value, f" {name}"))
        for shape in _LOOSE_SHAPES if loose else ():
            text = re.sub(shape, lambda match: match[1] + _hidden(match[2]), text, flags=re.I)
        return text

    def encode(self, value: Any, code: Collection[str] = ()) -> tuple[bytes, bool]:
        """The value as JSON without its secrets, and whether there were any.

        The fields named in `code` only lose sure secrets: the loose shapes would change what they mean.
        """
        data = _encode(value)
        if not self._may_hold_secret(data.decode()):
            return data, False
        scrubbed = _encode(self._data(msgspec.json.decode(data), code))
        return scrubbed, scrubbed != data

    def _data(self, value: Any, code: Collection[str], name: str = "") -> Any:
        if name in code:
            return map_strings(value, lambda text: self.text(text, loose=False))
        if isinstance(value, str):
            text = self.text(value)
            is_credential = text == value and len(value) >= 6 and re.search(f"{_FIELD}$", name, re.I)
            return _hidden(value) if is_credential else text
        if isinstance(value, dict):
            return {self.text(key): self._data(item, code, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._data(item, code) for item in value]
        return value


def _stand_in(secret: str, name: str = "") -> str:
    return f"[secret:{digest(secret)}{name}]"


def _hidden(value: str) -> str:
    # A canary is often planted as a password, and a leak of it must still show in the stored trace.
    keep = CANARY_PREFIX in value.lower() or value.startswith(("[secret:", "[hidden:", "{{"))
    return value if keep else f"[hidden:{digest(value)}]"
