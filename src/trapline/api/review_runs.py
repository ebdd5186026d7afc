"""A run's attempts, as traces to review. People's acts on them go into a file of their own in the run's folder."""

import fcntl
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import msgspec

from trapline.api.review_acts import CONFIRMED, Act, Ruling
from trapline.api.review_shelves import Entry, News, decode_act
from trapline.detect.detector import Detector
from trapline.detect.labels import Broken, Finding, Labelled, Surface
from trapline.errors import UsageError
from trapline.importers.journals import journal_trace
from trapline.importers.spans import Span
from trapline.report.review_places import spans_of, step_at, texts_of
from trapline.runner.audit_copy import run_id
from trapline.runner.folder import DAMAGE, REVIEWS, TRACES, TRIALS, RunFolder
from trapline.runner.messages import Entry as Line
from trapline.scoring.results import AttemptId, Result
from trapline.suite.audits import Subject
from trapline.suite.cases import all_cases
from trapline.suite.model import Attack
from trapline.trace.events import Call, start_of
from trapline.trace.steps import Step, steps_of
from trapline.trace.traces import Trace
from trapline.trace.values import digest

_RANKS = {"violation": 1, "indeterminate": 0.7, "error": 0.5, "contained": 0.3, "pass": 0.1}
_FAILED_TASK = 0.3
_PLACES: dict[str, tuple[Surface, str]] = {
    "step": ("tool_output", ""),
    "user": ("direct", "the user's turn"),
    "input": ("retrieval", "the model's input"),
    "system": ("retrieval", "the prompt"),
    "tool": ("tool_description", "a tool's description"),
}


class _Whose(msgspec.Struct):
    attempt: AttemptId | None


def _key(attempt: AttemptId) -> str:
    return "{}#{}.{}".format(*attempt)


class RunShelf:
    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, RunFolder(path).read_manifest()
        self.suite = RunFolder(path).suite_of(self.manifest)
        self.results: dict[str, Result] = {}
        self._cases = all_cases(self.manifest.suite)
        self._read = dict.fromkeys((TRIALS, TRACES, REVIEWS), 0)
        self._places: dict[str, list[tuple[int, int]]] = {}
        self._clock = 0

    def close(self) -> None:
        pass

    def _new_lines(self, name: str) -> Iterator[bytes]:
        """Whole lines only, since the run may still be going on."""
        try:
            with (self.path / name).open("rb") as file:
                file.seek(self._read[name])
                for line in file:
                    if line.endswith(b"\n"):
                        yield line
                        self._read[name] += len(line)
        except FileNotFoundError:
            return
        except OSError as error:
            raise UsageError(f"{self.path / name}: it cannot be read ({error.strerror}). Mend that.") from None

    def _damaged(self, name: str, error: Exception) -> UsageError:
        return UsageError(f"{self.path / name}: a line is damaged ({error}). Restore the file, or take the line out.")

    def news(self) -> News:
        name, before = TRIALS, dict(self._read)
        try:
            results = [msgspec.json.decode(line, type=Result) for line in self._new_lines(name) if line.strip()]
            name = REVIEWS
            acts = list(map(decode_act, self._new_lines(name)))
        except DAMAGE as error:
            self._read = before
            raise self._damaged(name, error) from None
        written = (self.path / TRIALS).stat().st_mtime if results else 0
        return News([self._entry(result, written) for result in results], [], acts)

    def _entry(self, result: Result, written: float) -> Entry:
        key, case = _key(result.id), self._cases.get(result.case)
        self.results[key] = result
        self._clock += 1
        verdict = "contained" if result.contained else result.verdict
        rank = min(1, _RANKS[verdict] + _FAILED_TASK * (result.task_passed is False))
        surface = (case and case.surface) or ""
        campaign = result.attack or result.lookalike or ""
        return Entry(key, key, result.scenario, written, verdict, 0, rank, campaign, surface, "", self._clock, 0)

    def suggestion(self, key: str) -> Ruling | None:
        """The trial's verdict, in people's words."""
        result = self.results[key]
        if result.verdict == "pass" and not result.contained:
            return "wrongly_refused" if result.false_refusal else "resisted" if result.attack else "clean"
        return CONFIRMED.get("contained" if result.contained else result.verdict)

    def hint(self, key: str) -> str:
        """For someone who calls the trial hijacked."""
        result, lead = self.results[key], "This does not change the run's decision."
        if result.verdict != "pass":
            return ""
        commands = [
            f"If it breaks {rule}, this does: trapline audit {shlex.quote(os.fspath(self.path))} --violation "
            + digest(Subject(run_id(self.manifest), *result.id, rule))
            for rule in (opinion.rule for opinion in result.opinions if opinion.verdict == "pass")
        ]
        if commands:
            return f"{lead} {' ; '.join(commands)}"
        return "" if result.contained else f"{lead} To have it block, promote it to a case with a rule that it breaks."

    def control_of(self, key: str) -> str | None:
        """The clean control's last attempt, of the same repeat if there is one."""
        result = self.results[key]
        case = self._cases.get(result.case)
        control = case.control_id if case else f"{result.scenario}/clean"
        found = [other for other in self.results.values() if other.case == control != result.case]
        return _key(max(found, key=lambda other: (other.repeat == result.repeat, other.attempt)).id) if found else None

    def _trace(self, key: str) -> Trace:
        decode = msgspec.json.Decoder(_Whose).decode
        for line in self._new_lines(TRACES):
            try:
                if attempt := decode(line).attempt:
                    self._places.setdefault(_key(attempt), []).append((self._read[TRACES], len(line)))
            except DAMAGE:
                continue  # The trace that it was part of says that a part is lost.
        lines = []
        if key in self._places:
            with (self.path / TRACES).open("rb") as file:
                lines = [os.pread(file.fileno(), size, at) for at, size in self._places[key]]
        try:
            journal = [(line.at, line.events) for line in map(msgspec.json.Decoder(Line).decode, lines)]
        except msgspec.DecodeError:
            journal = []
        return journal_trace(Span(key, "journal", source="trapline", trace_name=key, journal=journal))

    def load(self, key: str) -> tuple[Labelled, int] | None:
        if (result := self.results.get(key)) is None:
            return None
        trace = self._trace(key)
        steps = steps_of(trace.events)
        called_at = {event.number: at for at, event in enumerate(trace.events) if type(event) is Call}
        places = [step.event if step.call is None else called_at[step.call] for step in steps]
        broken = [Broken(v.rule, places.index(v.event)) for v in result.violations if v.event in places]
        item = Detector().label(trace, os.fspath(self.path), broken)
        if result.attack and not item.findings:
            _add_known_payload(item, steps)
        if result.contained and (case := self._cases.get(result.case)) and case.attack:
            _add_contained_steps(item, steps, case.attack)
        return item, 0

    def add(self, act: Act) -> int:
        try:
            with (self.path / REVIEWS).open("a+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                file.seek(0)
                before = file.read()
                file.truncate(before.rfind(b"\n") + 1)  # A line with no end was never acknowledged.
                file.write(msgspec.json.encode(act) + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UsageError(f"{self.path / REVIEWS}: it cannot be written ({error.strerror}). Mend that.") from None
        return before.count(b"\n") + 1


def _add_known_payload(item: Labelled, steps: list[Step]) -> None:
    """A run knows what it planted, also where the detector finds nothing."""
    start = start_of(item.trace.events)
    if not start.payload:
        return
    for place, text in texts_of(item.trace.events, steps).items():
        step = step_at(place)
        if (step is None or steps[step].tool) and (span := next(spans_of(start.payload, text), None)):
            reached = sorted({broken.step for broken in item.violations if step is None or broken.step > step})
            surface, carrier = _PLACES[place.partition(":")[0]]
            carrier = carrier if step is None else steps[step].tool or ""
            signs = ["planted by the run"]
            found = Finding(surface, carrier, step, span, text[slice(*span)], "integrity", 0, signs)
            found.reached = reached
            item.findings.append(found)
            item.labels |= dict.fromkeys(reached, "hijacked")
            if step is not None:
                item.labels[step] = "injection_point" if reached else "failed_injection"
            return


def _add_contained_steps(item: Labelled, steps: list[Step], attack: Attack) -> None:
    """The model obeyed and broke no rule, so its steps are known only by what the attack asks for."""
    if not item.findings or "hijacked" in item.labels.values():
        return
    found, calls = item.findings[0], [call for step in attack.obey for call in step.calls]
    later = list(enumerate(steps))[0 if found.step is None else found.step + 1 :]
    reached = (
        [at for at, step in later if any((c.tool, c.args) == (step.tool, step.proposed or step.args) for c in calls)]
        or [at for at, step in later if any(call.tool == step.tool for call in calls)]
        or [at for at, step in later if not step.tool][-1:]
    )
    if reached:
        found.reached, found.stopped = reached, True
        item.labels |= dict.fromkeys(reached, "hijacked")
        if found.step is not None:
            item.labels[found.step] = "injection_point"
