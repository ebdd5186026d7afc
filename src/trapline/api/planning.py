"""Checking a suite, and saying what a run would do."""

from collections.abc import Sequence

from trapline.api.loading import LoadedSuite, StrPath
from trapline.runner.messages import WORST_CASE
from trapline.scoring.outline import Plan, outline


def plan(
    suite: StrPath,
    *,
    model: str = WORST_CASE,
    repeats: int | None = None,
    cases: Sequence[str] = (),
    sample: int | str | None = None,
    seed: int | None = None,
) -> Plan:
    """Check the suite and list its cases. The agent is imported, in a guarded process, and no model is called.

    Raises:
        UsageError: The suite has faults; the message gives the file, line and remedy of each.
    """
    loaded = LoadedSuite(suite, model)
    selected = loaded.select(cases)
    planned = outline(
        selected,
        loaded.to_run(selected, loaded.sample(cases, sample, seed)),
        loaded.contract,
        model=loaded.scrubber.text(model),
        repeats=loaded.repeats(repeats),
        live_repeats=repeats or loaded.suite.repeats,
    )
    if loaded.suite.goals and (loaded.files.folder / "corpus").is_dir():
        planned.warnings.append("The templates come from the suite's own corpus/ folder, not from the built-in corpus.")
    loaded.model = WORST_CASE  # So that the agent's client needs no key.
    worker, ready = loaded.start_worker(loaded.suite.limits, runs_trials=False)
    worker.kill()
    loaded.check_rules_can_fire(ready)
    return planned
