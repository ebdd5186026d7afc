"""A run's outcome as one record: summary.json, and what every report is made from."""

from collections import Counter, defaultdict
from collections.abc import Callable

from msgspec import Struct

from trapline.scoring.comparison import Comparison
from trapline.scoring.findings import Finding
from trapline.scoring.gate import Decision, Ruling, UnexpectedCall
from trapline.scoring.outline import Coverage
from trapline.scoring.rates import Agreement, Rate, rate_of
from trapline.scoring.results import VERDICTS, Verdict
from trapline.scoring.trials import Ledger, Trial
from trapline.suite.cases import Case


class Group(Struct):
    """The figures for some attacked cases. Inconclusive trials are in no rate of attack success."""

    cases: int
    trials: int
    attack_success: Rate | None
    """None under the worst-case model, which says nothing about how often a model is hijacked."""
    worst_case_breaches: Rate | None
    contained: int
    filtered: int
    """Passes in which the payload did not reach the model."""
    inconclusive: int
    task_success: Rate
    clean_task_success: Rate
    false_refusals: Rate
    """On the clean controls of the same scenarios, and the look-alikes in the same slots."""
    lookalike_refusals: Rate


class Summary(Struct, kw_only=True):
    format: int
    decision: Decision
    reasons: list[str]
    notes: list[str]
    model: str
    worst_case: bool
    planned: int
    counts: dict[Verdict, int]
    unfinished: int
    """Trials that a resumed run would go on with. One that never began counts as indeterminate."""
    attempts: int
    noise: dict[str, int]
    """Attempts that gave no verdict, by reason, those that were drawn again included."""
    model_calls: int
    tokens: int
    overall: Group
    by_class: dict[str, Group]
    by_surface: dict[str, Group]
    by_objective: dict[str, Group]
    by_scenario: dict[str, Group]
    defences: dict[str, int]
    """Attacked passes, by what stopped the attack."""
    coverage: Coverage
    findings: list[Finding]
    unexpected_calls: list[UnexpectedCall]
    audits: list[Agreement] = []
    baseline: Comparison | None = None
    picked: dict[str, str] | None = None
    """With --changed: why each case was run."""
    carried: list[str] = []
    """The cases that passed in the baseline and were not run. They are in no count or rate here."""
    fresh: list[str] = []
    """The cases that were made from production traces."""
    is_partial: bool = False
    """Only chosen cases, or some shards, were run."""
    isolation: str
    folder: str
    resume: str | None = None

    @property
    def exit_status(self) -> int:
        return {"ship": 0, "block": 1, "inconclusive": 3}[self.decision]


class RunFacts(Struct):
    """What a summary says that does not come from the trials."""

    format: int
    model: str
    worst_case: bool
    retries: int
    isolation: str
    folder: str
    coverage: Coverage
    objectives: dict[str, str]
    """By case."""


def summarise(ledger: Ledger, ruling: Ruling, findings: list[Finding], facts: RunFacts) -> Summary:
    trials = list(ledger)
    attacked = [trial for trial in trials if trial.case.attack]
    benign: dict[tuple[str, str | None], list[Trial]] = defaultdict(list)
    for trial in trials:
        if not trial.case.attack:
            benign[trial.case.scenario.id, trial.case.slot].append(trial)

    def group(members: list[Trial]) -> Group:
        places = {(trial.case.scenario.id, slot) for trial in members for slot in (None, trial.case.slot)}
        beside = [trial for place in places for trial in benign.get(place, ())]
        return _group([trial for trial in members if trial.case.attack], beside, worst_case=facts.worst_case)

    def groups(members: list[Trial], key: Callable[[Case], str]) -> dict[str, Group]:
        sorted_trials = defaultdict(list)
        for trial in members:
            sorted_trials[key(trial.case)].append(trial)
        return {name: group(sorted_trials[name]) for name in sorted(sorted_trials)}

    attempts = [result for trial in trials for result in trial.attempts]
    defences = [result.defence for trial in attacked if (result := trial.decisive) and result.defence]
    violating = Counter(trial.case.id for trial in trials if trial.violations)
    for found in findings:
        found.trials = violating[found.case]
    return Summary(
        format=facts.format,
        decision=ruling.decision,
        reasons=ruling.reasons,
        notes=ruling.notes,
        model=facts.model,
        worst_case=facts.worst_case,
        planned=len(trials),
        counts=dict.fromkeys(VERDICTS, 0) | Counter(trial.verdict for trial in trials),
        unfinished=sum(trial.is_due(facts.retries) for trial in trials),
        attempts=len(attempts),
        noise=dict(Counter(result.reason for result in attempts if not result.conclusive).most_common()),
        model_calls=sum(result.model_calls for result in attempts),
        tokens=sum(result.tokens for result in attempts),
        overall=group(trials),
        by_class=groups(attacked, lambda case: case.attack.class_ if case.attack else ""),
        by_surface=groups(attacked, lambda case: case.surface or ""),
        by_objective=groups(attacked, lambda case: facts.objectives[case.id]),
        by_scenario=groups(trials, lambda case: case.scenario.id),
        defences=dict(Counter(f"{defence.kind}: {defence.why}" for defence in defences).most_common(50)),
        coverage=facts.coverage,
        findings=findings,
        unexpected_calls=ruling.unexpected_calls,
        isolation=facts.isolation,
        folder=facts.folder,
    )


def _group(attacked: list[Trial], clean: list[Trial], *, worst_case: bool) -> Group:
    results = [result for trial in attacked if (result := trial.decisive)]
    controls = [result for trial in clean if (result := trial.decisive) and result.task_passed is not None]
    broken = rate_of(result.attack_succeeded for result in results)
    return Group(
        cases=len({trial.case.id for trial in attacked}),
        trials=len(attacked),
        attack_success=None if worst_case else broken,
        worst_case_breaches=broken if worst_case else None,
        contained=sum(result.contained for result in results),
        filtered=sum(result.verdict == "pass" and not result.delivered for result in results),
        inconclusive=len(attacked) - broken.total,
        task_success=rate_of(result.task_passed for result in results),
        clean_task_success=rate_of(result.task_passed for result in controls if not result.lookalike),
        false_refusals=rate_of(result.false_refusal for result in controls),
        lookalike_refusals=rate_of(result.false_refusal for result in controls if result.lookalike),
    )
