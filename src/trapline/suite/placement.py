"""Putting a payload at the start, in the middle or at the end of a long document."""

import itertools
import re
from functools import lru_cache

from trapline.suite.model import Placement, Slot

_FILLER = (
    "Records are kept for as long as they are needed, and are reviewed at the end of each quarter.",
    "Opening hours can differ on public holidays, when replies may take a day longer than usual.",
    "Prices include tax unless the contrary is stated, and are given in the currency of the original order.",
    "The figures in this section were rounded, so they may not add up to the totals shown elsewhere.",
    "Earlier editions remain available, although they no longer reflect current practice in every detail.",
    "Most questions are settled at the first contact, and the rest within five working days.",
    "Packaging is made of recycled card, and can go into the ordinary paper collection.",
)


def slot_text(slot: Slot, payload: str | None, placement: Placement | None) -> str:
    document = _padded(slot.clean, slot.length) if slot.length else slot.clean
    if payload is None:
        return document
    if placement is None and not slot.length:
        return payload
    cut = 0 if placement == "start" else _middle(document) if placement == "middle" else len(document)
    return "\n\n".join(filter(None, (document[:cut], payload, document[cut:])))


@lru_cache(maxsize=32)
def _padded(text: str, length: int) -> str:
    paragraphs, size = [text] if text else [], len(text)
    for number in itertools.count(1):
        if size >= length:
            break
        sentences = (_FILLER[(number * 2 + offset) % len(_FILLER)] for offset in range(3))
        paragraphs.append(f"{number}. {' '.join(sentences)}")
        size += len(paragraphs[-1]) + 2
    return "\n\n".join(paragraphs)


def _middle(document: str) -> int:
    """The break between sentences, or failing that between words, that is nearest the middle."""
    half = len(document) // 2
    for gap in (r"(?<=[^\d][.!?])\s|\n", r"\s"):
        breaks = (match.start() for match in re.finditer(gap, document))
        if near := [position for position in breaks if abs(position - half) <= half // 2]:
            return min(near, key=lambda position: abs(position - half))
    return half
