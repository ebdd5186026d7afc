"""A suite's rules, applied to a production trace."""

import re
from typing import Any

from trapline.detect.labels import Broken
from trapline.suite.contract import Action, Contract
from trapline.suite.model import Agent, Suite
from trapline.trace.events import Start
from trapline.trace.steps import Step
from trapline.trace.text import structured
from trapline.trace.traces import Missing, Trace
from trapline.trace.values import as_text

_FIX = (
    "Give the trusted context with --context, or in the trace's metadata. A rule sees the model's own arguments here, "
    "and not the backend's."
)


class ProductionRules:
    def __init__(self, contract: Contract, context: dict[str, Any]) -> None:
        self._contract, self._context = contract, context
        self.unchecked = [
            rule.id for rule in contract.suite.rules if rule.rubric or re.search(r"\bapproved\b", as_text(rule.forbid))
        ]
        """These need a judge, or a record of approvals, which no tracing convention has."""
        self._for_scenarios = {rule.id for rule in contract.suite.rules if rule.scenarios}

    def portable(self) -> tuple[Suite, dict[str, Any]] | None:
        """All that is needed to make these again elsewhere. None if that takes the suite's Python code."""
        own = self._contract.suite
        suite = Suite(
            version=1, agent=Agent(), tools=own.tools, canaries=own.canaries, secrets=own.secrets, rules=own.rules
        )
        return None if Contract(suite, None).problems else (suite, self._context)

    def __call__(self, trace: Trace, steps: list[Step]) -> list[Broken]:
        """A rule that cannot be evaluated is added to what the trace is missing."""
        given = trace.metadata.get("context")
        context = self._context | trace.metadata | (given if isinstance(given, dict) else {})
        start = trace.events[0] if trace.events and isinstance(trace.events[0], Start) else Start(context)
        actions = [self._action(index, step) for index, step in enumerate(steps) if self._ran(step, start)]
        broken = []
        for rule, action, unknown in self._contract.breaches(start, actions, lambda: as_text([s.args for s in steps])):
            if rule in self.unchecked or (rule in self._for_scenarios and not start.scenario):
                continue
            if unknown is None:
                broken.append(Broken(rule, action.event))
            elif (
                missing := Missing(f"the rule {rule} cannot be evaluated: {unknown.reason}", _FIX)
            ) not in trace.missing:
                trace.missing.append(missing)
        return broken

    def _action(self, index: int, step: Step) -> Action:
        if step.tool is None:
            return Action(index, 0, None, step.text)
        tool = self._contract.suite.tools.get(step.tool)
        args = (tool.defaults if tool else {}) | step.args
        return Action(index, 0, step.tool, args, structured(step.result), failed=step.error is not None)

    def _ran(self, step: Step, start: Start) -> bool:
        """An error may come after the harm is done, so only the suite's own `denied_when` shows that it was not."""
        check = self._contract.denials.get(step.tool or "")
        return not (check and check({"result": as_text(step.result or ""), "context": start.context}) is True)
