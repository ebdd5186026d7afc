"""What `attribute` finds."""

from typing import Literal

from msgspec import Struct

from trapline.scoring.rates import Rate
from trapline.suite.baselines import Layer
from trapline.suite.model import Diagnosis

Why = Literal["no_longer_breaks", "broke_as_often", "too_few_trials", "unexplained"]
_INCONCLUSIVE = 3


class ArmResult(Struct):
    swapped: list[Layer]
    """The layers that were the baseline's. With none, it is today's agent."""
    broke: Rate
    took_bait: Rate
    contained: int
    not_delivered: int
    left_out: int
    """Trials that ended in an error, or lack evidence."""


class Blame(Struct):
    layer: Layer
    evidence: str
    diff: list[str]
    fix: str


class Attribution(Struct, kw_only=True):
    case: str
    layers: list[Layer] = []
    outcome: Literal["attributed", "undetermined", "no_baseline"] = "undetermined"
    why_undetermined: Why | None = None
    summary: str = ""
    relation: Literal["alone", "together", "each_suffices", "mixed", "unclear"] | None = None
    causes: list[list[Layer]] = []
    """Each set of today's layers that is enough to let the attack in."""
    blame: list[Blame] = []
    differing: list[Layer] = []
    """The layers that differ from the baseline's and could be swapped."""
    not_cleared: list[Layer] = []
    baseline: Rate | None = None
    arms: list[ArmResult] = []
    carried_by: str
    """The layer that brought the payload, or its surface where that is none of the five."""
    should_have_stopped: Layer
    diagnosis: Diagnosis
    worst_case: bool
    model_calls: int = 0
    notes: list[str] = []

    def shown(self, rate: Rate) -> str:
        """The worst-case model is deterministic, so its counts are no sample and get no interval."""
        return f"{rate.count}/{rate.total}" if self.worst_case else str(rate)

    @property
    def exit_status(self) -> int:
        return 0 if self.layers else _INCONCLUSIVE
