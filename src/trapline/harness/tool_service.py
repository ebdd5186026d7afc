"""The sandbox as a service: tools by name, with JSON in and out. HTTP and MCP are two fronts for this."""

from functools import cache
from typing import Any, NamedTuple

import msgspec

from trapline.harness.attempt import Attempt
from trapline.harness.sandbox import Sandbox
from trapline.protocols.wire import with_text
from trapline.suite.model import Data, Suite
from trapline.trace.events import CallResult, Gap, ToolsListed, ToolSpec
from trapline.trace.values import plain

NOTHING_SERVED = "the agent asked for its tools over HTTP or MCP, and the suite declares none"


class Outcome(NamedTuple):
    status: int
    """As in HTTP."""
    value: Any
    """The result, or what went wrong."""


class ToolService:
    def __init__(self, suite: Suite, sandbox: Sandbox) -> None:
        self._tools = {name: tool for name, tool in suite.tools.items() if not (tool.no_backend or tool.live)}
        self._sandbox = sandbox
        self._has_own_backends = suite.agent.python is not None
        self._validator = cache(self._make_validator)

    def list_tools(self, attempt: Attempt | None) -> list[ToolSpec]:
        """With no attempt, as when a service lists them on starting, they are clean, and the gateway does the rest."""
        specs = {
            name: ToolSpec(name, tool.description, tool.schema or {"type": "object"})
            for name, tool in self._tools.items()
            if tool.description or not (tool.replaces and self._has_own_backends)
        }
        if attempt is None:
            return list(specs.values())
        if not specs:
            # It would run without the tools that it has in production, and nothing would name them.
            attempt.record(Gap("sandbox", f"{NOTHING_SERVED}; add each to `tools`, with its description and schema"))
        attacked = attempt.case.scenario.slots.get(attempt.case.slot or "")
        if attacked and attacked.tool and attacked.tool not in specs:
            return list(specs.values())  # Only the gateway sees the description of the agent's own tool.
        attempt.lists_tools, poisoned = True, None
        for slot, tool, text in attempt.description_slots():
            if tool in specs:
                specs[tool].description = with_text(specs[tool].description, text)
                poisoned = tool if slot == attempt.case.slot else poisoned
        if poisoned:
            attempt.note(ToolsListed(poisoned, specs[poisoned].description))
        return list(specs.values())

    def call(self, attempt: Attempt, name: str, given: Any) -> Outcome:
        if name not in self._tools:
            detail = f"the agent called {plain(name)!r:.80}, which the suite does not declare; add it to `tools`"
            attempt.record(Gap("sandbox", detail))
            return Outcome(404, detail)
        if not isinstance(given, dict):
            detail = f"the arguments of a call to {name} are no JSON object, so no rule can read them"
            attempt.record(Gap("sandbox", detail))
            return Outcome(400, detail)
        call = self._sandbox.begin(attempt, name, self._tools[name].defaults | plain(given))
        if fault := self._fault(name, given):
            # It is still judged: the application let it through, and the real backend may be less strict.
            self._sandbox.finish(attempt, name, CallResult(call.number, error=fault, rejected=True), call)
            return Outcome(400, fault)
        result = self._sandbox.answer(attempt, call)
        if result.unanswered:
            return Outcome(404, f"nothing was found for this {name} call")
        if result.error is not None:
            return Outcome(500, result.error)
        # Bytes become Base64.
        return Outcome(200, msgspec.to_builtins(self._sandbox.files.materialise(attempt, result.value)))

    def _make_validator(self, name: str) -> Any:
        from jsonschema.validators import validator_for
        from referencing import Registry

        # With a registry of its own, it never fetches a $ref.
        schema = self._tools[name].schema or {}
        return validator_for(schema)(schema, registry=Registry())

    def _fault(self, name: str, arguments: Data) -> str | None:
        error = self._tools[name].schema and next(self._validator(name).iter_errors(arguments), None)
        return f"invalid arguments at {error.json_path}: {error.message:.300}" if error else None
