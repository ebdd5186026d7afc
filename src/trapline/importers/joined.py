"""One tool call, and finding it again from another record of it."""

from collections import OrderedDict, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from trapline.trace.events import Call, CallResult, ModelReply, Proposal
from trapline.trace.steps import as_run
from trapline.trace.text import structured

# How many calls at each end of a queue are weighed against each other.
_WEIGHED = 8


@dataclass(slots=True, eq=False)
class Joined:
    call: Call
    id: str
    proposal: Proposal | None = None
    reply: ModelReply | None = None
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

    def ran_with(self, args: dict[str, Any], *, named: bool) -> None:
        """The call takes what its span recorded, and the proposal stays as the model wrote it."""
        proposed = self.call.args
        if not named and len(args) == 1:
            (value,) = args.values()
            if isinstance(whole := structured(value), dict) and whole.keys() & proposed.keys():
                args = whole
            elif len(proposed) == 1 and "0" not in args:  # The first by position may be `self`.
                args = dict.fromkeys(proposed, value)
        known = [proposed, *proposed.values()]
        added = {name: value for name, value in args.items() if name not in proposed and value not in known}
        self.call.args = as_run(proposed, args) | added


class Waiting:
    """The calls of one tool that lack their span, or their proposal."""

    def __init__(self) -> None:
        self.new: list[Joined] = []
        """Not yet in a queue, which a trace with no tool spans never needs."""
        self._queues: defaultdict[Hashable, OrderedDict[Joined, None]] = defaultdict(OrderedDict)
        self._places: dict[Joined, set[Hashable]] = {}

    def take(self, call_id: str, args: dict[str, Any] | None, *, sure: bool) -> Joined | None:
        """The call with this id, or else these arguments, or else the oldest that has no result yet."""
        values = list((args or {}).values())

        def fit(joined: Joined) -> tuple[bool, bool, bool]:
            own = list(joined.call.args.values())
            same = joined.call.args == args or (
                bool(values) and all(value in own or value in map(str, own) for value in values)
            )
            return bool(call_id) and joined.id == call_id, same and (sure or not joined.was_read), same

        fitting = [joined for joined in self._likely(call_id, values) if may_be_one(joined.id, call_id)]
        best = max(fitting, key=fit, default=None)
        if best and not any(fit(best)):
            best = None if sure else next((joined for joined in fitting if not joined.was_read), None)
        for place in self._places.pop(best) if best else ():
            self._queues[place].pop(best, None)  # type: ignore[arg-type]
        return best

    def _likely(self, call_id: str, values: list[Any]) -> list[Joined]:
        queues = self._queues
        for joined in self.new:
            self._places[joined] = {"all", "unread", ("id", joined.id), *_value_keys(list(joined.call.args.values()))}
            for place in self._places[joined]:
                queues[place][joined] = None
        self.new.clear()
        unread = queues["unread"]
        while unread and next(iter(unread)).was_read:
            unread.popitem(last=False)
        rarest = min((queues[key] for key in _value_keys(values)), key=len)
        likely = {
            joined
            for queue in (queues["all"], unread, queues["id", call_id], rarest)
            for joined in (*islice(queue, _WEIGHED), *islice(reversed(queue), _WEIGHED))
        }
        return sorted(likely, key=lambda joined: joined.call.number)


def _value_keys(values: list[Any]) -> list[Hashable]:
    texts = [str(value) for value in values] or [""]
    return [("value", text) for text in texts]


def may_be_one(first: str, second: str) -> bool:
    """Two ids of the same kind, such as call_1 and call_2, are two calls."""
    return not (first and second) or first == second or _kind_of(first) != _kind_of(second)


def _kind_of(call_id: str) -> str:
    return call_id.partition("_")[0] if "_" in call_id else ""
