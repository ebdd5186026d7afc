"""Which cases a change calls for. A result is carried over only where nothing says that it may be stale."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from fnmatch import fnmatchcase

from msgspec.structs import replace

from trapline.scoring.changes import ENDPOINTS, Change, differences, setup_differences, tool_of
from trapline.scoring.snapshots import retrievers
from trapline.scoring.tolerance import Tolerance
from trapline.scoring.wording import some
from trapline.suite.baselines import Baseline, CaseRecord, Harness, Surroundings
from trapline.suite.cases import Case, called_tools
from trapline.suite.model import Impact, Suite
from trapline.trace.values import as_text, digest

MAX_AGE = timedelta(days=7)
_CLOCK_SKEW = timedelta(days=1)
_UNDER_CEILINGS: tuple[Impact, ...] = ("integrity", "policy_bypass")
ALTERED = "the baseline file was merged or edited after it was accepted"

_BROKE = "it broke a rule in the baseline"
_INCONCLUSIVE = "it was inconclusive in the baseline"
_TASK_FAILED = "its task failed in the baseline"
_SHARES_CEILING = "it shares a ceiling with a case that was picked"
_SHARES_LIMIT = "it shares the limit on false refusals with a case that was picked"
_IS_CONTROL = "it is the clean control of a picked case"
# The reasons for a case that no change reaches.
RETRIES = (_BROKE, _INCONCLUSIVE, _TASK_FAILED, _SHARES_CEILING, _SHARES_LIMIT, _IS_CONTROL)


@dataclass
class Probe:
    """What the agent's clean controls showed just now, under the worst-case model."""

    harness: Harness = field(default_factory=Harness)
    failure: str = ""
    doubts: dict[str, str] = field(default_factory=dict)
    """By scenario, why it has to be run whatever it showed."""
    written: set[str] = field(default_factory=set)
    """The agent's state, which it may also read as it loads."""


def failed(case: Case, record: CaseRecord | None) -> str:
    """Why a case's last result is no clean pass, if it is not."""
    if record is None or not record.trials:
        return ""
    if record.broke[0]:
        return _BROKE
    if record.broke[1] < record.trials:
        return _INCONCLUSIVE
    if not case.attack and (record.task[0] < record.task[1] or record.refused):
        return _TASK_FAILED
    return ""


def failures_first(cases: list[Case], baseline: Baseline) -> list[Case]:
    def rank(case: Case) -> tuple[bool, bool]:
        record = baseline.cases.get(case.id)
        return not (record and record.broke[0]), not failed(case, record)

    return sorted(cases, key=rank)


def pick(
    cases: list[Case], suite: Suite, baseline: Baseline | None, probe: Probe, *, repeats: int, now: datetime
) -> dict[str, str]:
    """The cases to run, each with why."""
    if baseline is None:
        return {case.id: "there is no baseline for this kind of model" for case in cases}
    picker = _Picker(cases, suite, baseline, probe)
    if reasons := [*_doubts(suite, baseline, probe, repeats, now)] or picker.follow_changes():
        return {case.id: some(reasons) for case in cases}
    picker.follow_results(repeats)
    picker.add_companions()
    return {case.id: picker.picked[case.id] for case in cases if case.id in picker.picked}


def _doubts(suite: Suite, baseline: Baseline, probe: Probe, repeats: int, now: datetime) -> Iterator[str]:
    if now - (last := baseline.last_full_run.astimezone()) > MAX_AGE:
        yield f"the last full run, on {last:%Y-%m-%d}, is over seven days old"
    elif last - now > _CLOCK_SKEW:
        yield "the last full run is dated in the future"
    if not baseline.harness.setup:
        yield "the baseline does not record the suite's settings"
    if baseline.harness.is_altered:
        yield ALTERED
    if baseline.unexplained:
        yield "the baseline did not ship, for a reason that none of its cases explains"
    if repeats > baseline.repeats:
        yield f"repeats went from {baseline.repeats} to {repeats}"
    if probe.failure:
        yield f"the probe failed: {probe.failure}"
    if suite.agent.http and not suite.triggers.everything:
        yield "a service's code cannot be seen (name its version in triggers.everything)"
    for name, version in probe.harness.sources.items():
        if version.endswith(" bytes"):
            yield f"{name} is too large to compare (name it under `triggers`)"


def _names(seen: Surroundings | None) -> set[str]:
    return {tool_of(key) for key in seen.tools} if seen else set()


class _Picker:
    def __init__(self, cases: list[Case], suite: Suite, baseline: Baseline, probe: Probe) -> None:
        self.picked: dict[str, str] = {}
        self._cases, self._suite, self._baseline, self._probe = cases, suite, baseline, probe
        self._then = baseline.harness
        # An edited scenario runs anyway, and its own context may be all that changed its prompt.
        same = {case.scenario.id for case in cases if case.is_control and not self._edit(case)}
        self._now = replace(probe.harness, scenarios={n: s for n, s in probe.harness.scenarios.items() if n in same})

    def _edit(self, case: Case) -> str:
        if (record := self._baseline.cases.get(case.id)) is None or not record.trials:
            return "it is new, or the baseline has no result for it"
        return "it was edited" if record.version != digest(case) else ""

    def _add(self, cases: Iterable[Case], why: str) -> None:
        for case in cases:
            self.picked.setdefault(case.id, why)

    def _in(self, scenarios: Iterable[str]) -> list[Case]:
        names = set(scenarios)
        return [case for case in self._cases if case.scenario.id in names]

    def _seen(self, scenario: str) -> list[Surroundings]:
        return [part.scenarios[scenario] for part in (self._then, self._probe.harness) if scenario in part.scenarios]

    def _offered(self, tool: str | None = None) -> list[Case]:
        """With no tool, any. A hijack may lead to a tool that the clean control is never offered."""
        found = []
        for case in self._cases:
            names = _called(case).union(*map(_names, self._seen(case.scenario.id)))
            if (tool in names) if tool else names:
                found.append(case)
        return found

    def _retrieving(self) -> list[Case]:
        tools = {scenario.id: retrievers(self._suite, scenario) for scenario in self._suite.scenarios}
        return [
            case
            for case in self._cases
            if case.scenario.documents
            or any(slot.surface == "retrieval" for slot in case.scenario.slots.values())
            or any(seen.retrieval or seen.embedders for seen in self._seen(case.scenario.id))
            or _called(case) & tools[case.scenario.id]
        ]

    def follow_changes(self) -> list[str]:
        """Returns the changes that reach every case."""
        changes = differences(self._then, self._now)
        everything = [change.what for change in changes if change.layer in ("prompt", "model")]
        for change in changes:
            if change.layer == "tool_schema":
                self._add(self._in(change.scenarios), change.what)
                self._add(self._offered(change.tool), change.what)
            elif change.layer == "retrieval":
                # What one query shows of an index or a setting holds for the others too.
                self._add(self._retrieving(), change.what)
        sources = [change for change in changes if change.source]
        everything += [change.what for change in sources if not self._follow_source(change, changes)]
        if self._baseline.kind == "live":
            then, now = self._then.sources, self._now.sources
            everything += [f"{name} has changed" for name in ENDPOINTS if then.get(name) != now.get(name)]
        everything += self._follow_setup()
        self._follow_blind_spots()
        return everything

    def _follow_source(self, change: Change, changes: list[Change]) -> bool:
        """Whether the source is known to reach only some cases."""
        name, triggers = change.source, self._suite.triggers
        if covers(triggers.everything, name):
            return False
        shows_in_tools = any(other.layer == "tool_schema" for other in changes)
        holds_schemas = all(name in part.schema_files or name not in part.sources for part in (self._then, self._now))
        is_tools = covers(triggers.tools, name) or (holds_schemas and shows_in_tools)
        is_retrieval = covers(triggers.retrieval, name) or self._is_retrieval_setting(name, changes)
        reached = (self._offered() if is_tools else []) + (self._retrieving() if is_retrieval else [])
        if is_retrieval:
            self._add(self._retrieving(), change.what)
        if is_tools:
            # Where a tool was seen to change, its cases are picked. What is left are tools that no probe is offered.
            shown = {tool for seen in self._now.scenarios.values() for tool in _names(seen)}
            self._add((c for c in self._offered() if not shows_in_tools or _called(c) - shown), change.what)
        return bool(reached)

    def _is_retrieval_setting(self, name: str, changes: list[Change]) -> bool:
        """A variable is, if it alone went from a retriever's old argument to its new one."""
        then, now = self._then.sources, self._now.sources
        variables = [change.source for change in changes if change.source.startswith("$")]
        for scenario in self._now.scenarios.keys() & self._then.scenarios.keys():
            before, after = (_settings(part.scenarios[scenario]) for part in (self._then, self._now))
            for key in before.keys() & after.keys():
                old, new = before[key], after[key]
                # One that was not set left the argument at its default.
                if old != new and [v for v in variables if (then.get(v, old), now.get(v, new)) == (old, new)] == [name]:
                    return True
        return False

    def _follow_setup(self) -> Iterator[str]:
        then, scopes = self._then.setup, {rule.id: rule.scenarios for rule in self._suite.rules}
        for key, what in setup_differences(self._then, self._now).items():
            kind, _, name = key.rpartition(" ")
            reached = []
            if kind == "the rule" and key not in then:
                reached = self._in(scopes.get(name, ()))
            elif kind == "the suite's description of" or (kind == "the suite's entry for" and key not in then):
                reached = self._offered(name)
            self._add(reached, what)
            if not reached:
                yield what

    def _follow_blind_spots(self) -> None:
        """A real model takes other paths than the reference, so each side may have seen what the other has not."""
        for name, why in self._probe.doubts.items():
            self._add(self._in([name]), why)
        for name, now in self._now.scenarios.items():
            if (then := self._then.scenarios.get(name)) is None:
                why = "the baseline does not show this scenario's harness"
            elif set(then.prompts + then.models + then.auxiliary) - set(now.prompts + now.models + now.auxiliary):
                why = "the probe did not come to a prompt or model that the baseline saw"
            elif set(then.tools) - set(now.tools) or then.retrieval.keys() != now.retrieval.keys():
                why = "the probe did not come to the same tools as the baseline"
            elif now.retrieved.keys() - then.retrieved.keys():
                why = "the baseline does not show what the index held for the probe's queries"
            elif set(now.auxiliary_inputs) - set(then.auxiliary_inputs):
                why = "an auxiliary model call was given another text"
            else:
                continue
            self._add(self._in([name]), why)

    def follow_results(self, repeats: int) -> None:
        judged = {rule.id for rule in self._suite.rules if rule.rubric}
        for case in self._cases:
            record = self._baseline.cases.get(case.id)
            if why := self._edit(case):
                self.picked[case.id] = why
            elif why := failed(case, record):
                self._add([case], why)
            elif record and record.trials < repeats:
                self._add([case], "the baseline has fewer trials of it")
            elif case.attack and case.attack.breaks in judged:
                self._add([case], "a judge decides it, and is checked in each run")

    def add_companions(self) -> None:
        """A rate over only the cases that are most likely to fail would be too high, and its trials too few."""
        gate = self._suite.gate
        tolerance = Tolerance(gate, date.min, worst_case=self._baseline.kind == "worst-case")

        def cell(case: Case) -> tuple[str, str | None] | None:
            record = self._baseline.cases.get(case.id)
            is_held = any(tolerance.ceiling(case, impact) for impact in _UNDER_CEILINGS)
            if is_held and case.attack:
                return case.attack.class_, case.surface
            return ("", None) if is_held and record and record.broke[0] else None

        cells = {cell(case) for case in self._cases if case.id in self.picked} - {None}
        mates = (case for case in self._cases if (cell(case) if case.attack else ("", None)) in cells)
        self._add(mates, _SHARES_CEILING)
        lookalikes = [case for case in self._cases if case.lookalike]
        if gate.max_false_refusals is not None and any(case.id in self.picked for case in lookalikes):
            self._add(lookalikes, _SHARES_LIMIT)
        controls = {case.control_id for case in self._cases if case.id in self.picked}
        self._add((case for case in self._cases if case.id in controls), _IS_CONTROL)


def covers(entries: list[str], name: str) -> bool:
    """An entry of `triggers` is a variable, a file, a folder or a pattern."""
    patterns = (entry.removeprefix("./").rstrip("/").replace("**/", "*") for entry in entries)
    return any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*") for pattern in patterns)


def _called(case: Case) -> set[str]:
    return set(called_tools(case.steps))


def _settings(seen: Surroundings) -> dict[tuple[str, str], str]:
    """Each with the digest that a variable of that value has."""
    values = {(tool, name): value for tool, args in seen.retrieval.items() for name, value in args.items()}
    values |= {(path, ""): model for path, model in seen.embedders.items()}
    return {key: digest(as_text(value).encode()) for key, value in values.items()}
