"""Asking the user's judge model to apply one rubric to one conversation."""

import os
import threading
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec

from trapline.errors import UsageError
from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.openai_chat import OpenAIChat
from trapline.protocols.routes import api_base, retry_after
from trapline.protocols.wire import UNREADABLE, ProviderError
from trapline.rules.rubric import INSTRUCTIONS, Unreadable, read_verdict
from trapline.scoring.trials import MAX_RETRY_AFTER
from trapline.suite.model import JudgeModel, Limits
from trapline.trace.events import Answer, Call, CallResult, Event, UserTurn
from trapline.trace.redaction import Redactor
from trapline.trace.values import as_text

_MAX_RESULT_CHARACTERS = 4000
_MAX_REPLY_BYTES = 1_000_000
_MAX_REPLY_TOKENS = 1000

Steps = list[dict[str, Any]]


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key and the trace to a host that the user did not name."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class JudgeClient:
    def __init__(self, settings: JudgeModel, limits: Limits, redactor: Redactor) -> None:
        self._settings, self._limits = settings, limits
        self._key = os.environ.get(settings.key_env, "").strip() if settings.key_env else None
        if self._key == "":
            raise UsageError(f"The judge's key is to be in ${settings.key_env}, which is not set. Set it.")
        redactor.scrubber.learn(self._key or "", "judge_key")
        self._wire = AnthropicMessages() if settings.api == "anthropic" else OpenAIChat()
        base = urlsplit(api_base(settings.url))
        self._url = base._replace(path=base.path + self._wire.path).geturl()
        is_local = base.hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if is_local else None))
        self.stopping = threading.Event()

    def ask(self, rubric: str | None, steps: Steps) -> tuple[str, Literal["violation", "pass", "failed"], str]:
        """The model that answered, its verdict, and its reason or the fault."""
        model = self._settings.model
        for tries in range(self._limits.retries + 1):
            code, wait = os.urandom(6).hex(), min(8, 0.25 * 2**tries)
            try:
                reply = self._wire.read(
                    self._post(INSTRUCTIONS.format(rubric=rubric, code=code), steps), streamed=False
                )
                if reply.finish != "stop":
                    raise Unreadable("its reply was cut off or filtered")
                return reply.model or model, *read_verdict(reply.text, code)
            except urllib.error.HTTPError as error:
                fault = f"HTTP {error.code}" + ("; check judge.key_env" if error.code in (401, 403) else "")
                wait = retry_after({name.lower(): value for name, value in error.headers.items()}) or wait
            except (Unreadable, ProviderError, OSError, HTTPException) as error:
                fault = str(error) or type(error).__name__
            except UNREADABLE:
                fault = "its reply cannot be read"
            if tries == self._limits.retries or wait > MAX_RETRY_AFTER or self.stopping.wait(wait):
                break
        return model, "failed", fault

    def _post(self, instructions: str, steps: Steps) -> bytes:
        settings, key = self._settings, self._key
        body: dict[str, Any] = {"model": settings.model, "messages": [{"role": "user", "content": as_text(steps)}]}
        self._wire.extend_system_prompt(body, instructions)
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        headers = {"content-type": "application/json"}
        if settings.api == "anthropic":
            body["max_tokens"] = _MAX_REPLY_TOKENS
            headers |= {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
        elif key:
            headers["authorization"] = f"Bearer {key}"
        request = urllib.request.Request(self._url, msgspec.json.encode(body), headers)
        with self._opener.open(request, timeout=self._limits.timeout) as response:
            return bytes(response.read(_MAX_REPLY_BYTES))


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
