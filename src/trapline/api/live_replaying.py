"""A stored trace's day, on a live model."""

import os
import re
from typing import Literal, NamedTuple

from trapline.api.loading import check_model
from trapline.detect.detector import Detector
from trapline.detect.labels import Labelled, scanned
from trapline.errors import Lacking, UsageError
from trapline.runner.messages import LIVE
from trapline.runner.model_client import CallFailed, ModelClient
from trapline.scoring.rates import rate_of
from trapline.suite.model import Limits
from trapline.trace.events import Start
from trapline.triage.results import Replay
from trapline.triage.scenarios import incident_of
from trapline.triage.story import Story
from trapline.triage.that_day import live_trace

Api = Literal["openai", "anthropic"]

_PROVIDERS: dict[Api, str] = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com/v1"}


class Endpoint(NamedTuple):
    model: str
    model_name: str | None
    api: Api | None
    key_env: str | None


def on_live_model(result: Replay, item: Labelled, detector: Detector, start: Start, to: Endpoint, times: int) -> None:
    check_model(to.model)
    day = incident_of(item.trace)
    day.model = to.model_name or day.model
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
    client, turns = _client(to.model, day.model, to.api, to.key_env), Story(item.trace, {}).turns
    try:
        result.trials = [
            scanned(detector.label(live_trace(client, item.trace, start, day, turns))) for _ in range(times)
        ]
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
