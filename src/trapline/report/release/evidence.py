"""What a report is worked out from."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from trapline.report.release.model import Place, Production
from trapline.runner.manifest import Manifest
from trapline.scoring.results import Result
from trapline.scoring.summary import Summary
from trapline.scoring.tolerance import Tolerance
from trapline.scoring.trials import Trial
from trapline.suite.baselines import Baseline, CaseRecord
from trapline.suite.cases import Case
from trapline.suite.contract import Contract
from trapline.suite.model import Gate


@dataclass
class Places:
    """Where the suite's parts are written. Only `gate` is known, as a guess, if the suite is not found."""

    gate: Place
    rules: dict[str, Place] = field(default_factory=dict)
    attacks: dict[str, Place] = field(default_factory=dict)
    scenarios: dict[str, Place] = field(default_factory=dict)


@dataclass(kw_only=True)
class Evidence:
    today: date
    name: str
    manifest: Manifest
    summary: Summary
    basis: str
    contract: Contract
    cases: dict[str, Case]
    """All that the suite had, run or not."""
    trials: list[Trial]
    run_gaps: list[str]
    breaches: list[str]
    """What the guard refused, and what the sandbox could not cover."""
    baseline: Baseline | None
    lost: list[str]
    gate_today: Gate | None
    places: Places
    production: Production | None

    @property
    def is_partial(self) -> bool:
        return self.summary.is_partial

    @cached_property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.manifest.suite.gate, self.today, worst_case=self.summary.worst_case)

    @cached_property
    def carried(self) -> dict[str, CaseRecord]:
        """A case that the baseline lacks gets a record with no trials, which reads as unknown."""
        names = self.summary.baseline.carried if self.summary.baseline else []
        records, own = self.baseline.cases if self.baseline else {}, {trial.case.id for trial in self.trials}
        return {name: records.get(name, CaseRecord("")) for name in names if name in self.cases and name not in own}

    @cached_property
    def attempts(self) -> list[Result]:
        return [result for trial in self.trials for result in trial.attempts]

    @cached_property
    def undeclared_tools(self) -> list[str]:
        return sorted({name for result in self.attempts for name in result.undeclared_tools})

    @property
    def untested_tools(self) -> list[str]:
        return list(dict.fromkeys([*self.undeclared_tools, *self.manifest.suite.allow.untested_tools]))
