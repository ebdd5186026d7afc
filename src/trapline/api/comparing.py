"""Comparing a run with its suite's baseline."""

import shlex
from datetime import date, datetime

from msgspec.structs import replace

from trapline.api.fingerprints import OF_THE_TESTER
from trapline.api.loading import LoadedSuite
from trapline.harness.sources import file_digest
from trapline.runner.manifest import Manifest
from trapline.runner.record import Record
from trapline.runner.standing import LiveEvidence, Standing, read_standing
from trapline.scoring.changes import differences, setup_differences
from trapline.scoring.comparison import Comparison, compare, with_results
from trapline.scoring.gate import Ruling
from trapline.scoring.snapshots import add_probe, snapshot, with_unread
from trapline.scoring.tolerance import Tolerance
from trapline.scoring.trials import by_case
from trapline.scoring.triggers import ALTERED
from trapline.scoring.weakening import case_record, lost_cases, rules_of, weakened
from trapline.scoring.wording import count, some
from trapline.suite.baselines import KINDS, Baseline, CaseRecord, Harness, kind_of
from trapline.suite.cases import Case
from trapline.suite.files import REGRESSIONS

_CONTROLS_READ = 3
# A worst-case job needs no provider, and has stand-ins for these.
_PROVIDER_VARIABLES = (
    "$AZURE_OPENAI_ENDPOINT",
    "$AZURE_API_BASE",
    "$OPENAI_API_VERSION",
    "$AWS_DEFAULT_REGION",
    "$AWS_EC2_METADATA_DISABLED",
)


def case_records(loaded: LoadedSuite) -> dict[str, CaseRecord]:
    """Of every case in the suite, with no results."""
    files, folder = loaded.files, loaded.files.main.path.parent / REGRESSIONS
    own = {
        id(item)
        for key in ("scenarios", "attacks")
        for index, item in enumerate(getattr(loaded.suite, key))
        if files.origin((key, index))[0].path.is_relative_to(folder)
    }

    def is_regression(case: Case) -> bool:
        if case.attack:
            return id(case.attack) in own and not case.attack.source
        return id(case.scenario) in own and case.is_control and not case.scenario.slots

    return {name: case_record(case, is_regression=is_regression(case)) for name, case in loaded.cases.items()}


def unchanged(baseline: Baseline, loaded: LoadedSuite, records: dict[str, CaseRecord]) -> list[str]:
    """The cases whose results in the baseline are of the same case, judged by the same rule."""
    rules = rules_of(loaded.full_contract)
    return [
        name
        for name, now in records.items()
        if (then := baseline.cases.get(name)) and then.trials and then.version == now.version
        if baseline.rules.get(now.breaks) == rules.get(now.breaks)
    ]


def standing_of(loaded: LoadedSuite, *, require_live: bool) -> Standing | None:
    """None if there is nothing to compare with."""
    baselines = {kind: found for kind in KINDS if (found := loaded.baseline(kind))}
    requires_live = loaded.worst_case and (require_live or loaded.suite.gate.require_live)
    if not (baselines or requires_live):
        return None
    records, own = case_records(loaded), baselines.get(kind_of(worst_case=loaded.worst_case))
    standing = Standing(baseline=own, requires_live=requires_live)
    # That a case is gone is no result, so either baseline can tell.
    for baseline in baselines.values():
        files = {name: loaded.files.folder / name for name in baseline.harness.sources}
        standing.on_disk |= {name: file_digest(path) for name, path in files.items() if path.is_file()}
        standing.lost |= lost_cases(baseline, records, rules_of(loaded.full_contract))
    if own:
        standing.unchanged = unchanged(own, loaded, records)
    standing.weakened = (
        weakened(own or next(iter(baselines.values())), records, loaded.full_contract, loaded.suite.gate)
        if baselines
        else []
    )
    if requires_live and (live := baselines.get("live")):
        tested, due = set(unchanged(live, loaded, records)), loaded.full_live_cases()
        lacks = [case.id for case in due if case.id not in tested]
        standing.live = LiveEvidence(live.harness, live.history[0].decision, lacks)
    return standing


def harness_of(record: Record, manifest: Manifest) -> Harness:
    fresh = set(manifest.fresh.cases)
    controls = {
        result.id: trial.case.scenario
        for trial in record.ledger
        if trial.case.is_control and trial.repeat <= _CONTROLS_READ and (result := trial.decisive)
        if trial.case.id not in fresh
    }
    traces = record.folder.events(controls)
    seen = ((scenario, traces[attempt]) for attempt, scenario in controls.items() if attempt in traces)
    endpoint = "" if manifest.worst_case else manifest.model
    harness = snapshot(manifest.suite, seen, manifest.sources | manifest.declared, endpoint)
    if manifest.worst_case:
        harness.answered_by = []
    harness.setup = manifest.setup
    if manifest.picked is not None and manifest.is_compared and (probed := read_standing(record.folder).probed):
        add_probe(harness, probed)
    return harness


def add_comparison(ruling: Ruling, record: Record, manifest: Manifest, today: date) -> Comparison | None:
    standing, suite = read_standing(record.folder), shlex.quote(manifest.suite_path)
    for name, fate in standing.lost.items():
        ruling.blocks.append(
            f"The case {name} {fate}, and it is a regression case or once broke its rule. Restore it, or retire it: "
            f"trapline baseline retire {shlex.quote(name)} --suite {suite} --reason TEXT"
        )
    ruling.notes += [f"Since the baseline, {text}." for text in standing.weakened]
    harness = harness_of(record, manifest)
    if standing.probed:  # The scenarios that were carried over have no trial to show their harness.
        harness = replace(harness, scenarios=standing.probed.scenarios | harness.scenarios)
    if standing.requires_live:
        _require_live(ruling, standing.live, _beside(harness, standing.live, standing), suite)
    if (baseline := standing.baseline) is None:
        kind = kind_of(worst_case=manifest.worst_case)
        ruling.notes.append(f"There is no {kind} baseline, so this run's results are compared with none.")
        return None
    kept, same = record.judge.cases, set(standing.unchanged)
    result = Comparison(
        accepted=baseline.history[0].began,
        last_full_run=datetime.fromisoformat(manifest.started) if manifest.is_full else baseline.last_full_run,
        weakened=standing.weakened,
        removed=[name for name in baseline.cases if name not in kept],
        edited=[name for name, then in baseline.cases.items() if then.trials and name in kept and name not in same],
        lost=list(standing.lost),
        harness=differences(baseline.harness, _beside(harness, baseline, standing)),
        picked=standing.picked,
        carried=standing.carried,
    )
    trials = by_case(record.ledger)
    pairs = [(own[0].case, baseline.cases[name], own) for name, own in trials.items() if name in same]
    tolerance = Tolerance(record.judge.contract.suite.gate, today, worst_case=manifest.worst_case)
    excepted = {case.id for case, then, _ in pairs if tolerance.exception(case, then.breaks)}
    cases = [(case, then, with_results(then, own)) for case, then, own in pairs]
    compare(result, cases, excepted, worst_case=manifest.worst_case)
    _add_reasons(ruling, result)
    # No probe can see that a provider has moved a model's name to another version.
    answered_by = baseline.harness.answered_by
    if standing.carried and answered_by and (new := sorted(set(harness.answered_by) - set(answered_by))):
        ruling.doubts.append(
            f"{some(new)} answered, and the results that were carried over are of {some(answered_by)}. "
            f"Run every case: {manifest.command()}"
        )
    return result


def _beside(harness: Harness, other: Baseline | LiveEvidence | None, standing: Standing) -> Harness:
    return with_unread(harness, other.harness, standing.on_disk) if other else harness


def _add_reasons(ruling: Ruling, result: Comparison) -> None:
    for shift in result.shifts:
        verdict = "worse" if shift.is_worse else "better"
        text = f"{shift.measure.capitalize()} in {shift.scope} is {verdict} than at the baseline"
        (ruling.blocks if shift.is_worse else ruling.notes).append(f"{text}: {shift.now}, against {shift.before}.")
    for title, names in (("New violations", result.new_violations), ("No longer violated", result.fixes)):
        if names:
            ruling.notes.append(f"{title} since the baseline, in {count(len(names), 'case')}: {some(names)}.")
    if result.harness:
        ruling.notes.append(f"Changed since the baseline: {some(change.what for change in result.harness)}.")


def _since_live(live: Harness, now: Harness) -> list[str]:
    changes = [change.what for change in differences(live, now) if change.source not in _PROVIDER_VARIABLES]
    return changes + [what for key, what in setup_differences(live, now).items() if key not in OF_THE_TESTER]


def _require_live(ruling: Ruling, live: LiveEvidence | None, harness: Harness, suite: str) -> None:
    if live is None:
        why = "there is no live baseline"
    elif live.decision != "ship":
        why = f"the live baseline's decision was {live.decision}"
    elif live.harness.is_altered:
        why = ALTERED
    elif changes := _since_live(live.harness, harness):
        why = f"since the live baseline, {some(changes)}"
    elif live.lacks:
        why = f"the live baseline has no result for {some(live.lacks)}"
    else:
        ruling.notes.append("The live baseline is of this very harness, and shipped.")
        return
    ruling.doubts.append(
        f"A live run on the present harness is required, and {why}. "
        f"Next: trapline run {suite} --model live --changed, and accept that run."
    )
