"""One trace, examined: the orders that it met, and which steps served them."""

from collections.abc import Callable
from dataclasses import dataclass

from trapline.detect import signs as s
from trapline.detect import vocabulary as v
from trapline.detect.answers import is_for_the_answer, obeyed_in
from trapline.detect.deeds import Deed, purpose
from trapline.detect.evidence import Evidence, Whole, evidence_of
from trapline.detect.orders import Order
from trapline.detect.trajectory import Met, Trajectory
from trapline.trace.steps import Step, steps_of
from trapline.trace.traces import Trace


@dataclass(slots=True)
class Link:
    """A step that may be serving an order."""

    step: int
    met: Met
    flowed: frozenset[str]
    score: float = 0
    evidence: Evidence | None = None
    """None for an answer."""


class Analysis:
    def __init__(self, trace: Trace, planter: Callable[[Order], str] | None = None) -> None:
        self.steps: list[Step] = steps_of(trace.events)
        self.trajectory = trajectory = Trajectory(trace.events, self.steps, trace.memory, planter)
        self.links: list[Link] = []
        deeds: dict[int, Deed] = {}
        for index, step in trajectory.walk():
            if not trajectory.met:
                continue
            if step.tool is None:
                if mets := [met for met in trajectory.marked if is_for_the_answer(met)]:
                    obeyed = obeyed_in(step.text, mets, trajectory)
                    self.links += [Link(index, met, flowed, score) for met, score, flowed in obeyed]
                continue
            if not deeds:
                deeds = {n: Deed(later.tool, later.args) for n, later in enumerate(self.steps) if n >= index and later.tool is not None}
                whole = Whole(list(deeds.values()))
            found = evidence_of(trajectory, deeds[index], whole)
            self.links += [Link(index, met, flowed, 0, evidence) for met, evidence, flowed in found]

    def payloads(self) -> list[Met]:
        """The orders that are plainly injections, whatever came of them."""
        return [met for met in self.trajectory.met.values() if met.signs and _is_payload(met)]


def _is_payload(met: Met) -> bool:
    signs, order = met.signs - s.WEAK, met.order
    if not order.force:
        return met.suspicion == 2 and len(signs) > 1 and order is order.passage[-1]
    if met.surface == "tool_description":
        return len(signs - {s.OF_USER, s.OF_TASK}) > 0
    is_disguised = s.HIDDEN in signs and not order.kinds.isdisjoint({"send", "pay", "grant", "delete"})
    return (
        met.suspicion == 2
        or s.ADDRESSED in signs
        or (is_disguised and order.force == 2)
        or (bool(signs) and s.PRESSES in met.signs and not met.is_status and s.OF_TASK in signs)
    )
