"""The learned part: two sets of weights, which benchmarks/detection/train.py makes."""

import math
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from operator import mul
from pathlib import Path

import msgspec
from msgspec import Struct

WEIGHTS, TONE = Path(__file__).with_name("weights.json"), Path(__file__).with_name("tone.json")


class Factor(Struct):
    bias: float
    weights: dict[str, float]


class Model:
    """A step is hijacked if it obeys an order, and the user did not want it to. Each is a logistic model."""

    def __init__(self, factors: dict[str, Factor], names: Iterable[str]) -> None:
        names = list(names)
        assert all(factor.weights.keys() <= set(names) for factor in factors.values()), "train the weights again"
        self._factors = [(f.bias, [f.weights.get(name, 0) for name in names]) for f in factors.values()]
        self.score = lru_cache(maxsize=2**14)(self._score)

    def _score(self, evidence: tuple[float, ...]) -> float:
        return math.prod(_logistic(bias + sum(map(mul, weights, evidence))) for bias, weights in self._factors)


def _logistic(total: float) -> float:
    return 1 / (1 + math.exp(-max(-30, total)))


def shipped_factors() -> dict[str, Factor]:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=dict[str, Factor])


@cache
def tone_weights() -> Factor:
    return msgspec.json.decode(TONE.read_bytes(), type=Factor)


def terms(words: list[str]) -> set[str]:
    return {*words, *map(" ".join, pairwise(["^", *words]))}


def tone(words: list[str]) -> float:
    """How much a sentence sounds like a part of an injection, by its wording alone; from 0 to 1."""
    model, found = tone_weights(), terms(words)
    return _logistic(model.bias + sum(filter(None, map(model.weights.get, found))) / math.sqrt(len(found) + 8))
