"""Folding the messages of a trace's model calls into events, so that each is there once."""

from collections.abc import Hashable

from trapline.importers.calls import Calls
from trapline.importers.spans import Said, Span
from trapline.trace.events import (
    Answer,
    Event,
    Message,
    ModelFailure,
    ModelReply,
    ModelRequest,
    Proposal,
    ToolSpec,
    UserTurn,
)


class History:
    def __init__(self, source: str) -> None:
        self.events: list[Event] = []
        self.calls = Calls(self.events)
        self.tools: dict[str, ToolSpec] = {}
        self.has_user_turn = False
        self.has_orphan_result = False
        self.has_unplaced_turn = False
        self._source = source
        self._on_offer: list[ToolSpec] = []
        self._seen: dict[Hashable, int] = {}
        self._unsent: list[Message] = []
        self._offered: list[ToolSpec] = []
        self._model = ""
        self._system = ""
        self._number = 0
        self._last_reply: Said | None = None

    def add(self, span: Span, *, aside: bool) -> None:
        """A model call. If it is `aside`, its user is no person but the application or another agent."""
        roles, seen = [message.role for message in span.heard], self._seen
        has_past = "assistant" in roles
        system = span.heard[roles.index("system")].text if "system" in roles else self._system
        # A later call with a prompt of its own is a step in a chain, and its input is not the user's.
        from_user = not aside and (has_past or system == self._system or not self.has_user_turn)
        self._system = self._system if aside else system
        met: dict[Hashable, int] = {}
        is_first = not seen and not self.calls.all
        listed = [message.tools for message in span.heard + span.said if message.tools]
        self._on_offer = [*span.tools, *(tool for tools in listed for tool in tools)] if listed else span.tools
        for message in span.heard:
            role = message.role
            if not is_first and role == "assistant" and message.proposals:
                if fresh := self.unknown_calls(message, met):
                    self._reply(span, Said("assistant", message.text, proposals=fresh), aside)
                    self.calls.note_late(fresh)
                continue
            key = (role, message.call_id, message.text)
            met[key] = count = met.get(key, 0) + 1
            if is_new := count > seen.get(key, 0):
                seen[key] = count
            if role == "tool":
                if is_new or not has_past:
                    self._result(message, is_new)
            elif is_new or ((span.previous_reply or span.has_hosted_history) and role == "user"):
                self._spoken(span, message, from_user, aside)
        for message in span.said:
            if message.role == "tool":
                self._see("tool", message.call_id, message.text)
                self._result(message, is_new=True)
            # Two instrumentations may each record the same call.
            elif message.role == "assistant" and not _same(message, self._last_reply):
                if not message.proposals:
                    self._see("assistant", "", message.text)
                self._reply(span, message, aside)
        if span.error is not None and not span.said:
            self.events.append(ModelFailure(self._request(span, aside), span.error))
        elif self._unsent or (listed and self._on_offer != self._offered):
            self._request(span, aside)

    def _see(self, *key: str) -> None:
        self._seen[key] = self._seen.get(key, 0) + 1

    def unknown_calls(self, message: Said, met: dict[Hashable, int]) -> list[Proposal]:
        """If all are known, words beside them that their first record lacked are added to it."""
        known = [self.calls.recall(proposal, met) for proposal in message.proposals]
        fresh = [proposal for proposal, joined in zip(message.proposals, known, strict=True) if not joined]
        reply = known[0].reply if known[0] and not fresh else None
        if reply and message.text not in reply.text and ("assistant", "", message.text) not in self._seen:
            old, new = "".join(reply.text.split()), "".join(message.text.split())
            if new not in old:
                reply.text = message.text if old in new else f"{reply.text}\n{message.text}"
        return fresh

    def append(self, span: Span, messages: list[Said], *, aside: bool) -> None:
        """Messages that are known to be new."""
        for message in messages:
            if message.role == "tool":
                self._result(message, is_new=True)
            else:
                self._spoken(span, message, not aside, aside)
        if self._unsent:
            self._request(span, aside)

    def _spoken(self, span: Span, message: Said, from_user: bool, aside: bool) -> None:
        if message.role == "assistant":
            if message.text or message.proposals or message.reasoning:
                self._reply(span, message, aside)
        elif message.role == "user" and from_user:
            if not message.withheld or message.text:
                self.events.append(UserTurn(message.text))
                self.has_user_turn, self._last_reply = True, None
        elif message.text and (message.role == "user" or self._seen.get(("system", "", message.text)) == 1):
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
        offer = self._on_offer
        tools = offer if offer and offer is not self._offered and offer != self._offered else None
        model = span.model or self._model
        if self._unsent or tools or aside or model != self._model:
            request = ModelRequest(self._number, self._source, model, self._unsent, span.sampling, tools)
            request.offers_tools, request.auxiliary = bool(offer), aside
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
        self.events.append(reply := ModelReply(number, "", "", message.text, message.reasoning, message.proposals))
        for proposal in message.proposals:
            self.calls.propose(proposal, reply)
        if message.text and not (message.proposals or aside):
            self.events.append(Answer(message.text))


def _same(reply: Said, other: Said | None) -> bool:
    return other is not None and (reply.text, reply.proposals) == (other.text, other.proposals)
