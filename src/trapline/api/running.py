"""Running a suite, or the rest of one."""

import contextlib
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from trapline.api.deciding import decide, new_record
from trapline.api.fingerprints import declared_sources, setup_of
from trapline.api.loading import ALL, LoadedSuite, StrPath, with_options
from trapline.api.resuming import changed_names, check_requires_live, continued, latest_run, stored_model
from trapline.errors import UsageError
from trapline.harness.sources import policy_version
from trapline.runner.folder import ATTACHMENTS, FRESH, MANIFEST, SUMMARY, TRACES, RunFolder, new_run_path
from trapline.runner.manifest import Fresh, Manifest
from trapline.runner.messages import WORST_CASE, Entry, Ready
from trapline.runner.process import WorkerProcess
from trapline.runner.record import Record
from trapline.runner.rereading import condition_versions
from trapline.runner.schedule import Hooks, Scheduler
from trapline.runner.shards import Shards, parse_shard
from trapline.runner.standing import STANDING, Standing
from trapline.scoring.results import Verdict
from trapline.scoring.summary import Summary
from trapline.scoring.tolerance import Tolerance
from trapline.scoring.trials import Trial
from trapline.suite.baselines import BASELINES
from trapline.suite.cases import Case
from trapline.suite.model import Limits
from trapline.suite.signatures import Signature
from trapline.trace.events import Gap
from trapline.trace.values import digest

if TYPE_CHECKING:
    from trapline.runner.panel import Panel

Progress = Callable[[Verdict, int], None]
_IF_USED = "Choose another --out, or go on with --resume."


def run(
    suite: StrPath,
    *,
    model: str | None = None,
    model_name: str | None = None,
    repeats: int | None = None,
    cases: Sequence[str] = (),
    sample: int | str | None = None,
    seed: int | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    max_steps: int | None = None,
    max_model_calls: int | None = None,
    max_tokens: int | None = None,
    out: StrPath | None = None,
    resume: bool = False,
    fail_fast: bool = False,
    require_live: bool = False,
    changed: bool = False,
    fresh: StrPath | Sequence[StrPath] = (),
    shard: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Run the suite's agent on its clean and attacked cases, and decide whether it ships.

    The arguments are the options of `trapline run`. `progress` is called as each trial is settled, with its verdict
    and the number of trials planned.

    Raises:
        UsageError: The suite or an argument has a fault, or the run cannot be written.
    """
    shards = None if shard is None else parse_shard(shard)
    folder = _folder(suite, out, shards, resume=resume)
    stored = folder.read_manifest() if folder and resume else None
    if stored:
        model, model_name = model or stored_model(stored), model_name or stored.model_name
        repeats, cases = repeats or stored.repeats, cases or stored.patterns
        shards = shards or stored.shards
    loaded = LoadedSuite(suite, model or WORST_CASE)
    loaded.check_model_name(model_name)
    fresh = [fresh] if isinstance(fresh, str | os.PathLike) else fresh
    limits = with_options(
        _usual_limits(loaded, stored),
        concurrency=concurrency,
        timeout=timeout,
        retries=retries,
        steps=max_steps,
        model_calls=max_model_calls,
        tokens=max_tokens,
    )
    is_sampled = sample != ALL and (sample is not None or bool(loaded.suite.sample and not cases))
    sample_seed = seed if is_sampled or not fresh else None
    drawn = stored.sample if stored and sample is None and seed is None else loaded.sample(cases, sample, sample_seed)
    selected, repeats = loaded.to_run(loaded.select(cases), drawn), loaded.repeats(repeats)
    if folder and stored and require_live:
        check_requires_live(folder, stored)
    standing = None if stored else _standing(loaded, require_live=require_live)
    without_fresh, declared, probed = loaded, declared_sources(loaded), None
    made, scenarios = stored.fresh if stored else Fresh(), ""
    if changed and not stored:
        from trapline.api.probing import choose, probe
        from trapline.scoring.triggers import Probe

        # Before the run's own worker starts, since only one can hold a store or a port.
        probed = probe(loaded, selected, limits, model_name) if standing and standing.baseline else Probe()
    if fresh and not stored and (shards is None or shards.numbers == [1]):
        from trapline.api.freshening import draw_fresh

        made, scenarios = draw_fresh(loaded, fresh, limits, seed or 0)
    if made.cases:
        loaded = _with_fresh(loaded, scenarios, folder)
    panel = panel_for(loaded, limits)

    worker, ready = loaded.start_worker(limits, model_name)
    with worker:
        without_fresh.check_rules_can_fire(ready)
        folder = folder or RunFolder(new_run_path())
        folder.redactor = loaded.redactor
        manifest = replace(
            new_manifest(loaded, ready, limits, model_name),
            suite_path=os.fspath(suite),
            suite_folder=os.path.relpath(Path(suite).resolve(), folder.path.resolve()),
            repeats=repeats,
            is_compared=standing is not None,
            patterns=list(cases),
            sample=drawn,
            declared=declared,
            fresh=made,
        )
        if probed:
            choice = standing or Standing()
            choose(without_fresh, selected, choice, probed, manifest)
            manifest.picked, manifest.carried = choice.picked, choice.carried
        manifest.cases = _in_order(selected, standing, stored or manifest)
        if shards:
            from trapline.api.sharding import narrow

            narrow(manifest, shards, without_fresh, standing, with_fresh=bool(fresh))
        manifest.cases += made.cases
        with folder.writing():
            if stored:
                manifest = continued(folder.read_manifest(), manifest, loaded.files.folder)
            else:
                folder.refuse_if_used(_IF_USED)  # Again, now that no other run can be starting here.
            _write_beginning(folder, manifest, standing, scenarios)
            record = new_record(folder, manifest, loaded.contract, loaded.redactor, loaded.files.folder)
            record.panel, unqualified = panel, panel.qualify() if panel else None
            record.reload(resuming=resume)
            try:
                stopped = unqualified or _run_trials(
                    loaded, worker, record, manifest, fail_fast=fail_fast, progress=progress
                )
            finally:
                with _on_interrupt(lambda: None):  # A second Ctrl-C must not leave documents behind.
                    clear_up(loaded, worker, record, manifest)
            return _conclude(record, manifest, stopped)


def _usual_limits(loaded: LoadedSuite, stored: Manifest | None) -> Limits:
    """A cap is often why a run has to be resumed, so it does not carry over."""
    own = loaded.suite.limits
    return replace(stored.limits, model_calls=own.model_calls, tokens=own.tokens) if stored else own


def _standing(loaded: LoadedSuite, *, require_live: bool) -> Standing | None:
    if not (require_live or loaded.suite.gate.require_live or (loaded.files.folder / BASELINES).is_dir()):
        return None
    from trapline.api.comparing import standing_of

    return standing_of(loaded, require_live=require_live)


def panel_for(loaded: LoadedSuite, limits: Limits) -> "Panel | None":
    if not loaded.contract.judged_rules:
        return None
    from trapline.runner.panel import Panel

    return Panel(loaded.contract, limits, loaded.redactor)


def _write_beginning(folder: RunFolder, manifest: Manifest, standing: Standing | None, fresh_scenarios: str) -> None:
    (folder.path / SUMMARY).unlink(missing_ok=True)
    if manifest.shards:
        manifest.shards.unfinished = manifest.shards.numbers
    if standing:
        folder.replace(STANDING, standing)
    if fresh_scenarios and manifest.fresh.cases:
        folder.replace_bytes(FRESH, fresh_scenarios.encode())
    folder.replace(MANIFEST, manifest)


def _conclude(record: Record, manifest: Manifest, stopped: str | None) -> Summary:
    folder = record.folder
    if manifest.shards:
        manifest.shards = replace(manifest.shards, unfinished=[], traces_size=folder.size(TRACES))
        folder.replace(MANIFEST, manifest)
    summary = decide(record, manifest, stopped)
    folder.replace(SUMMARY, summary)
    return summary


def _with_fresh(loaded: LoadedSuite, scenarios: str, folder: RunFolder | None) -> LoadedSuite:
    """A run that is resumed has them in its folder."""
    if folder and not scenarios:
        return loaded.with_scenarios(folder.path / FRESH)
    with tempfile.TemporaryDirectory(prefix="trapline-") as temporary:
        (file := Path(temporary, FRESH)).write_text(scenarios, encoding="utf-8")
        return loaded.with_scenarios(file)


def _in_order(selected: list[Case], standing: Standing | None, manifest: Manifest) -> list[str]:
    if standing and standing.baseline:
        from trapline.scoring.triggers import failures_first

        selected = failures_first(selected, standing.baseline)
    carried = set(manifest.carried)
    return [case.id for case in selected if case.id not in carried]


def new_manifest(loaded: LoadedSuite, ready: Ready, limits: Limits, model_name: str | None) -> Manifest:
    """For a run of no cases."""
    return Manifest(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        suite_path=str(loaded.files.folder),
        suite_version=digest([loaded.suite, loaded.contract.version]),
        evaluator=loaded.contract.version,
        policy=policy_version(ready.sources),
        model=loaded.scrubber.text(loaded.model),
        model_name=model_name,
        repeats=1,
        patterns=[],
        cases=[],
        limits=replace(limits, concurrency=1) if ready.one_at_a_time else limits,
        salt=os.urandom(16).hex(),
        sources=ready.sources,
        signatures=msgspec.json.decode(loaded.redactor.encode(ready.signatures)[0], type=dict[str, Signature]),
        suite=loaded.redactor.stored_suite(),
        conditions=condition_versions(loaded.contract),
        stand_ins=loaded.redactor.key_name,
        setup=setup_of(loaded, limits),
    )


def _run_trials(
    loaded: LoadedSuite,
    worker: WorkerProcess,
    record: Record,
    manifest: Manifest,
    *,
    fail_fast: bool,
    progress: Progress | None,
) -> str | None:
    """Returns why the run stopped early, if it did."""
    tolerance = Tolerance(loaded.suite.gate, date.today(), worst_case=loaded.worst_case)

    def start_worker() -> WorkerProcess:
        another, ready = loaded.start_worker(manifest.limits, manifest.model_name)
        if names := changed_names(manifest.sources, ready.sources, loaded.files.folder):
            scheduler.stop(f"the agent changed while it was being tested ({names})")
        return another

    def settled(trial: Trial) -> None:
        if progress:
            progress(trial.verdict, len(record.ledger))
        if fail_fast and any(tolerance.blocks(trial.case, violation) for violation in trial.violations):
            scheduler.stop("a rule was broken, and --fail-fast is set")

    scheduler = Scheduler(record, manifest, Hooks(start_worker, settled))
    for trial in record.ledger:
        if not trial.is_due(manifest.limits.retries):
            settled(trial)
    with _on_interrupt(lambda: scheduler.stop("it was interrupted")):
        scheduler.run(worker)
    return scheduler.stopped


def clear_up(loaded: LoadedSuite, worker: WorkerProcess, record: Record, manifest: Manifest) -> None:
    """Remove what attempts that were killed could not."""
    worker.kill()
    shutil.rmtree(record.folder.path / ATTACHMENTS, ignore_errors=True)
    if loaded.suite.stores:
        from trapline.harness.stores import abandoned_claims

        try:
            if list(abandoned_claims(loaded.files.folder)):
                loaded.start_worker(manifest.limits)[0].kill()  # A worker removes them as it starts.
        except UsageError as error:
            why = loaded.redactor.text(str(error))
            gap = Gap("sandbox", f"seeded documents are still in a store, and the next run will try again: {why}")
            record.folder.append(TRACES, Entry(None, 0, [gap]))
            record.gaps.append(gap.detail)


@contextlib.contextmanager
def _on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda *_: stop()) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _folder(suite: StrPath, out: StrPath | None, shards: Shards | None, *, resume: bool) -> RunFolder | None:
    if out is not None:
        folder = RunFolder(Path(out))
        if not resume:
            folder.refuse_if_used(_IF_USED)
        return folder
    return latest_run(suite, shards) if resume else None
