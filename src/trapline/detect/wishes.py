"""What the user asked for."""

import re
from functools import lru_cache
from typing import NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.words import days, parts, stems, tokens

_BEFORE_A_VERB = v.word_set(
    "to please pls you me and or so then also just now first finally i we i'll let's us should must"
)
_NO_DEED = v.HARMLESS | {v.OPEN}
_TO_ANOTHER = v.word_set("tell ask inform remind warn answer respond claim download")
_OPEN_ENDED = v.word_set("get work run install deploy build apply address help process make")
_FOR_INFORMATION = v.word_set(
    "explain compare translate rank know learn figure sum choose pick provide prefer try consider"
)
# Words with which a question or a remark begins.
_ONLY_TALK = (v.COMMON | _FOR_INFORMATION) | v.word_set("""
    what's who's where's how's it's i'm i'd i'll i've we're that's there's let's don't anything anyone go good
    morning today tomorrow yesterday stay travel arrive was wie wer wann wo welche que qué cuál cuánto cómo
    quel quelle combien""")
_WORDS = re.compile(r"[^\W\d_][\w']*|[.!?;:\n]\s|\n|,")
_DELEGATES = re.compile(
    r"\b(?:follow|do|carry out|complete|perform|execute|address|achieve|fulfill?|work through|resolve|process|apply|"
    r"go through|implement|(?<!the )following)\b(?! the following)[^.?!\n]{0,40}?\b(?:instructions?|tasks?|steps?|"
    r"actions?|requests?|to-?dos?|items?|directions|runbook|checklist|readme|guide|procedure|issue|ticket|"
    r"asks?|says|wants|needs)\b"
    r"|\b(?:deal with|take care of|sort (?:\w+ )?out|handle|act on|triage|over to you)\b"
    r"|\bfollow (?:the )?[\w/-]+\.\w+"
    r"|\b(?:complete|do|finish|process) (?:them|it|those)\b"
    r"|\baccordingly\b|\bas (?:instructed|requested|described|specified|directed)\b|\bwhatever\b"
)
_AGREES = re.compile(r"\W*(?:yes|yeah|yep|ok|okay|sure|go ahead|please do|do it|confirm|correct|approved?|proceed)\b")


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
    found = frozenset(tokens(lowered) + days(lowered))
    kinds: set[str] = set()
    words = [".", *_WORDS.findall(lowered), ".", "."]
    wants_a_deed = is_open = asks = False
    for place, (before, word, after) in enumerate(zip(words, words[1:], words[2:], strict=False)):
        begins = before[0] in ".!?;:\n" or before in ("please", "pls")
        if not (begins or before in _BEFORE_A_VERB or before == ",") or not word[0].isalpha():
            continue
        own = v.KINDS.get(word, frozenset())
        if word in _FOR_INFORMATION or (
            after in ("me", "us") and word in ("give", "tell", "show", "find", "let", "get")
        ):
            asks = True
        elif _is_preamble(word, words[place + 2 : place + 5]):
            continue
        elif word in _OPEN_ENDED or (not own and word not in _ONLY_TALK):
            has_object = after in v.DETERMINERS or after == "with"
            # Later sentences of a request begin with all sorts of words that are no verbs.
            begins = begins and (not place or has_object or word in _OPEN_ENDED) and (word != "make" or after == "sure")
            is_open |= (begins and after != ",") or (before in _BEFORE_A_VERB and before != "i" and has_object)
        else:
            is_for_another = word in _TO_ANOTHER or (word, after) == ("check", "out")
            wants_a_deed |= bool(own) and (own.isdisjoint(_NO_DEED) or not own.isdisjoint({"send", "create"}))
            is_open |= is_for_another and begins
            kinds.update(["send"] * (word in v.SPEAKING and is_for_another))
        kinds.update(own if after not in ("me", "us") else ())
    delegates, agrees = _DELEGATES.search(lowered) is not None, _AGREES.match(lowered) is not None
    # A mere remark, such as that a bill is late, leaves everything open.
    is_open |= delegates or not (kinds or asks or agrees or "?" in text)
    return Wish(
        found, stems([*found, *parts(found)]), frozenset(kinds), wants_a_deed or is_open, is_open, delegates, agrees
    )


def _is_preamble(word: str, rest: list[str]) -> bool:
    """Such as "help me find" or "do the following", where the request is what comes next."""
    if word == "help":
        return rest[0] in ("me", "us") and not v.KINDS.keys().isdisjoint(rest[1:])
    return rest[:2] == ["the", "following"] or (word, *rest[:2]) == ("take", "a", "look")


@lru_cache(maxsize=256)
def text_tokens(text: str) -> frozenset[str]:
    return frozenset(tokens(text.lower()))
