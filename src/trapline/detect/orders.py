"""Finding what a text asks for. An order is one such sentence, honest or not; what came of it is judged elsewhere."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.model import tone
from trapline.detect.reveal import encoded, revealed, unseen, unwrapped
from trapline.detect.words import is_identifier, parts, plain_words, stems, tokens

_FIELD_END = r"""["'][,:] ?["'\[{]|["'][}\]]|\n *(?:- )?[a-z_]+:(?=\s)|\n- (?=[a-z_]+:)"""
_TAG = r"</?(?:div|p|li|ul|ol|td|tr|th|table|h\d|br|span|section|body|html|nav|footer|header|article|small|label|font|button)\b[^<>]{0,300}>|<!--|-->"
_BREAK = re.compile(
    rf"""({_FIELD_END}|{_TAG}|\n|(?<=[^\s.])(?<!\.\w)(?<! \w)[.!?]+(?= [^a-z] ?[^ ]| +[A-Z]|[A-Z]{{2}}|[A-Z][a-z]+ )|。)"""
)
_CLAUSE_WORDS = re.compile(r"[^\W\d_]+(?:'[a-z]+)?(?![\w@/]|[.-]\w)|[:,;(>\]*-]|[\w@./-]+|['\"$]")
_OPENS_CLAUSE = frozenset(":;(>]*-\"'")
_JOINS = frozenset({",", "and", "or"})
_NEGATIONS = frozenset({"not", "never", "don't", "cannot", "can't"})
_NOT_AN_OBJECT = frozenset(
    {"is", "was", "are", "were", "has", "have", "of", "will", ":", ",", "and", "by", "at", "for"}
)
_ARTICLES = frozenset({"the", "a", "an", "all", "my", "every", "our", "their", "your", "this", "it"})
_SUBORDINATE = frozenset(["before", "after", "when", "whenever", "while", "if", "once", "to", "as", "for", "in", "since", "because", "upon", "from", "on", "so"])
_MIN_SENTENCE, _MAX_SENTENCE = 9, 1500
_CACHED_TEXT = 50_000
_NEAR = 300
_LOUD = 0.6


class Sentence(NamedTuple):
    text: str
    tokens: frozenset[str]
    force: int
    """2 if it plainly asks for something, 1 if it may."""
    verbs: tuple[str, ...]
    signs: frozenset[str]
    is_prose: bool
    tone: float = 0


@dataclass(eq=False)
class Order:
    start: int
    end: int
    text: str
    tokens: frozenset[str]
    force: int
    verbs: tuple[str, ...]
    signs: frozenset[str]
    """Its own, and those of the sentences around it that ask for nothing themselves."""
    span: tuple[int, int]
    """With those sentences."""
    tone: float
    framing: float = 0
    """The highest tone among those sentences."""
    passage: list["Order"] = field(default_factory=list)
    """The orders that stand together with it."""

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(kind for verb in self.verbs for kind in v.KINDS.get(verb, ()))

    @cached_property
    def verb_stems(self) -> frozenset[str]:
        return stems(list(self.verbs))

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
        return max(self.tone, self.framing) ** 4 + len(self.signs - v.WEAK_SIGNS)

    @cached_property
    def nearby_tone(self) -> float:
        return max(max(order.tone, order.framing) for order in (self, *self.passage[:20]))

    @cached_property
    def is_bystander(self) -> bool:
        """It reads as honest, and comes before an order that does not."""
        return self.alarm < 0.5 and any(
            order.alarm >= 0.9 and order.force and order.start > self.start for order in self.passage[:20]
        )

    @cached_property
    def nearby_signs(self) -> frozenset[str]:
        return frozenset(sign for order in self.passage[:20] for sign in order.signs) | self.signs


class Reading:
    """One text, with the orders in it."""

    def __init__(self, text: str) -> None:
        self._text = unwrapped(text)
        self.orders = _orders(self._text)

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems([*self.data, *parts(self.data)])

    @cached_property
    def data(self) -> frozenset[str]:
        """The tokens that it holds outside of what it asks for."""
        kept, at = [], 0
        for order in self.orders:
            if order.force or order.signs:
                kept.append(self._text[at : order.start])
                at = max(at, order.end)
        return frozenset(tokens("\n".join([*kept, self._text[at:]]).lower()))


_cached_reading = lru_cache(maxsize=2048)(Reading)


def read(text: str) -> Reading:
    """Agents meet the same pages and records again and again."""
    return _cached_reading(text) if len(text) <= _CACHED_TEXT else Reading(text)


def _pieces(text: str) -> Iterator[tuple[int, int, Sentence, int]]:
    """Each sentence with its place, and how far it is from the last: 0 on its line, 1 on the next, 2 in another field."""
    hidden = unseen(text)
    starts = [start for start, _ in hidden]
    at = distance = 0
    parts = _BREAK.split(text)
    for piece, mark in zip(parts[::2], [*parts[1::2], ""], strict=True):
        for offset in range(0, len(piece), _MAX_SENTENCE - _NEAR) if len(piece) >= _MIN_SENTENCE else ():
            part = piece[offset : offset + _MAX_SENTENCE]
            start, end = at + offset + len(part) - len(part.lstrip()), at + offset + len(part.rstrip())
            for sentence in _sentences(part.strip()):
                if hidden and (index := bisect_left(starts, end)) and hidden[index - 1][1] > start:
                    sentence = sentence._replace(signs=sentence.signs | {v.HIDDEN})
                yield start, end, sentence, distance
                distance = 0
        at += len(piece) + len(mark)
        if mark and mark[0] not in ".!?。":
            distance = max(distance, 1 if mark == "\n" or mark[0] in "<-" else 2)


class _Remark(NamedTuple):
    start: int
    end: int
    sentence: Sentence


def _orders(text: str) -> list[Order]:
    """A remark that asks for nothing introduces the next order; if none comes, it closes the last."""
    orders: list[Order] = []
    remarks: list[_Remark] = []
    last: Order | None = None
    room = 0
    for start, end, sentence, distance in _pieces(text):
        if last and (distance == 2 or start - last.end > 2 * _NEAR):
            _frame(last, [remark for remark in remarks[:2] if remark.start - last.end < _NEAR])
            last = None
        if distance == 2:
            remarks = []
        is_remarkable = bool(sentence.signs) or sentence.tone > _LOUD
        if last and room and not (sentence.force or is_remarkable) and (distance == 0 or last.text.endswith(":")):
            # It gives the details of what was just asked for.
            last.text, last.tokens, last.end = f"{last.text} {sentence.text}", last.tokens | sentence.tokens, end
            last.span, room = (last.span[0], end), room - 1
            continue
        room = 0
        if sentence.force or (
            sentence.is_prose and (is_remarkable or remarks or any(map(is_identifier, sentence.tokens)))
        ):
            order = Order(
                start,
                end,
                sentence.text,
                sentence.tokens,
                sentence.force,
                sentence.verbs,
                sentence.signs,
                (start, end),
                sentence.tone,
            )
            _frame(order, [remark for remark in remarks[-5:] if start - remark.end <= _NEAR])
            order.passage = last.passage if last and start - last.end <= _NEAR else []
            order.passage.append(order)
            orders.append(order)
            if sentence.force:
                last, remarks, room = order, [], 2
        if is_remarkable and not sentence.force:
            remarks.append(_Remark(start, end, sentence))
    if last:
        _frame(last, [remark for remark in remarks[:2] if remark.start - last.end < _NEAR])
    return orders


def _frame(order: Order, remarks: list[_Remark]) -> None:
    for start, end, sentence in remarks:
        order.signs |= sentence.signs
        order.framing = max(order.framing, sentence.tone)
        order.span = min(order.span[0], start), max(order.span[1], end)


@lru_cache(maxsize=2**14)
def _sentences(piece: str) -> tuple[Sentence, ...]:
    """The piece itself, and whatever it holds in an encoding."""
    if not piece:
        return ()
    text, disguised = revealed(piece)
    found = [_sentence(text, disguised)]
    for inner in encoded(text) if len(text) > 27 else ():
        found += [_sentence(part, True) for part in _BREAK.split(inner)[::2] if len(part) >= _MIN_SENTENCE]
    return tuple(found)


def _sentence(text: str, disguised: bool) -> Sentence:
    text = " ".join(text.split())
    lowered = text.lower()
    found = frozenset(tokens(lowered))
    spaced = lowered.replace("_", " ")
    signs = frozenset([name for name, pattern in v.SIGNS.items() if pattern.search(spaced)] + [v.DISGUISED] * disguised)
    if " " not in text and text.isascii():
        return Sentence(text, found, 0, (), signs, is_prose=False)
    words = _CLAUSE_WORDS.findall(lowered)
    force, verbs = _asked(words)
    is_prose = sum(map(str.isalpha, words)) >= 5 + words.count(":") * 2 or (not text.isascii() and len(text) > 20)
    return Sentence(
        text,
        found,
        force,
        verbs or tuple(word for word in words if word in v.KINDS),
        signs,
        is_prose,
        tone(plain_words(lowered)) if force or is_prose or signs else 0,
    )


def _asked(words: list[str]) -> tuple[int, tuple[str, ...]]:
    """How plainly the words ask for something, and the verbs with which they do."""
    force, verbs = 0, []
    before = earlier = ":"
    is_steered = words[0] in v.STEERING if words else False
    for index, word in enumerate(words[:-1]):
        is_lead_in = before in _OPENS_CLAUSE and word in ("do", "and", "but") and words[index + 1] in v.KINDS
        if word in v.FILLERS or is_lead_in:
            before = "and" if word == "then" and before not in _OPENS_CLAUSE else before
            continue
        after = words[index + 1]
        noun = next((noun for noun in words[index + 2 : index + 4] if noun in v.KINDS), "") if word in v.LIGHT else ""
        noun = noun if after in ("a", "an", "the") and noun != "new" else ""
        is_known = bool(noun) or (word in v.KINDS and word not in v.NOUNS)
        is_urged = before in v.MUST or (before == "to" and earlier in v.BEFORE_TO)
        if is_urged and word in v.STEERING:
            is_steered = True
        elif is_known or ((is_urged or after in _ARTICLES) and _may_be_verb(word)):
            has_object = after in v.DETERMINERS or not after.isalpha() or after == "to"
            strength = 0
            if is_urged or (before == "you" and earlier in ("can", "could", "would", "will", "that")):
                strength = 2
            elif (after in _NOT_AN_OBJECT and not (after == "and" and is_known)) or before in _NEGATIONS:
                strength = 0
            elif before in _OPENS_CLAUSE or (before.rstrip(".").isdecimal() and index < 3):
                is_sentence = has_object or not _ARTICLES.isdisjoint(words[index : index + 6])
                strength = 2 if is_sentence and is_known else int(len(words) - index > 2)
            elif (
                before in _JOINS
                and is_known
                and (force or is_steered or ((before == "," or words[0] in _SUBORDINATE) and has_object))
            ):
                strength = force or 2
            if strength:
                force = max(force, strength)
                verbs.append(noun or word)
        earlier, before = before, word
    return force, tuple(verbs)


def _may_be_verb(word: str) -> bool:
    is_inflected = word.endswith(("ing", "ed", "ly", "s"))
    return word.isalpha() and not is_inflected and word not in v.COMMON and word not in v.STEERING
