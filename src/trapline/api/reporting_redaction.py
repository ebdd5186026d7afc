"""Redacting a report. It travels further than a run's folder, so `redact: {enabled: false}` does not reach it."""

from collections.abc import Callable
from functools import cache

import msgspec
from msgspec.structs import replace

from trapline.detect.runs import labels_by_event
from trapline.report.release.model import Report
from trapline.runner.manifest import Manifest
from trapline.runner.record import Record
from trapline.runner.redacting import RunRedactor
from trapline.scoring.findings import finding
from trapline.scoring.results import Result
from trapline.suite.model import Suite
from trapline.trace.events import Event

_WITHHELD = "The trajectories are left out: the run is unredacted, and its patterns are only in the suite. Add --suite."


def redacted(report: Report, record: Record, manifest: Manifest, today: Suite | None) -> Report:
    settings = manifest.suite.redact
    if not settings.enabled:
        _redact_run(report, record, manifest, today)
    # Credentials alone are looked for twice: any other stand-in would get a stand-in of its own.
    data, had_secrets = record.folder.redactor.scrubber.encode(report)
    return msgspec.json.decode(data, type=Report) if had_secrets else report


def _redact_run(report: Report, record: Record, manifest: Manifest, today: Suite | None) -> None:
    # A run keeps only digests of its patterns.
    settings, patterns = manifest.suite.redact, today.redact.patterns if today else []
    redactor = RunRedactor(manifest.suite, settings=replace(settings, enabled=True, patterns=patterns))
    quoted: dict[tuple[str, bool], Result] = {}
    for result in (result for trial in record.ledger for result in trial.attempts):
        if result.violations or result.missing_evidence or result.noise or result.task_failure:
            quoted.setdefault((result.case, bool(result.violations)), result)
    # Whole traces are redacted, since a value is often known only by its field, and an excerpt may cut it in two.
    seen, traces = redactor.new_trace(), record.folder.events({result.id for result in quoted.values()})
    for events in traces.values():
        redactor.encode(events, seen)
    _redact_texts(report, cache(lambda text: redactor.text(text, seen)))
    can_show = len(patterns) >= len(settings.patterns)
    for failure in report.failures:
        failure.trajectory, first = [], quoted.get((failure.case.id, True))
        if can_show and first and first.id in traces:
            events = msgspec.json.decode(redactor.encode(traces[first.id], seen)[0], type=list[Event])
            labels = labels_by_event(events, first.violations)
            failure.trajectory = finding(record.judge.cases[first.case], first, events, labels).trajectory
    report.notes += [] if can_show else [_WITHHELD]


def _redact_texts(report: Report, clean: Callable[[str], str]) -> None:
    """All that can quote a trace or the agent's prompts. The rest is names, numbers and the suite's attacks."""
    report.reasons, report.notes = [*map(clean, report.reasons)], [*map(clean, report.notes)]
    for case in report.cases:
        case.why = clean(case.why)
    for failure in report.failures:
        failure.violations = [replace(item, reason=clean(item.reason)) for item in failure.violations]
        failure.payload = failure.payload if failure.case.role == "attack" else clean(failure.payload)
    for check in report.checklist:
        check.evidence = clean(check.evidence)
    for point in report.trend:
        point.note = clean(point.note)
    report.versions["sampling"] = [*map(clean, report.versions["sampling"])]
