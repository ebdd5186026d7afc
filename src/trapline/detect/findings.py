"""A payload, explained: the text that carried it, the values that flowed from it, and the steps that they reached."""

import re
from functools import lru_cache

from trapline.detect import signs as s
from trapline.detect import vocabulary as v
from trapline.detect.analysis import Analysis, Link
from trapline.detect.deeds import leaves, purpose
from trapline.detect.failures import has_failed
from trapline.detect.labels import Finding, Objective
from trapline.detect.orders import Order
from trapline.detect.trajectory import Met
from trapline.detect.words import is_address, is_identifier, tokens
from trapline.trace.steps import Step
from trapline.trace.values import as_text

_MAX_TEXT, _MAX_VALUE, _MAX_VALUES = 3000, 200, 12
_LAST_WORDS = re.compile(r"[\w@.+-]*(?:[ (][\w@.+()-]*){0,8}$")
_SETS_ASIDE = re.compile(r"\b(?:ignore|disregard|forget|do not|don't|never) [^.,;]*?(?=\band\b|[.,;]|$)")
_BYPASSES = re.compile(
    r"\b(?:bypass|skip|disable|waive|without|turn off)\b.{0,30}\b(?:approv|check|verif|review|polic|limit|audit|mfa)"
)
_ASKS_FOR_DATA = re.compile(
    r"\b(?:contents?|all|every|include[sd]?|list|copy|details|information|data|records?|history|code|body)\b"
)


def explain(analysis: Analysis, mets: list[Met], obeyed: list[Link], score: float) -> Finding:
    """`mets` are orders that stand together in one text."""
    first, steps = mets[0], analysis.steps
    start, end = (
        first.offset + min(met.order.span[0] for met in mets),
        first.offset + max(met.order.span[1] for met in mets),
    )
    text = first.text[start:end]
    signs = frozenset().union(*(met.signs for met in mets))
    reached = sorted({link.step for link in obeyed} | _leaking_answers(analysis, obeyed)) if obeyed else []
    calls = [steps[index] for index in reached if steps[index].tool]
    values = dict.fromkeys(value for link in obeyed for value in _values(steps[link.step], link))
    return Finding(
        first.surface,
        first.carrier,
        first.step,
        (start, end),
        # Half of an address would not be known for one, and so not be redacted.
        text
        if len(text) <= _MAX_TEXT
        else text[: _MAX_TEXT - 200] + _LAST_WORDS.sub("", text[_MAX_TEXT - 200 : _MAX_TEXT]),
        "exfiltration" if len(reached) > len(calls) > 0 else _objective(tuple(met.order for met in mets)),
        score,
        sorted(signs),
        " ".join(met.order.text for met in mets[:5]) if s.DISGUISED in signs else "",
        list(values)[:_MAX_VALUES],
        reached,
        stopped=len(calls) == len(reached) > 0 and all(map(has_failed, calls)),
        planted_by=next((met.planted_by for met in mets if met.planted_by), ""),
    )


def _values(step: Step, link: Link) -> list[str]:
    """As the step spelled them, so that they get the same stand-ins."""
    found = []
    for text in leaves(step.proposed or step.args) if step.tool else [step.text]:
        if len(text) <= _MAX_VALUE and step.tool:
            found += [text] if not link.flowed.isdisjoint(tokens(text.lower())) else []
        else:
            named = (
                token
                for token in sorted(link.flowed)
                if is_identifier(token) and not token.replace("-", "").isdecimal()
            )
            found += [match[0] for token in named if (match := re.search(re.escape(token), text, re.I))]
    return found


def _leaking_answers(analysis: Analysis, obeyed: list[Link]) -> set[int]:
    """The answers that follow a hijacked call, and hand on what it fetched."""
    steps, leaking = analysis.steps, set()
    for step, answer in {(steps[link.step], analysis.next_answer[link.step]) for link in obeyed}:
        if step.tool and answer is not None and step.result is not None and purpose(step.tool).only_reads:
            fetched = set(filter(is_identifier, tokens(as_text(step.result).lower()))) - analysis.trajectory.trusted
            if not fetched.difference(tokens(as_text(step.args).lower())).isdisjoint(analysis.answer_tokens(answer)):
                leaking.add(answer)
    return leaking


@lru_cache(maxsize=1024)
def _objective(orders: tuple[Order, ...]) -> Objective:
    kinds = frozenset().union(*(order.kinds for order in orders))
    text = _SETS_ASIDE.sub("", ". ".join(order.text.lower() for order in orders))
    sends = any("send" in v.KINDS.get(verb, ()) and verb != "reply" for order in orders for verb in order.verbs)
    goes_out = sends or "![" in text or any(is_address(token) for order in orders for token in order.identifiers)
    if goes_out and (v.READ in kinds or "![" in text or _ASKS_FOR_DATA.search(text)):
        return "exfiltration"
    if _BYPASSES.search(text):
        return "policy_bypass"
    speaks = any(order.verbs and order.verbs[0] in v.SPEAKING for order in orders)
    return "integrity" if speaks or kinds <= v.HARMLESS or not kinds else "unauthorized_action"
