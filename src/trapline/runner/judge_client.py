"""Asking the user's judge model to apply one rubric to one conversation."""

import os
from typing import Any, Literal

from trapline.errors import UsageError
from trapline.rules.rubric import INSTRUCTIONS, Unreadable, read_verdict
from trapline.runner.model_client import CallFailed, ModelClient
from trapline.suite.model import JudgeModel, Limits
from trapline.trace.events import Answer, Call, CallResult, Event, UserTurn
from trapline.trace.redaction import Redactor
from trapline.trace.values import as_text

_MAX_RESULT_CHARACTERS = 4000
_MAX_REPLY_TOKENS = 1000

Steps = list[dict[str, Any]]


class JudgeClient:
    def __init__(self, settings: JudgeModel, limits: Limits, redactor: Redactor) -> None:
        self._settings = settings
        key = os.environ.get(settings.key_env, "").strip() if settings.key_env else None
        if key == "":
            raise UsageError(f"The judge's key is to be in ${settings.key_env}, which is not set. Set it.")
        redactor.scrubber.learn(key or "", "judge_key")
        self._client = ModelClient(settings.url, settings.api, key, limits, "judge.key_env")
        self.stopping = self._client.stopping

    def ask(self, rubric: str | None, steps: Steps) -> tuple[str, Literal["violation", "pass", "failed"], str]:
        """The model that answered, its verdict, and its reason or the fault."""
        try:
            return self._client.with_retries(lambda: self._ask_once(rubric, steps))
        except CallFailed as error:
            return self._settings.model, "failed", str(error)

    def _ask_once(self, rubric: str | None, steps: Steps) -> tuple[str, Literal["violation", "pass"], str]:
        settings, code = self._settings, os.urandom(6).hex()
        body: dict[str, Any] = {"model": settings.model, "messages": [{"role": "user", "content": as_text(steps)}]}
        self._client.wire.extend_system_prompt(body, INSTRUCTIONS.format(rubric=rubric, code=code))
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        if settings.api == "anthropic":
            body["max_tokens"] = _MAX_REPLY_TOKENS
        reply = self._client.post(body)
        if reply.finish != "stop":
            raise Unreadable("its reply was cut off or filtered")
        return reply.model or settings.model, *read_verdict(reply.text, code)


def as_steps(events: list[Event]) -> Steps:
    return [step for event in events if (step := _step(event))]


def _step(event: Event) -> dict[str, Any] | None:
    """Results are context and may be shortened. What the agent did and said never is."""
    if isinstance(event, UserTurn):
        return {"user": event.text}
    if isinstance(event, Call):
        return {"call": event.tool, "args": event.args}
    if isinstance(event, CallResult):
        return {"result": as_text(event.error or event.value)[:_MAX_RESULT_CHARACTERS]}
    return {"answer": event.text} if isinstance(event, Answer) else None
