"""Joining what a trace says of each tool call: the model's proposal, the tool's span, and the result."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from trapline.importers.spans import Said
from trapline.trace.events import Call, CallResult, Event, Proposal
from trapline.trace.steps import arguments_of
from trapline.trace.values import digest


@dataclass(slots=True, eq=False)
class Joined:
    call: Call
    id: str
    proposal: Proposal | None = None
    has_arguments: bool = True
    has_span: bool = False
    result: CallResult | None = None
    was_read: bool = False
    """A message to the model has given its result."""

    def fill(self, args: dict[str, Any] | None) -> None:
        """Arguments that one record lost, as streamed ones often are, may be in another."""
        if args is not None and (not self.has_arguments or (args and not self.call.args)):
            self.call.args, self.has_arguments = args, True
            if self.proposal:
                self.proposal.args, self.proposal.raw = args, ""


class Calls:
    def __init__(self, events: list[Event]) -> None:
        self.all: list[Joined] = []
        self._events = events
        self._unread: dict[str, deque[Joined]] = {}
        self._unread_in_order: dict[Joined, None] = {}
        self._unspanned: dict[str, list[Joined]] = {}
        self._unproposed: dict[str, list[Joined]] = {}
        self._proposed: dict[Hashable, list[Joined]] = {}
        self._indexed = 0

    def propose(self, proposal: Proposal) -> None:
        # Clocks are coarse, so a tool's span may seem to begin before the reply that asked for it.
        early = self._unproposed.get(proposal.tool)
        if early and (joined := _best(early, proposal.id, proposal.args, sure=True)):
            joined.fill(proposal.args)
            joined.id = proposal.id
        else:
            joined = self._add(proposal.id, proposal.tool, arguments_of(proposal), proposal.args is not None)
            self._unspanned.setdefault(proposal.tool, []).append(joined)
        joined.proposal = proposal
        self._unread.setdefault(proposal.id, deque()).append(joined)
        self._unread_in_order[joined] = None

    def _add(self, call_id: str, tool: str, args: dict[str, Any], has_arguments: bool) -> Joined:
        joined = Joined(Call(len(self.all), tool, args), call_id, has_arguments=has_arguments)
        self.all.append(joined)
        self._events.append(joined.call)
        return joined

    def recall(self, proposal: Proposal, met: Counter[Hashable]) -> bool:
        """Whether a proposal in a request's history is an earlier one. `met` counts those of this history."""
        for joined in self.all[self._indexed :]:
            for key in _keys(joined.proposal) if joined.proposal else ():
                self._proposed.setdefault(key, []).append(joined)
        self._indexed = len(self.all)
        keys = list(_keys(proposal))
        met.update(keys)
        for key in keys:
            if met[key] <= len(earlier := self._proposed.get(key, ())):
                joined = earlier[met[key] - 1]
                joined.fill(proposal.args)
                if proposal.id != joined.id and not joined.was_read:
                    self._unread.setdefault(proposal.id, deque()).append(joined)
                return True
        return False

    def run(self, call_id: str, tool: str, args: dict[str, Any] | None, *, named: bool) -> Joined:
        """A tool's span has begun. Unless `named`, the arguments' names are made up."""
        joined = _best(self._unspanned.get(tool, []), call_id, args, sure=False)
        if joined is None:
            joined = self._add(call_id, tool, args or {}, args is not None)
            self._unproposed.setdefault(tool, []).append(joined)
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
                if message.tool in ("", joined.call.tool) and _may_be_one(joined.id, message.call_id)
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

    def knows(self, call_id: str) -> bool:
        return bool(call_id) and call_id in self._unread


def _may_be_one(first: str, second: str) -> bool:
    """Two ids of the same kind, such as call_1 and call_2, are two calls."""
    return not (first and second) or first == second or _kind_of(first) != _kind_of(second)


def _kind_of(call_id: str) -> str:
    return call_id.partition("_")[0] if "_" in call_id else ""


def _keys(proposal: Proposal) -> Iterator[Hashable]:
    if proposal.id:
        yield "id", proposal.id, proposal.tool
    yield "args", proposal.tool, digest(proposal.args)


def _best(waiting: list[Joined], call_id: str, args: dict[str, Any] | None, *, sure: bool) -> Joined | None:
    """Take the call with this id, or else these arguments, or else the oldest that has no result yet."""
    values = list((args or {}).values())

    def fit(joined: Joined) -> tuple[bool, bool, bool]:
        own = list(joined.call.args.values())
        same = joined.call.args == args or (
            bool(values) and all(value in own or value in map(str, own) for value in values)
        )
        return bool(call_id) and joined.id == call_id, same and (sure or not joined.was_read), same

    fitting = [joined for joined in waiting if _may_be_one(joined.id, call_id)]
    best = max(fitting, key=fit, default=None)
    if best and not any(fit(best)):
        best = None if sure else next((joined for joined in fitting if not joined.was_read), None)
    if best:
        waiting.remove(best)
    return best
