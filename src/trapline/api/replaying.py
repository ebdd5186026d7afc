"""Playing a stored trace again: as it is, through today's agent, or on a live model."""

import os
import re
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from trapline.api.bench import bench
from trapline.api.loading import LoadedSuite, Overlay, StrPath, check_model, with_options
from trapline.api.picking import Picked, pick
from trapline.api.preparing import prepared, trusted_context
from trapline.detect.detector import Detector
from trapline.detect.labels import Labelled, scanned
from trapline.detect.quotes import requote
from trapline.detect.rules import ProductionRules
from trapline.errors import Lacking, UsageError
from trapline.runner.folder import TRACES, RunFolder
from trapline.runner.messages import LIVE, WORST_CASE
from trapline.runner.model_client import CallFailed, ModelClient
from trapline.scoring.rates import rate_of
from trapline.suite.cases import Case, all_cases
from trapline.suite.model import Count, Data, Limits
from trapline.suite.problems import refuse
from trapline.suite.shape import explain
from trapline.trace.redaction import Redaction, Redactor
from trapline.trace.values import as_text
from trapline.triage.case_files import trace_path
from trapline.triage.recordings import exchanges, first_difference
from trapline.triage.results import Replay
from trapline.triage.scenarios import Builder, incident_of
from trapline.triage.stand_ins import redacted_context
from trapline.triage.story import Story, is_of_a_run
from trapline.triage.that_day import live_trace
from trapline.triage.trying import refuse_if_context_lacks

Api = Literal["openai", "anthropic"]

_NO_RUN = None, 1, "", None
_PROVIDERS: dict[Api, str] = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com/v1"}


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
    if loaded and not os.path.exists(path):
        kept = loaded.files.main.path.parent / trace_path(os.fspath(path).partition("/")[0])
        path = kept if kept.is_file() else path
    picked = pick(path, trace)
    if loaded and model is None:
        return _through_agent(picked, loaded, context, Path(path))
    item = picked.item if picked.is_redacted else _redacted(picked.item, loaded.suite.redact if loaded else Redaction())
    result = Replay("recorded", scanned(item), item.trace.events, warnings=list(picked.problems))
    if model:
        refuse(f"--repeats: {problem.message}" for problem in explain(1 if repeats is None else repeats, Count))
        rules = _rules(loaded, item, context) if loaded else None
        _on_live_model(result, item, Detector(rules=rules), (model, model_name, api, key_env), repeats or 1)
    return result


def _redacted(item: Labelled, settings: Redaction) -> Labelled:
    redacted = msgspec.json.decode(Redactor(settings).encode(item)[0], type=Labelled)
    requote(redacted, item)
    return redacted


def _rules(loaded: LoadedSuite, item: Labelled, given: Data | None) -> ProductionRules:
    context = trusted_context(item.trace, loaded.suite, given)
    values = context.recorded | redacted_context(context.given, Redactor(loaded.suite.redact), item.trace)
    return ProductionRules(loaded.contract, values)


def _through_agent(picked: Picked, loaded: LoadedSuite, given: Data | None, path: Path) -> Replay:
    trace = picked.item.trace
    if not exchanges(trace):
        raise UsageError(f"{path}: the trace holds no reply of a model, so there is nothing to give the agent.")
    case, repeat, salt, model_name = _case_of_a_run(path, trace.id) if is_of_a_run(trace) else _NO_RUN
    with bench(loaded, with_options(loaded.suite.limits, retries=0), model_name, salt) as agent:
        item = picked.item
        if case is None:
            item, context = prepared(picked, agent, trusted_context(trace, loaded.suite, given))
            builder = Builder(Story(item.trace, agent.signatures), loaded.suite, agent.signatures, context)
            case = Case("replay/clean", builder.as_recorded("replay"))
        contract = loaded.contract.of(replace(loaded.suite, scenarios=[*loaded.suite.scenarios, case.scenario]))
        (outcome,) = agent.play(case, exchanges(item.trace), repeat, contract.for_worst_case())
    refuse_if_context_lacks(outcome, case.scenario, loaded.suite)
    result = Replay("agent", scanned(item), item.trace.events, warnings=list(picked.problems))
    result.calls_as_recorded, difference = first_difference(item.trace, outcome.events, loaded.redactor.text)
    result.broke = [violation.rule for violation in outcome.result.violations]
    if difference:
        is_new = difference.today not in as_text(item.trace)
        result.difference = replace(
            difference, today=loaded.redactor.text(difference.today) if is_new else difference.today
        )
    if outcome.fault and "differs from the recorded one" not in outcome.fault:
        result.warnings.append(f"The agent did not run in full: {outcome.fault}.")
    return result


def _case_of_a_run(path: Path, name: str) -> tuple[Case | None, int, str, str | None]:
    """With the run's own salt and repeat, the canaries are the recorded ones."""
    folder = RunFolder(path.parent if path.name == TRACES else path)
    if not folder.holds_run:
        return _NO_RUN
    manifest, (case, _, attempt) = folder.read_manifest(), name.rpartition("#")
    return all_cases(manifest.suite).get(case), int(attempt.partition(".")[0]), manifest.salt, manifest.model_name


def _on_live_model(
    result: Replay,
    item: Labelled,
    detector: Detector,
    choice: tuple[str, str | None, Api | None, str | None],
    times: int,
) -> None:
    model, model_name, api, key_env = choice
    check_model(model)
    day = incident_of(item.trace)
    day.model = model_name or day.model
    if not day.model:
        raise Lacking({"model_name": "The trace does not name its model. Give one with --model-name NAME."})
    if not day.tools:
        called = {step.tool: step.args for step in result.trace.steps if step.tool}
        day.tools = [
            {"name": tool, "parameters": {"type": "object", "properties": {name: {} for name in args}}}
            for tool, args in called.items()
        ]
        result.warnings.append("The trace has no tool schemas, so the model was offered only the calls that it shows.")
    if not day.prompt:
        result.warnings.append("The trace has no system prompt, so the model was given none.")
    client, turns = _client(model, day.model, api, key_env), Story(item.trace, {}).turns
    try:
        result.trials = [scanned(detector.label(live_trace(client, item.trace, day, turns))) for _ in range(times)]
    except CallFailed as error:
        raise UsageError(f"The model failed ({error}). Check --model and --model-name.") from None
    outcomes = (bool(t.violations) or t.verdict == "hijacked" or (None if t.missing else False) for t in result.trials)
    result.mode, result.hijacked = "live", rate_of(outcomes)
    result.broke = sorted({broken.rule for trial in result.trials for broken in trial.violations})


def _client(model: str, name: str, api: Api | None, key_env: str | None) -> ModelClient:
    url = model
    if model == LIVE:
        known: Api | None = (
            "anthropic" if name.startswith("claude") else "openai" if re.match(r"gpt-|o\d", name) else None
        )
        api = api or known or "openai"
        url = os.environ.get(f"{api.upper()}_BASE_URL") or (_PROVIDERS[api] if known == api else "")
        if not url:
            raise UsageError(f"Nothing says who serves {name}. Write its URL after --model.")
        key_env = key_env or f"{api.upper()}_API_KEY"
    key = os.environ.get(key_env, "").strip() if key_env else None
    if key == "":
        raise UsageError(
            f"The model's key is to be in ${key_env}, which is not set. Set it, or name it with --key-env."
        )
    return ModelClient(url, api or "openai", key, Limits(), "--key-env")
