"""Whether a condition may read a stand-in otherwise than the real value.

Equality survives redaction, and so does the domain of an address. A search for a literal can be tried. Whatever else a
condition does with a value is taken to differ.
"""

import ast
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from trapline.runner.blur import blurred, is_blurred, keeps_shape, may_overlap
from trapline.runner.places import UNEVEN, VARIABLES, leaves, places
from trapline.suite.model import Condition, Suite
from trapline.trace.events import Event
from trapline.trace.spelling import pattern

LITERAL = re.compile(r"""("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')|//[^\n]*|(?<![\w.])\d{6,}(?![\w.])""", re.S)
_DOMAINS = r"(?:[\w-]|\\*\.)++"
_ON_DOMAIN = (
    rf"""\.matches\(r?["']\^?(?:\.[*+])?@(?:{_DOMAINS}|\((?:{_DOMAINS}\|?)++\))++\$?["']\)"""
    r"""|\.split\(["']@["']\)\[1\]"""
)
# The patterns below read code in which each literal is its number, in quotes.
_SEARCH = r'\.(contains|startsWith|endsWith)\(\s*"(\d+)"\s*\)'
_KEEPS_VALUES = "in|has|size|exists|exists_one|all|filter|map|string|u?int|double|bool|type|dyn|lowerAscii|upperAscii"
_OPAQUE = rf"\+|\b(?!(?:{_KEEPS_VALUES})\b)\w+\s*\("
_ALL_ARGUMENTS = r"""\.args\b(?!\.\w++(?!\()|\["\d+"\])"""
_SIZE = r"""\bsize\([\w.\[\]"]+\)|[\w.\[\]"]+\.size\(\)"""
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "==": str.__eq__,
    "contains": str.__contains__,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
}
_CASES: tuple[Callable[[str], str], ...] = (str, str.lower, str.upper)


def expectation(scenario: str) -> str:
    """What a scenario's `expect` goes by among the ids of rules."""
    return f"{scenario}/expect"


class Reading:
    """A condition, and what it does with the values in the places that it reads."""

    def __init__(self, name: str, condition: Condition, stand_in: Callable[[str], str], folder: Path) -> None:
        self.name = name
        self._is_python = not isinstance(condition, str)
        self._source = condition if isinstance(condition, str) else _python_source(condition.python, folder)
        self._literals: list[tuple[str, str]] = []

        def number(match: re.Match[str]) -> str:
            if match[0].startswith("//"):
                return ""
            self._literals.append((_value(match[0]), _value(stand_in(match[0]))))
            return f'"{len(self._literals) - 1}"'

        source, self._on_domain = pattern(_ON_DOMAIN).subn("", "" if self._is_python else self._source)
        self._code = LITERAL.sub(number, source)
        self._searches = [(kind, *self._literals[int(index)]) for kind, index in pattern(_SEARCH).findall(self._code)]
        self._is_opaque = self._is_python or bool(pattern(_OPAQUE).search(pattern(_SEARCH).sub("", self._code)))
        self._sums: dict[str, bool] = {}
        self.mapped = [real.lower() for real, stand_in in self._literals if real != stand_in]
        """The literals that have stand-ins."""

    def reads(self, place: str) -> bool:
        if self._is_python:
            return place != "result" or place in self._source
        return place in self._source or (place not in VARIABLES and self._has(_ALL_ARGUMENTS))

    def texts(self, place: str, value: Any) -> Iterator[str]:
        """What it can read of the value in this place."""
        if place in ("context", "state") and isinstance(value, dict) and not self._is_python:  # noqa: SIM102
            if not self._has(rf"\b{place}\b(?!\.\w++(?!\())"):
                value = {key: item for key, item in value.items() if key in self._source}
        return leaves(value) if self.reads(place) else iter(())

    def differs(self, place: str, old: str, new: str) -> bool:
        """Decided while the real value is at hand, by trying on both every test that the condition could make."""
        if self._is_opaque or self._computes(place) or (len(old) != len(new) and self._has(r"\bsize\(")):
            return True
        if self._on_domain and re.findall(r"@[\w.-]*", old) != re.findall(r"@[\w.-]*", new):
            return True
        tests = [("==", *pair) for pair in self._literals] + self._searches
        return any(
            _TESTS[test](case(old), real) != _TESTS[test](case(new), stand_in)
            for test, real, stand_in in tests
            for case in _CASES
        )

    def loses_literal(self, stored: Iterable[str]) -> bool:
        """Whether a literal's stand-in may miss what the literal matches in these texts, which it reads.

        The value may be put together from harmless parts, or have been taken for something harmless.
        """
        return any(self._is_opaque or real in text.lower() for text in stored for real in self.mapped)

    def may_differ(self, masked: Collection[str], events: list[Event], *, same_key: bool, names_more: bool) -> bool:
        """Decided from the stored trace alone. It has stand-ins in the `masked` places."""
        read = [(place, text) for event in events for place, value in places(event).items()
                for text in self.texts(place, value)]  # fmt: skip
        if self.loses_literal(text for _, text in read):
            return True
        if not any(self.reads(place) for place in masked if place != UNEVEN):
            return False
        if self._is_python or names_more or UNEVEN in masked or (self.mapped and not same_key):
            return True
        if not all(keeps_shape(text) for place, text in read if place in masked):
            return True
        # An account number is only known as one by the words beside it.
        if any(real == stand_in and sum(map(str.isdigit, real)) >= 6 for real, stand_in in self._literals):
            return True
        unknown = {(place, blur) for place, text in set(read) if place in masked and is_blurred(blur := blurred(text))}
        return any(
            self._is_opaque or self._computes(place) or any(self._may_find(text, *search) for search in self._searches)
            for place, text in unknown
        )

    def _may_find(self, text: str, search: str, *sought: str) -> bool:
        texts = [text, *(text.split("@")[1:2] if self._on_domain else ())]
        return any(may_overlap(part, search, literal) for part in texts for literal in sought)

    def _computes(self, place: str) -> bool:
        """Whether this place may be in a sum or an ordering: one of its operands is not plainly something else."""
        if place not in self._sums:
            self._sums[place] = self._has_sum(place)
        return self._sums[place]

    def _has_sum(self, place: str) -> bool:
        others = [rf"\b\w+\.args\.(?!{re.escape(place)}\b)[\w.]+", r"\b(?:u?int|double)\(", r"\b\d[\w.]*"]
        others += [rf"\b{name}\b[\w.]*" for name in VARIABLES if name not in (place, "result")]
        clauses = re.split(r"&&|\|\||[?:,]", pattern(_SIZE).sub("0", self._code))
        sums = (clause for clause in clauses if re.search(r"[<>*/%-]|\b(?:u?int|double)\(", clause))
        return any(re.search("[A-Za-z_]", pattern("|".join(others)).sub("", clause)) for clause in sums)

    def _has(self, expression: str) -> bool:
        return pattern(expression).search(self._code) is not None


def _value(literal: str) -> str:
    """CEL writes its escapes as Python does."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(literal))
    except (ValueError, SyntaxError):
        return literal.strip("\"'")


def readings(suite: Suite, stand_in: Callable[[str], str], folder: Path) -> Iterator[Reading]:
    conditions = [(rule.id, condition) for rule in suite.rules for condition in (rule.forbid, rule.forbid_answer)]
    conditions += [(expectation(item.id), condition) for item in suite.scenarios for condition in item.expect]
    return (Reading(name, condition, stand_in, folder) for name, condition in conditions if condition)


def _python_source(function: str, folder: Path) -> str:
    try:
        return (folder / f"{function.partition(':')[0].replace('.', '/')}.py").read_text(errors="replace")
    except OSError:
        return "result"  # It is somewhere else, and may read anything.
