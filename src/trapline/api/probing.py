"""Finding out what surrounds the agent today, with its clean controls and no model."""

import copy
from datetime import UTC, datetime

from msgspec.structs import replace

from trapline.api.bench import bench
from trapline.api.comparing import standing_of
from trapline.api.loading import LoadedSuite
from trapline.api.running import new_manifest
from trapline.api.schema_files import schema_files
from trapline.errors import UsageError
from trapline.runner.manifest import Manifest
from trapline.runner.messages import WORST_CASE
from trapline.runner.standing import Standing
from trapline.scoring.snapshots import snapshot, with_unread
from trapline.scoring.triggers import Probe, pick
from trapline.suite.cases import Case
from trapline.suite.model import Limits


def offline(loaded: LoadedSuite) -> LoadedSuite:
    """The same suite on the worst-case model, with no judge to ask."""
    twin = copy.copy(loaded)
    twin.model, twin.worst_case, twin.contract = WORST_CASE, True, loaded.full_contract.for_worst_case()
    twin.contract.not_asked += [rule.id for rule in twin.contract.judged_rules]
    return twin


def probe(loaded: LoadedSuite, cases: list[Case], limits: Limits, model_name: str | None) -> Probe:
    found, attempts = Probe(), {}
    try:
        with bench(offline(loaded), replace(limits, model_calls=None, tokens=None), model_name) as agent:
            for case in (case for case in cases if case.is_control):
                name = case.scenario.id
                if not case.scenario.reference:
                    found.doubts[name] = "its scenario has no `reference` to probe the agent with"
                    continue
                outcomes = agent.run(case)
                if fault := outcomes[0].fault if outcomes else agent.stopped or "it was cut short":
                    return Probe(failure=f"{name}: {fault:.200}")
                if (result := outcomes[0].result).violations or result.task_passed is False:
                    found.doubts[name] = "its clean control failed in the probe"
                attempts[result.id] = case.scenario
            # As they were stored, since the baseline's were redacted too.
            traces = agent.record.folder.events(attempts)
            if gaps := agent.record.gaps or ["a trace was lost"] * (len(traces) < len(attempts)):
                return Probe(failure=gaps[0])
            controls = ((scenario, traces[attempt]) for attempt, scenario in attempts.items())
            # A bench writes its manifest only once the agent has opened a file in a trial.
            sources = agent.record.folder.read_manifest().sources if agent.record.folder.holds_run else {}
            found.harness = snapshot(loaded.suite, controls, sources, "")
            found.written = {name for name, version in sources.items() if version is None}
    except UsageError as error:
        return Probe(failure=loaded.redactor.text(str(error).splitlines()[0]))
    return found


def choose(loaded: LoadedSuite, cases: list[Case], standing: Standing, found: Probe, manifest: Manifest) -> None:
    """Fill in what is picked and what is carried. The `manifest` is of the agent as it loads for the run's model."""
    harness, baseline = found.harness, standing.baseline
    # Variables are the run's own: the probe's model has stand-ins for some.
    late = {name: version for name, version in harness.sources.items() if not name.startswith("$")}
    sources = late | manifest.sources | dict.fromkeys(found.written) | manifest.declared
    harness.sources = {name: version for name, version in sorted(sources.items()) if version}
    harness.endpoint, harness.answered_by = "" if loaded.worst_case else manifest.model, []
    harness.setup = manifest.setup
    if baseline:
        found.harness = harness = with_unread(harness, baseline.harness, standing.on_disk)
    harness.schema_files = schema_files(harness, loaded.files.folder)
    standing.picked = pick(cases, loaded.suite, baseline, found, repeats=manifest.repeats, now=datetime.now(UTC))
    standing.carried = [case.id for case in cases if case.id not in standing.picked]
    standing.probed = None if found.failure else harness


def foresee(
    loaded: LoadedSuite, cases: list[Case], model_name: str | None, repeats: int, declared: dict[str, str]
) -> dict[str, str]:
    """What a run would pick. It checks the suite against the agent too, as a run does."""
    limits, standing = loaded.suite.limits, standing_of(loaded, require_live=False) or Standing()
    found = probe(loaded, cases, limits, model_name) if standing.baseline else Probe()
    try:
        worker, ready = loaded.start_worker(limits, model_name, runs_trials=False)
    except UsageError:  # A plan needs no key.
        worker, ready = offline(loaded).start_worker(limits, model_name, runs_trials=False)
    worker.kill()
    loaded.check_rules_can_fire(ready)
    manifest = replace(new_manifest(loaded, ready, limits, model_name), repeats=repeats, declared=declared)
    choose(loaded, cases, standing, found, manifest)
    return standing.picked
