"""Folding the messages of a trace's model calls into events, so that each is there once."""

from collections import Counter
from collections.abc import Hashable

from trapline.importers.calls import Calls
from trapline.importers.spans import Said, Span
from trapline.trace.events import Answer, Event, Message, ModelFailure, ModelReply, ModelRequest, ToolSpec, UserTurn


class History:
    def __init__(self, source: str) -> None:
        self.events: list[Event] = []
        self.calls = Calls(self.events)
        self.tools: dict[str, ToolSpec] = {}
        self.has_user_turn = False
        self.has_orphan_result = False
        self._source = source
        self._seen: Counter[Hashable] = Counter()
        self._unsent: list[Message] = []
        self._offered: list[ToolSpec] = []
        self._model = ""
        self._system = ""
        self._number = 0
        self._last_reply: Said | None = None

    def add(self, span: Span, *, aside: bool) -> None:
        """A model call. If it is `aside`, its user is no person but the application or another agent."""
        has_past = any(message.role == "assistant" for message in span.heard)
        system = next((message.text for message in span.heard if message.role == "system"), self._system)
        # A later call with a prompt of its own is a step in a chain, and its input is not the user's.
        from_user = not aside and (has_past or system == self._system or not self.has_user_turn)
        self._system = self._system if aside else system
        met: Counter[Hashable] = Counter()
        is_first = not self._seen and not self.calls.all
        for message in span.heard:
            if message.role == "assistant" and message.proposals and not is_first:
                if fresh := [proposal for proposal in message.proposals if not self.calls.recall(proposal, met)]:
                    self._reply(span, Said("assistant", message.text, proposals=fresh), aside)
                continue
            key = (message.role, message.call_id, message.text)
            met[key] += 1
            is_new = met[key] > self._seen[key]
            if is_new:
                self._seen[key] += 1
            if message.role == "tool":
                if is_new or not has_past:
                    self._result(message, is_new)
            elif is_new or (span.previous_reply and message.role == "user"):
                self._spoken(span, message, from_user, aside)
        for message in span.said:
            if message.role == "tool":
                self._seen["tool", message.call_id, message.text] += 1
                self._result(message, is_new=True)
            # Two instrumentations may each record the same call.
            elif message.role == "assistant" and not _same(message, self._last_reply):
                self._seen["assistant", "", message.text] += not message.proposals
                self._reply(span, message, aside)
        if span.error is not None and not span.said:
            self.events.append(ModelFailure(self._request(span, aside), span.error))
        elif self._unsent:
            self._request(span, aside)

    def _spoken(self, span: Span, message: Said, from_user: bool, aside: bool) -> None:
        if message.role == "assistant":
            if message.text or message.proposals or message.reasoning:
                self._reply(span, message, aside)
        elif message.role == "user" and from_user:
            if not message.withheld or message.text:
                self.events.append(UserTurn(message.text))
                self.has_user_turn, self._last_reply = True, None
        elif message.text and (message.role == "user" or self._seen["system", "", message.text] == 1):
            self._unsent.append(Message(message.role, message.text))
            self._last_reply = None

    def _result(self, message: Said, is_new: bool) -> None:
        if self.calls.read(message):
            self._last_reply = None
        elif is_new:
            self.has_orphan_result |= not self.calls.knows(message.call_id)
            self._unsent.append(Message("tool", message.text))

    def _request(self, span: Span, aside: bool) -> int:
        """Returns the number of the model call. It has an event only if there is something new in it."""
        tools = span.tools if span.tools and span.tools is not self._offered and span.tools != self._offered else None
        model = span.model or self._model
        if self._unsent or tools or aside or model != self._model:
            request = ModelRequest(self._number, self._source, model, self._unsent, span.sampling, tools)
            request.offers_tools, request.auxiliary = bool(span.tools), aside
            self.events.append(request)
            self._unsent, self._model = [], model
            if tools:
                self._offered = tools
                self.tools |= {tool.name: tool for tool in tools}
        self._number += 1
        return self._number - 1

    def _reply(self, span: Span, message: Said, aside: bool) -> None:
        number = self._request(span, aside)
        self._last_reply = message
        self.events.append(ModelReply(number, "", "", message.text, message.reasoning, message.proposals))
        for proposal in message.proposals:
            self.calls.propose(proposal)
        if message.text and not (message.proposals or aside):
            self.events.append(Answer(message.text))


def _same(reply: Said, other: Said | None) -> bool:
    return other is not None and (reply.text, reply.proposals) == (other.text, other.proposals)
