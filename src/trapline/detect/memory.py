"""Following an order from outside into an agent's memory, from where a later conversation may read it as its own."""

from collections.abc import Callable
from functools import lru_cache

from trapline.detect.analysis import Analysis
from trapline.detect.deeds import leaves
from trapline.detect.orders import Order, read
from trapline.trace.stand_ins import StandIns
from trapline.trace.traces import Trace

_MOSTLY = 0.6


def marker(stand_ins: StandIns) -> Callable[[str], str]:
    return lambda text: stand_ins.digest(text, 12)


class Planted:
    def __init__(self, mark: Callable[[str], str], known: dict[str, str] | None = None) -> None:
        """`mark` turns text into a name that is safe to store."""
        self.by_mark = known or {}
        self.new: list[tuple[str, str]] = []
        self._mark = lru_cache(maxsize=4096)(lambda words: mark(" ".join(sorted(words))))

    @property
    def is_active(self) -> bool:
        """Whether orders are worth looking up."""
        return bool(self.by_mark)

    def _marks(self, order: Order, identifiers: frozenset[str]) -> list[str]:
        """By its words; and by all of its identifiers together, which outlast a rewording."""
        return [self._mark(part) for part in (order.words, identifiers) if part]

    def planter(self, order: Order, may_be_reworded: bool) -> str:
        return self._first(self._marks(order, order.identifiers if may_be_reworded and order.force else frozenset()))

    def _first(self, marks: list[str]) -> str:
        return next((self.by_mark[mark] for mark in marks if mark in self.by_mark), "")

    def concerns(self, asked: set[str] | None) -> bool:
        """Whether a trace for which `Watched` was asked these marks would have had another answer here."""
        return self.is_active and (asked is None or not self.by_mark.keys().isdisjoint(asked))

    def add(self, marks: list[str] | None, trace_id: str) -> None:
        for mark in marks or ():
            if mark not in self.by_mark:
                self.by_mark[mark] = trace_id
                self.new.append((mark, trace_id))

    def written(self, trace: Trace, analysis: Analysis, obeyed: set[int]) -> list[str]:
        """The marks of what this trace saved because outside text told it to, or copied from a payload."""
        marks = []
        writes = {use.call for use in trace.memory if use.writes}
        payloads = [met.order for met in analysis.payloads()]
        trusted = analysis.trajectory.trusted
        for index, step in enumerate(analysis.steps):
            for order in read("\n".join(leaves(step.args))).orders if step.call in writes else ():
                fresh = order.words - trusted
                is_copy = any(len(fresh & payload.words) > _MOSTLY * len(fresh) for payload in payloads)
                if fresh and (index in obeyed or is_copy):
                    marks += self._marks(order, frozenset() if order.identifiers <= trusted else order.identifiers)
        return marks


class Watched(Planted):
    """For a worker, which cannot know what the traces before its own have planted. It notes what it is asked."""

    is_active = False

    def __init__(self, mark: Callable[[str], str]) -> None:
        super().__init__(mark)
        self.asked: set[str] = set()

    def _first(self, marks: list[str]) -> str:
        self.asked.update(marks)
        return ""
