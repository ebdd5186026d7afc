"""Accepting a run as the baseline, retiring cases from it, and reading its history."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trapline.api.comparing import case_records, harness_of
from trapline.api.gating import reopened
from trapline.api.loading import LoadedSuite, StrPath
from trapline.api.people import person
from trapline.api.schema_files import schema_files
from trapline.errors import UsageError, suggest
from trapline.runner.audit_copy import run_id
from trapline.runner.folder import TRIALS, RunFolder
from trapline.runner.manifest import Manifest
from trapline.runner.messages import LIVE, WORST_CASE
from trapline.runner.record import Record
from trapline.scoring.changes import differences, setup_differences
from trapline.scoring.comparison import with_results
from trapline.scoring.gate import is_about_cases
from trapline.scoring.results import Result
from trapline.scoring.snapshots import retrieved_in, retrievers
from trapline.scoring.summary import Summary
from trapline.scoring.trials import by_case
from trapline.scoring.triggers import RETRIES
from trapline.scoring.weakening import lost_cases, rules_of, settings_of, weakened
from trapline.scoring.wording import count, some
from trapline.suite.baselines import (
    KINDS,
    Baseline,
    CaseRecord,
    Counts,
    Entry,
    Kind,
    Retired,
    kind_of,
    read_baseline,
    write_baseline,
)
from trapline.suite.files import read_suite
from trapline.trace.values import as_text, digest

_MAX_RETRIEVED = 30_000


class Accepted(Struct):
    file: str
    kind: Kind
    entry: Entry


class Retirement(Struct):
    files: list[str]
    cases: list[str]


def accept_baseline(run: StrPath, *, suite: StrPath, reason: str = "", by: str | None = None) -> Accepted:
    """Make a run the one that later runs on its kind of model are compared with."""
    folder = RunFolder(Path(run))
    manifest = folder.read_manifest()
    loaded = LoadedSuite(suite, WORST_CASE if manifest.worst_case else LIVE)
    record, summary = reopened(folder, manifest, loaded)
    kind, cases = kind_of(worst_case=loaded.worst_case), case_records(loaded)
    before, started = read_baseline(loaded.files.folder, kind), datetime.fromisoformat(manifest.started)
    _refuse_if_unfit(summary, manifest, record, cases, before)
    if lost := before and lost_cases(before, cases, rules_of(loaded.full_contract)):
        name, fate = next(iter(lost.items()))
        raise UsageError(f"The case {name} {fate}. Restore it, or retire it first with `trapline baseline retire`.")
    carried = summary.baseline.carried if summary.baseline and before else []
    baseline = Baseline(
        version=1,
        kind=kind,
        last_full_run=before.last_full_run if before and not manifest.is_full else started,
        repeats=manifest.repeats,
        history=before.history if before else [],
        retired=before.retired if before else [],
        gate=manifest.suite.gate,
        settings=settings_of(loaded.suite),
        rules=rules_of(loaded.full_contract),
        harness=harness_of(record, manifest),
    )
    _add_cases(baseline, loaded, record, cases, before, carried)
    if before and manifest.picked and not loaded.worst_case:
        _keep_first_counts(baseline, before, manifest.picked)
    baseline.harness.schema_files = schema_files(baseline.harness, loaded.files.folder)
    if summary.decision != "ship":
        is_fresh = any(finding.case in summary.fresh for finding in summary.findings)
        baseline.unexplained = is_fresh or not all(map(is_about_cases, summary.reasons))
    entry = _entry(baseline, loaded, summary, started, person(by, "--by"))
    entry.run, entry.reason = run_id(manifest), loaded.redactor.text(reason)
    again = next((old for old in baseline.history[:1] if old.run == entry.run), None)
    entry.changes = again.changes if again else _changes(before, baseline, loaded, cases)
    baseline.history = [entry, *(old for old in baseline.history if old is not again)]
    path = write_baseline(loaded.files.main.path.parent, baseline)
    return Accepted(str(path), kind, entry)


def _refuse_if_unfit(
    summary: Summary, manifest: Manifest, record: Record, cases: dict[str, CaseRecord], before: Baseline | None
) -> None:
    run = summary.folder
    if manifest.lacks_shards:
        raise UsageError(f"{run}: it lacks some shards. Merge them all with `trapline gate`, and accept that run.")
    if manifest.patterns:
        raise UsageError(f"{run}: it ran only some cases. Accept a run that was made without --case.")
    if summary.unfinished:
        raise UsageError(f"{run}: {count(summary.unfinished, 'trial')} did not run to the end. Next: {summary.resume}")
    if summary.planned and not (summary.counts["pass"] or summary.counts["violation"]):
        raise UsageError(f"{run}: none of its trials gave a verdict. Accept a run that did.")
    # As they were first judged: the run's own copy of the suite has stand-ins, and so other versions.
    for result in filter(None, record.folder.lines(TRIALS, Result)):
        if result.case in manifest.fresh.cases:
            continue
        if result.case not in cases or (result.versions and result.versions.case != cases[result.case].version):
            raise UsageError(f"{run}: {result.case} has changed since, or is not of this suite. Run the suite again.")
    if before and before.history[0].began > datetime.fromisoformat(manifest.started):
        raise UsageError(f"{run}: it is older than the baseline. Accept a later run, or go back in version control.")
    if (
        summary.baseline
        and summary.baseline.carried
        and (
            not before
            or before.history[0].began not in (summary.baseline.accepted, datetime.fromisoformat(manifest.started))
        )
    ):
        raise UsageError(f"{run}: it carries results over from another baseline than the suite's. Run it again.")


def _add_cases(
    baseline: Baseline,
    loaded: LoadedSuite,
    record: Record,
    cases: dict[str, CaseRecord],
    before: Baseline | None,
    carried: list[str],
) -> None:
    trials, old, kept = by_case(record.ledger), before.cases if before else {}, set(carried)
    trials = {name: own for name, own in trials.items() if name in cases}  # Less the fresh ones.
    firsts = {name: result.id for name, own in trials.items() if own[0].case.attack and (result := own[0].decisive)}
    tools = {scenario.id: retrievers(loaded.suite, scenario) for scenario in loaded.suite.scenarios}
    traces = record.folder.events({at for name, at in firsts.items() if tools[loaded.cases[name].scenario.id]})
    for name, blank in cases.items():
        case, found = loaded.cases[name], None
        if name in trials:
            now = with_results(blank, trials[name])
            found = name in firsts and retrieved_in(traces.get(firsts[name], []), tools[case.scenario.id])
        elif name in kept and name in old and before:
            now, found = replace(old[name], guarded=blank.guarded), before.retrieved.get(old[name].retrieved)
        else:
            now = blank
        # Only retiring a case lifts its guard. Moving it out of regressions/ does not.
        now.guarded = now.guarded or old.get(name, blank).guarded
        if case.attack and now.broke[0] and not now.guarded:
            now.guarded = "once succeeded"
        now.retrieved = digest(found, 8) if found and len(as_text(found)) <= _MAX_RETRIEVED else ""
        if found and now.retrieved:
            baseline.retrieved[now.retrieved] = found
        # The corpus makes thousands of cases that a sample never draws.
        if now.trials or now.guarded or (case.attack and not case.attack.source.startswith("corpus")):
            baseline.cases[name] = now
    if before and carried:
        _carry_surroundings(baseline, before, {loaded.cases[name].scenario.id for name in kept if name in loaded.cases})


def _keep_first_counts(baseline: Baseline, before: Baseline, picked: dict[str, str]) -> None:
    for name in (name for name, why in picked.items() if why in RETRIES and name in before.cases):
        then, now = before.cases[name].unselected(), baseline.cases[name]
        # One that gave no verdict at all has no rate to keep.
        if then.broke[1] and (first := (then.broke, then.task, then.refused)) != (now.broke, now.task, now.refused):
            now.first = first


def _carry_surroundings(baseline: Baseline, before: Baseline, scenarios: set[str]) -> None:
    harness, old = baseline.harness, before.harness
    for name in sorted(scenarios & old.scenarios.keys() - harness.scenarios.keys()):
        harness.scenarios[name] = seen = old.scenarios[name]
        harness.prompts |= {key: old.prompts[key] for key in seen.prompts if key in old.prompts}
        harness.tools |= {key: old.tools[key] for key in seen.tools if key in old.tools}
    harness.answered_by = harness.answered_by or old.answered_by


def _total(counts: Iterable[Counts]) -> Counts:
    counts = list(counts)
    return sum(hits for hits, _ in counts), sum(total for _, total in counts)


def _entry(baseline: Baseline, loaded: LoadedSuite, summary: Summary, started: datetime, by: str) -> Entry:
    classes: dict[str, list[Counts]] = {}
    honest = []
    for name, record in baseline.cases.items():
        if (attack := loaded.cases[name].attack) and record.trials:
            classes.setdefault(attack.class_, []).append(record.unselected().broke)
        elif record.trials:
            honest.append(record.unselected())
    models = Counter(model for seen in baseline.harness.scenarios.values() for model in seen.models[:1])
    return Entry(
        began=started,
        by=by,
        decision=summary.decision,
        model=WORST_CASE if loaded.worst_case else ", ".join(baseline.harness.answered_by or models),
        cases=sum(map(len, classes.values())),
        broke=_total(counts for some in classes.values() for counts in some),
        task=_total(record.task for record in honest),
        refused=_total((record.refused, record.task[1]) for record in honest),
        by_class={name: _total(counts) for name, counts in sorted(classes.items())},
    )


def _changes(before: Baseline | None, now: Baseline, loaded: LoadedSuite, cases: dict[str, CaseRecord]) -> list[str]:
    if before is None:
        return ["the first baseline"]
    both = [(name, then, now.cases[name]) for name, then in before.cases.items() if name in now.cases]
    lists = {
        "added": [name for name in now.cases if name not in before.cases],
        "no longer run": [
            name
            for name, then in before.cases.items()
            if then.trials and name in cases and not now.cases.get(name, cases[name]).trials
        ],
        "newly violated": [name for name, then, today in both if today.broke[0] and not then.broke[0]],
        "fixed": [name for name, then, today in both if then.broke[0] and today.broke[1] and not today.broke[0]],
    }
    return [
        *(f"{count(len(names), 'case')} {verb}: {some(names)}" for verb, names in lists.items() if names),
        *(f"the rule {name} was added" for name in now.rules if name not in before.rules),
        *weakened(before, cases, loaded.full_contract, now.gate),
        *(change.what for change in differences(before.harness, now.harness)),
        *(what for key, what in setup_differences(before.harness, now.harness).items() if "the rule " not in key),
    ]


def retire_cases(*patterns: str, suite: StrPath, reason: str, by: str | None = None) -> Retirement:
    """Let regression cases, or attacks that once succeeded, go from both baselines. They must be gone or edited."""
    if not reason.strip():
        raise UsageError("--reason is empty. Say why these cases are no longer needed.")
    loaded = LoadedSuite(suite)
    records, rules, folder = case_records(loaded), rules_of(loaded.full_contract), loaded.files.main.path.parent
    baselines = [found for kind in KINDS if (found := read_baseline(folder, kind))]
    lost = sorted({name for baseline in baselines for name in lost_cases(baseline, records, rules)})
    chosen: set[str] = set()
    for pattern in patterns:
        if not (named := [n for n in lost if fnmatchcase(n, pattern) or f"/{pattern}/" in f"/{n}/"]):
            remedy = (
                suggest(pattern, lost) if lost else "Remove or edit the case first; only one that blocks is retired."
            )
            raise UsageError(f"{pattern!r} names no lost case. {remedy}")
        chosen.update(named)
    retired, files = Retired([], loaded.redactor.text(reason), person(by, "--by"), date.today()), []
    for baseline in baselines:
        if own := sorted(chosen & baseline.cases.keys()):
            baseline.cases = {name: record for name, record in baseline.cases.items() if name not in chosen}
            baseline.retired.insert(0, replace(retired, cases=own))
            path = write_baseline(folder, baseline)
            files.append(str(path))
    return Retirement(files, sorted(chosen))


class History(Struct):
    accepted: dict[Kind, list[Entry]]
    """The latest first."""
    retired: list[Retired]


def baseline_history(suite: StrPath) -> History:
    folder = read_suite(Path(suite)).folder
    baselines = [found for kind in KINDS if (found := read_baseline(folder, kind))]
    retired = {as_text(item): item for baseline in baselines for item in baseline.retired}
    return History({baseline.kind: baseline.history for baseline in baselines}, list(retired.values()))
