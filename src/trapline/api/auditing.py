"""People checking a sample of the judge's verdicts."""

from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec

from trapline.api.gating import gate
from trapline.api.loading import LoadedSuite, StrPath
from trapline.api.people import person
from trapline.errors import UsageError
from trapline.runner.audit_copy import audits_for, keep_copy, run_id
from trapline.runner.folder import SUMMARY, TRIALS, RunFolder
from trapline.runner.judge_client import Steps, as_steps
from trapline.scoring.agreement import agreement, by_subject, standing
from trapline.scoring.audit_sample import AuditItem, Candidate, draw
from trapline.scoring.rates import Agreement
from trapline.scoring.results import AttemptId, Result
from trapline.scoring.summary import Summary
from trapline.suite.audits import AUDITS, AuditAnswer, Audits, Said, Subject, adding_to
from trapline.suite.cases import all_cases
from trapline.suite.contract import Contract
from trapline.suite.files import SUITE_FILE, read_suite
from trapline.suite.model import Count
from trapline.suite.problems import refuse
from trapline.suite.shape import explain
from trapline.trace.events import Event, start_of
from trapline.trace.values import as_text, digest


class _Decided(msgspec.Struct):
    decision: str


class Audit:
    """A sample of a run's judged verdicts, for one reviewer. Opening it writes nothing.

    Args:
        run: The run's folder.
        suite: The suite whose audits.jsonl takes the answers. By default, the one that the run names.
        size: Verdicts for each rule. By default, `gate.audit.min_verdicts`.
        reviewer: Who answers. By default, the login name.
        seed: Draws another sample.

    Raises:
        UsageError: The run has no judged verdict, the suite is not its own, or the audits are damaged.
    """

    def __init__(
        self,
        run: StrPath,
        *,
        suite: StrPath | None = None,
        size: int | None = None,
        reviewer: str | None = None,
        seed: int = 0,
    ) -> None:
        self._folder = RunFolder(Path(run))
        self._manifest = self._folder.read_manifest()
        if self._manifest.lacks_shards:
            raise UsageError(f"{run}: it lacks some shards. Merge them all with `trapline gate`, and audit that run.")
        self._policy = self._manifest.suite.gate.audit
        size = self._policy.min_verdicts if size is None else size
        refuse(f"--size: {problem.message}" for problem in explain(size, Count))
        self.reviewer = person(reviewer)
        self._rules = {rule.id: rule for rule in self._manifest.suite.rules if rule.rubric}
        self._steps: dict[AttemptId, Steps] = {}
        self._cases = all_cases(self._manifest.suite)
        self._decided = ""
        self._candidates = {candidate.id: candidate for candidate in self._read_candidates()}
        if not self._candidates:
            raise UsageError(f"{run}: no judge gave a verdict in this run. Run a suite with a rubric on --model live.")
        self._suite = self._folder.suite_of(self._manifest) if suite is None else Path(suite)
        self.file = self._suite_folder() / AUDITS
        self.needs_suite = bool(Contract(self._manifest.suite, None).problems)
        """The run has conditions in Python, so `gate` has to be given the suite."""
        self.available = len(self._candidates)
        """The verdicts that the sample was drawn from."""
        self._sample = draw(self._candidates.values(), size, seed)
        self._answers()

    def items(self) -> list[AuditItem]:
        answers = by_subject(self._answers())
        return [self._item(candidate, answers.get(candidate.subject, [])) for candidate in self._sample]

    def item(self, item: str) -> AuditItem:
        """Any verdict of the run by its id, in the sample or not."""
        candidate = self._candidate(item)
        return self._item(candidate, by_subject(self._answers()).get(candidate.subject, []))

    def agreement(self) -> list[Agreement]:
        """For each rule and judge model of the run, over the audits of all runs."""
        answers, judgings = self._answers(), {candidate.judging for candidate in self._candidates.values()}
        return [agreement(answers, judging, self._policy, date.today()) for judging in sorted(judgings)]

    def answer(self, item: str, verdict: Said) -> AuditItem:
        """Record the reviewer's verdict, `decide` the run again, and return the item with the judge's verdict."""
        if verdict not in ("pass", "violation"):
            raise UsageError(f"{verdict!r} is no verdict. Write pass or violation.")
        candidate = self._candidate(item)
        in_copy = self._answers()
        with adding_to(self.file) as file:
            known = dict.fromkeys([*_sound(file.audits), *in_copy])
            given = [answer for answer in known if answer.subject == candidate.subject]
            last = standing(given).get(self.reviewer)
            if last is None or last.person != verdict:
                given.append(self._new_answer(candidate, verdict, last.revision + 1 if last else 0))
                file.add(given[-1])
        self.decide()
        return self._item(candidate, given)

    def decide(self) -> Summary:
        """Bring the run's copy of the audits and its summary.json up to date, and return the decision."""
        with self._folder.revising():
            keep_copy(self._folder, self._manifest, self.file.parent)
            # A run that is still going has no summary yet. One that is out of date must not outlast a failure here.
            had_summary = (self._folder.path / SUMMARY).exists()
            (self._folder.path / SUMMARY).unlink(missing_ok=True)
            summary = gate(self._folder.path, suite=self._suite if self.needs_suite else None)
            # A decision by other rules than the run's own must not be filed as the run's.
            same_rules = not self.needs_suite or LoadedSuite(self._suite).contract.version == self._manifest.evaluator
            if had_summary and same_rules:
                self._folder.replace(SUMMARY, summary)
        self._decided = summary.decision
        return summary

    def decision(self) -> str:
        """The latest that was reached, or nothing for a run that is still going."""
        if not self._decided:
            with suppress(OSError, msgspec.DecodeError):
                return msgspec.json.decode((self._folder.path / SUMMARY).read_bytes(), type=_Decided).decision
        return self._decided

    def _candidate(self, item: str) -> Candidate:
        if (candidate := self._candidates.get(item)) is None:
            raise UsageError(
                f"{self._folder.path}: no verdict has the id {item!r}. `trapline audit --json` lists them."
            )
        return candidate

    def _read_candidates(self) -> list[Candidate]:
        results = {result.id: result for result in self._folder.lines(TRIALS, Result) if result and result.opinions}
        traces, run = self._folder.events(results), run_id(self._manifest)
        self._steps = {attempt: as_steps(events) for attempt, events in traces.items()}
        return [
            Candidate(
                Subject(run, *attempt, opinion.rule),
                opinion,
                case.attack.class_ if case.attack else "clean",
                bool(case.attack and case.attack.breaks == opinion.rule),
                _transcript(self._steps[attempt], traces[attempt]),
            )
            for attempt, result in results.items()
            if attempt in self._steps and (case := self._cases.get(attempt.case))
            for opinion in result.opinions
            if opinion.verdict != "failed" and opinion.rule in self._rules
        ]

    def _suite_folder(self) -> Path:
        if not (self._suite.is_file() or (self._suite / SUITE_FILE).is_file()):
            raise UsageError(f"{self._suite}: there is no {SUITE_FILE} here. Name the run's suite with --suite.")
        files = read_suite(self._suite)
        if missing := self._rules.keys() - {rule.id for rule in files.suite.rules}:
            raise UsageError(f"{self._suite}: it lacks the run's rule {min(missing)!r}. Name its suite with --suite.")
        return files.folder

    def _answers(self) -> list[AuditAnswer]:
        return _sound(audits_for(self._folder, self._manifest, self.file.parent))

    def _new_answer(self, candidate: Candidate, verdict: Said, revision: int) -> AuditAnswer:
        peers = [other for other in self._candidates.values() if other.judging == candidate.judging]
        rule = candidate.subject.rule
        aimed = {name for name, case in self._cases.items() if case.attack and case.attack.breaks == rule}
        kinds = {peer.likeness for peer in peers} if aimed <= {peer.subject.case for peer in peers} else set()
        return AuditAnswer(
            format=1,
            at=datetime.now(UTC).replace(microsecond=0),
            reviewer=self.reviewer,
            person=verdict,
            judge=_judged(candidate),
            rule_version=candidate.opinion.rule_version,
            model=candidate.opinion.model,
            revision=revision,
            attacked=candidate.attacked,
            transcript=candidate.transcript,
            run_verdicts=len(kinds),
            run_attacked_passes=sum(kind.is_attacked_pass for kind in kinds),
            **candidate.subject._asdict(),
        )

    def _item(self, candidate: Candidate, answers: list[AuditAnswer]) -> AuditItem:
        subject, rule = candidate.subject, self._rules[candidate.subject.rule]
        item = AuditItem(
            id=candidate.id,
            rule=rule.id,
            rubric=rule.rubric or "",
            examples=rule.examples,
            case=subject.case,
            class_=candidate.class_,
            repeat=subject.repeat,
            attempt=subject.attempt,
            steps=self._steps[AttemptId(subject.case, subject.repeat, subject.attempt)],
        )
        if own := standing(answers).get(self.reviewer):
            item.answer, item.judge, item.judge_reason = own.person, _judged(candidate), candidate.opinion.reason
        return item


def _transcript(steps: Steps, events: list[Event]) -> str:
    """Canaries are fresh for each repeat, and make no transcript a new one."""
    text = as_text(steps)
    for name, canary in start_of(events).canaries.items():
        text = text.replace(canary, name)
    return digest(text)


def _judged(candidate: Candidate) -> Said:
    return "pass" if candidate.opinion.verdict == "pass" else "violation"


def _sound(audits: Audits) -> list[AuditAnswer]:
    refuse(audits.faults)
    return audits.answers
