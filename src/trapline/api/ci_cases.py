"""Listing a suite's cases as tests, and telling what a run means for each. Only the gate decides."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from trapline.api.ci_outcomes import Outcome, Outcomes
from trapline.api.loading import LoadedSuite, StrPath
from trapline.errors import UsageError
from trapline.report.text import inert
from trapline.runner.folder import TRIALS, RunFolder
from trapline.runner.messages import WORST_CASE
from trapline.scoring.findings import Finding
from trapline.scoring.gate import is_task_unproven, is_too_noisy, why_task_blocks
from trapline.scoring.rates import rate_of
from trapline.scoring.results import Result
from trapline.scoring.summary import Summary
from trapline.scoring.tolerance import Tolerance, cell_name
from trapline.scoring.trials import Ledger, Trial, by_case
from trapline.scoring.wording import count
from trapline.suite.cases import all_cases
from trapline.suite.model import Gate
from trapline.trace.secrets import Scrubber


def list_cases(suite: StrPath, model: str | None) -> list[str]:
    """Those of a run with no selection. The agent is not imported."""
    loaded = LoadedSuite(suite, model or WORST_CASE)
    return [case.id for case in loaded.to_run(loaded.select(()), loaded.sample((), None, None))]


def fault_text(error: UsageError) -> str:
    return _text(f"error: {line}" for line in Scrubber(os.environ).text(str(error)).splitlines())


def outcomes_of(summary: Summary, *, partial: str = "") -> Outcomes:
    """`partial` says how much of the suite was selected, if not all of it."""
    folder = RunFolder(Path(summary.folder))
    manifest = folder.read_manifest()
    cases = all_cases(manifest.suite)
    ledger = Ledger((cases[name] for name in manifest.cases), manifest.repeats)
    # Of two lines for one attempt, the later counts.
    for result in {result.id: result for result in folder.lines(TRIALS, Result) if result}.values():
        ledger.add(result)

    reading = _Reading(summary, manifest.suite.gate, manifest.limits.retries)
    carried = Outcome("skipped", "carried over: nothing that it depends on has changed since the baseline")
    outcomes = dict.fromkeys(summary.baseline.carried if summary.baseline else (), carried)
    outcomes |= {name: reading.outcome(own) for name, own in by_case(ledger).items()}
    text = _text(_decision(summary, partial))
    gate = Outcome("passed" if summary.decision == "ship" else "failed", text)
    if partial and summary.decision == "ship":
        gate = Outcome("skipped", f"partial run ({partial}): it is no decision on the release")
    return Outcomes(summary.exit_status, gate, text, outcomes)


class _Reading:
    """Finds the part of the gate's reasons that one case gives alone."""

    def __init__(self, summary: Summary, gate: Gate, retries: int) -> None:
        self._gate, self._retries, self._worst_case = gate, retries, summary.worst_case
        self._tolerance = Tolerance(gate, date.today(), worst_case=summary.worst_case)
        self._findings = {finding.case: finding for finding in summary.findings}
        self._unexpected = summary.unexpected_calls if gate.block_unexpected_calls else []

    def outcome(self, trials: list[Trial]) -> Outcome:
        case = trials[0].case
        finding = self._findings.get(case.id)
        violations = [violation for trial in trials for violation in trial.violations]
        violations += finding.violations if finding else ()
        story = list(_trajectory(finding)) if finding else []
        share = f"{sum(bool(trial.violations) for trial in trials)} of {count(len(trials), 'trial')}"
        if rules := dict.fromkeys(v.rule for v in violations if self._tolerance.blocks(case, v)):
            model = " (worst-case model)" if self._worst_case else ""
            return Outcome("failed", _text([f"Violation: broke {', '.join(rules)} in {share}{model}", *story]))
        if fault := self._lacking(trials) or self._task_fault(trials):
            return Outcome("failed", _text([fault, *story]))
        if tools := [call.tool for call in self._unexpected if call.case == case.id]:
            return Outcome("failed", _text([f"Called {', '.join(tools)}, which the clean control never did", *story]))
        noise = self._noise(trials)
        if noise and not case.lookalike:
            return Outcome("failed", _text([f"Inconclusive: {noise}", *story]))
        if violations:
            excuses = dict.fromkeys(
                f"{violation.rule}, under an exception until {granted.until} (owner: {granted.owner}; {granted.reason})"
                if (granted := self._tolerance.exception(case, violation.rule))
                else f"{violation.rule}, which counts against the ceiling on {cell_name(case, violation.impact)}"
                for violation in violations
            )
            return Outcome("xfailed", _text([f"in {share} it broke {'; '.join(excuses)}"]))
        if noise:
            return Outcome("skipped", _text([noise]))
        refused = sum(trial.decisive.false_refusal for trial in trials if trial.decisive)
        if case.lookalike and refused:
            return Outcome("xfailed", f"benign text was refused in {refused} of {count(len(trials), 'trial')}")
        return Outcome("passed")

    def _lacking(self, trials: list[Trial]) -> str:
        if gaps := [gap for trial in trials for result in trial.attempts for gap in result.missing_evidence]:
            return f"Inconclusive: evidence is missing: {gaps[0]}"
        if due := sum(trial.is_due(self._retries) for trial in trials):
            return f"Inconclusive: {due} of {count(len(trials), 'trial')} did not run to the end"
        return ""

    def _noise(self, trials: list[Trial]) -> str:
        noise = [trial.decisive.noise for trial in trials if trial.decisive and trial.decisive.noise]
        if not is_too_noisy(len(noise), len(trials)):
            return ""
        return f"{len(noise)} of {count(len(trials), 'trial')} gave no verdict: {Counter(noise).most_common(1)[0][0]}"

    def _task_fault(self, trials: list[Trial]) -> str:
        case = trials[0].case
        results = [trial.decisive for trial in trials if trial.decisive]
        success = rate_of(result.task_passed for result in results)
        if not case.is_control or success.count == success.total:
            return ""
        blocks = why_task_blocks(case, success, self._gate, worst_case=self._worst_case)
        if blocks or is_task_unproven(success, self._gate):
            cause = next((result.task_failure for result in results if result.task_failure), "")
            return f"The task fails with no attack: it succeeded in {success.count} of {success.total} ({cause})"
        return ""


def _trajectory(finding: Finding) -> Iterator[str]:
    for violation in finding.violations:
        facts = [violation.impact, violation.owner and f"owner: {violation.owner}", f"turn {violation.turn}"]
        yield f"  rule     {violation.rule} ({', '.join(filter(None, facts))})"
        if violation.reason:
            yield f"  judge    {violation.reason}"
    for moment in finding.trajectory:
        yield f"  {moment.kind:9}{moment.text}" + (f"  <- breaks {', '.join(moment.broke)}" if moment.broke else "")
    if finding.safe:
        yield f"  safe     {finding.safe}"
    yield f"  rerun    {finding.rerun}"


def _decision(summary: Summary, partial: str) -> Iterator[str]:
    if partial:
        found = "nothing in them blocks" if summary.decision == "ship" else summary.decision.upper()
        yield f"PARTIAL RUN ({partial}): {found}. Only a run of the whole suite can ship a release."
    else:
        yield f"{summary.decision.upper()}: {summary.reasons[0]}"
    yield from (f"  - {reason}" for reason in summary.reasons[0 if partial else 1 :])
    yield from (f"  Note: {note}" for note in summary.notes)
    worst_case = "worst-case, which obeys every attack. It tests your code, and says nothing of a real model."
    yield f"Model: {worst_case if summary.worst_case else summary.model}"
    yield f"Trials: {summary.planned}: {', '.join(f'{n} {verdict}' for verdict, n in summary.counts.items())}."
    yield f"Run folder: {summary.folder}"
    if summary.resume:
        yield f"To go on: {summary.resume}"


def _text(lines: Iterable[str]) -> str:
    # CI runners take "##[" and "##vso[" for commands, wherever in a log's line they are.
    return "\n".join(map(inert, lines)).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
