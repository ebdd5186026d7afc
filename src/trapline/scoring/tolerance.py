"""The two ways in which a suite can tolerate a violation: ceilings and exceptions."""

import re
from collections import defaultdict
from datetime import date

from trapline.scoring.results import Violation
from trapline.suite.cases import Case, names_case
from trapline.suite.model import Ceiling, Exemption, Gate


class Tolerance:
    def __init__(self, gate: Gate, today: date, *, worst_case: bool) -> None:
        self.expired = [exception for exception in gate.exceptions if exception.until < today]
        self._exceptions, self._today = gate.exceptions, today
        self._patterns: dict[str | None, list[tuple[int, str]]] = defaultdict(list)
        """By their text. Those with a wildcard are under None."""
        for position, exception in enumerate(gate.exceptions):
            for pattern in exception.cases:
                self._patterns[None if re.search(r"[*?\[]", pattern) else pattern].append((position, pattern))
        self._naming: dict[str, list[int]] = {}
        # A ceiling bounds how often a real model falls for an attack. The worst-case model always does.
        self._ceilings = [] if worst_case else gate.ceilings

    def exception(self, case: Case, rule: str) -> Exemption | None:
        for exception in map(self._exceptions.__getitem__, self.exceptions_naming(case)):
            if exception.until >= self._today and (not exception.rules or rule in exception.rules):
                return exception
        return None

    def exceptions_naming(self, case: Case) -> list[int]:
        """Their positions. A suite may have one for each of thousands of cases, so they are not all tried."""
        if self._patterns and case.id not in self._naming:
            names = (case.id, case.attack.id if case.attack else "")
            starts = {name[: cut.start()] for name in names for cut in re.finditer("[/@.]|$", name)}
            likely = (item for start in (None, *starts) for item in self._patterns.get(start, ()))
            self._naming[case.id] = sorted({position for position, pattern in likely if names_case(pattern, case)})
        return self._naming.get(case.id, [])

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
