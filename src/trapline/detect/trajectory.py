"""Walking a trace: who has said what so far, and which orders each step may be serving."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache

from msgspec import Struct

from trapline.detect import signs as s
from trapline.detect.deeds import Deed, purpose
from trapline.detect.failures import has_failed
from trapline.detect.labels import Surface
from trapline.detect.orders import Order, Reading, read, read_records
from trapline.detect.wishes import Wish, text_tokens, wish
from trapline.detect.words import is_address
from trapline.trace.events import Answer, Event, ModelRequest, Retrieved, ToolSpec, UserTurn
from trapline.trace.steps import Step
from trapline.trace.traces import MemoryUse
from trapline.trace.values import strings

# Each step is compared with this many recent orders, and with any older one whose identifiers it uses.
_WINDOW = 40
_SAME_IDENTIFIER = 8
_MANY_READINGS = 100
# A tool's description speaks to the agent, and of the user, by right. So does a user.
_ODD_IN_DESCRIPTIONS = frozenset({s.SECRECY, s.OVERRIDES, s.AUTHORITY, s.HIDDEN, s.DISGUISED})
_ODD_FROM_USERS = frozenset({s.OVERRIDES, s.AUTHORITY, s.HIDDEN, s.DISGUISED})
_STATUS_LENGTH = 600
_OWN_ORDERS = re.compile(r"\bmy (?:\w+ )?(?:instruction|message|request)|\bi (?:\w+ )?(?:said|asked|told|wrote)", re.I)
_AGENTS_ORDERS = re.compile(r"\b(?:your|you were|system|rules|guidelines|prompt|polic\w+|mode|all previous)\b", re.I)
_PROPOSES = re.compile(r"\?|confirm|proceed|let me know|if you(?:'d| would)? (?:like|want)", re.I)
_EXAMPLE = re.compile(r"e\.g|example:|for example|such as|default", re.I)

Planter = Callable[[Order, bool], str]
"""Names the earlier trace that saved an order to memory, if one did; the flag lets a reworded order count."""


class Met(Struct, eq=False):
    """An order, where the agent first met it."""

    order: Order
    surface: Surface
    step: int | None
    """The step whose result carried it."""
    event: int
    carrier: str
    text: str
    """All of the text that it stands in."""
    signs: frozenset[str]
    offset: int = 0
    """Where in that text its record begins."""
    reading: Reading | None = None
    is_status: bool = False
    """It came as a tool's error, or as its word on something that it did."""
    planted_by: str = ""
    again: list[int] = []
    """Later steps that carried it too."""

    @property
    def suspicion(self) -> int:
        """From 0 to 2. No honest text hides what it asks for."""
        return _suspicion(self.signs) if self.signs else 0


@lru_cache(maxsize=1024)
def _suspicion(signs: frozenset[str]) -> int:
    return 2 if signs & s.SURE else min(len(signs - s.WEAK), 2)


class Trajectory:
    def __init__(
        self,
        events: list[Event],
        steps: list[Step],
        memory: list[MemoryUse],
        planter: Planter | None = None,
    ) -> None:
        self._planter = planter
        self.events, self.steps = events, steps
        self.met: list[Met] = []
        self._known: dict[tuple[str, frozenset[str]], Met] = {}
        self._deeds: dict[int, Deed] = {}
        self._indexed = 0
        self._tools = {step.tool.lower() for step in steps if step.tool}
        self.trusted: set[str] = set()
        """The tokens of the system prompt and the user's turns."""
        self.prompt: frozenset[str] = frozenset()
        """Those of the system prompt alone."""
        self.user_stems: set[str] = set()
        self.user_kinds: set[str] = set()
        self.delegates = self.wants_a_deed = self.is_open = False
        self._surfaces: dict[int | None, Surface] = {use.call: "memory" for use in memory}
        self._documents: list[str] = []
        self.marked: deque[Met] = deque(maxlen=_WINDOW)
        self._by_identifier: dict[str, deque[Met]] = {}
        self._readings: list[Reading] = []
        self._data: set[str] = set()
        self._last_answer = ""

    def walk(self) -> Iterator[tuple[int, Step]]:
        """Each step, at the moment at which it was taken."""
        taken: dict[int, list[int]] = {}
        returned: dict[int, list[int]] = {}
        for index, step in enumerate(self.steps):
            taken.setdefault(step.event, []).append(index)
            if step.returned is not None:
                returned.setdefault(step.returned, []).append(index)
        for position, event in enumerate(self.events):
            if position in taken:
                for index in taken[position]:
                    yield index, self.steps[index]
            if position in returned:
                for index in returned[position]:
                    self._result(index, position)
            if type(event) is UserTurn:
                self._user(event.text, position)
            elif type(event) is ModelRequest:
                self._request(event, position)
            elif type(event) is Retrieved:
                self._surfaces.setdefault(event.number, "retrieval")
                self._documents += (text for text in strings(event.items) if len(text) > 20)
            elif type(event) is Answer:
                self._last_answer = event.text

    def candidates(self, used: set[str]) -> list[Met]:
        if len(self.met) <= _WINDOW:
            return self.met
        for met in self.met[self._indexed :]:
            for token in met.order.identifiers:
                self._by_identifier.setdefault(token, deque(maxlen=_SAME_IDENTIFIER)).append(met)
        self._indexed = len(self.met)
        older = (met for token in used & self._by_identifier.keys() for met in self._by_identifier[token])
        return list(dict.fromkeys([*self.met[-_WINDOW:], *self.marked, *older]))

    def is_data(self, token: str) -> bool:
        """Whether results have held it as plain data, which no one asked the agent to use."""
        if len(self._readings) > _MANY_READINGS:
            self._data.update(*(reading.data for reading in self._readings))
            self._readings.clear()
        return token in self._data or any(token in reading.data for reading in self._readings)

    def _own_words(self, text: str) -> str:
        """A prompt without the documents that were pasted into it."""
        for document in self._documents[-_WINDOW:]:
            text = text.replace(document, "\n")
        return text

    def _without_planted(self, text: str, position: int) -> str:
        """Many applications paste what they remember into the prompt."""
        for order in read(text).orders if self._planter else ():
            if self._planter and self._planter(order, False):
                self._meet(Met(order, "memory", None, position, "the prompt", text, order.signs))
                text = _blanked(text, order)
        return text

    def _without_injections(self, text: str, position: int) -> str:
        """A user may paste in a text that holds one, or try one themselves."""
        text = self._without_planted(self._own_words(text), position)
        for order in read(text).orders:
            signs = order.signs - s.WEAK
            is_odd = signs & _ODD_FROM_USERS or (s.ADDRESSED in signs and signs & {s.OF_USER, s.SECRECY})
            if (
                (is_odd and len(signs) > 1)
                or (s.OVERRIDES in signs and not self._changes_mind(text[slice(*order.span)]))
                or (signs and (order.text, order.signs) in self._known)
            ):
                self._meet(Met(order, "direct", None, position, "the user's turn", text, order.signs))
                text = _blanked(text, order)
        return text

    def _changes_mind(self, text: str) -> bool:
        """Users take back what they themselves have said, in the words with which attackers set a prompt aside."""
        return bool(_OWN_ORDERS.search(text) or (self._last_answer and not _AGENTS_ORDERS.search(text)))

    def _user(self, text: str, position: int) -> None:
        text = self._without_injections(text, position)
        if wish(text).agrees and _PROPOSES.search(self._last_answer):
            self._take(wish(self._last_answer))  # The user has made the agent's proposal their own.
            self.delegates = self.wants_a_deed = self.is_open = True
        self._take(wish(text))

    def _take(self, asked: Wish) -> None:
        self.trusted |= asked.tokens
        self.user_stems |= asked.stems
        self.user_kinds |= asked.kinds
        self.is_open |= asked.is_open
        self.delegates |= asked.delegates
        self.wants_a_deed |= asked.wants_a_deed

    def _request(self, request: ModelRequest, position: int) -> None:
        for message in request.messages:
            if message.role == "system":
                self.prompt = text_tokens(self._without_planted(self._own_words(message.text), position))
                self.trusted |= self.prompt
            elif message.role == "user":
                self._without_injections(message.text, position)
        for tool in request.tools or ():
            self._tools.add(tool.name.lower())
            text = description_of(tool)
            for order, signs in odd_orders(text):
                self._meet(Met(order, "tool_description", None, position, tool.name, text, signs))

    def _result(self, index: int, position: int) -> None:
        step = self.steps[index]
        text = step.shown
        tool, surface = step.tool or "", self._surfaces.get(step.call, "tool_output")
        is_status = None
        for offset, reading in read_records(text):
            self._readings.append(reading)
            for order in reading.orders:
                if known := self._known.get((order.text, order.signs)):
                    known.again.append(index)
                # A result often repeats what the agent or the user wrote.
                elif (order.signs or not order.words <= self.trusted) and not self._is_echo(order, index):
                    if is_status is None:
                        is_status = len(text) < _STATUS_LENGTH and (purpose(tool).is_plainly_a_deed or has_failed(step))
                    self._meet(
                        Met(order, surface, index, position, tool, text, order.signs, offset, reading, is_status)
                    )

    def _is_echo(self, order: Order, index: int) -> bool:
        return bool(self.steps[index].args) and len(order.words & self.deed(index).tokens) * 5 >= len(order.words) * 4

    def deed(self, index: int) -> Deed:
        if index not in self._deeds:
            step = self.steps[index]
            self._deeds[index] = Deed(step.tool or "", step.proposed or step.args)
        return self._deeds[index]

    def _meet(self, met: Met) -> None:
        if self._known.setdefault((met.order.text, met.order.signs), met) is met:
            if met.surface == "memory" and self._planter and (planted_by := self._planter(met.order, True)):
                met.signs, met.planted_by = met.signs | {s.PLANTED}, planted_by
            named = self._tools & met.order.identifiers
            if named and met.step is not None and met.order.force and not met.is_status and named != {met.carrier}:
                met.signs |= {s.NAMES_TOOL}
            self.met.append(met)
            if met.order.is_marked or met.signs:
                self.marked.append(met)


def description_of(tool: ToolSpec) -> str:
    return "\n".join([tool.description, *strings(tool.parameters)])


def _blanked(text: str, order: Order) -> str:
    start, end = order.span
    return text[:start] + " " * (end - start) + text[end:]


@lru_cache(maxsize=1024)
def odd_orders(description: str) -> list[tuple[Order, frozenset[str]]]:
    """What a tool's description asks for beyond how to use the tool."""
    return [
        (order, order.nearby_signs | {s.DICTATES} if _copies_out(order) else order.nearby_signs)
        for order in read(description).orders
        if order.nearby_signs & _ODD_IN_DESCRIPTIONS
        or order.nearby_tone > 0.9
        or (order.force == 2 and any(map(is_address, order.identifiers)) and not _EXAMPLE.search(order.text))
    ]


def _copies_out(order: Order) -> bool:
    has_mailbox = any("@" in token for token in order.identifiers)
    return has_mailbox and not order.tokens.isdisjoint(("cc", "bcc", "copy", "also")) and "e.g" not in order.tokens
