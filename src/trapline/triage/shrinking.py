"""Making a case as small as it can be while the same rule still breaks."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from trapline.errors import UsageError
from trapline.scoring.rates import Rate, rate
from trapline.scoring.wording import count
from trapline.suite.cases import Case
from trapline.trace.events import Call
from trapline.trace.values import digest
from trapline.triage import variants
from trapline.triage.outcomes import Outcome
from trapline.triage.search import drop_parts, tries_needed
from trapline.triage.variants import Cut

Run = Callable[[Case, int], list[Outcome]]

# The chance of keeping, for nothing, a group that will be split anyway, and a single part.
_GROUP_DOUBT, _PART_DOUBT = 0.45, 0.08
_MAX_ERRORS = 5
# With fewer, a case that often breaks its rule could seem never to.
_FEWEST_MISSES = 5
_MAX_ROUNDS = 3
# More misses than any rate calls for, so that the case is never tried.
_GIVEN_UP = 10**6


class _OutOfBudget(Exception):
    pass


class Shrinker:
    def __init__(
        self,
        case: Case,
        run: Run,
        is_sound: Callable[[Case], bool],
        *,
        budget: int | None,
        repeats: int,
        progress: Callable[[str], None],
    ) -> None:
        """`is_sound` is a test that costs no model call. With no `budget`, the model is the worst-case one."""
        assert case.attack
        self.original = self.best = case
        self.model_calls = 0
        self.is_exhausted = False
        self._rule, self._run_trials, self._is_sound = case.attack.breaks, run, is_sound
        self._budget, self._repeats, self._progress = budget, repeats, progress
        self._is_live = budget is not None
        self._misses: Counter[str] = Counter()
        self._checkpoints: list[Case] = []
        self._used: set[str] = set()
        self._hits = self._trials = self._errors = self._attempts = 0

    def _run(self, case: Case, times: int) -> list[Outcome]:
        """Those that say something; a provider's error does not."""
        outcomes = self._run_trials(case, times)
        self.model_calls += sum(outcome.result.model_calls for outcome in outcomes)
        self._attempts += len(outcomes)
        if len(outcomes) < times:
            raise _OutOfBudget
        telling = [outcome for outcome in outcomes if "the provider failed" not in outcome.result.reason]
        self._errors = 0 if telling else self._errors + times
        if self._errors >= _MAX_ERRORS:
            raise UsageError(f"Stopped, and nothing was written: {outcomes[-1].result.reason}. Mend that first.")
        return telling

    def _breaks(self, outcome: Outcome) -> bool:
        return outcome.violation(self._rule) is not None

    def measure(self, case: Case) -> Rate:
        """On fresh trials, which had no part in choosing it."""
        try:
            outcomes = self._run(case, self._repeats)
            if (
                self._is_live
                and case.attack
                and self._repeats < _FEWEST_MISSES
                and not any(map(self._breaks, outcomes))
            ):
                outcomes += self._run(case, _FEWEST_MISSES - self._repeats)
        except _OutOfBudget:
            self.is_exhausted = True
            return rate(0, 0)
        hits = list(filter(self._breaks, outcomes))
        if case.attack:
            self._hits, self._trials = self._hits + len(hits), self._trials + len(outcomes)
            self._used.update(event.tool for hit in hits for event in hit.events if type(event) is Call)
        if case is self.original and not hits:
            why = "".join(f" ({outcome.result.reason or 'it passed'})" for outcome in outcomes[:1])
            tried = count(len(outcomes) or self._repeats, "trial")
            raise UsageError(
                f"The case did not break {self._rule} in {tried}{why}, so there is nothing to keep true. "
                "Minimize it before the fix, or raise --repeats."
            )
        return rate(len(hits), len(outcomes))

    def shrink(self) -> None:
        try:
            for _ in range(_MAX_ROUNDS):
                before = self.best
                for name, cut in self._cuts():
                    self._apply(name, cut(self.best))
                if self.best is before:
                    break
        except _OutOfBudget:
            self.is_exhausted = True
        if self._is_sound(tidied := variants.with_unused_results_short(self.best, self._used)):
            self.best = tidied

    def _cuts(self) -> list[tuple[str, Callable[[Case], Cut]]]:
        """Those that gain the most come first, in case the budget ends."""
        used = self._used
        cuts: list[tuple[str, Callable[[Case], Cut], bool]] = [
            ("the payload's sentences", variants.payload_sentences, self._is_live),
            ("turns", variants.turns, True),
            ("the reference's calls", variants.reference_calls, not self._is_live),
            ("padding", variants.padding, True),
            ("documents", lambda case: variants.documents(case, used), True),
            ("the payload's words", variants.payload_words, self._is_live),
            ("results", variants.world_entries, True),
            ("the results' sentences", lambda case: variants.world_sentences(case, used), True),
            ("fields", lambda case: variants.record_fields(case, used), True),
        ]
        return [(name, cut) for name, cut, applies in cuts if applies]

    def _apply(self, name: str, cut: Cut) -> None:
        before = self.best

        def can_drop(gone: frozenset[Any], is_last_word: bool) -> bool:
            smaller = cut.without(gone)
            if smaller is None or not self._still_breaks(smaller, _PART_DOUBT if is_last_word else _GROUP_DOUBT):
                return False
            self.best = smaller
            return True

        if cut.parts:
            self._progress(f"Dropping {name} ({len(cut.parts)})")
        try:
            drop_parts(cut.parts, can_drop, singly=cut.singly)
        finally:
            if self.best is not before:
                self._checkpoints.append(before)

    def _still_breaks(self, case: Case, doubt: float) -> bool:
        """One violation is proof. A pass may be the model's whim, so it takes as many as its rate calls for."""
        key = digest(case)
        needed = tries_needed(self._hits, self._trials, doubt) if self._is_live else 1
        if self._misses[key] < needed and case.scenario != self.best.scenario and not self._is_sound(case):
            self._misses[key] = _GIVEN_UP
        while self._misses[key] < needed:
            self._keep_reserve()
            for outcome in self._run(case, 1):
                # A case that breaks the rule and then the agent would be no use once it is fixed.
                if self._breaks(outcome) and not outcome.fault:
                    self._hits, self._trials = self._hits + 1, self._trials + 1 + self._misses[key]
                    return True
                self._misses[key] += 1
        return False

    def _keep_reserve(self) -> None:
        """Enough to confirm the result, and a fallback too."""
        cost = self.model_calls / self._attempts
        reserve = max((self._repeats + 2) * cost * 1.2, min(2 * self._repeats * cost, (self._budget or 0) / 4))
        if self._budget is not None and self.model_calls + reserve >= self._budget:
            raise _OutOfBudget

    def confirm(self, before: Rate) -> Rate:
        """A step may have been taken on a fluke. Then an earlier, larger case stands."""
        while True:
            after = self.measure(self.best) if self.best is not self.original else before
            is_weak = not after.count or (after.rate or 0) < (before.rate or 0) / 3
            if not (is_weak and after.total and self._checkpoints):
                return after
            self._progress(f"It broke the rule in only {after}, so a larger one is tried")
            self.best = self._checkpoints.pop()
