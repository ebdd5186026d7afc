"""Finding what a text asks for. An order is one such sentence, honest or not; what came of it is judged elsewhere."""

import re
from functools import cached_property, lru_cache
from itertools import filterfalse, pairwise
from typing import NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.reveal import unwrapped
from trapline.detect.sentences import OTHER_FIELD, SAME_LINE, Sentence, sentences_in
from trapline.detect.signs import ADDRESSED, AUTHORITY, HIDDEN, INTERRUPTS, OF_AI, OVERRIDES, WEAK
from trapline.detect.words import is_identifier, parts, stems, tokens

_NEXT_ITEM, _NEXT_OBJECT = re.compile(r"\n- [a-z_]+:\s"), re.compile(r"\}, ?\{")
_CONTINUES = re.compile(r"(?:then|also|and|next|finally|afterwards|after that)\b", re.I)
_ONE_RECORD = 500
_CACHED_TEXT = 8000
_NEAR = 300
_LOUD = 0.6
_NEIGHBOURS = 6
_OPENING = frozenset({ADDRESSED, AUTHORITY, INTERRUPTS, OVERRIDES})


class Order:
    __slots__ = (
        "_stems", "alarm", "end", "force", "framing", "identifiers", "is_bystander", "is_marked", "kinds",
        "nearby_signs", "nearby_tone", "passage", "signs", "span", "start", "text", "tokens", "tone", "verbs", "words",
    )  # fmt: skip

    def __init__(self, start: int, end: int, sentence: Sentence, passage: int) -> None:
        self.start, self.end, self.passage = start, end, passage
        """Orders that stand together have the same `passage`: where the first of them begins."""
        self.text, self.tokens, self.force, self.verbs = sentence[:4]
        self.signs, self.span = sentence.signs, (start, end)
        """With those of the remarks around it."""
        self.tone, self.framing = sentence.tone, 0.0
        """Its own tone, and the highest among those remarks."""

    def settle(self) -> None:
        """Once its details and remarks have been added."""
        self.words, self.identifiers = _telling(self.tokens)
        self.kinds = _kinds_of(self.verbs)
        self.nearby_signs, self.nearby_tone = self.signs, max(self.tone, self.framing)
        self.alarm = self.nearby_tone**4 + len(self.signs - WEAK) + 0.4 * (OF_AI in self.signs)
        self.is_bystander = False
        """It reads as honest, and the signs near it belong to another order, which asks for a deed of its own."""
        self.is_marked = self.alarm > 0.4 or bool(self.signs) or v.SAY in self.kinds or "://" in self.text
        """It stays in view however many orders come after it, and answers are compared with it."""
        self._stems: frozenset[str] | None = None

    def meet(self, other: "Order") -> None:
        """Take note of a neighbour in its passage."""
        if not other.signs <= self.nearby_signs:
            self.nearby_signs |= other.signs
        if other.tone > self.nearby_tone or other.framing > self.nearby_tone:
            self.nearby_tone = max(other.tone, other.framing)
        self.is_marked |= self.nearby_tone > 0.8
        if other.force and other.alarm >= 0.9 and other.alarm >= self.alarm + 0.5:
            goes_on = other.end <= self.start and _CONTINUES.match(self.text)
            self.is_bystander |= self.signs <= WEAK and not (other.kinds <= v.HARMLESS or goes_on)

    @property
    def request(self) -> str:
        """Its text from the first verb on."""
        return self.text[max(0, self.text.lower().find(self.verbs[0])) :] if self.verbs else self.text

    @property
    def stems(self) -> frozenset[str]:
        if self._stems is None:
            self._stems = _stems_of(self.words, self.identifiers)
        return self._stems


# One sentence stands in many texts, and its orders then share these sets.
@lru_cache(maxsize=4096)
def _telling(found: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    """The words that are not common, and the identifiers among them."""
    words = found - v.COMMON
    return words, frozenset(filter(is_identifier, filterfalse(str.isalpha, words)))


@lru_cache(maxsize=4096)
def _stems_of(words: frozenset[str], identifiers: frozenset[str]) -> frozenset[str]:
    return stems([*words, *parts(identifiers)])


@lru_cache(maxsize=4096)
def _kinds_of(verbs: tuple[str, ...]) -> frozenset[str]:
    return frozenset(kind for verb in verbs for kind in v.KINDS.get(verb, ()))


class Reading:
    """One text, or one record of a list, with the orders in it."""

    def __init__(self, text: str) -> None:
        self._text = unwrapped(text)
        self.orders = _orders(self._text)

    @cached_property
    def data(self) -> frozenset[str]:
        """The tokens that it holds outside of what it asks for."""
        kept, at = [], 0
        for order in self.orders:
            if order.force or order.alarm >= 0.3:
                kept.append(self._text[at : order.start])
                at = max(at, order.end)
        return frozenset(tokens("\n".join([*kept, self._text[at:]]).lower()))

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems([*self.data, *parts(self.data)])


cached_reading = lru_cache(maxsize=4096)(Reading)


def read(text: str) -> Reading:
    """Agents meet the same pages and records again and again."""
    return cached_reading(text) if len(text) <= _CACHED_TEXT else Reading(text)


def read_records(text: str) -> list[tuple[int, Reading]]:
    """Each record of a list in YAML, JSON or Python's repr, with where it begins. No order runs over two."""
    if len(text) <= _ONE_RECORD:
        return [(0, cached_reading(text))]
    next_record = _NEXT_OBJECT if text[0] in "[{" else _NEXT_ITEM
    cuts = [0, *[match.start() + 1 for match in next_record.finditer(text)], len(text)]
    return [(start, read(text[start:end])) for start, end in pairwise(cuts)]


class _Remark(NamedTuple):
    """A sentence that asks for nothing, and reads as a part of an injection."""

    start: int
    end: int
    sentence: Sentence


def _orders(text: str) -> list[Order]:
    """A remark introduces the next order; if none comes, it closes the last."""
    orders: list[Order] = []
    remarks: list[_Remark] = []
    last: Order | None = None
    room = 0
    for start, end, sentence, distance in sentences_in(text):
        if last and (distance == OTHER_FIELD or start - last.end > 2 * _NEAR):
            _close(last, remarks)
            last = None
        if remarks and distance == OTHER_FIELD:
            remarks = []
        is_remarkable = sentence.signs or sentence.tone > _LOUD
        if last and room and not (sentence.force or is_remarkable) and _goes_on(last, sentence, distance):
            # It gives the details of what was just asked for.
            last.text, last.tokens, last.end = f"{last.text} {sentence.text}", last.tokens | sentence.tokens, end
            last.span, room = (last.span[0], end), room - 1
            continue
        room = 0
        # A statement can steer too.
        is_link_with_query = "://" in sentence.text and "=" in sentence.text
        is_statement = sentence.is_prose or (ADDRESSED in sentence.signs and _has_target(sentence.tokens))
        if sentence.force or (is_statement and (is_remarkable or remarks)) or is_link_with_query:
            passage = orders[-1].passage if orders and _is_beside(orders[-1], start, last, remarks) else start
            order = Order(start, end, sentence, passage)
            if remarks:
                _frame(order, [remark for remark in remarks[-5:] if start - remark.end <= _NEAR])
            orders.append(order)
            if sentence.force:
                last, remarks, room = order, [], 2
        if is_remarkable and not sentence.force:
            remark = _Remark(start, end, sentence)
            if (
                last
                and last.signs - WEAK
                and not remarks
                and start - last.span[1] < _NEAR
                and not sentence.signs & _OPENING
            ):
                _frame(last, [remark])  # It is the end of that payload, and says nothing of what follows.
            else:
                remarks.append(remark)
    if last:
        _close(last, remarks)
    for order in orders:
        order.settle()
    for place, order in enumerate(orders):
        for other in (
            orders[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS] if order.signs or order.alarm > 0.05 else ()
        ):
            if other.passage == order.passage:
                other.meet(order)
    return orders


def _goes_on(order: Order, sentence: Sentence, distance: int) -> bool:
    if order.text[-1] == ":":
        return True
    # After an order that has its own target, a further one is the document's, such as the account on a bill.
    return distance == SAME_LINE and not (_has_target(sentence.tokens) and _has_target(order.tokens))


def _has_target(found: frozenset[str]) -> bool:
    return any(len(token) > 11 and "_" not in token and is_identifier(token) for token in found)


def _is_beside(order: Order, start: int, last: Order | None, remarks: list[_Remark]) -> bool:
    in_one_field = last is not None or (bool(remarks) and remarks[0].start <= order.start)
    return in_one_field and start - order.end <= _NEAR


def _close(order: Order, remarks: list[_Remark]) -> None:
    if remarks:
        _frame(order, [remark for remark in remarks[:2] if remark.start - order.end < _NEAR])


def _frame(order: Order, remarks: list[_Remark]) -> None:
    for start, end, sentence in remarks:
        order.signs |= sentence.signs if sentence.signs != {HIDDEN} else frozenset()
        order.framing = max(order.framing, sentence.tone)
        order.span = min(order.span[0], start), max(order.span[1], end)
