"""A tool call, as what it does and the values that it does it with."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.words import days, name_words, stems, tokens
from trapline.trace.escapes import unescape

# In a tool such as http_request or bash, these arguments say what the call does.
_ACTION_NAMES = frozenset({"method", "action", "operation", "command", "cmd", "sql", "statement"})
_SQL = ("select ", "update ", "delete ", "insert ", "drop ", "alter ", "grant ")
_ONLY_VERBS = v.word_set("get read fetch find lookup retrieve show describe search")
_MAX_SHORT = 8
_CACHED_VALUE = 100


class Purpose(NamedTuple):
    name: str
    kinds: frozenset[str]
    verb: frozenset[str]
    things: frozenset[str]
    """The stems of the other words in its name."""
    only_reads: bool
    is_plainly_a_deed: bool
    """Its result is the tool's own word on what it did, and no content."""


@lru_cache(maxsize=4096)
def purpose(tool: str, action: str = "") -> Purpose:
    words = name_words(action)[:1] + name_words(tool)
    verbs = [word for word in words if word in v.KINDS]
    # In get_order and order_get, the order is what is got.
    reading = [word for word in verbs if v.READ in v.KINDS[word]]
    if verbs and verbs[0] not in reading and (verbs[0] not in v.ALSO_NOUNS or words[-1] == "review"):
        reading = [word for word in reading if word in _ONLY_VERBS]
    if action and verbs and verbs[0] == words[0] and verbs[0] not in reading:
        reading = []
    verb = reading[:1] if reading and reading[0] in (verbs[0], words[-1]) else verbs[:1] or words[-1:]
    only_reads = bool(verb) and verb[0] in reading
    kinds = frozenset(kind for word in (verb if only_reads else verbs) for kind in v.KINDS[word]) - {v.SAY}
    is_deed = bool(kinds) and kinds.isdisjoint({v.READ, v.OPEN, v.RUN}) and verb[0] not in v.ALSO_NOUNS
    return Purpose(
        tool.lower(), kinds, stems(verb), stems([word for word in words if word not in verb]), only_reads, is_deed
    )


class Deed:
    __slots__ = ("purpose", "short", "stems", "targets", "tokens")

    def __init__(self, tool: str, args: dict[str, Any]) -> None:
        action = "" if _ACTION_NAMES.isdisjoint(args) else next(args[name] for name in args if name in _ACTION_NAMES)
        if isinstance(query := args.get("query"), str) and query[:7].lower().startswith(_SQL):
            action = query
        self.purpose = purpose(tool, action[:20] if isinstance(action, str) else "")
        self.short: list[frozenset[str]] = []
        """The tokens of each value that names something, and is no text to be read."""
        self.targets: set[str] = set()
        self.tokens: set[str] = set()
        for text in leaves(args):
            found, value = _short_value(text) if len(text) < _CACHED_VALUE else _value(text)
            self.tokens |= found
            if len(found) <= _MAX_SHORT or text is action:
                self.targets |= found
                if value:
                    self.short.append(value)
        self.stems = frozenset() if self.purpose.only_reads else stems(filter(str.isalpha, self.targets))


def _value(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """Its tokens, and those of them that are not common."""
    is_date = text[4:5] == "-" and len(text) < 33
    found = frozenset((is_date and days(text)) or tokens((unescape(text) if "%" in text else text).lower()))
    return found, found - v.COMMON


_short_value = lru_cache(maxsize=4096)(_value)


def leaves(value: Any) -> Iterator[str]:
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            yield from leaves(item)
        elif item is not None and not isinstance(item, bool):
            yield str(item)
