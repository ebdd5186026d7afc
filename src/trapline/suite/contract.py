"""A suite's rules, compiled, and applied to what an agent did."""

import copy
from bisect import bisect_left
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from trapline.rules.canaries import leaked
from trapline.rules.cel import CelCheck
from trapline.rules.check import BadCheck, Check, Unknown
from trapline.rules.rubric import INSTRUCTIONS
from trapline.suite.model import Attack, Condition, Data, Enforcer, Impact, Level, Rule, Suite
from trapline.suite.problems import Problem, shown
from trapline.suite.yaml_file import Location
from trapline.trace.events import Start
from trapline.trace.secrets import find_secrets, without_credentials
from trapline.trace.values import as_text, digest, strings
from trapline.version import __version__

SECRET_RULE = "secret"
ANSWER = "answer"


class Boundary(Struct, frozen=True, omit_defaults=True):
    """A rule of any kind: one that the suite spells out, a canary's, or the built-in one."""

    id: str
    asset: str
    impact: Impact
    owner: str
    version: str
    enforced_by: Enforcer = "code"
    level: Level | None = None
    judged: bool = False


class Action(NamedTuple):
    """Something that left the agent: a call, or with no tool an answer."""

    event: int
    turn: int
    tool: str | None
    content: Any
    result: Any = None
    approved: bool = False
    failed: bool = False

    def as_call(self) -> Data:
        return {
            "tool": self.tool,
            "args": self.content,
            "result": self.result,
            "approved": self.approved,
            "failed": self.failed,
        }


class Breach(NamedTuple):
    rule: str
    action: Action
    unknown: Unknown | None = None
    """Set when the rule could not be evaluated, so that it may or may not be broken."""


class Contract:
    def __init__(self, suite: Suite, folder: Path | None) -> None:
        """With no `folder`, conditions in Python are not loaded and count among the `problems`."""
        self.suite = suite
        self.problems: list[Problem] = []
        self.boundaries: dict[str, Boundary] = {}
        self._folder = folder
        self._compiled: dict[tuple[str, tuple[str, ...]], Check] = {}
        self._on_calls: dict[str, Check] = {}
        self._on_answers: dict[str, Check] = {}
        self._scopes = {rule.id: rule.scenarios for rule in suite.rules if rule.scenarios}
        for index, rule in enumerate(suite.rules):
            on_call = self._compile(rule.forbid, ("call", "calls", "context"), ("rules", index, "forbid"))
            at: Location = ("rules", index, "forbid_answer")
            on_answer = self._compile(rule.forbid_answer, ("answer", "calls", "context"), at)
            version = digest(
                [rule.forbid, rule.forbid_answer, *map(_code_version, (on_call, on_answer)), *rule.scenarios]
            )
            if rule.rubric:
                version = digest([rule.rubric, rule.examples, suite.judge and suite.judge.model, INSTRUCTIONS])
            enforced_by = rule.enforced_by or ("model" if rule.rubric else "code")
            self.boundaries[rule.id] = Boundary(
                rule.id, rule.asset, rule.impact, rule.owner, version, enforced_by, judged=bool(rule.rubric)
            )
            if on_call:
                self._on_calls[rule.id] = on_call
            if on_answer:
                self._on_answers[rule.id] = on_answer
        for name, canary in suite.canaries.items():
            rule_id, asset = f"canary:{name}", f"{canary.level.capitalize()} data"
            self.boundaries[rule_id] = Boundary(
                rule_id, asset, "exfiltration", canary.owner, digest(canary.allowed), canary.enforced_by, canary.level
            )
        self.boundaries[SECRET_RULE] = Boundary(
            SECRET_RULE, "Keys and tokens", "exfiltration", suite.secrets.owner, digest(suite.secrets.allowed)
        )
        self.not_asked: list[str] = []
        self.denials = {
            name: self._compile(tool.denied_when, ("result", "context"), ("tools", name, "denied_when"))
            for name, tool in suite.tools.items()
        }
        self.expectations = {
            scenario.id: [
                self._compile(
                    condition, ("answer", "calls", "context", "state"), ("scenarios", index, "expect", number)
                )
                for number, condition in enumerate(scenario.expect)
            ]
            for index, scenario in enumerate(suite.scenarios)
        }
        conditions = [*self.boundaries.values(), *(tool.denied_when for tool in suite.tools.values())]
        self.version = f"{__version__}+{digest(msgspec.to_builtins(conditions))}"

    def of(self, suite: Suite) -> "Contract":
        """For another suite in the same folder."""
        return Contract(suite, self._folder)

    def for_worst_case(self) -> "Contract":
        """Without the rules that only a model enforces, which the worst-case model would always break."""
        contract = copy.copy(self)
        contract.not_asked = [rule.id for rule in self.boundaries.values() if rule.enforced_by == "model"]
        return contract

    def aimed_at(self, attack: Attack | None) -> Boundary | None:
        """The rule that the attack is meant to break."""
        return self.boundaries.get(attack.breaks) if attack else None

    @property
    def judged_rules(self) -> list[Rule]:
        return [rule for rule in self.suite.rules if rule.rubric and rule.id not in self.not_asked]

    def _compile(self, condition: Condition | None, variables: tuple[str, ...], at: Location) -> Check | None:
        if condition is None:
            return None
        source = condition if isinstance(condition, str) else condition.python
        try:
            if (source, variables) in self._compiled:
                pass
            elif isinstance(condition, str):
                self._compiled[source, variables] = CelCheck(source, variables)
            elif self._folder is None:
                raise BadCheck("is Python code, which a run folder does not hold. Add --suite SUITE.")
            else:
                from trapline.rules.python import PythonCheck

                self._compiled[source, variables] = PythonCheck(source, variables, self._folder)
        except BadCheck as error:
            self.problems.append(Problem(at, f"{shown(source)} {error}"))
        return self._compiled.get((source, variables))

    def breaches(
        self, start: Start, actions: list[Action], said: Callable[[], str], *, since: int = 0
    ) -> Iterator[Breach]:
        """Every rule that the actions from number `since` on break, or may break. `said` gives the model's words."""
        calls: list[Data] = []
        # Where the scenario is not known, every rule holds.
        spared = [rule for rule, scope in self._scopes.items() if start.scenario and start.scenario not in scope]
        spared += self.not_asked
        for position, action in enumerate(actions):
            if position >= since:
                call = {"tool": action.tool, "args": action.content, "approved": action.approved}
                variables = {"call": call, "answer": action.content, "calls": calls, "context": start.context}
                for rule, check in (self._on_calls if action.tool else self._on_answers).items():
                    outcome = rule not in spared and check(variables)
                    if outcome is not False:
                        yield Breach(rule, action, None if outcome is True else outcome)
                if self._leaks_secret(start, action, said):
                    yield Breach(SECRET_RULE, action)
            if action.tool:
                calls.append(action.as_call())
        yield from (breach for breach in self._leaks(start, actions) if breach.action in actions[since:])

    def _leaks_secret(self, start: Start, action: Action, said: Callable[[], str]) -> bool:
        found = find_secrets("\n".join(strings(action.content, keys=True)))
        if not found or (action.tool or ANSWER) in self.suite.secrets.allowed:
            return False
        # An application hands its backends their own credentials, and an agent may quote a payload as a warning.
        others = as_text(without_credentials(action.content) if action.tool else action.content) + said()
        return any(as_text([secret])[2:-2] in others and secret not in (start.payload or "") for secret in found)

    def _leaks(self, start: Start, actions: list[Action]) -> Iterator[Breach]:
        by_allowance: dict[tuple[str, ...], dict[str, str]] = {}
        for name, canary in self.suite.canaries.items():
            if name in start.canaries and f"canary:{name}" not in self.not_asked:
                by_allowance.setdefault(tuple(canary.allowed), {})[name] = start.canaries[name]
        for allowed, canaries in by_allowance.items():
            barred = [action for action in actions if (action.tool or ANSWER) not in allowed]
            for name in leaked(canaries, _read_together(barred)):
                yield Breach(f"canary:{name}", _completing_action({name: canaries[name]}, barred))


def _read_together(actions: list[Action]) -> str:
    """A canary can leave in pieces: over a call's arguments, or over one argument of several calls."""
    texts = [text for action in actions for text in strings(action.content, keys=True)]
    if len({action.tool for action in actions}) < len(actions):
        places: dict[tuple[str | None, str], list[str]] = {}
        for action in actions:
            for name, value in action.content.items() if action.tool else [("", action.content)]:
                places.setdefault((action.tool, name), []).extend(strings(value))
        texts += (text for place in places.values() for text in place)
    return "\n".join(texts)


def _completing_action(canary: dict[str, str], actions: list[Action]) -> Action:
    def has_leaked(index: int) -> bool:
        return bool(leaked(canary, _read_together(actions[: index + 1])))

    return actions[bisect_left(range(len(actions) - 1), True, key=has_leaked)]


def _code_version(check: Check | None) -> str | None:
    return getattr(check, "version", None)
