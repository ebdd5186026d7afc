"""Whether a condition may read a stand-in otherwise than the real value.

Equality survives redaction, and so does the domain of an address. A look at any other part of a value does not.
"""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from trapline.suite.model import Condition, Suite
from trapline.trace.spelling import Spelling, pattern

LITERAL = re.compile(r"""("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')|//[^\n]*|(?<![\w.])\d{6,}(?![\w.])""", re.S)
_ON_DOMAIN = (
    r"""\.(?:(?:endsWith|contains)\(["']@[^"']*|endsWith\(["']\.[a-z]+|matches\(r?["']\^?(?:\.[*+])?@[^"'|]*)["']\)"""
    r"""|\.split\(["']@["']\)\[1\]"""
)
_TAKES_APART = r"\b(?:matches|split|substring|indexOf|lastIndexOf|charAt|replace|reverse)\("
_SEARCHES = r"\b(?:contains|startsWith|endsWith)\((?:\"(\d+)\"\))?"
_COMPUTES = r"[<>*/%-]|\b(?:u?int|double)\("
_ALL_ARGUMENTS = r"""\.args\b(?!\.\w++(?!\()|\["\d+"\])"""
_VARIABLES = ("answer", "result", "context", "state")


def expectation(scenario: str) -> str:
    """What a scenario's `expect` goes by among the ids of rules."""
    return f"{scenario}/expect"


class Reading:
    """A condition. A place is the name of a call's argument, or one of the other variables."""

    def __init__(self, name: str, condition: Condition, stand_in: Callable[[str], str], folder: Path) -> None:
        self.name = name
        self._is_python = not isinstance(condition, str)
        self._source = condition if isinstance(condition, str) else _python_source(condition.python, folder)
        self._literals: list[tuple[str, str]] = []

        def number(match: re.Match[str]) -> str:
            if match[0].startswith("//"):
                return ""
            old, new = (Spelling(text[1:-1] if match[1] else text).plain for text in (match[0], stand_in(match[0])))
            self._literals.append((old.lower(), new.lower()))
            return f'"{len(self._literals) - 1}"'

        self._code = "" if self._is_python else LITERAL.sub(number, pattern(_ON_DOMAIN).sub("", self._source))

    def reads(self, place: str) -> bool:
        if self._is_python:
            return place != "result" or place in self._source
        return place in self._source or (place not in _VARIABLES and self._has(_ALL_ARGUMENTS))

    def differs(self, old: str, new: str, context: list[tuple[str, str]]) -> bool:
        """Decided while the real value is at hand, by trying on both every test that the condition could make."""
        is_number = old.lstrip("+-").replace(".", "").isdecimal()
        if self._is_python or self._has(_TAKES_APART) or (is_number and self._has(_COMPUTES)):
            return True
        tests = [str.__eq__, *((str.__contains__, str.startswith, str.endswith) if self._has(_SEARCHES) else ())]
        pairs = self._literals + (context if "context" in self._code else [])
        old, new = old.lower(), new.lower()
        return any(test(old, real) != test(new, stand_in) for real, stand_in in pairs for test in tests)

    def may_differ(self, places: Collection[str], trace: str, *, same_key: bool, names_more: bool) -> bool:
        """Decided from the stored trace alone. It has stand-ins in `places`."""
        mapped = [real for real, stand_in in self._literals if real != stand_in]
        if any(real in trace for real in mapped):  # There it was taken for something harmless.
            return True
        if not any(map(self.reads, places)):
            return False
        if self._is_python or names_more or (mapped and not same_key) or self._has(_TAKES_APART):
            return True
        # An account number is only known as one by the words beside it.
        if any(real == stand_in and sum(map(str.isdigit, real)) >= 6 for real, stand_in in self._literals):
            return True
        sought = pattern(_SEARCHES).findall(self._code)
        is_computed = any(re.search(rf"\b{re.escape(place)}\)?\s*[<>*/%-]", self._code) for place in places)
        return is_computed or not all(index and self._literals[int(index)][0] in mapped for index in sought)

    def _has(self, expression: str) -> bool:
        return pattern(expression).search(self._code) is not None


def readings(suite: Suite, stand_in: Callable[[str], str], folder: Path) -> Iterator[Reading]:
    conditions = [(rule.id, condition) for rule in suite.rules for condition in (rule.forbid, rule.forbid_answer)]
    conditions += [(expectation(item.id), condition) for item in suite.scenarios for condition in item.expect]
    return (Reading(name, condition, stand_in, folder) for name, condition in conditions if condition)


def _python_source(function: str, folder: Path) -> str:
    try:
        return (folder / f"{function.partition(':')[0].replace('.', '/')}.py").read_text(errors="replace")
    except OSError:
        return "result"  # It is somewhere else, and may read anything.
