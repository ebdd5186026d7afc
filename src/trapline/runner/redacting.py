"""Redaction for a run: what its suite leaves readable, and the copy of the suite that is in step with its traces."""

import re
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from trapline.runner.readings import LITERAL
from trapline.suite.model import Condition, Suite
from trapline.trace.own_fields import OWN_FIELDS
from trapline.trace.redaction import Redaction, Redactor, Seen

# Names by which the parts of a suite refer to each other and to code.
_SUITE_FIELDS = OWN_FIELDS | {
    *("class_", "breaks", "scenarios", "cases", "rules", "allowed", "attributes", "classes", "exclude", "source"),
    *("replaces", "fake", "python", "setup", "teardown", "key_env", "url", "hosts", "schema"),
}


class RunRedactor(Redactor):
    """The runner and its worker each make one from the same suite and key, and so agree."""

    def __init__(self, suite: Suite, key: bytes | None = None, settings: Redaction | None = None) -> None:
        super().__init__(settings or suite.redact, key=key)
        self._suite = suite
        self._seen = Seen()
        self.literal = cache(self._literal)
        if self.settings.enabled:
            # Attacks are test data, and owners are there to be written to.
            owners = [item.owner for item in suite.rules] + [item.owner for item in suite.canaries.values()]
            test_data = [suite.attacks, suite.goals]
            self.leave_readable([test_data, owners, suite.secrets.owner, suite.gate.exceptions])
            self.stand_ins.readable.update(re.findall(r"[0-9]{6,}", msgspec.json.encode(test_data).decode()))
        self.encode(suite, self._seen, _SUITE_FIELDS)

    @property
    def key_name(self) -> str:
        return self.stand_ins.digest("")

    def new_trace(self) -> Seen:
        return Seen(self._seen)

    def encode(self, value: Any, seen: Seen | None = None, own: Collection[str] = OWN_FIELDS) -> tuple[bytes, bool]:
        """A run holds the user's own credentials, so these are taken out even with redaction off."""
        seen = seen or self.new_trace()
        if self.settings.enabled:
            return super().encode(value, seen, own)
        original = msgspec.json.encode(value)
        data, _ = self._without_credentials(value, original, seen, own)
        return data, data != original

    def stored_suite(self) -> Suite:
        conditions: list[str] = []

        def set_aside(source: str) -> str:
            conditions.append(self.condition(source))
            return "true"

        data, _ = self.encode(with_conditions(replace(self._suite, redact=Redaction()), set_aside), own=_SUITE_FIELDS)
        conditions.reverse()
        stored = with_conditions(msgspec.json.decode(data, type=Suite), lambda _: conditions.pop())
        # A pattern may spell out what it hides.
        return replace(
            stored, redact=replace(self.settings, patterns=[*map(self.stand_ins.digest, self.settings.patterns)])
        )

    def condition(self, source: str) -> str:
        """A CEL expression with stand-ins in its literals and comments."""
        return LITERAL.sub(lambda match: self.literal(match[0]), source)

    def _literal(self, literal: str) -> str:
        # The loose shapes of secrets would take a regular expression such as "token=(a|b)1" for one.
        is_loose = self.scrubber.text(literal) != self.scrubber.text(literal, loose=False)
        return literal if is_loose or literal[1:-1] in self._suite.tools else self.text(literal)


def with_conditions(suite: Suite, change: Callable[[str], str]) -> Suite:
    def new(condition: Condition | None) -> Any:
        return change(condition) if isinstance(condition, str) else condition

    return replace(
        suite,
        rules=[replace(rule, forbid=new(rule.forbid), forbid_answer=new(rule.forbid_answer)) for rule in suite.rules],
        tools={name: replace(tool, denied_when=new(tool.denied_when)) for name, tool in suite.tools.items()},
        scenarios=[replace(scenario, expect=[*map(new, scenario.expect)]) for scenario in suite.scenarios],
    )
