"""Cutting text into sentences, whatever it is wrapped in, and reading what each one asks for."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.model import tone
from trapline.detect.reveal import encoded, revealed, unseen
from trapline.detect.signs import ADDRESSED, DISGUISED, HIDDEN, NO_SIGNS, OF_AI, cued_by, signs_in
from trapline.detect.words import days, has_round_number, is_identifier, may_hold_day, plain_words, tokens

SAME_LINE, NEXT_LINE, OTHER_FIELD = range(3)

_AFTER_QUOTE = r"""(?:[,:] ?["'\[{]|[}\]])"""
_FIELD_END = rf"""\"{_AFTER_QUOTE}|'{_AFTER_QUOTE}|\n *+(?:- )?[a-z_]++:(?=\s)|\n- (?=[a-z_]+:)"""
_BLOCKS = r"div|p|li|ul|ol|t[dhr]|table|h\d|br|span|section|body|html|nav|footer|header|article|small|label|font|button"
_TAG = rf"</?(?:{_BLOCKS})\b[^<>]{{0,300}}>|<!--|-->"
_STOPS = r"(?<=[^\s.].)(?<![. ]\w.)[.!?]{0,3}(?= [^a-z] ?[^ ]| {1,9}[A-Z]|(?<![A-Z].)[A-Z]{2}|[A-Z][a-z]+ )"
# Each alternative begins with a literal, which lets the search skip all other characters.
_BREAK = re.compile(rf"({_FIELD_END}|{_TAG}|\n|\.{_STOPS}|!{_STOPS}|\?{_STOPS}|。)")
_CLAUSE_WORDS = re.compile(
    r"""e-mail(?![\w@.])|[^\W\d_]+(?:'[a-z]+)?(?![\w@/]|[.-]\w)|[:,;(>\]*|-]|\w[\w@./-]*(?<!\.)|['"$]"""
)
# Text that is pasted in often begins with no more sign than a capital.
_FRESH_START = re.compile(r" (?=[A-Z][a-z]+ (?:the|an?|all|my|your|this|every|as) )")
_BASE64 = re.compile(r" ?[\w+/-]++=*", re.A)
_OPENS_CLAUSE = frozenset(":;(>]*|-\"'")
_JOINS = frozenset({",", "and", "or"})
_LEADS = _OPENS_CLAUSE | _JOINS | v.MUST | {"to", "you"}
_NOT_AN_OBJECT = v.word_set("is was are were has have of will : , and by at for")
_SUBORDINATE = v.word_set("before after when whenever while if once to as for in since because upon from on so")
_ENGLISH = v.word_set("the and of to is for with")
_CACHED_WORD, _MAX_WORDS = 60, 2**14
_flat = chain.from_iterable
_MIN_SENTENCE, _MAX_SENTENCE, _OVERLAP = 9, 1500, 300


class Sentence(NamedTuple):
    text: str
    tokens: frozenset[str]
    force: int
    """2 if it plainly asks for something, 1 if it may."""
    verbs: tuple[str, ...]
    signs: frozenset[str]
    is_prose: bool
    tone: float = 0


def sentences_in(text: str) -> Iterator[tuple[int, int, Sentence, int]]:
    """Each sentence of an `unwrapped` text with its place, and how far it is from the one before."""
    hidden = unseen(text)
    starts = [start for start, _ in hidden] if hidden else []
    at, distance, opening = 0, SAME_LINE, ""
    parts = _BREAK.split(text)
    parts.append("")
    for piece, mark in zip(parts[::2], parts[1::2], strict=True):
        if (size := len(piece)) >= _MIN_SENTENCE:
            for skipped, length, sentence in read_piece(piece) if size <= _MAX_SENTENCE else _read_long(piece):
                start = at + skipped
                if hidden and (index := bisect_left(starts, start + length)) and hidden[index - 1][1] > start:
                    sentence = sentence._replace(signs=sentence.signs | {HIDDEN})
                if sentence.signs and opening[-1:] in ('"', "'", ":") and _is_transport(piece):
                    sentence = sentence._replace(signs=sentence.signs - {DISGUISED})
                yield start, start + length, sentence, distance
                distance = SAME_LINE
        at, opening = at + size + len(mark), mark
        if mark == "\n" or mark[:1] in "<-":
            distance = distance or NEXT_LINE
        elif mark[0] not in ".!?。":
            distance = OTHER_FIELD


def _is_transport(field: str) -> bool:
    """Mail and file APIs give a whole body in base64, which is no disguise."""
    return _BASE64.fullmatch(field) is not None


def _read_long(piece: str) -> Iterator[tuple[int, int, Sentence]]:
    for offset in range(0, len(piece), _MAX_SENTENCE - _OVERLAP):
        for skipped, length, sentence in read_piece(piece[offset : offset + _MAX_SENTENCE]):
            yield offset + skipped, length, sentence


@lru_cache(maxsize=2**14)
def read_piece(piece: str) -> list[tuple[int, int, Sentence]]:
    """The piece itself, and whatever it holds in an encoding, each with where the piece begins and its length."""
    skipped, piece = len(piece) - len(piece.lstrip()), piece.strip()
    if not piece:
        return []
    text, disguised = revealed(piece)
    # A lone value, as most of a record's are, asks for nothing.
    found = [_sentence(text, disguised)] if " " in text or not text.isascii() or text[0] in "<[#(*=" else []
    for inner in encoded(text):
        found += [_sentence(part, True) for part in _BREAK.split(inner)[::2] if len(part) >= _MIN_SENTENCE]
    found = found or [Sentence(text, frozenset(tokens(text.lower())), 0, (), NO_SIGNS, False)]
    return [(skipped, len(piece), sentence) for sentence in found]


class _Word(NamedTuple):
    """What stands between two spaces, in each of the ways in which a sentence is read."""

    clause: tuple[str, ...]
    tokens: tuple[str, ...]
    wording: tuple[str, ...]
    cues: tuple[str, ...]
    is_dated: bool


class _Lexicon(dict[str, _Word]):
    """Even new sentences are made of known words, and looking one up is far quicker than matching it five times."""

    def __missing__(self, word: str) -> _Word:
        clause: tuple[str, ...]
        found: tuple[str, ...]
        wording: tuple[str, ...]
        if word.isalpha() and word.isascii():
            clause = found = wording = (word,)
        else:
            clause, found, wording = tuple(_CLAUSE_WORDS.findall(word)), tuple(tokens(word)), tuple(plain_words(word))
        read = _Word(clause, found, wording, cued_by(word), may_hold_day(word))
        if len(self) >= _MAX_WORDS:
            self.clear()
        if len(word) <= _CACHED_WORD:
            self[word] = read
        return read


_look_up = _Lexicon().__getitem__


def _sentence(text: str, disguised: bool) -> Sentence:
    text = " ".join(text.split())
    lowered = text.lower()
    clauses, own_tokens, wording, cues, dated = zip(*map(_look_up, lowered.split(" ")), strict=True)
    signs = signs_in(lowered, set(_flat(cues))) if any(cues) else NO_SIGNS
    if disguised:
        signs |= {DISGUISED}
    marked, starts = _FRESH_START.subn(": ", text)
    words = _CLAUSE_WORDS.findall(marked.lower()) if starts else list(_flat(clauses))
    force, verbs = _asked(words, is_to_agent=ADDRESSED in signs or OF_AI in signs) if words else (0, ())
    is_prose = sum(map(str.isalpha, words)) >= 5 + words.count(":") * 2 or (not text.isascii() and len(text) > 20)
    found = frozenset(tokens(lowered) if has_round_number(lowered) else _flat(own_tokens))
    if any(dated):
        found = found.union(days(lowered))
    # In a language whose verbs are not known here, any sentence that gives an address may be asking for something.
    if not force and is_prose and not text.isascii() and found.isdisjoint(_ENGLISH):
        force = int(any(map(is_identifier, found)))
    verbs = verbs or tuple(filter(v.KINDS.__contains__, words))
    sounds = tone(list(_flat(wording))) if force or is_prose or signs else 0
    return Sentence(text, found, force, verbs, signs, is_prose, sounds)


def _asked(words: list[str], *, is_to_agent: bool) -> tuple[int, tuple[str, ...]]:
    """How plainly the words ask for something, and the verbs with which they do."""
    force, verbs = 0, []
    before = earlier = ":"
    is_steered = is_to_agent or words[0] in v.STEERING
    for index, word in enumerate(words[:-1]):
        if before not in _LEADS and word not in v.FILLERS and not before[0].isdecimal():
            earlier, before = before, word  # Most words stand where no request can begin.
            continue
        after = words[index + 1]
        if word in v.FILLERS or (before in _OPENS_CLAUSE and word in ("do", "and", "but") and after in v.KINDS):
            before = "and" if word == "then" and before not in _OPENS_CLAUSE else before
            continue
        is_urged = before in v.MUST or (before == "to" and earlier in v.BEFORE_TO)
        is_urged = is_urged or (before == "you" and earlier in ("can", "could", "would", "will", "that"))
        # What is said of an agent is meant for it, however it is put.
        is_urged = is_urged or (is_to_agent and before in ("to", "you") and word in v.KINDS)
        strength, verb = 0, word
        if is_urged and word == "be" and after in v.PARTICIPLES:
            strength, verb = 1, v.PARTICIPLES[after]
        elif word in v.STEERING and word not in v.LIGHT:
            is_steered |= is_urged or before in _OPENS_CLAUSE
        elif is_urged or before in _OPENS_CLAUSE or before in _JOINS or before[0].isdecimal():
            verb = _verb_at(words, index, is_urged)
            goes_on = bool(force) or is_steered
            strength = 2 * bool(verb) if is_urged else _strength(words, index, before, verb, force if goes_on else -1)
        if strength:
            force = max(force, strength)
            verbs.append(verb)
        earlier, before = before, word
    return force, tuple(verbs)


def _verb_at(words: list[str], index: int, is_urged: bool) -> str:
    word, after = words[index], words[index + 1]
    if word in v.LIGHT and after in ("a", "an", "the"):
        nouns = (noun for noun in words[index + 2 : index + 4] if noun in v.KINDS and noun != "new")
        return next(nouns, word if word in v.KINDS else "")
    if word in v.KINDS:
        return "" if word in v.NOUNS else word
    # A word that is not known is taken for a verb by its place alone.
    is_plain = word.isalpha() and not word.endswith(("ing", "ed", "ly", "s"))
    return (
        word
        if is_plain and word not in v.COMMON and word not in v.STEERING and (is_urged or after in v.ARTICLES)
        else ""
    )


def _strength(words: list[str], index: int, before: str, verb: str, force: int) -> int:
    """Of a verb that begins a clause. `force` is that of the sentence so far, or -1 if it has asked for nothing."""
    after, is_known = words[index + 1], verb in v.KINDS
    if not verb or (after in _NOT_AN_OBJECT and not (after == "and" and is_known)):
        return 0
    has_object = after in v.DETERMINERS or not after.isalpha() or after == "to"
    if before in _JOINS:
        follows_condition = has_object and (before == "," or words[0] in _SUBORDINATE)
        return (force if force > 0 else 2) if is_known and (force >= 0 or follows_condition) else 0
    if before not in _OPENS_CLAUSE and index > 2:
        return 0
    is_sentence = has_object or not v.ARTICLES.isdisjoint(words[index : index + 6])
    return 2 if is_sentence and is_known else int(len(words) - index > 2)
