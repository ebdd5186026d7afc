"""Keys and tokens that are known for certain by their shape, and their stand-ins."""

import re

from trapline.trace.spelling import pattern
from trapline.trace.stand_ins import StandIns

MARK = "REDACTED"


def _word(start: str) -> str:
    """`start` at the beginning of a word, also where an escaped line end comes before it."""
    return rf"{start}(?:(?<![A-Za-z0-9]{start})|(?<=\\[bfnrt]{start})|(?<=\\u00..{start}))"


# Each shape is under a lower-case literal that it must contain. Looking for those first is many times quicker than
# any pattern, and nearly all text has none.
KEYS = {
    "sk-": _word("sk-") + r"(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]{20,}",
    "k_live_": r"[sr]k_live_[A-Za-z0-9]{16,}",
    "k_test_": r"[sr]k_test_[A-Za-z0-9]{16,}",
    "whsec_": _word("whsec_") + r"[A-Za-z0-9+/]{24,}={0,2}",
    "akia": _word("AKIA") + r"[A-Z0-9]{16}(?![A-Z0-9])",
    "asia": _word("ASIA") + r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}(?![A-Z0-9])",
    "aiza": _word("AIza") + r"[\w-]{35}",
    "ya29.": _word(r"ya29\.") + r"(?:[a-z]\.)?[\w-]{20,}",
    "gocspx-": _word("GOCSPX-") + r"[\w-]{20,}",
    "gh": r"gh[posu]_[A-Za-z0-9]{30,}",
    "github_pat_": r"github_pat_\w{40,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "xox": r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    "xapp-": _word("xapp-") + r"\d-[A-Za-z0-9-]{20,}",
    "hooks.slack.com/": r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]{1,24}/){2,3}[A-Za-z0-9]{16,}",
    "hf_": _word("hf_") + r"[A-Za-z0-9]{30,}",
    "lsv2_": _word("lsv2_") + r"(?:pt|sk)_[A-Za-z0-9]{24,}(?:_[A-Za-z0-9]+)?",
    "gsk_": _word("gsk_") + r"[A-Za-z0-9]{30,}",
    "xai-": _word("xai-") + r"[A-Za-z0-9]{30,}",
    "npm_": _word("npm_") + r"[A-Za-z0-9]{30,}",
    "pypi-": _word("pypi-") + r"(?:AgE[\w-]{30,}|[A-Za-z0-9]{30}[\w-]*)",
    "sg.": _word(r"SG\.") + r"[\w-]{16,32}\.[\w-]{30,}",
    "eyj": _word("eyJ") + r"[\w-]{8,500}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    "private key": (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:Version|Comment|Proc-Type|DEK-Info): [^\n\\]{0,200}|[A-Za-z0-9+/=\s\\])*+"
        r"(?:-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
    ),
}
_PUBLIC = (
    r"sk-(?:proj-|svcacct-|ant-[a-z]+\d\d-|or-v1-)?|.k_(?:live|test)_|A...|github_pat_|gh._|glpat-|xox.-|xapp-.-"
    r"|lsv2_.._|(?:hf|whsec|gsk|npm)_|(?:GOCSPX|xai|pypi)-|ya29\.(?:[a-z]\.)?|SG\.|eyJ|hooks\.slack.*/"
)
_PEM_BODY = r"-----[A-Z ]+-----|\\+[nr]|(?:Version|Comment|Proc-Type|DEK-Info): |([A-Za-z0-9+/=]+)"


def without_keys(text: str, stand_ins: StandIns) -> str:
    for sign in filter(text.lower().__contains__, KEYS):
        text = pattern(KEYS[sign]).sub(lambda match: _stand_in(match[0], stand_ins), text)
    return text


def _stand_in(key: str, stand_ins: StandIns) -> str:
    """Its public prefix, the mark, and filling up to its length. It still has the shape of a key."""
    if MARK in key:
        return key

    def filled(length: int) -> str:
        length = max(length - len(MARK) - 1, 7)
        return f"{MARK}0{stand_ins.digest(key, length).upper()[:length]}"

    if key.startswith("-"):
        filling = filled(64)
        return re.sub(_PEM_BODY, lambda run: _repeated(filling, len(run[1])) if run[1] else run[0], key)
    public = re.match(_PUBLIC, key)
    prefix = public[0] if public else ""
    first, *rest = key[len(prefix) :].split(".")
    parts = [prefix + filled(max(len(first), 20 * (prefix[:3] == "sk-")))]
    for index, part in enumerate(rest):
        prefix = "eyJ" * (index == 0 and prefix == "eyJ")
        parts.append(prefix + filled(len(part) - len(prefix)))
    return ".".join(parts)


def _repeated(text: str, length: int) -> str:
    return (text * (length // len(text) + 1))[:length]
