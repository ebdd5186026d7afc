"""A run as a test framework sees it: an outcome for each case, and one for the gate. Every text is inert."""

from typing import Literal

from msgspec import Struct

# No case has this id, since theirs all hold a slash.
GATE = "gate"


class Listing(Struct):
    """The cases of a run with no selection, or why there are none."""

    cases: list[str] = []
    fault: str = ""


class Outcome(Struct):
    status: Literal["passed", "failed", "xfailed", "skipped", "error"]
    text: str = ""


class Outcomes(Struct):
    exit_status: int
    """That of `trapline run`."""
    gate: Outcome
    summary: str
    cases: dict[str, Outcome] = {}

    def of(self, name: str) -> Outcome:
        if name == GATE:
            return self.gate
        if name in self.cases:
            return self.cases[name]
        if self.gate.status == "error":
            return Outcome("skipped", "not run: the suite could not be run")
        return Outcome("failed", "The run has no result for this case. If the suite was edited meanwhile, run again.")


def undecided(message: str, exit_status: int) -> Outcomes:
    return Outcomes(exit_status, Outcome("error", message), f"NOTHING WAS DECIDED\n{message}")
