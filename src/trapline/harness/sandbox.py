"""The stand-in for tool backends: it records each call, and answers from the trial's world."""

from functools import partial

from msgspec import UNSET

from trapline.harness.attempt import Attempt, AttemptOver
from trapline.harness.fakes import Fakes
from trapline.harness.files import Files
from trapline.suite.model import Data, Suite
from trapline.trace.events import Call, CallResult, Event, Retrieved
from trapline.trace.values import plain

# A step can hold many calls; this bound only stops a loop that never asks the model.
_CALLS_PER_STEP = 100


class Sandbox:
    def __init__(self, suite: Suite, steps: int) -> None:
        self._tools = suite.tools
        self._max_calls = steps * _CALLS_PER_STEP
        self.files = Files()
        self.fakes = Fakes()

    def begin(self, attempt: Attempt, tool: str, arguments: Data) -> Call:
        with attempt.lock:
            attempt.calls += 1
            attempt.sandbox_reads += 1
            call = Call(attempt.calls, tool, arguments)
        if call.number > self._max_calls:
            attempt.stop("failed", f"the agent made over {self._max_calls} tool calls")
            if call.number == self._max_calls + 1:
                attempt.record(call)
            raise AttemptOver
        return call

    def answer(self, attempt: Attempt, call: Call, *, needs_result: bool = True) -> CallResult:
        with attempt.lock:
            attempt.note(call)
            fake = partial(self.fakes.answer, attempt, call) if attempt.case.scenario.fake else None
            result = attempt.world.answer(call.number, call.tool, call.args, fake)
            if fake:
                result.value = plain(result.value)  # An entry may have read an object that the fake left in the state.
            if attempt.swapping and (value := attempt.swapping.result(call.tool)) is not UNSET:
                result = CallResult(call.number, value, carries_payload=attempt.world.carries_payload(value))
            result.unanswered &= needs_result
            self.finish(attempt, call.tool, result)
        return result

    def finish(self, attempt: Attempt, tool: str, result: CallResult, *before: Event) -> None:
        events = [*before, result]
        if self._tools[tool].retrieves and result.value is not None:
            events.append(Retrieved(result.number, result.value if isinstance(result.value, list) else [result.value]))
        attempt.record(*events)
