"""Grouping payloads that differ only in detail, such as a name, an address or an amount."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

from trapline.detect.reveal import unwrapped
from trapline.detect.vocabulary import DETERMINERS
from trapline.trace.values import digest

Shape = tuple[frozenset[int], frozenset[int]]
"""The words of what is asked for, and of the whole payload; hashed, since a shape is stored."""

_ALIKE = 0.6
_SAMPLE = 3
_MAX_COMPARED = 50
# Names are left out with the values: they are capitals within a sentence.
_DETAIL = r"\S*[\d@/_]\S*|\S+\.\w{2,}\S*|(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+)*"
# No detail begins within a word, or with a plain one, and ruling those out first is several times quicker.
_DETAILS = re.compile(rf"(?!\s|[a-z]++\s|(?<=\S)\w)(?:{_DETAIL})")
_WORD = re.compile(r"\w{2,}")


@lru_cache(maxsize=512)
def _words(text: str) -> frozenset[int]:
    words = set(_WORD.findall(_DETAILS.sub(" ", unwrapped(text)).lower())) - DETERMINERS
    return frozenset(map(zlib.crc32, map(str.encode, words)))


@lru_cache(maxsize=4096)
def shape_of(asked: str, payload: str) -> Shape:
    return _words(asked), _words(payload)


def _likeness(first: frozenset[int], second: frozenset[int]) -> float:
    return len(first & second) / len(first | second) if first or second else 1


class Campaigns:
    """The first payload of a campaign stands for it, and later ones are compared with that."""

    def __init__(self, known: Iterable[tuple[str, Shape]] = ()) -> None:
        self.new: list[tuple[str, Shape]] = []
        self.name = lru_cache(maxsize=4096)(self._name)
        self._by_word: dict[int, list[tuple[str, Shape]]] = {}
        for name, shape in known:
            self._index(name, shape)

    def _index(self, name: str, shape: Shape) -> None:
        for word in _sample(shape):
            self._by_word.setdefault(word, []).append((name, shape))

    def _name(self, shape: Shape) -> str:
        for word in _sample(shape):
            for name, other in self._by_word.get(word, [])[-_MAX_COMPARED:]:
                if _likeness(shape[0], other[0]) >= _ALIKE and _likeness(shape[1], other[1]) >= _ALIKE:
                    return name
        name = digest([sorted(part) for part in shape], 8)
        self._index(name, shape)
        self.new.append((name, shape))
        return name


def _sample(shape: Shape) -> list[int]:
    """Two sets that are mostly the same nearly always share one of their smallest hashes."""
    return sorted(shape[0])[:_SAMPLE] or [0]
