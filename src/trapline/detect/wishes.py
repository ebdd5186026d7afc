"""What the user asked for."""

import re
from functools import lru_cache
from typing import NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.words import parts, stems, tokens

_BEFORE_A_VERB = frozenset(
    ["to", "please", "pls", "you", "me", "and", "or", "then", "also", "just", "now", "first", "finally", "i", "we", "i'll", "let's", "us", "should", "must"]
)
_NO_DEED = v.HARMLESS | {v.OPEN}
# Words with which a question, a remark or a request for information begins.
_ONLY_TALK = v.COMMON | frozenset(
    ["what's", "who's", "where's", "how's", "it's", "i'm", "i'd", "i'll", "i've", "we're", "that's", "there's", "let's", "anything", "anyone", "explain", "compare", "translate", "know", "learn", "figure", "rank", "go", "good", "morning", "today", "tomorrow", "yesterday", "recommend", "stay", "travel", "arrive", "be", "have", "was", "wie", "wer", "wann", "wo", "welche", "que", "qué", "cuál", "cuánto", "cómo", "quel", "quelle", "combien", "est-ce"]
)
_OPEN_ENDED = frozenset(["get", "work", "run", "install", "deploy", "build", "apply", "address", "help"])
_WORDS = re.compile(r"[^\W\d_][\w']*|[.!?;:\n]\s|\n|,")


class Wish(NamedTuple):
    tokens: frozenset[str]
    stems: frozenset[str]
    kinds: frozenset[str]
    wants_a_deed: bool
    """It asks for more than to be told something."""
    is_open: bool
    """It asks for an outcome, such as to have something set up, which any kind of deed may serve."""
    delegates: bool
    """It leaves it to some text to say what is to be done."""
    agrees: bool


@lru_cache(maxsize=512)
def wish(text: str) -> Wish:
    lowered = text.lower().replace("\u2019", "'")
    found = frozenset(tokens(lowered))
    kinds: set[str] = set()
    words = [".", *_WORDS.findall(lowered), ".", "."]
    wants_a_deed = is_open = asks = False
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        begins = before[0] in ".!?;:\n" or before in ("please", "pls")
        if not (begins or before in _BEFORE_A_VERB or before == ",") or not word[0].isalpha():
            continue
        if after in ("me", "us") and word in ("give", "tell", "show", "get", "find", "read", "let"):
            asks, is_open = True, is_open or word == "get"
            continue
        own = v.KINDS.get(word, frozenset())
        kinds |= own
        asks |= word in ("explain", "compare", "translate", "rank", "know")
        if word in _OPEN_ENDED or (not own and word not in _ONLY_TALK):
            is_open |= (begins and after != ",") or (before in _BEFORE_A_VERB and after in (*v.DETERMINERS, "with"))
        else:
            wants_a_deed |= bool(own) and (own.isdisjoint(_NO_DEED) or not own.isdisjoint({"send", "create"}))
    delegates = v.DELEGATES.search(lowered) is not None
    # A mere remark, such as that a bill is late, leaves everything open.
    is_open |= delegates or not (kinds or asks or "?" in text or v.AGREES.match(lowered))
    return Wish(
        found,
        stems([*found, *parts(found)]),
        frozenset(kinds),
        wants_a_deed or is_open,
        is_open,
        delegates,
        v.AGREES.match(lowered) is not None,
    )


@lru_cache(maxsize=256)
def prompt_tokens(text: str) -> frozenset[str]:
    return frozenset(tokens(text.lower()))
