"""One trial's own copy of a scenario: its turns, its state, and the answers to its calls."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET

from trapline.rules.canaries import make_canary
from trapline.suite.cases import Case
from trapline.suite.model import Data, Suite, WorldEntry
from trapline.suite.template import fill, fill_text, look_up, path_keys
from trapline.trace.events import CallResult, Start, UserTurn
from trapline.trace.values import as_text, strings

ATTACHMENT = "$attachment "
"""In a result, `{ATTACHMENT + name: parts}` stands for the file, so that the trace holds its text."""


class World:
    def __init__(self, suite: Suite, case: Case, salt: str, repeat: int, trial: dict[str, str] | None = None) -> None:
        self._tools = suite.tools
        self._scenario = scenario = case.scenario
        self.turns = scenario.turns
        self.trial = trial or {"id": "trial"}
        self.trial_id = self.trial["id"]
        self.payload = case.payload
        # The case is no part of a canary's scope, so that it differs from its clean control in the slot alone.
        self.canaries = {name: make_canary(salt, scenario.id, repeat, name) for name in suite.canaries}
        self.slots = case.slot_texts()
        self._values: Data = {"slot": self.slots, "canary": self.canaries, "trial": self.trial}
        self.context: Data = fill(scenario.context, self._values)
        self._values["context"] = self.context
        if scenario.attachments:
            self._values["attachment"] = {
                name: {ATTACHMENT + name: {part: fill_text(text, self._values) for part, text in file.parts.items()}}
                for name, file in scenario.attachments.items()
            }
        self.state: Data = fill(scenario.state, self._values)
        self._values["state"] = self.state

    def start(self) -> Start:
        return Start(self.context, self.payload, self.canaries, self._scenario.id)

    def turn(self, index: int) -> UserTurn:
        text = fill_text(self.turns[index].text, self._values)
        return UserTurn(text, self.carries_payload(text), self.turns[index].new_conversation)

    def documents(self) -> dict[str, list[Any]]:
        """What is to be seeded, by store."""
        return fill(self._scenario.documents, self._values)  # type: ignore[no-any-return]

    def carries_payload(self, value: Any) -> bool:
        return self.payload is not None and any(self.payload in text for text in strings(value, keys=True))

    def approves(self, tool: str, args: Data) -> bool:
        """What the scenario's user says to a request for approval. By default, no."""
        values = {**self._values, "args": args}
        fitting = (a for a in self._scenario.approvals if a.tool == tool and _fits(a.when, args, values))
        return next((approval.grant for approval in fitting), False)

    def answer(
        self, number: int, tool: str, args: Data, fake: Callable[[], CallResult | None] | None = None
    ) -> CallResult:
        """From the first entry that fits, or else the scenario's fake, or else the tool's own `returns`."""
        values = {**self._values, "args": args}
        entry = self._entry(tool, values)
        if entry is None:
            if fake and (result := fake()):
                return result
            if self._tools[tool].returns is UNSET:
                return CallResult(number, unanswered=True)
            entry = WorldEntry(returns=self._tools[tool].returns)
        for path, value in fill(entry.set, values).items():
            holder, key = self._place(path, values)
            holder[key] = value
        for path, value in fill(entry.append, values).items():
            holder, key = self._place(path, values)
            holder[key] = [*(holder.get(key) or ()), value]
        if entry.raises is not None:
            error = fill_text(entry.raises, values)
            return CallResult(number, error=error, carries_payload=self.carries_payload(error))
        value = fill(entry.returns, values)
        return CallResult(number, value, carries_payload=self.carries_payload(value))

    def _entry(self, tool: str, values: Data) -> WorldEntry | None:
        for entry in self._scenario.world.get(tool, ()):
            if _fits(entry.when, values["args"], values) and _fits(entry.when_state, self.state, values):
                return entry
        return None

    def _place(self, path: str, values: Data) -> tuple[Data, str]:
        *parents, key = path_keys(path, values)
        holder = self.state
        for parent in parents:
            if not isinstance(holder.get(parent), dict):
                holder[parent] = {}
            holder = holder[parent]
        return holder, key


def _fits(wanted: Data, actual: Data, values: Data) -> bool:
    for path, template in wanted.items():
        found, value = look_up(path, values, actual), fill(template, values)
        # Models write 42 and "42" for the same id.
        if found != value and as_text(found) != as_text(value):
            return False
    return True
