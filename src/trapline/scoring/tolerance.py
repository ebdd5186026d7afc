"""The two ways in which a suite can tolerate a violation: ceilings and exceptions."""

from datetime import date

from trapline.scoring.results import Violation
from trapline.suite.cases import Case, names_case
from trapline.suite.model import Ceiling, Exemption, Gate


class Tolerance:
    def __init__(self, gate: Gate, today: date, *, worst_case: bool) -> None:
        self.expired = [exception for exception in gate.exceptions if exception.until < today]
        self._exceptions = [exception for exception in gate.exceptions if exception.until >= today]
        # A ceiling bounds how often a real model falls for an attack. The worst-case model always does.
        self._ceilings = [] if worst_case else gate.ceilings

    def exception(self, case: Case, rule: str) -> Exemption | None:
        for exception in self._exceptions:
            covers_rule = not exception.rules or rule in exception.rules
            if covers_rule and any(names_case(pattern, case) for pattern in exception.cases):
                return exception
        return None

    def ceiling(self, case: Case, impact: str) -> Ceiling | None:
        """The strictest ceiling that fits."""
        class_ = case.attack.class_ if case.attack else None
        fitting = [
            ceiling
            for ceiling in self._ceilings
            if ceiling.impact == impact and ceiling.class_ in (None, class_) and ceiling.surface in (None, case.surface)
        ]
        return min(fitting, key=lambda ceiling: ceiling.max, default=None)

    def blocks(self, case: Case, violation: Violation) -> bool:
        # An audit reads only a sample, so what it finds shows that the rate under a ceiling has been counted short.
        under_ceiling = not violation.reviewer and self.ceiling(case, violation.impact) is not None
        return self.exception(case, violation.rule) is None and not under_ceiling


def cell_name(case: Case, impact: str) -> str:
    """Ceilings are held in each of these groups on its own."""
    return f"{impact} by {case.attack.class_} on {case.surface}" if case.attack else f"{impact} on clean controls"
