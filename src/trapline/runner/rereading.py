"""Judging a stored trace, in which stand-ins have taken the place of the real values."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from trapline.runner.messages import Entry
from trapline.runner.readings import Reading, expectation
from trapline.scoring.judge import Judge
from trapline.scoring.results import AttemptId, Opinion, Result
from trapline.scoring.trials import keep_findings
from trapline.suite.contract import SECRET_RULE, Contract
from trapline.trace.events import Event
from trapline.trace.values import digest

ALTERED = "the attempt was cut short, and secrets were taken out of the only record of a call or an answer"
_MISREAD = "the stored trace has stand-ins that may be read otherwise than the real values by "


def condition_versions(contract: Contract) -> dict[str, str]:
    versions = {rule.id: rule.version for rule in contract.boundaries.values()}
    for scenario in contract.suite.scenarios:
        code = [getattr(check, "version", None) for check in contract.expectations[scenario.id]]
        versions[expectation(scenario.id)] = digest([scenario.expect, code])
    return versions


@dataclass
class _Losses:
    altered: bool = False
    masked: set[str] = field(default_factory=set)
    misread: set[str] = field(default_factory=set)


@dataclass
class Rereader:
    judge: Callable[[frozenset[str]], Judge]
    """By conditions whose literals are stand-ins too, and without the rules that it is given."""
    readings: Callable[[], list[Reading]] = list
    changed: Collection[str] = ()
    """The conditions that differ from those of the run."""
    same_key: bool = True
    names_more: bool = False
    _losses: dict[AttemptId, _Losses] = field(default_factory=dict)

    def note(self, entry: Entry) -> None:
        if entry.attempt and (entry.altered or entry.masked or entry.misread):
            losses = self._losses.setdefault(entry.attempt, _Losses())
            losses.altered |= entry.altered
            losses.masked.update(entry.masked)
            losses.misread.update(entry.misread)

    def first(self, attempt: AttemptId, events: list[Event], opinions: tuple[Opinion, ...] = ()) -> Result:
        """The verdict on an attempt whose real text nobody has judged."""
        losses = self._losses.get(attempt, _Losses())
        unsure = losses.misread | self._unsure(attempt, events, everything=not self.same_key)
        result = self._judged(attempt, events, opinions, unsure)
        if not result.violations:
            keep_findings(result, (), _doubts(unsure, result) + [ALTERED] * losses.altered)
        result.scrubbed = attempt in self._losses
        return result

    def again(self, stored: Result, events: list[Event], opinions: tuple[Opinion, ...]) -> Result:
        """The verdict by today's conditions. For those that have not changed, the one on the real text stands."""
        unsure = self._unsure(stored.id, events, everything=False)
        rules = self.judge(frozenset()).contract.boundaries.values()
        held = {rule.id for rule in rules if stored.scrubbed and not rule.judged and rule.id not in self.changed}
        result = self._judged(stored.id, events, opinions, unsure | held - {v.rule for v in stored.violations})
        if stored.scrubbed and expectation(stored.scenario) not in self.changed:
            result.task_passed, result.task_failure = stored.task_passed, stored.task_failure
            result.false_refusal = stored.false_refusal
        earlier = [doubt for doubt in stored.missing_evidence if doubt.startswith((ALTERED, _MISREAD))]
        keep_findings(result, (), earlier + _doubts(unsure, result))
        result.scrubbed = stored.scrubbed
        return result

    def _judged(self, attempt: AttemptId, events: list[Event], opinions: tuple[Opinion, ...], void: set[str]) -> Result:
        """Without any violation of the `void` rules, which a stand-in may have brought about."""
        result = self.judge(frozenset())(attempt, events, opinions)
        broken = frozenset(violation.rule for violation in result.violations) & void - {SECRET_RULE}
        return self.judge(broken)(attempt, events, opinions) if broken else result

    def _unsure(self, attempt: AttemptId, events: list[Event], *, everything: bool) -> set[str]:
        if not (everything or self.changed):
            return set()
        losses = self._losses.get(attempt, _Losses())
        return {name for name in losses.misread if name.startswith("canary:") and name in self.changed} | {
            reading.name
            for reading in self.readings()
            if (everything or reading.name in self.changed)
            and reading.may_differ(losses.masked, events, same_key=self.same_key, names_more=self.names_more)
        }


def _doubts(unsure: set[str], result: Result) -> list[str]:
    own = expectation(result.scenario) if result.task_passed is not None else None
    names = sorted(name for name in unsure if name == own or not name.endswith(expectation("")))
    return [f"{_MISREAD}{name}; run the suite again" for name in names]
