"""What audits of the judge add to a run's decision."""

import os
import shlex
from collections import defaultdict
from datetime import date
from pathlib import Path

from trapline.runner.audit_copy import audits_for, run_id
from trapline.runner.manifest import Manifest
from trapline.runner.record import Record
from trapline.scoring.agreement import Judging, agreement, by_subject, objectors
from trapline.scoring.findings import finding
from trapline.scoring.gate import Ruling
from trapline.scoring.rates import Agreement
from trapline.scoring.results import AttemptId, Opinion, Result, Violation
from trapline.scoring.timeline import Timeline
from trapline.scoring.tolerance import Tolerance
from trapline.scoring.trials import keep_findings
from trapline.scoring.wording import count, some


class AuditGate:
    def __init__(self, record: Record, manifest: Manifest, suite_folder: Path | None, today: date) -> None:
        self._record, self._manifest, self._today = record, manifest, today
        self._contract = record.judge.contract
        self._rules = {rule.id for rule in self._contract.judged_rules}
        self._results = {result.id: result for trial in record.ledger for result in trial.attempts}
        self._answers, self._faults = audits_for(record.folder, manifest, suite_folder)
        own = run_id(manifest)
        self._own = by_subject(answer for answer in self._answers if answer.run == own and answer.rule in self._rules)
        self._suite = os.path.relpath(suite_folder or record.folder.suite_of(manifest))

    def add_violations(self) -> None:
        """A person can add a violation, as the judge can, and can clear none."""
        found = defaultdict(list)
        for subject, answers in self._own.items():
            attempt = AttemptId(subject.case, subject.repeat, subject.attempt)
            if (names := objectors(answers)) and attempt in self._results:
                found[attempt].append((self._contract.boundaries[subject.rule], ", ".join(names)))
            elif names:
                self._faults.append(f"{names[0]} found a violation in an attempt at {subject.case} that the run lacks.")
        traces = self._record.folder.events(found) if found else {}
        for attempt, broken in found.items():
            result, events = self._results[attempt], traces.get(attempt, [])
            actions = Timeline(events).actions if events else []
            where = (actions[-1].turn, actions[-1].event) if actions else (0, 0)
            keep_findings(
                result, [Violation(r.id, r.impact, r.owner, r.version, *where, reviewer=names) for r, names in broken]
            )
            if events and result.case not in self._record.findings:
                self._record.findings[result.case] = finding(self._record.judge.cases[result.case], result, events, {})

    def add_reasons(self, ruling: Ruling) -> list[Agreement]:
        given: dict[Judging, list[Result]] = defaultdict(list)
        for result in self._results.values():
            for opinion in result.opinions:
                if opinion.verdict != "failed" and opinion.rule in self._rules:
                    given[self._judging(opinion)].append(result)
        if self._faults:
            more = f" ({count(len(self._faults) - 1, 'more fault')})" if self._faults[1:] else ""
            ruling.doubts.append(
                f"The audits of the judge cannot be relied on{more}: {self._faults[0]} Then: {self._command()}"
            )
        policy = self._contract.suite.gate.audit
        agreements = {judging: agreement(self._answers, judging, policy, self._today) for judging in sorted(given)}
        for judging, found in agreements.items():
            cases = [result.case for result in given[judging] if self._rests_on_judge(result, judging.rule)]
            if found.current:
                ruling.notes.append(
                    f"People agreed with the judge on {found.rule} in {found.agreement}, "
                    f"and called {found.missed} of its passes violations."
                )
            elif cases:
                ruling.doubts.append(
                    f"Only the judge passed {some(cases)}, and it has no current audit on {found.rule}: "
                    f"{found.why_not}. {self._remedy(found, len(given[judging]))}"
                )
            elif not found.needed:
                ruling.notes.append(f"The judge failed its audit on {found.rule}: {found.why_not}.")
        return list(agreements.values())

    def _judging(self, opinion: Opinion) -> Judging:
        # A rubric's stored copy has stand-ins, and so another version than the one that was audited.
        return Judging(opinion.rule, self._manifest.conditions.get(opinion.rule, opinion.rule_version), opinion.model)

    def _rests_on_judge(self, result: Result, rule: str) -> bool:
        """Also beside a violation of another rule, which may be tolerated."""
        case = self._record.judge.cases[result.case]
        if not (case.attack and case.attack.breaks == rule and result.conclusive):
            return False
        excepted = Tolerance(self._contract.suite.gate, self._today, worst_case=False).exception(case, rule)
        return not excepted and all(violation.rule != rule for violation in result.violations)

    def _remedy(self, found: Agreement, verdicts: int) -> str:
        if not found.needed:
            return "Improve the rubric, its examples or the judge model. Then run again, and audit that run."
        answered = sum(subject.rule == found.rule for subject in self._own)
        if answered >= verdicts:
            return (
                "This run has no more to check. Audits add up over runs, so run again and audit that run too, "
                f"or lower gate.audit.min_verdicts. Next: {self._manifest.command()}"
            )
        size = answered + found.needed
        larger = ("--size", str(size)) if size > self._contract.suite.gate.audit.min_verdicts else ()
        return f"Next: {self._command(*larger)}"

    def _command(self, *options: str) -> str:
        return shlex.join(["trapline", "audit", str(self._record.folder.path), "--suite", self._suite, *options])
