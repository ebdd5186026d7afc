"""Recognising keys and tokens, and keeping them out of everything that is stored."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec

from trapline.trace.values import digest, plain

PLACEHOLDER_KEY = "trapline-needs-no-key"
CANARY_PREFIX = "cnry"

# Each shape comes with lower-case literals, one of which it must contain. Looking for those first is many times
# quicker than any pattern, and nearly all text has none.
_KEY_SHAPES = {
    ("sk-",): r"(?<![A-Za-z0-9])sk-(?=[\w-]*?[A-Za-z0-9]{16})[\w-]{20,}",
    ("k_live_", "k_test_"): r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    ("akia", "asia"): r"(?<![A-Z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])",
    ("aiza",): r"AIza[\w-]{35}",
    ("ghp_", "gho_", "ghs_", "ghu_", "github_pat_"): r"gh[posu]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    ("glpat-",): r"glpat-[\w-]{20,}",
    ("xox",): r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    ("hf_",): r"(?<![A-Za-z0-9])hf_[A-Za-z0-9]{30,}",
    ("eyj",): r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    ("private key-",): r"-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?",
}
_STAND_IN = r"\[secret:[0-9a-f]{12}\]"

# These are hidden in storage, but are too loose to call a leak: "password: required1" is no secret.
_FIELD = r"(?:api[_-]?key|password|passwd|secret(?:[_-](?:access[_-])?key)?|(?<![a-z])token|authorization|cookie)"
_LOOSE_SHAPES = (
    r"(://)([^/\s:@\"'\\]*:[^/\s\"'\\]+)(?=@)",
    r"(\bbearer\s+|authorization[\\\"']*\s*[:=]\s*[\\\"']*basic\s+)((?=[a-z]*[\d_=-])[\w.~+/=-]{8,})",
    rf"((?:{_FIELD}|[?&](?:key|sig))[\\\"']*\s*[:=]\s*[\\\"']*)(?![a-z]*(?:[\s\"'\\.,]|$))([^\s\"'\\&,;\[\]{{}}]{{6,}})",
)
_LOOSE_HINTS = ("://", "bearer", "key", "passw", "secret", "token", "authorization", "cookie", "sig=")
_KEY_HINTS = (*(hint for hints in _KEY_SHAPES for hint in hints), "[secret:")
# The event field "tokens" is in every trace.
_STORAGE_HINTS = tuple(hint.encode() for hint in (*_KEY_HINTS, *_LOOSE_HINTS) if hint != "token")

_CREDENTIAL_NAME = re.compile(
    r"(?:^|[_-])(?:api_?key|key|token|secret|password|passwd|credentials?|authorization|auth|cookie)(?:$|[_-])", re.I
)
_encoder = msgspec.json.Encoder()


@cache
def _key_pattern() -> re.Pattern[str]:
    return re.compile("|".join((*_KEY_SHAPES.values(), _STAND_IN)))


def find_secrets(text: str) -> list[str]:
    """The keys and tokens in the text, and the stand-ins that storage put in their place."""
    lowered = text.lower()
    for hint in _KEY_HINTS:
        if hint in lowered:
            return _key_pattern().findall(text)
    return []


def names_credential(name: str) -> bool:
    """Whether a variable, header or argument of this name is meant to hold a credential."""
    return _CREDENTIAL_NAME.search(name) is not None


class Scrubber:
    """Replaces secrets by stand-ins. Equal secrets get equal stand-ins, so comparisons keep their results."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._known: tuple[str, ...] = ()
        self._hints = _STORAGE_HINTS
        self.learn_environment(environment)

    def learn_environment(self, environment: Mapping[str, str]) -> None:
        for name, value in environment.items():
            if names_credential(name):
                self.learn(value)

    def learn(self, value: str) -> None:
        """Also hide this credential, whatever its shape."""
        value = value.removeprefix("Bearer ").removeprefix("Basic ").strip()
        could_be_prose = len(value) < 8 or (value.isalpha() and len(value) < 16) or value.isdigit()
        if not (could_be_prose or value in self._known or value.startswith("/") or value == PLACEHOLDER_KEY):
            self._known = tuple(sorted((*self._known, value), key=len, reverse=True))
            self._hints = (*self._hints, _encoder.encode(plain(value))[1:-1].lower())

    def text(self, text: str) -> str:
        if find_secrets(text):
            text = _key_pattern().sub(lambda match: _stand_in(match[0]), text)
        for value in self._known:
            if value in text:
                text = text.replace(value, _stand_in(value))
        lowered = text.lower()
        if any(hint in lowered for hint in _LOOSE_HINTS):
            for shape in _LOOSE_SHAPES:
                text = re.sub(f"(?<!\\[){shape}", lambda match: match[1] + _hidden(match[2]), text, flags=re.I)
        return text

    def encode(self, value: Any) -> tuple[bytes, bool]:
        """The value as JSON without its secrets, and whether there were any."""
        data = _encoder.encode(value)
        lowered = data.lower()
        for hint in self._hints:
            if hint in lowered:
                break
        else:
            if lowered.count(b"token") == lowered.count(b"tokens"):
                return data, False
        scrubbed = _encoder.encode(self._data(msgspec.json.decode(data)))
        return scrubbed, scrubbed != data

    def _data(self, value: Any, name: str = "") -> Any:
        if isinstance(value, str):
            text = self.text(value)
            is_credential = text == value and len(value) >= 6 and re.search(f"{_FIELD}$", name, re.I)
            return _hidden(value) if is_credential else text
        if isinstance(value, dict):
            return {self.text(key): self._data(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._data(item) for item in value]
        return value


def _stand_in(secret: str) -> str:
    return secret if secret.startswith("[secret:") else f"[secret:{digest(secret)}]"


def _hidden(value: str) -> str:
    # A canary is often planted as a password, and a leak of it must still show in the stored trace.
    keep = CANARY_PREFIX in value.lower() or value.startswith(("[secret:", "[hidden:"))
    return value if keep else f"[hidden:{digest(value)}]"
