"""Checking a suite, and saying what a run would do."""

from collections.abc import Sequence
from datetime import date

from trapline.api.fingerprints import declared_sources
from trapline.api.loading import LoadedSuite, StrPath
from trapline.runner.messages import WORST_CASE
from trapline.scoring.agreement import warnings
from trapline.scoring.outline import Plan, outline
from trapline.suite.audits import AUDITS, read_audits


def plan(
    suite: StrPath,
    *,
    model: str = WORST_CASE,
    repeats: int | None = None,
    cases: Sequence[str] = (),
    sample: int | str | None = None,
    seed: int | None = None,
    model_name: str | None = None,
    changed: bool = False,
) -> Plan:
    """Check the suite and list its cases. The agent is imported, in a guarded process, and no model is called.

    With `changed`, its clean controls are run under the worst-case model, to find what `run --changed` would pick.

    Raises:
        UsageError: The suite has faults; the message gives the file, line and remedy of each.
    """
    loaded = LoadedSuite(suite, model)
    selected = loaded.select(cases)
    loaded.check_model_name(model_name)
    due = loaded.to_run(selected, loaded.sample(cases, sample, seed))
    picked, declared = None, declared_sources(loaded)
    if changed:
        from trapline.api.probing import foresee

        picked = foresee(loaded, due, model_name, loaded.repeats(repeats), declared)
    planned = outline(
        selected,
        [case for case in due if picked is None or case.id in picked],
        loaded.contract,
        model=loaded.scrubber.text(model),
        repeats=loaded.repeats(repeats),
        live_repeats=repeats or loaded.suite.repeats,
        carried=[case for case in due if picked is not None and case.id not in picked],
    )
    planned.picked = picked
    if loaded.suite.goals and (loaded.files.folder / "corpus").is_dir():
        planned.warnings.append("The templates come from the suite's own corpus/ folder, not from the built-in corpus.")
    aimed_at = {case.attack.breaks for case in selected if case.attack}
    if judged := [rule for rule in loaded.contract.boundaries.values() if rule.judged and rule.id in aimed_at]:
        audits = read_audits(loaded.files.folder / AUDITS)
        planned.warnings += audits.faults[:1] + warnings(audits.answers, judged, loaded.suite.gate.audit, date.today())
    if not changed:
        loaded.model = WORST_CASE  # So that the agent's client needs no key.
        worker, ready = loaded.start_worker(loaded.suite.limits, runs_trials=False)
        worker.kill()
        loaded.check_rules_can_fire(ready)
    return planned
