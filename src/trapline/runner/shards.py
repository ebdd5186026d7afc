"""Dividing a run's cases among machines."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from trapline.errors import UsageError
from trapline.suite.cases import Case

MAX_SHARDS = 1000
COMMIT = "the git commit"


class Shards(Struct):
    """The parts of a divided run that a folder holds."""

    numbers: list[int]
    of: int
    positions: list[int] = []
    """Where each of the folder's cases stands in the undivided run."""
    build: dict[str, str] = {}
    """What must be the same in every shard, by what a person would call it."""
    unfinished: list[int] = []
    """Those that were not seen to end. A late call is recorded after the last trial, and leaves no other sign."""
    traces_size: int = 0
    """In bytes, at the end. It shows a log that has lost its last lines."""

    @property
    def missing(self) -> list[int]:
        return sorted(set(range(1, self.of + 1)).difference(self.numbers))


def parse_shard(text: str) -> Shards:
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text) if isinstance(text, str) else None
    if not (match and 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS):
        raise UsageError(
            f"--shard {text}: write I/N, such as 1/4. I counts from 1 to N, and N is at most {MAX_SHARDS}."
        )
    return Shards([int(match[1])], int(match[2]))


def positions_in(numbers: Collection[int], of: int, cases: Sequence[Case]) -> list[int]:
    """A scenario goes whole, with its controls, to the shard that has the fewest cases so far; the largest first."""
    loads, chosen = dict.fromkeys(range(1, of + 1), 0), set()
    sizes = Counter(case.scenario.id for case in cases)
    for scenario in sorted(sizes, key=lambda name: (-sizes[name], name)):
        number = min(loads, key=loads.__getitem__)
        loads[number] += sizes[scenario]
        if number in numbers:
            chosen.add(scenario)
    return [position for position, case in enumerate(cases) if case.scenario.id in chosen]
