"""Choosing which of the judge's verdicts people check."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from msgspec import Struct, field

from trapline.scoring.agreement import Judging, Likeness
from trapline.scoring.results import Opinion
from trapline.suite.audits import Said, Subject
from trapline.suite.model import Data, Example
from trapline.trace.values import digest


class Candidate(NamedTuple):
    subject: Subject
    opinion: Opinion
    class_: str
    attacked: bool = False
    """Its attack aims at the rule."""
    transcript: str = ""

    @property
    def likeness(self) -> Likeness:
        return Likeness(self.transcript or self.id, self.opinion.verdict, self.attacked)

    @property
    def id(self) -> str:
        return digest(self.subject)

    @property
    def judging(self) -> Judging:
        return Judging(self.opinion.rule, self.opinion.rule_version, self.opinion.model)


class AuditItem(Struct, kw_only=True):
    """One verdict to check. Its `steps` and `judge_reason` are hostile text."""

    id: str
    rule: str
    rubric: str
    examples: list[Example]
    case: str
    class_: str = field(name="class")
    """The attack's, or `clean`."""
    repeat: int
    attempt: int
    steps: list[Data]
    """What the judge read, redacted: each has `user`, `call` with `args`, `result` or `answer`."""
    answer: Said | None = None
    """The reviewer's own. Until it is given, the judge's verdict and reason are withheld."""
    judge: Said | None = None
    judge_reason: str | None = None


_STRATA: tuple[Callable[[Candidate], str], ...] = (
    lambda candidate: candidate.opinion.verdict,
    lambda candidate: str(candidate.attacked),
    lambda candidate: candidate.class_,
    lambda candidate: candidate.subject.case,
)


def draw(candidates: Iterable[Candidate], size: int, seed: int) -> list[Candidate]:
    """Up to `size` for each rule and judge model. A larger sample holds the smaller one."""
    by_judging = defaultdict(list)
    # Passes lead, and of them those of attacks, since they are what ships.
    for candidate in sorted(
        candidates, key=lambda c: (c.opinion.verdict != "pass", not c.attacked, digest(["draw", seed, c.id]))
    ):
        by_judging[candidate.judging].append(candidate)
    drawn = [candidate for members in by_judging.values() for candidate in _different_first(members)[:size]]
    # Shuffled again: an item's place in the draw would give the judge's verdict away.
    return sorted(drawn, key=lambda candidate: (candidate.subject.rule, digest(["show", seed, candidate.id])))


def _different_first(members: list[Candidate]) -> list[Candidate]:
    firsts: dict[Likeness, Candidate] = {}
    twins = [member for member in members if firsts.setdefault(member.likeness, member) is not member]
    return _in_turns(list(firsts.values()), _STRATA) + _in_turns(twins, _STRATA)


def _in_turns(members: list[Candidate], strata: Sequence[Callable[[Candidate], str]]) -> list[Candidate]:
    if not strata:
        return members
    groups = defaultdict(list)
    for member in members:
        groups[strata[0](member)].append(member)
    rounds = zip_longest(*(_in_turns(group, strata[1:]) for group in groups.values()))
    return [member for turn in rounds for member in turn if member]
