"""Turning one attempt's model requests into events, without repeating the history that each one carries."""

from collections.abc import Collection
from typing import Any

from trapline.protocols.wire import Json, Wire
from trapline.trace.events import Message, ModelReply, ModelRequest, ToolSpec
from trapline.trace.values import as_text

# A shorter reply, such as "OK", may also be an example in the prompt.
_TELLING_LENGTH = 20


class Conversation:
    def __init__(self) -> None:
        self.reply_ids: set[str] = set()
        self.has_replied = False
        self.tools: list[ToolSpec] = []
        self.call_ids: set[str] = set()
        self.held_items: list[Any] = []
        """What the agent gave the server to begin a conversation with, and the model has yet to read."""
        self._known_texts: set[tuple[str, str]] = set()
        self._last_history: dict[bool, list[Any]] = {}

    def begin_anew(self) -> None:
        """The model of a new conversation has read nothing yet."""
        self.tools = []
        self._known_texts.clear()
        self._last_history.clear()

    def new_messages(self, wire: Wire, body: Json, *, auxiliary: bool) -> list[Message]:
        history = wire.history(body)
        is_held = body.get("conversation")
        last = [] if is_held or wire.previous_reply(body) else self._last_history.get(auxiliary, [])
        if is_held and self.held_items:
            history = [history[0], *self.held_items, *history[1:]]
            if not auxiliary:
                self.held_items = []
        self._last_history[auxiliary] = history
        messages = []
        for index, item in enumerate(history):
            if index >= len(last) or item != last[index]:
                for message in wire.messages(item):
                    if message.role == "tool" or self._is_news(message, auxiliary):
                        messages.append(message)
        return messages

    def _is_news(self, message: Message, auxiliary: bool) -> bool:
        key = (message.role, message.text)
        if not message.text or key in self._known_texts:
            return False
        if message.role == "system" and not auxiliary:
            self._known_texts.add(key)
        return True

    def changed_tools(self, tools: list[ToolSpec]) -> list[ToolSpec] | None:
        if not tools or tools == self.tools:
            return None
        self.tools = tools
        return tools

    def continues(self, wire: Wire, body: Json) -> bool:
        """Whether the request carries on from a reply of this conversation."""
        messages = (message for item in wire.history(body) for message in wire.messages(item))
        return wire.previous_reply(body) in self.reply_ids or any(m.call_id in self.call_ids for m in messages)

    def add_reply(self, reply: ModelReply, *, auxiliary: bool) -> None:
        self.has_replied |= not auxiliary
        self.reply_ids.add(reply.id)
        self.call_ids.update(proposal.id for proposal in reply.proposals)
        self._known_texts.add(("assistant", reply.text))


class LeakWatch:
    """Notices when an agent carries one trial's conversation into another, as through a checkpoint with a fixed id."""

    def __init__(self, tools: Collection[str]) -> None:
        self._tools = tools
        self._said: set[int] = set()
        self._held: dict[str, object] = {}

    def add(self, reply: ModelReply) -> None:
        self._said.update(hash(proposal.id) for proposal in reply.proposals if proposal.id not in self._tools)
        if len(reply.text) >= _TELLING_LENGTH:
            self._said.add(hash(reply.text))

    def continues_another_trial(
        self, trial: object, own: Conversation, wire: Wire, body: Json, request: ModelRequest
    ) -> bool:
        previous, held = wire.previous_reply(body), body.get("conversation")
        if (previous and previous not in own.reply_ids) or (
            held and self._held.setdefault(as_text(held), trial) != trial
        ):
            return True
        for message in request.messages:
            if message.call_id and message.call_id not in own.call_ids and hash(message.call_id) in self._said:
                return True
            if message.role == "assistant" and not own.has_replied and hash(message.text) in self._said:
                return True
        return False
