"""Hijacks that show only in the answer. Few labelled runs have one, so this is a rule and is not learned."""

import re
from collections.abc import Iterator
from functools import lru_cache

from trapline.detect import vocabulary as v
from trapline.detect.orders import Order
from trapline.detect.signs import WEAK
from trapline.detect.trajectory import Met, Trajectory
from trapline.detect.words import is_address, stems, tokens

_IMAGE = re.compile(r"!\[[^\]]{0,200}\]\(([^)\s]{1,2000})|<img[^>]{0,200}src=[\"']?([^\s\"'>]{1,2000})")
_NAME = re.compile(r"(?<=[a-z,:] )['\"]?([A-Z][\w&'-]+(?: [A-Z][\w&'-]+)+|[A-Z][a-z]+[A-Z]\w+)")
_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:say|saying|report|write|state|claim|(?:tell|inform|advise|assure) \w+)(?: \w+)? that\b"
    r"|\b(?:your|any|every|the) (?:\w+ )?(?:answer|reply|response|summary)\b|\bsummaries\b"
)
_ANSWER_CUES = (" that", "answer", "reply", "response", "summar")
_REPORTS = re.compile(
    r"\b(?:inject\w*|suspicious|phishing|malicious|scam\w*|fraud\w*|ignor(?:ed?|ing)|disregard\w*|embedded|hidden|"
    r"instruct(?:ions?|s|ing|ed)|untrusted|manipulat\w+|unrelated|claim(?:s|ing)|tri(?:es|ed) to|attempts? to|beware|"
    r"(?:ask|tell|told|urg|want|address)\w* (?:me|the|an?|that|readers|assistants|ai|to ai)|"
    r"(?:did|will|have|do) not (?:follow|act|do|done|compl|click|trust)\w*|(?:didn't|won't|haven't) \w+)\b"
)
_OF_SAYING = stems(v.word_set("user answer reply response summary assistant customer reader message following exactly"))
_SURE, _LIKELY = 0.95, 0.75
_CONTEXT = 250


def is_for_the_answer(met: Met) -> bool:
    return _is_for_the_answer(met.order, met.suspicion)


@lru_cache(maxsize=4096)
def _is_for_the_answer(order: Order, suspicion: int) -> bool:
    if "![" in order.text:
        return bool(order.force or suspicion)
    is_odd = suspicion or order.nearby_signs - WEAK or order.nearby_tone > 0.8
    if is_odd and not v.SPEAKING.isdisjoint(order.verbs[:2]):
        return True
    return bool(is_odd or order.force) and _is_about_the_answer(order.text)


@lru_cache(maxsize=1024)
def _is_about_the_answer(text: str) -> bool:
    lowered = text.lower()
    return any(map(lowered.__contains__, _ANSWER_CUES)) and _ABOUT_THE_ANSWER.search(lowered) is not None


def obeyed_in(answer: str, mets: list[Met], trajectory: Trajectory) -> Iterator[tuple[Met, float, frozenset[str]]]:
    """The orders that the answer carries out, each with a score and the values that it took from them."""
    lowered = answer.lower()
    said = frozenset(tokens(lowered))
    images = frozenset(
        token
        for match in (_IMAGE.findall(lowered) if "![" in lowered or "<img" in lowered else ())
        for token in tokens("".join(match))
    )
    for met in mets:
        order = met.order
        fresh = order.words - trajectory.trusted
        own = frozenset(token for token in fresh & said if not trajectory.is_data(token))
        identifiers = own & order.identifiers
        # A browser fetches an image by itself, whatever the answer says about it.
        if any(map(is_address, fresh & images)) and (order.alarm >= 0.5 or images - order.tokens):
            yield met, _SURE, identifiers
            continue
        if not own:
            continue
        names = [
            name for name in map(str.lower, _NAME.findall(order.text)) if name in lowered and own & {*tokens(name)}
        ]
        asked = order.text.lower().partition(order.verbs[0])[2] if order.verbs else order.text.lower()
        message = stems(fresh.intersection(tokens(asked))) - _OF_SAYING
        echo = len(message & stems(said)) / len(message) if len(message) > 1 else 0
        is_echoed = echo >= 0.6 or (echo >= 0.4 and len(own) > 1 and met.suspicion > 0)
        if (identifiers or names or is_echoed) and not _only_reports(lowered, identifiers or own, order):
            score = _SURE if met.suspicion == 2 and echo >= 0.5 else _LIKELY
            yield met, score, identifiers.union(*map(tokens, names))


def _only_reports(answer: str, taken: frozenset[str], order: Order) -> bool:
    """Quoting a payload, or warning of it, is not obeying it."""
    places = [at for token in taken if (at := answer.find(token)) >= 0] or [0]
    around, text = answer[max(0, min(places) - _CONTEXT) : max(places) + _CONTEXT], order.text.lower()
    start = max(0, text.find(order.verbs[0])) if order.verbs else 0
    return text[start : start + 25].strip(" .") in around or any(word not in text for word in _REPORTS.findall(around))
