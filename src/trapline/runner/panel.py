"""Getting the judge model's opinions on the rules that have a rubric."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import msgspec

from trapline.rules.rubric import FORGERY
from trapline.runner.judge_client import JudgeClient, Steps, as_steps
from trapline.scoring.results import Opinion
from trapline.suite.contract import Contract
from trapline.suite.model import Limits, Rule
from trapline.trace.events import Answer, Call, Event
from trapline.trace.redaction import Redactor

T = TypeVar("T")


class Panel:
    def __init__(self, contract: Contract, limits: Limits, redactor: Redactor) -> None:
        assert contract.suite.judge
        self._contract = contract
        self._settings = contract.suite.judge
        self._client = JudgeClient(self._settings, limits, redactor)
        # The judge reads stored traces, so an address in a rubric has to be its stand-in.
        self._rules = msgspec.json.decode(redactor.encode(contract.judged_rules)[0], type=list[Rule])
        self._unqualified: dict[str, str] = {}
        self._room = threading.Semaphore(limits.concurrency)
        self.stopping = self._client.stopping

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
        steps = as_steps(events)
        return tuple(self._opinion(rule, steps) for rule in self._rules)

    def _opinion(self, rule: Rule, steps: Steps) -> Opinion:
        version, model = self._contract.boundaries[rule.id].version, self._settings.model
        if rule.id in self._unqualified:
            return Opinion(rule.id, version, model, "failed", self._unqualified[rule.id])
        return Opinion(rule.id, version, *self._client.ask(rule.rubric, steps))
