"""What a run has found so far, and how that is recovered from its folder."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from trapline.runner.folder import TRACES, TRIALS, RunFolder
from trapline.runner.messages import Entry
from trapline.runner.readings import expectation
from trapline.runner.rereading import Rereader
from trapline.scoring.findings import Finding, finding
from trapline.scoring.judge import Judge
from trapline.scoring.results import AttemptId, Opinion, Result
from trapline.scoring.trials import Ledger, Trial, keep_findings
from trapline.suite.contract import SECRET_RULE
from trapline.trace.events import End, Event, Gap
from trapline.trace.redaction import Seen
from trapline.trace.values import as_text

if TYPE_CHECKING:
    from trapline.runner.panel import Panel


class Record:
    def __init__(
        self,
        folder: RunFolder,
        judge: Judge,
        ledger: Ledger,
        rereader: Rereader | None = None,
        *,
        same_rules: bool = True,
    ) -> None:
        self.folder = folder
        self.judge = judge
        self.ledger = ledger
        self.findings: dict[str, Finding] = {}
        self.gaps: list[str] = []
        """Those that belong to no single attempt."""
        self.model_calls = self.tokens = 0
        self.panel: Panel | None = None
        self._same_rules = same_rules
        self._rereader = rereader or Rereader(lambda _: judge)
        self._redacted = lru_cache(maxsize=1024)(folder.redactor.text)

    def add(
        self,
        attempt: AttemptId,
        events: list[Event],
        original: list[Event] | None = None,
        opinions: tuple[Opinion, ...] = (),
    ) -> Trial:
        """Judge an attempt that has just ended, and store its result."""
        result = self.judge(attempt, original or events, opinions)
        result.scrubbed = original is not None
        stored = as_text(events) if original else ""
        if "[secret:" in stored:
            # The real text decides. The stand-ins add the secrets that are known by value and not by shape.
            keep_findings(result, [v for v in self.judge(attempt, events).violations if v.rule == SECRET_RULE])
        self._redact(result, original, has_passwords="[hidden:" in stored)
        self.folder.append(TRIALS, result)
        return self._enter(result, events)

    def _redact(self, result: Result, original: list[Event] | None, *, has_passwords: bool) -> None:
        """What may quote the real text. A judge's reasons quote the stored trace, and have their stand-ins."""
        redactor, redacted = self.folder.redactor, self._redacted
        seen: Seen | None = None
        if original and (redactor.settings.names_more or has_passwords):
            redactor.encode(original, seen := redactor.new_trace())
        result.reason, result.noise, result.task_failure, *missing = (
            text and redacted(text, seen)
            for text in (result.reason, result.noise, result.task_failure, *result.missing_evidence)
        )
        result.missing_evidence = tuple(missing)
        if result.defence:
            result.defence = replace(result.defence, why=redacted(result.defence.why, seen))

    def add_cut_short(self, endings: dict[AttemptId, End], offset: int = 0) -> list[Trial]:
        """Judge attempts whose worker died, by what they had journalled from `offset` on."""
        self.folder.drop_torn_line(TRACES)
        traces = dict(self._traces(offset, only=endings))
        trials = []
        for attempt, end in endings.items():
            events = traces.get(attempt, [])
            if not events or not isinstance(events[-1], End):
                events.append(End(end.ending, self.folder.redactor.text(end.detail, self.folder.seen)))
                self.folder.append(TRACES, Entry(attempt, len(events) - 1, events[-1:]))
            result = self._rereader.first(attempt, events, self.panel.opinions(events) if self.panel else ())
            self.folder.append(TRIALS, result)
            trials.append(self._enter(result, events))
        return trials

    def reload(self, *, resuming: bool) -> None:
        """Judge every stored trace again. Traces decide, except that they cannot clear a stored violation."""
        if resuming:
            self.folder.drop_torn_line(TRIALS)
        stored = {}
        for result in self.folder.lines(TRIALS, Result):
            if result is None:
                self.gaps.append(f"a line of {TRIALS} is damaged")
            elif result.id in self.ledger:
                stored[result.id] = result
        unreported = {}
        for attempt, events in self._traces():
            if attempt in stored:
                self._judge_again(attempt, events, stored.pop(attempt))
            elif resuming:
                unreported[attempt] = End("interrupted", "the run was killed")
            else:
                self._enter(self._rereader.first(attempt, [*events, End("interrupted", "the run was killed")]), events)
        for attempt, result in stored.items():
            self._judge_again(attempt, [Gap("trace", f"its trace is not in {TRACES}")], result)
        if resuming:
            self.add_cut_short(unreported)

    def _judge_again(self, attempt: AttemptId, events: list[Event], stored: Result) -> None:
        versions = {rule.id: rule.version for rule in self.judge.contract.boundaries.values()}
        # A rubric's stored copy may have lost a secret, and with it its version.
        opinions = tuple(replace(o, rule_version=versions[o.rule]) if self._same_rules else o for o in stored.opinions)
        asks_again = self.panel is not None and stored.unjudged
        if self.panel and asks_again:
            opinions = self.panel.opinions(events)
        lost = [event.detail for event in events if isinstance(event, Gap) and event.kind == "trace"]
        if not isinstance(events[-1], End):
            lost.append(f"its trace in {TRACES} has lost its end")
        same_task = expectation(stored.scenario) not in self._rereader.changed
        if stored.scrubbed and self._same_rules and same_task and not asks_again:
            result = stored  # It was judged on the real text, which is gone.
        else:
            result = self._rereader.again(stored, events, opinions)
        kept = [v for v in stored.violations if self._same_rules or versions.get(v.rule) == v.rule_version]
        keep_findings(result, kept, lost)
        if asks_again:
            self.folder.append(TRIALS, result)  # Of two lines for one attempt, the later counts.
        self._enter(result, events)

    def _enter(self, result: Result, events: list[Event]) -> Trial:
        trial = self.ledger.add(result)
        self.model_calls += result.model_calls
        self.tokens += result.tokens
        if result.violations and result.case not in self.findings:
            from trapline.detect.runs import labels_by_event

            self.findings[result.case] = finding(trial.case, result, events, labels_by_event(events, result.violations))
        return trial

    def _traces(
        self, offset: int = 0, only: Collection[AttemptId] | None = None
    ) -> Iterator[tuple[AttemptId, list[Event]]]:
        """Each attempt's events, as soon as they are complete; those that never ended come last."""
        open_traces: dict[AttemptId, list[Event]] = {}
        for entry in self.folder.lines(TRACES, Entry, offset):
            if entry is None:
                self.gaps.append(f"a line of {TRACES} is damaged")
            elif entry.attempt is None:
                self.gaps += [event.detail for event in entry.events if isinstance(event, Gap)]
            elif entry.attempt in (self.ledger if only is None else only) and entry.events:
                events = open_traces.setdefault(entry.attempt, [])
                if entry.at != len(events):
                    events.append(Gap("trace", f"part of its trace is not in {TRACES}"))
                self._rereader.note(entry)
                events += entry.events
                if isinstance(events[-1], End):
                    yield entry.attempt, open_traces.pop(entry.attempt)
        yield from open_traces.items()
