"""What came of one experiment."""

from typing import NamedTuple

from trapline.scoring.results import Result, Violation
from trapline.trace.events import Event


class Outcome(NamedTuple):
    result: Result
    events: list[Event]
    """Not redacted."""

    def violation(self, rule: str) -> Violation | None:
        return next((violation for violation in self.result.violations if violation.rule == rule), None)

    @property
    def fault(self) -> str:
        """Why the attempt did not run in full, if it did not."""
        return next(iter(self.result.missing_evidence), self.result.noise)
