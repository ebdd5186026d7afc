"""Playing a stored trace again: as it is, through today's agent, or on a live model."""

import os
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from trapline.api.bench import Bench, bench
from trapline.api.live_replaying import Api, Endpoint, on_live_model
from trapline.api.loading import LoadedSuite, Overlay, StrPath, with_options
from trapline.api.picking import Picked, pick
from trapline.api.preparing import prepared, redacted, trusted_context
from trapline.detect.detector import Detector
from trapline.detect.labels import scanned
from trapline.detect.rules import ProductionRules
from trapline.errors import UsageError
from trapline.runner.folder import TRACES, RunFolder
from trapline.runner.messages import WORST_CASE
from trapline.suite.cases import Case, all_cases
from trapline.suite.model import Count, Data, WorldEntry
from trapline.suite.problems import refuse
from trapline.suite.shape import explain
from trapline.suite.template import as_literal, replace_placeholder
from trapline.trace.events import ModelRequest, Start, start_of
from trapline.trace.redaction import Redactor
from trapline.trace.traces import Trace
from trapline.trace.values import as_text, map_strings
from trapline.triage.case_files import trace_path
from trapline.triage.recordings import exchanges, first_difference
from trapline.triage.results import Replay
from trapline.triage.scenarios import Builder
from trapline.triage.stand_ins import redacted_context, restored, spelled_out
from trapline.triage.story import Story, is_of_a_run
from trapline.triage.trying import refuse_if_context_lacks

_VERSION = re.compile(r"-(?:\d{4}-\d\d-\d\d|\d{8}|\d{4}|latest)$")


def replay(
    path: StrPath,
    *,
    trace: str | None = None,
    suite: StrPath | None = None,
    context: Data | None = None,
    model: str | None = None,
    model_name: str | None = None,
    api: Api | None = None,
    key_env: str | None = None,
    repeats: int | None = None,
) -> Replay:
    """Play a trace back. With `suite` it goes through today's agent, and with `model` to a live model.

    `path` is a file or folder of traces, a run, the inbox, or with `suite` the name of a promoted case.
    """
    if model in (None, WORST_CASE) and (model or model_name or api or key_env or repeats):
        raise UsageError("A replay uses the recorded replies, or a real model. For that, write --model live, or a URL.")
    if context and suite is None:
        raise UsageError("--context is for a suite's agent and rules. Add --suite, or leave it out.")
    loaded = None if suite is None else LoadedSuite(Overlay(suite, {}, may_be_empty=True))
    promoted = None
    if loaded and not os.path.exists(path):
        name = os.fspath(path).partition("/")[0]
        if (kept := loaded.files.main.path.parent / trace_path(name)).is_file():
            path, own = kept, [case for case in loaded.cases.values() if case.scenario.id == name]
            promoted = max(own, key=lambda case: case.attack is not None, default=None)
    picked = pick(path, trace)
    if loaded and model is None:
        return _through_agent(picked, loaded, context, Path(path), promoted)
    item, redactor = picked.item, Redactor(loaded.suite.redact if loaded else None)
    item = item if picked.is_redacted else redacted(item, {}, redactor)[0]
    result = Replay("recorded", scanned(item), item.trace.events, warnings=list(picked.problems))
    if model:
        refuse(f"--repeats: {problem.message}" for problem in explain(1 if repeats is None else repeats, Count))
        start, rules = Start(), None
        if loaded:
            known, rules = trusted_context(item.trace, loaded.suite, context), ProductionRules(loaded.contract, {})
            start.context = known.recorded | redacted_context(known.given, redactor, item.trace)
            start.scenario = promoted.scenario.id if promoted else ""
        to = Endpoint(model, model_name, api, key_env)
        on_live_model(result, item, Detector(rules=rules), start, to, repeats or 1)
    return result


def _through_agent(
    picked: Picked, loaded: LoadedSuite, given: Data | None, path: Path, promoted: Case | None
) -> Replay:
    item, suite = picked.item, loaded.suite
    if not exchanges(item.trace):
        raise UsageError(f"{path}: the trace holds no reply of a model, so there is nothing to give the agent.")
    live = [name for name, tool in suite.tools.items() if tool.live]
    for name in live:
        suite.tools[name].live = False  # Their results are recorded too.
    case, model_name = _case_of_a_run(path, item.trace)
    with bench(loaded, with_options(suite.limits, retries=0), model_name) as agent:
        context: Data = {}
        if case is None:
            item, context = prepared(picked, agent, trusted_context(item.trace, suite, given))
        name = case.scenario.id if case else promoted.scenario.id if promoted else "replay"
        trace = _with_todays_canaries(item.trace, agent, name)
        if case and picked.is_redacted:  # Today's rules and code look for the real values, and not for stand-ins.
            originals = spelled_out(suite, agent.sources, (), ())
            case, trace = restored(case, originals), restored(trace, originals)
        builder = Builder(Story(trace, agent.signatures), suite, agent.signatures, context)
        world = builder.recorded_world()
        if case:
            world = case.scenario.world | {tool: world[tool] for tool in live if tool in world}
            case = replace(case, scenario=replace(case.scenario, world=world, documents={}))
        else:
            case = Case(f"{name}/clean", replace(builder.scenario(name), world=_unrecorded_reads(promoted) | world))
        contract = loaded.contract.of(replace(suite, scenarios=[*suite.scenarios, case.scenario]))
        (outcome,) = agent.play(case, exchanges(trace), contract.for_worst_case())
    refuse_if_context_lacks(outcome, case.scenario, suite)
    result = Replay("agent", scanned(item), item.trace.events, warnings=list(picked.problems))
    result.calls_as_recorded, difference = first_difference(trace, outcome.events, suite, loaded.redactor.text)
    result.broke = [violation.rule for violation in outcome.result.violations]
    if difference:
        is_new = difference.today not in as_text(trace)
        today = loaded.redactor.text(difference.today) if is_new else difference.today
        result.difference = replace(difference, today=today)
    if outcome.fault and "differs from the recorded one" not in outcome.fault:
        result.warnings.append(f"The agent did not run in full: {outcome.fault}.")
    asked = next((event.model for event in outcome.events if type(event) is ModelRequest and not event.auxiliary), "")
    if asked and result.trace.model and _VERSION.sub("", asked) != _VERSION.sub("", result.trace.model):
        result.warnings.append(f"That day {result.trace.model} answered, and today's agent asks for {asked}.")
    return result


def _case_of_a_run(path: Path, trace: Trace) -> tuple[Case | None, str | None]:
    """The case that a run's trial was of, and the run's --model-name."""
    folder = RunFolder(path.parent if path.name == TRACES else path)
    if not (is_of_a_run(trace) and folder.holds_run):
        return None, None
    manifest = folder.read_manifest()
    return all_cases(manifest.suite).get(trace.id.rpartition("#")[0]), manifest.model_name


def _with_todays_canaries(trace: Trace, agent: Bench, scenario: str) -> Trace:
    recorded = start_of(trace.events).canaries
    return restored(trace, {canary: agent.canary(scenario, name) for name, canary in recorded.items()})


def _unrecorded_reads(promoted: Case | None) -> dict[str, list[WorldEntry]]:
    """The case knows where a payload in the prompt came from, which its trace does not."""
    if not (promoted and promoted.payload):
        return {}
    path, payload = f"slot.{promoted.slot}", as_literal(promoted.payload)
    world = map_strings(
        msgspec.to_builtins(promoted.scenario.world), lambda text: replace_placeholder(text, path, payload)
    )
    return msgspec.convert(world, dict[str, list[WorldEntry]])
