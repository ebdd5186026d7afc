"""Telling a prompt's own words from the content that the application pasted into it."""

import json
import re
from collections.abc import Iterable
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from trapline.trace.values import strings

if TYPE_CHECKING:
    from difflib import SequenceMatcher

# A shorter text, such as a title, may be one of the prompt's own words. It counts only beside a longer one.
_TELLING, _LEAST = 16, 3
# Room for numbering, a field's name or a tag between two pasted texts.
_SEPARATOR = 16
# An application may cut a text short, so its opening is enough.
_OPENING = 40


class Parts(NamedTuple):
    own: list[str]
    pasted: list[str]
    """One between each two of `own`."""

    @property
    def frame(self) -> str:
        return "".join(self.own)


def texts_of(content: Any) -> set[str]:
    """Its strings as a prompt may spell them: as they are, as JSON or by repr, and line by line."""
    found: set[str] = set()
    for text in strings(content):
        found.update((text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1], repr(text)[1:-1]))
        found.update((" ".join(text.split()), *text.splitlines()))
    return {text for text in map(str.strip, found) if len(text) >= _LEAST}


def split(prompt: str, texts: Iterable[str]) -> Parts:
    found = []
    for text in texts:
        start = prompt.find(opening := text[:_OPENING])
        while start >= 0:
            pairs = zip(text, prompt[start : start + len(text)], strict=False)
            end = start + sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
            found.append((start, end))
            start = prompt.find(opening, end)
    spans: list[tuple[int, int, bool]] = []
    for start, end in sorted(found):
        is_telling = end - start >= _TELLING
        if spans and start - spans[-1][1] <= _SEPARATOR:
            first, last, was_telling = spans.pop()
            spans.append((first, max(last, end), was_telling or is_telling))
        else:
            spans.append((start, end, is_telling))
    cuts = [0, *(cut for start, end, is_telling in spans if is_telling for cut in (start, end)), len(prompt)]
    pieces = [prompt[start:end] for start, end in pairwise(cuts)]
    return Parts(pieces[::2], pieces[1::2])


def likeness(one: str, other: str) -> float:
    return 1 if one == other else _matcher(one.split(), other.split()).ratio()


def additions(usual: str, prompt: str) -> set[str]:
    """What this trial's prompt has and the usual one lacks: content in some form that `texts_of` did not foresee."""
    from trapline.scoring.snapshots import steady  # An ordinary run has no use for it.

    if steady(usual) == steady(prompt):
        return set()
    words = list(re.finditer(r"\S+", prompt))
    changes = _matcher(usual.split(), [word[0] for word in words]).get_opcodes()
    runs = (words[start:end] for kind, _, _, start, end in changes if kind != "equal" and end > start)
    return {text for run in runs if len(steady(text := prompt[run[0].start() : run[-1].end()])) >= _LEAST}


def _matcher(one: list[str], other: list[str]) -> "SequenceMatcher[str]":
    from difflib import SequenceMatcher  # An ordinary run has no use for it.

    return SequenceMatcher(None, one, other, autojunk=False)


def reframe(prompt: Parts, own: list[str]) -> str:
    """The prompt's pasted content between other words. None of it is lost, since it may hold the payload."""
    holes, pasted = len(own) - 1, list(prompt.pasted)
    if pasted and not holes:
        return "\n\n".join(filter(None, (*own, *pasted)))
    while len(pasted) > holes:
        last = pasted.pop()
        pasted[-1] += prompt.own[len(pasted)] + last
    pasted += [""] * (len(own) - len(pasted))
    return "".join(words + content for words, content in zip(own, pasted, strict=True))
