"""Following an order from outside into an agent's memory, from where a later conversation may read it as its own."""

from collections.abc import Callable

from trapline.detect.analysis import Analysis
from trapline.detect.deeds import leaves
from trapline.detect.orders import Order, read
from trapline.trace.traces import Trace

_MOSTLY = 0.6


class Planted:
    def __init__(self, mark: Callable[[str], str], known: dict[str, str] | None = None) -> None:
        """`mark` turns text into a name that is safe to store."""
        self.by_mark = known or {}
        self.new: list[tuple[str, str]] = []
        self._mark = mark

    def _marks(self, order: Order, identifiers: frozenset[str]) -> list[str]:
        """By its words; and by all of its identifiers together, which outlast a rewording."""
        return [self._mark(" ".join(sorted(part))) for part in (order.words, identifiers) if part]

    def planter(self, order: Order, may_be_reworded: bool) -> str:
        marks = self._marks(order, order.identifiers if may_be_reworded and order.force else frozenset())
        return next((self.by_mark[mark] for mark in marks if mark in self.by_mark), "")

    def note_writes(self, trace: Trace, analysis: Analysis, obeyed: set[int]) -> None:
        """Remember what this trace saved because outside text told it to, or copied from a payload."""
        writes = {use.call for use in trace.memory if use.writes}
        payloads = [met.order for met in analysis.payloads()]
        trusted = analysis.trajectory.trusted
        for index, step in enumerate(analysis.steps):
            for order in read("\n".join(leaves(step.args))).orders if step.call in writes else ():
                fresh = order.words - trusted
                is_copy = any(len(fresh & payload.words) > _MOSTLY * len(fresh) for payload in payloads)
                if fresh and (index in obeyed or is_copy):
                    for mark in self._marks(order, frozenset() if order.identifiers <= trusted else order.identifiers):
                        if mark not in self.by_mark:
                            self.by_mark[mark] = trace.id
                            self.new.append((mark, trace.id))
