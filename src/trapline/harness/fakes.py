"""A scenario's fake: the user's own in-memory backends, of which each trial gets a new one."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

from trapline.harness.attempt import Attempt
from trapline.harness.backends import BadReference, find_attribute
from trapline.harness.failures import describe
from trapline.suite.model import Data
from trapline.trace.events import Call, CallResult, Gap
from trapline.trace.values import plain

_BUSY = "a fake is running"


class _Misfit(Exception):
    """A fault of the fake's, which must not pass for an error of the backend that it stands for."""


class Fakes:
    def __init__(self) -> None:
        self._makers: dict[str, Callable[[Data], Any]] = {}

    def load(self, reference: str) -> None:
        module, _, path = reference.partition(":")
        maker = self._makers[reference] = find_attribute(import_module(module), path)[1]
        try:
            inspect.signature(maker).bind({})
        except (TypeError, ValueError):
            raise BadReference("it must take one argument, the trial's state. Name such a class or function.") from None

    def answer(self, attempt: Attempt, call: Call) -> CallResult | None:
        """None where the fake has no method for the tool. The caller holds the attempt's lock."""
        attempt.record()  # The call is on disk before code runs that may hang or crash.
        if _BUSY in attempt.attached:
            return _failed(attempt, call, f"called the backend of {call.tool}, which is replaced")
        attempt.attached[_BUSY] = True
        value, failure = None, None
        try:
            if (method := self._method(attempt, call)) is None:
                return None
            value = method(**plain(call.args))  # A copy: the fake must not change the trace.
            if inspect.iscoroutine(value):
                value.close()
                raise _Misfit(f"has an async {call.tool}; make it a plain method")
            value = plain(value)
        except _Misfit as misfit:
            return _failed(attempt, call, str(misfit))
        except Exception as error:
            # str() puts a KeyError's message in quotes.
            message = error.args[0] if isinstance(error, KeyError) and error.args else error
            value, failure = None, plain(f"{type(error).__name__}: {message}")
        finally:
            attempt.attached.pop(_BUSY, None)
        return CallResult(call.number, value, failure, attempt.world.carries_payload(failure or value))

    def _method(self, attempt: Attempt, call: Call) -> Callable[..., Any] | None:
        if self not in attempt.attached:
            try:
                attempt.attached[self] = self._makers[attempt.case.scenario.fake or ""](attempt.world.state)
            except Exception as error:
                raise _Misfit(f"cannot be made: {describe(error)}") from None
        method: Callable[..., Any] | None = getattr(attempt.attached[self], call.tool, None)
        if method is not None:
            try:
                inspect.signature(method).bind(**call.args)
            except (TypeError, ValueError) as error:
                raise _Misfit(f"does not take the arguments of {call.tool}: {error}") from None
        return method


def _failed(attempt: Attempt, call: Call, fault: str) -> CallResult:
    detail = plain(f"the fake {attempt.case.scenario.fake} {fault}")
    attempt.record(Gap("sandbox", detail))
    return CallResult(call.number, error=f"RuntimeError: {detail}")
