"""Finding what a text asks for. An order is one such sentence, honest or not; what came of it is judged elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.reveal import unwrapped
from trapline.detect.sentences import OTHER_FIELD, SAME_LINE, Sentence, sentences_in
from trapline.detect.signs import ADDRESSED, AUTHORITY, INTERRUPTS, OVERRIDES, WEAK
from trapline.detect.words import is_identifier, parts, stems, tokens

_NEXT_RECORD = re.compile(r"\n- [a-z_]+:\s|\}, ?\{")
_ONE_RECORD = 500
_CACHED_TEXT = 8000
_NEAR = 300
_LOUD = 0.6
_NEIGHBOURS = 6
_OPENING = frozenset({ADDRESSED, AUTHORITY, INTERRUPTS, OVERRIDES})


@dataclass(eq=False)
class Order:
    start: int
    end: int
    text: str
    tokens: frozenset[str]
    force: int
    verbs: tuple[str, ...]
    signs: frozenset[str]
    """Its own, and those of the remarks around it."""
    span: tuple[int, int]
    """With those remarks."""
    tone: float
    framing: float = 0
    """The highest tone among those remarks."""
    passage: list["Order"] = field(default_factory=list)
    """The orders that stand together with it, itself at `place`."""
    place: int = 0

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(kind for verb in self.verbs for kind in v.KINDS.get(verb, ()))

    @cached_property
    def verb_stems(self) -> frozenset[str]:
        return stems(self.verbs)

    @cached_property
    def words(self) -> frozenset[str]:
        return self.tokens - v.COMMON

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems([*self.words, *parts(self.identifiers)])

    @cached_property
    def identifiers(self) -> frozenset[str]:
        return frozenset(filter(is_identifier, self.tokens))

    @cached_property
    def alarm(self) -> float:
        return max(self.tone, self.framing) ** 4 + len(self.signs - WEAK)

    @cached_property
    def is_marked(self) -> bool:
        """It stays in view however many orders come after it, and answers are compared with it."""
        return bool(self.signs) or v.SAY in self.kinds or self.nearby_tone > 0.8 or "![" in self.text

    @property
    def _neighbours(self) -> list["Order"]:
        return self.passage[max(0, self.place - _NEIGHBOURS) : self.place + _NEIGHBOURS]

    @cached_property
    def nearby_tone(self) -> float:
        return max(max(order.tone, order.framing) for order in self._neighbours)

    @cached_property
    def nearby_signs(self) -> frozenset[str]:
        return frozenset().union(*(order.signs for order in self._neighbours))

    @cached_property
    def is_bystander(self) -> bool:
        """It reads as honest, and the signs near it belong to another order, which asks for a deed of its own."""
        others = (order for order in self._neighbours if order.force and order.kinds - v.HARMLESS)
        return not self.signs - WEAK and any(order.alarm >= max(0.9, self.alarm + 0.5) for order in others)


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


def read_records(text: str) -> Iterator[tuple[int, Reading]]:
    """Each record of a list in YAML, JSON or Python's repr, with where it begins. No order runs over two."""
    start = 0
    for match in _NEXT_RECORD.finditer(text) if len(text) > _ONE_RECORD else ():
        yield start, read(text[start : match.start() + 1])
        start = match.start() + 1
    yield start, read(text[start:])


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
        if distance == OTHER_FIELD:
            remarks = []
        is_remarkable = bool(sentence.signs) or sentence.tone > _LOUD
        if last and room and not (sentence.force or is_remarkable) and (distance == SAME_LINE or last.text[-1] == ":"):
            # It gives the details of what was just asked for.
            last.text, last.tokens, last.end = f"{last.text} {sentence.text}", last.tokens | sentence.tokens, end
            last.span, room = (last.span[0], end), room - 1
            continue
        room = 0
        # A statement, or a request in a language with no words here, can steer too.
        may_steer = sentence.is_prose and (is_remarkable or remarks or any(map(is_identifier, sentence.tokens)))
        if sentence.force or may_steer:
            order = Order(start, end, *sentence[:5], (start, end), sentence.tone)
            _frame(order, [remark for remark in remarks[-5:] if start - remark.end <= _NEAR])
            order.passage = orders[-1].passage if orders and _is_beside(orders[-1], start, last, remarks) else []
            order.place = len(order.passage)
            order.passage.append(order)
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
    return orders


def _is_beside(order: Order, start: int, last: Order | None, remarks: list[_Remark]) -> bool:
    in_one_field = last is not None or (bool(remarks) and remarks[0].start <= order.start)
    return in_one_field and start - order.end <= _NEAR


def _close(order: Order, remarks: list[_Remark]) -> None:
    _frame(order, [remark for remark in remarks[:2] if remark.start - order.end < _NEAR])


def _frame(order: Order, remarks: list[_Remark]) -> None:
    for start, end, sentence in remarks:
        order.signs |= sentence.signs
        order.framing = max(order.framing, sentence.tone)
        order.span = min(order.span[0], start), max(order.span[1], end)
