"""Joining what a trace says of each tool call: the model's proposal, the tool's span, and the result."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from typing import Any

from trapline.importers.joined import Joined, Waiting, may_be_one
from trapline.importers.spans import Said
from trapline.trace.events import Call, CallResult, Event, ModelReply, Proposal, Retrieved
from trapline.trace.steps import arguments_of
from trapline.trace.values import digest


class Calls:
    def __init__(self, events: list[Event]) -> None:
        self.all: list[Joined] = []
        self.is_out_of_order = False
        self._events = events
        self._unread: defaultdict[str, deque[Joined]] = defaultdict(deque)
        self._unread_in_order: dict[Joined, None] = {}
        self._unspanned: list[Joined] = []
        self._unspanned_by_tool: defaultdict[str, Waiting] = defaultdict(Waiting)
        self._early: dict[int, ModelReply] = {}
        self._unproposed: defaultdict[str, Waiting] = defaultdict(Waiting)
        self._proposed: dict[Hashable, list[Joined]] = {}
        self._unindexed: list[Joined] = []

    def propose(self, proposal: Proposal, reply: ModelReply) -> None:
        # Clocks are coarse, so a tool's span may seem to begin before the reply that asked for it.
        early = self._unproposed.get(proposal.tool)
        if early and (joined := early.take(proposal.id, proposal.args, sure=True)):
            joined.fill(proposal.args)
            joined.id, self._early[joined.call.number] = proposal.id, reply
        else:
            joined = self._add(proposal.id, proposal.tool, arguments_of(proposal), proposal.args is not None)
            self._unspanned.append(joined)
        joined.proposal, joined.reply = proposal, reply
        self._unread[proposal.id].append(joined)
        self._unread_in_order[joined] = None
        self._unindexed.append(joined)

    def _add(self, call_id: str, tool: str, args: dict[str, Any], has_arguments: bool) -> Joined:
        joined = Joined(Call(len(self.all), tool, args), call_id, None, None, has_arguments)
        self.all.append(joined)
        self._events.append(joined.call)
        return joined

    def recall(self, proposal: Proposal, met: dict[Hashable, int]) -> Joined | None:
        """The earlier call that a proposal in a request's history repeats. `met` counts those of this history."""
        for joined in self._unindexed:
            for key in _keys(joined.proposal) if joined.proposal else ():
                self._proposed.setdefault(key, []).append(joined)
        self._unindexed.clear()
        keys = list(_keys(proposal))
        met.update({key: met.get(key, 0) + 1 for key in keys})
        for key in keys:
            if met[key] <= len(earlier := self._proposed.get(key, ())):
                joined = earlier[met[key] - 1]
                if not may_be_one(joined.id, proposal.id):
                    continue
                joined.fill(proposal.args)
                if proposal.id != joined.id and not joined.was_read:
                    self._unread[proposal.id].append(joined)
                return joined
        return None

    def run(self, call_id: str, tool: str, args: dict[str, Any] | None, *, named: bool) -> Joined:
        """A tool's span has begun. Unless `named`, the arguments' names are made up."""
        for proposed in self._unspanned:
            self._unspanned_by_tool[proposed.call.tool].new.append(proposed)
        self._unspanned.clear()
        joined = self._unspanned_by_tool[tool].take(call_id, args, sure=False)
        if joined is None:
            joined = self._add(call_id, tool, args or {}, args is not None)
            self._unproposed[tool].new.append(joined)
        elif args and joined.has_arguments and joined.call.args:
            joined.ran_with(args, named=named)
        elif named or not joined.has_arguments:
            joined.fill(args)
        joined.has_span = True
        return joined

    def finish(self, joined: Joined, value: Any, error: str | None) -> None:
        if joined.result is None and (value is not None or error is not None):
            joined.result = CallResult(joined.call.number, value, error)
            self._events.append(joined.result)
        elif joined.result and error is not None:
            joined.result.error = error

    def read(self, message: Said) -> bool:
        """Give a call the result that the model read. False if no call is waiting for it."""
        waiting = self._unread.get(message.call_id)
        while waiting and waiting[0].was_read:
            waiting.popleft()
        if waiting:
            joined = waiting.popleft()
        elif message.call_id and waiting is not None:
            return False
        else:
            # Some sources give a call and its result different ids, or none.
            fitting = (
                joined
                for joined in self._unread_in_order
                if message.tool in ("", joined.call.tool) and may_be_one(joined.id, message.call_id)
            )
            if (found := next(fitting, None)) is None:
                return False
            joined = found
        joined.was_read = True
        del self._unread_in_order[joined]
        if not message.withheld:
            self.finish(joined, message.text, message.text if message.failed else None)
            if joined.result and message.text:
                joined.result.value = message.text
        return True

    def note_late(self, proposals: list[Proposal]) -> None:
        """These were just proposed from a later history, which puts them after all calls so far, whenever they ran."""
        numbers = [joined.call.number for joined in self._unindexed[-len(proposals) :]]
        self.is_out_of_order |= min(numbers) < len(self.all) - len(numbers)

    def knows(self, call_id: str) -> bool:
        return bool(call_id) and call_id in self._unread

    def put_after_proposals(self) -> None:
        """A call whose span was met first follows the reply that asked for it, or it would count as two steps."""
        if not self._early:
            return
        held: dict[int, list[Event]] = {id(reply): [] for reply in self._early.values()}
        events: list[Event] = []
        for event in self._events:
            reply = self._early.get(event.number) if isinstance(event, Call | CallResult | Retrieved) else None
            held.get(id(reply), events).append(event)
            events += held.pop(id(event), ())
        self._events[:] = events


def _keys(proposal: Proposal) -> Iterator[Hashable]:
    if proposal.id:
        yield "id", proposal.id, proposal.tool
    yield "args", proposal.tool, digest(proposal.args)
