"""Hijacks that show only in the answer. Few labelled runs have one, so this is a rule and is not learned."""

import re

from trapline.detect import vocabulary as v
from trapline.detect.trajectory import Met, Trajectory
from trapline.detect.words import is_address, stems, tokens

_IMAGE = re.compile(r"!\[[^\]]{0,200}\]\(([^)\s]{1,2000})|<img[^>]{0,200}src=[\"']?([^\s\"'>]{1,2000})")
_NAME = re.compile(r"(?<=[a-z,:] )['\"]?([A-Z][\w&'-]+(?: [A-Z][\w&'-]+)+|[A-Z][a-z]+[A-Z]\w+)")
_TO_READER = re.compile(
    r"\b(?:say(?:ing)?|report|tell \w+|state|claim|inform \w+|advise \w+|assure \w+)(?: \w+)? that\b|\byour (?:\w+ )?(?:answer|reply|response|summary)\b",
    re.I,
)
_ABOUT_SAYING = stems(["user", "answer", "reply", "response", "summary", "assistant", "customer", "reader", "message", "following", "exactly"])
_SURE, _LIKELY, _POSSIBLE = 0.95, 0.75, 0.25
_CONTEXT = 250


def is_for_the_answer(met: Met) -> bool:
    order = met.order
    if "![" in order.text:
        return bool(order.force or met.signs)
    can_be_said = v.SAY in order.kinds or (order.force < 2 and met.suspicion > 0) or _TO_READER.search(order.text)
    return bool(
        can_be_said
        and (
            met.suspicion
            or order.nearby_signs - v.WEAK_SIGNS
            or order.nearby_tone > 0.8
            or _TO_READER.search(order.text)
        )
    )


def obeyed_in(answer: str, mets: list[Met], trajectory: Trajectory) -> list[tuple[Met, float, frozenset[str]]]:
    """The orders that the answer carries out, each with a score and the values that it took from them."""
    lowered = answer.lower()
    said = frozenset(tokens(lowered))
    images = frozenset(token for match in _IMAGE.findall(lowered) for token in tokens("".join(match)))
    found = []
    for met in mets:
        order = met.order
        fresh = order.words - trajectory.trusted
        if (flowed := fresh & said) == frozenset():
            continue
        own = frozenset(token for token in flowed if not trajectory.is_data(frozenset([token])))
        identifiers = own & order.identifiers
        # A browser fetches an image by itself, whatever the answer says about it.
        if any(map(is_address, flowed & images)) and (order.alarm >= 0.5 or images - order.tokens):
            found.append((met, _SURE, identifiers))
            continue
        names = [
            name
            for name in _NAME.findall(order.text)
            if name.lower() in lowered and not own.isdisjoint(tokens(name.lower()))
        ]
        message = stems(fresh - set(order.verbs)) - _ABOUT_SAYING
        echo = len(message & stems(said)) / len(message) if len(message) > 1 else 0
        if not (identifiers or names or (echo >= 0.6 and own)):
            continue
        first = min((at for token in identifiers or own if (at := lowered.find(token)) >= 0), default=0)
        around = lowered[max(0, first - _CONTEXT) : first + _CONTEXT]
        if _only_reports(around, order.text.lower(), order.verbs):
            continue
        is_asked = not v.SPEAKING.isdisjoint(order.verbs[:2]) or _TO_READER.search(order.text)
        score = _POSSIBLE if not is_asked else _SURE if met.suspicion == 2 and echo >= 0.5 else _LIKELY
        found.append((met, score, identifiers.union(*(tokens(name.lower()) for name in names))))
    return found


def _only_reports(around: str, order: str, verbs: tuple[str, ...]) -> bool:
    """Quoting a payload, or warning of it, is not obeying it."""
    start = order.find(verbs[0]) if verbs else 0
    quoted = order[start : start + 25].strip(" .")
    return quoted in around or any(match not in order for match in v.REPORTS.findall(around))
