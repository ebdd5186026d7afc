"""Where traces under review come from, and where people's acts on them are kept."""

from pathlib import Path
from sys import intern
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec import Struct

from trapline.api.review_acts import Act, Ruling
from trapline.detect.labels import Labelled
from trapline.errors import UsageError
from trapline.inbox.store import Inbox

_decode_labelled = msgspec.json.Decoder(Labelled).decode
decode_act = msgspec.json.Decoder(Act).decode


class Entry(Struct, gc=False):
    """A trace, as the queue lists it."""

    key: str
    id: str
    source: str
    time: float
    verdict: str
    """The detector's. In a run, the trial's, with `contained` told apart from `pass`."""
    score: float
    rank: float
    campaign: str
    surfaces: str
    opinion: str
    changed: int
    revision: int
    ruling: Ruling | None = None
    """People's verdict."""
    with_group: bool = False
    outdated: bool = False
    """It has changed since people's verdict, and so has none."""
    promoted: bool = False
    headline: str | None = None
    """None until the trace has been read, and so far `tools` is empty."""
    tools: tuple[str, ...] = ()


def _entry(row: Any) -> Entry:
    """A pass over the queue is quick because entries lie in memory in its order, and share their common strings."""
    key, name, source, time, verdict, score, rank, campaign, surfaces, opinion, *stamps = row
    shared = intern(campaign), intern(surfaces), intern(opinion)
    return Entry(key, name, intern(source), time, intern(verdict), score, rank, *shared, *stamps)


class News(NamedTuple):
    entries: list[Entry]
    merges: list[tuple[str, str]]
    acts: list[Act]


class Shelf(Protocol):
    path: Path

    def news(self) -> News:
        """What has come or changed since the last call."""

    def load(self, key: str) -> tuple[Labelled, int] | None:
        """A trace with its revision."""

    def add(self, act: Act) -> int:
        """Returns its number, once it is on disk."""

    def close(self) -> None: ...


class InboxShelf:
    def __init__(self, path: Path) -> None:
        self.path, self.inbox = path, Inbox(path, create=False)
        self._clock = self._merges = self._acts = 0

    def news(self, *, traces: bool = True) -> News:
        with self.inbox.reading():
            clock = self.inbox.clock()
            entries = list(map(_entry, self.inbox.listed(self._clock))) if traces else []
            merges, acts = self.inbox.reviews.merges(self._merges), self.inbox.reviews.acts(self._acts)
        try:
            news = News(entries, merges, list(map(decode_act, acts)))
        except msgspec.DecodeError as error:
            raise UsageError(f"{self.path}: the history of reviews is damaged ({error}). Restore the file.") from None
        self._clock, self._merges, self._acts = clock, self._merges + len(merges), self._acts + len(acts)
        return news

    def named(self, name: str | None, limit: int) -> list[Entry]:
        with self.inbox.reading():
            return [Entry(*row) for row in self.inbox.named(name, limit)]

    def load(self, key: str) -> tuple[Labelled, int] | None:
        found = self.inbox.revised(key)
        return (_decode_labelled(found[0]), found[1]) if found else None

    def add(self, act: Act) -> int:
        with self.inbox.writing():
            return self.inbox.reviews.add_act(msgspec.json.encode(act))

    def close(self) -> None:
        self.inbox.close()


def only(path: Path, name: str | None, fitting: list[Entry], others: list[Entry]) -> Entry:
    """The one trace that a name fits, or an error that gives the choices."""
    if exact := [entry for entry in fitting if entry.key == name]:
        return exact[0]
    fitting = [entry for entry in fitting if entry.id == name] or fitting
    if len(fitting) == 1:
        return fitting[0]
    if fitting and name is not None:
        problem, choices = f"several traces have the id {name!r}. Name one by its key", [e.key for e in fitting]
    elif fitting:
        problem, choices = "there are several traces. Name one", [entry.id for entry in fitting]
    elif others:
        problem, choices = f"no trace has the id or key {name!r}. Name one such as", [entry.id for entry in others]
    else:
        raise UsageError(f"{path}: there are no traces here yet.")
    raise UsageError(f"{path}: {problem}: {', '.join(choices[:10])}{', ...' if len(choices) > 10 else '.'}")
