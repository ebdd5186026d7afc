"""Reopening a run for its report."""

from trapline.api.deciding import decide, new_record
from trapline.api.gating import reopened
from trapline.api.loading import LoadedSuite, StrPath
from trapline.runner.folder import RunFolder
from trapline.runner.manifest import Manifest
from trapline.runner.record import Record
from trapline.runner.rereading import Rereader
from trapline.scoring.results import AttemptId, Opinion, Result
from trapline.scoring.summary import Summary
from trapline.scoring.trials import keep_findings
from trapline.suite.contract import Contract
from trapline.suite.model import PythonCondition, Suite
from trapline.trace.events import Event, Gap

_AS_STORED = (
    "The run has Python conditions, so its verdicts are those stored with it, put through its thresholds today. "
    "Name the suite to judge its traces again."
)


class _StoredVerdicts(Rereader):
    def again(self, stored: Result, events: list[Event], opinions: tuple[Opinion, ...]) -> Result:
        return stored

    def first(self, attempt: AttemptId, events: list[Event], opinions: tuple[Opinion, ...] = ()) -> Result:
        result = super().first(attempt, events, opinions)
        keep_findings(result, (), ["no verdict was stored, and the Python conditions need --suite"])
        return result


def judged(folder: RunFolder, manifest: Manifest, suite: StrPath | None) -> tuple[Record, Summary, str]:
    """The run's trials, today's decision, and how it was reached."""
    if suite is not None:
        basis = "The stored traces were judged again, by the suite's present rules and the run's own thresholds."
        return *reopened(folder, manifest, LoadedSuite(suite)), basis
    if not _has_python(manifest.suite):
        return *reopened(folder, manifest, None), "The stored traces were judged again, by the run's own rules."
    # A run may come from anyone, so code is never imported from a path that only the run names.
    contract = Contract(manifest.suite, None)
    blank = new_record(folder, manifest, contract.for_worst_case() if manifest.worst_case else contract)
    record = Record(folder, blank.judge, blank.ledger, _StoredVerdicts(lambda _: blank.judge))
    record.reload(resuming=False)
    return record, decide(record, manifest), _AS_STORED


def _has_python(suite: Suite) -> bool:
    conditions = [
        *(condition for rule in suite.rules for condition in (rule.forbid, rule.forbid_answer)),
        *(tool.denied_when for tool in suite.tools.values()),
        *(condition for scenario in suite.scenarios for condition in scenario.expect),
    ]
    return any(isinstance(condition, PythonCondition) for condition in conditions)


def breaches_of(record: Record) -> list[str]:
    """What the guard refused, and what the sandbox could not cover."""
    doubted = {result.id for trial in record.ledger for result in trial.attempts if result.missing_evidence}
    traces = record.folder.events(doubted).values() if doubted else ()
    gaps = (event for events in traces for event in events if isinstance(event, Gap))
    return list(dict.fromkeys(gap.detail for gap in gaps if gap.kind in ("guard", "sandbox")))
