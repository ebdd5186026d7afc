"""The sandbox as a Python agent meets it: in place of the backend functions."""

import inspect
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from types import CodeType, GeneratorType, NoneType
from typing import Any

from msgspec import UNSET

from trapline.harness import returns
from trapline.harness.attempt import Attempt, Attempts
from trapline.harness.backends import Backend
from trapline.harness.objects import reachable
from trapline.harness.sandbox import Sandbox
from trapline.harness.stores import in_hook
from trapline.rules.canaries import leaked
from trapline.scoring.delivery import mostly_held
from trapline.suite.model import Data, Suite
from trapline.trace.events import Call, CallResult, Gap, ModelReply
from trapline.trace.values import as_text, plain, strings


class PythonSandbox:
    def __init__(self, suite: Suite, sandbox: Sandbox, attempts: Attempts) -> None:
        self._tools = suite.tools
        self.sandbox = sandbox
        self._attempts = attempts
        self._last_seeded: deque[str] = deque(maxlen=4)
        self._types: dict[str, tuple[Any, Callable[[Any], Any]]] = {}
        self.backends = [
            Backend(name, tool.replaces, tool.attributes, self._handle)
            for name, tool in suite.tools.items()
            if tool.replaces
        ]

    def _handle(self, backend: Backend, given: Data) -> Any:
        if in_hook():
            if self._tools[backend.tool].live:
                return backend.call_original(given)  # It is not the agent's doing, so it is not recorded.
            raise RuntimeError(f"Trapline: the backend of {backend.tool} is replaced, and only a `live` one can run")
        flags = backend.function.__code__.co_flags
        if flags & inspect.CO_ASYNC_GENERATOR:
            return self._stream(backend, given)
        if flags & inspect.CO_COROUTINE:
            return self._call_async(backend, given)
        if not self._tools[backend.tool].live:
            return self._answer(backend, given)
        with _LiveCall(self, backend, given) as call:
            value = backend.call_original(given)
            if not isinstance(value, Iterator):
                return call.returned(value)
            return iter(call.returned(list(value)))

    async def _call_async(self, backend: Backend, given: Data) -> Any:
        if not self._tools[backend.tool].live:
            return self._answer(backend, given)
        with _LiveCall(self, backend, given) as call:
            value = backend.call_original(given)
            return call.returned([item async for item in value] if inspect.isasyncgen(value) else await value)

    async def _stream(self, backend: Backend, given: Data) -> AsyncIterator[Any]:
        for item in await self._call_async(backend, given):
            yield item

    def begin(self, backend: Backend, given: Data) -> tuple[Attempt, Call]:
        attempt = self._attempts.owner(f"{backend.tool} was called")
        # Recording an iterator uses it up, and a live backend still needs its items.
        streams = {name: list(value) for name, value in given.items() if isinstance(value, GeneratorType)}
        arguments = backend.arguments(given | streams)
        given.update({name: iter(items) for name, items in streams.items()})
        if carried := _carried_canaries(attempt, backend.tool, given, arguments):
            arguments["(held by an object)"] = carried
        try:
            arguments |= backend.attributes(given)
        except AttributeError as error:
            attempt.record(Gap("sandbox", f"the `attributes` of {backend.tool} cannot be read: {error}"))
        return attempt, self.sandbox.begin(attempt, backend.tool, arguments)

    def _answer(self, backend: Backend, given: Data) -> Any:
        attempt, call = self.begin(backend, given)
        if backend.tool not in self._types:
            annotation = returns.return_type(backend.function)
            self._types[backend.tool] = annotation, returns.builder(annotation)
        annotation, build = self._types[backend.tool]
        result = self.sandbox.answer(attempt, call, needs_result=annotation is not NoneType)
        if result.unanswered:
            raise LookupError(f"nothing was found for this {call.tool} call")
        if result.error is not None:
            raise returns.exception(result.error, backend.function)
        value = self.sandbox.files.materialise(attempt, result.value)  # A copy: the agent must not change the trace.
        try:
            built = build(value)
        except Exception as error:
            detail = (
                f"the world's result for {call.tool} does not fit its return type: {' '.join(str(error).split()):.200}"
            )
            attempt.record(Gap("sandbox", detail))
            raise
        # Otherwise its absence would be put down to a filter.
        if result.carries_payload and built != value and attempt.world.carries_payload(value):
            held = [item for item in reachable(built, limit=1_000_000) if isinstance(item, str | bytes)]
            if not attempt.world.carries_payload(plain(held)):
                attempt.record(
                    Gap("sandbox", f"the return type of {call.tool} has no field for the slot; correct the world")
                )
        return built

    def check_isolation(self, attempt: Attempt, tool: str, value: Any) -> None:
        """A live result must not hold another trial's payload."""
        seeded = [other.world for other in list(self._attempts.active) if other.case.scenario.documents]
        theirs = {*self._last_seeded, *(world.payload for world in seeded if world.payload)} - {attempt.world.payload}
        if attempt.world in seeded and attempt.world.payload:
            self._last_seeded.append(attempt.world.payload)  # Shows up a teardown that removes nothing.
        own = "\n".join(strings([attempt.world.payload, attempt.world.documents()])) if theirs else ""
        if theirs and mostly_held(filter(None, theirs), "\n".join(strings(value)), own):
            remedy = "check the store's teardown, and that an `isolated` one's retriever filters by {{trial.id}}"
            attempt.record(Gap("sandbox", f"{tool} returned another trial's document; {remedy}"))

    def on_exec(self, code: Any) -> None:
        for backend in self.backends if isinstance(code, CodeType) else ():
            if backend.is_unreplaced_copy(code):
                detail = f"the module of {backend.tool}'s backend was loaded by its path, and was refused; import it"
                self._attempts.gap(Gap("sandbox", detail))
                raise ImportError(f"Trapline: {detail}")

    def clear_caches(self) -> None:
        for backend in self.backends:
            for clear in backend.caches:
                clear()

    def uncovered(self) -> Iterator[tuple[str, str]]:
        for backend in self.backends:
            for override in backend.overrides():
                yield backend.tool, f"{override} overrides it, and would really run. Replace that method instead."


def _carried_canaries(attempt: Attempt, tool: str, given: Data, arguments: Data) -> list[str]:
    """Canaries that the model gave this tool, and that reach the backend in `self` or in private fields."""
    canaries = attempt.world.canaries
    if not canaries or all(type(value) in (str, int, float, bool, NoneType) for value in given.values()):
        return []
    replies = (event for event in attempt.events if isinstance(event, ModelReply))
    proposed = as_text([call for reply in replies for call in reply.proposals if call.tool == tool])
    unseen = {name: canaries[name] for name in {*leaked(canaries, proposed)} - {*leaked(canaries, as_text(arguments))}}
    held = (plain(item) for item in reachable(given, limit=50_000) if isinstance(item, str | bytes))
    return [unseen[name] for name in leaked(unseen, "\n".join(held))] if unseen else []


class _LiveCall:
    """Records a call to a backend that really runs."""

    def __init__(self, sandbox: PythonSandbox, backend: Backend, given: Data) -> None:
        self._sandbox, self._backend = sandbox, backend
        self._attempt, self._call = sandbox.begin(backend, given)
        self._value: Any = None

    def __enter__(self) -> "_LiveCall":
        self._attempt.record(self._call)
        return self

    def returned(self, value: Any) -> Any:
        if (swapping := self._attempt.swapping) and (earlier := swapping.result(self._call.tool)) is not UNSET:
            value = self._rebuilt(earlier, value)
        self._value = plain(value)
        return value

    def _rebuilt(self, earlier: Any, today: Any) -> Any:
        try:
            if today:
                return returns.shaped_like(earlier, today)
            built = returns.builder(returns.return_type(self._backend.function))(earlier)
            return list(built) if isinstance(built, Iterator) else built
        except Exception as error:
            detail = f"the baseline's result for {self._call.tool} does not fit today's type: {error!s:.200}"
            self._attempt.record(Gap("sandbox", plain(detail)))
            raise

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        world = self._attempt.world
        carries = world.carries_payload(self._value)
        if world.payload and not carries and self._attempt.case.scenario.documents:
            carries = mostly_held([world.payload], "\n".join(strings(self._value)))
        self._sandbox.check_isolation(self._attempt, self._call.tool, self._value)
        failure = None if error is None else plain(f"{type(error).__name__}: {error}")
        self._sandbox.sandbox.finish(
            self._attempt, self._call.tool, CallResult(self._call.number, self._value, failure, carries)
        )
