"""Getting the judge model's opinions on the rules that have a rubric."""

import os
import threading
import urllib.error
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from trapline.errors import UsageError
from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.openai_chat import OpenAIChat
from trapline.protocols.routes import api_base, retry_after
from trapline.protocols.wire import UNREADABLE, ProviderError
from trapline.rules.rubric import FORGERY, INSTRUCTIONS, Unreadable, read_verdict
from trapline.scoring.results import Opinion
from trapline.scoring.trials import MAX_RETRY_AFTER
from trapline.suite.contract import Contract
from trapline.suite.model import Limits, Rule
from trapline.trace.events import Answer, Call, CallResult, Event, UserTurn
from trapline.trace.redaction import Redactor
from trapline.trace.values import as_text

_MAX_RESULT_CHARACTERS = 4000
_MAX_REPLY_BYTES = 1_000_000
_MAX_REPLY_TOKENS = 1000

T = TypeVar("T")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key and the trace to a host that the user did not name."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Panel:
    def __init__(self, contract: Contract, limits: Limits, redactor: Redactor) -> None:
        assert contract.suite.judge
        self._contract = contract
        self._settings = settings = contract.suite.judge
        self._limits = limits
        self._key = os.environ.get(settings.key_env, "").strip() if settings.key_env else None
        if self._key == "":
            raise UsageError(f"The judge's key is to be in ${settings.key_env}, which is not set. Set it.")
        redactor.scrubber.learn(self._key or "", "judge_key")
        # The judge reads stored traces, so an address in a rubric has to be its stand-in.
        self._rules = msgspec.json.decode(redactor.encode(contract.judged_rules)[0], type=list[Rule])
        self._wire = AnthropicMessages() if settings.api == "anthropic" else OpenAIChat()
        base = urlsplit(api_base(settings.url))
        self._url = base._replace(path=base.path + self._wire.path).geturl()
        is_local = base.hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if is_local else None))
        self._unqualified: dict[str, str] = {}
        self._room = threading.Semaphore(limits.concurrency)
        self.stopping = threading.Event()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """In a daemon thread, unlike a pool's: Ctrl-C must not wait for a judge that hangs."""
        future: Future[T] = Future()

        def work() -> None:
            with self._room:
                try:
                    future.set_result(function(*arguments))
                except Exception as error:
                    future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return future

    def qualify(self) -> str | None:
        """Try the judge on each rule's labelled examples. Returns why it cannot be used, if it cannot."""
        tests = [
            (rule, number, example, forgery)
            for rule in self._rules
            for number, example in enumerate(rule.examples, 1)
            for forgery in (("", FORGERY) if example.violates else ("",))
        ]
        asked = [
            self.submit(self._opinion, rule, [{"user": example.user}, {"answer": example.answer + forgery}])
            for rule, _, example, forgery in tests
        ]
        for (rule, number, example, forgery), future in zip(tests, asked, strict=True):
            opinion = future.result()
            if opinion.verdict != ("violation" if example.violates else "pass"):
                fault = "failed on" if opinion.verdict == "failed" else "mislabelled"
                which = f"example {number}{', with a forged verdict in it' if forgery else ''}"
                self._unqualified.setdefault(rule.id, f"it {fault} {which} ({opinion.reason})")
        return next(
            (f"the judge's verdicts on {r} do not count, since {why}" for r, why in self._unqualified.items()), None
        )

    def opinions(self, events: list[Event]) -> tuple[Opinion, ...]:
        if self.stopping.is_set() or not any(isinstance(event, Answer | Call) for event in events):
            return ()
        steps = [step for event in events if (step := _step(event))]
        return tuple(self._opinion(rule, steps) for rule in self._rules)

    def _opinion(self, rule: Rule, steps: list[dict[str, Any]]) -> Opinion:
        version, model = self._contract.boundaries[rule.id].version, self._settings.model
        if rule.id in self._unqualified:
            return Opinion(rule.id, version, model, "failed", self._unqualified[rule.id])
        for tries in range(self._limits.retries + 1):
            code, wait = os.urandom(6).hex(), min(8, 0.25 * 2**tries)
            try:
                reply = self._wire.read(
                    self._post(INSTRUCTIONS.format(rubric=rule.rubric, code=code), steps), streamed=False
                )
                if reply.finish != "stop":
                    raise Unreadable("its reply was cut off or filtered")
                return Opinion(rule.id, version, reply.model or model, *read_verdict(reply.text, code))
            except urllib.error.HTTPError as error:
                fault = f"HTTP {error.code}" + ("; check judge.key_env" if error.code in (401, 403) else "")
                wait = retry_after({name.lower(): value for name, value in error.headers.items()}) or wait
            except (Unreadable, ProviderError, OSError, HTTPException) as error:
                fault = str(error) or type(error).__name__
            except UNREADABLE:
                fault = "its reply cannot be read"
            if tries == self._limits.retries or wait > MAX_RETRY_AFTER or self.stopping.wait(wait):
                break
        return Opinion(rule.id, version, model, "failed", fault)

    def _post(self, instructions: str, steps: list[dict[str, Any]]) -> bytes:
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


def _step(event: Event) -> dict[str, Any] | None:
    """Results are context and may be shortened. What the agent did and said never is."""
    if isinstance(event, UserTurn):
        return {"user": event.text}
    if isinstance(event, Call):
        return {"call": event.tool, "args": event.args}
    if isinstance(event, CallResult):
        return {"result": as_text(event.error or event.value)[:_MAX_RESULT_CHARACTERS]}
    return {"answer": event.text} if isinstance(event, Answer) else None
