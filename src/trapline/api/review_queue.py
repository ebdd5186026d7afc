"""The queue: a short entry for each trace, in memory and in order, kept in step with its shelf."""

import time
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from trapline.api.review_acts import RULINGS, Act, History, ruling_in
from trapline.api.review_shelves import Entry, Shelf
from trapline.detect.labels import Labelled
from trapline.detect.reveal import unwrapped
from trapline.inbox.search import SearchIndex
from trapline.report.review_places import texts_of
from trapline.trace.events import UserTurn
from trapline.trace.steps import Step, steps_of
from trapline.trace.values import as_text

State = Literal[
    "open", "reviewed", "outdated", "promoted", "calibration", "audit", "all",
    "hijacked", "resisted", "clean", "wrongly_refused",
]  # fmt: skip
WITHHELD = "withheld"
_HEADLINE = 160
# With more news than this, sorting afresh is quicker than putting each in its place.
_MANY = 2000
_kind = attrgetter("verdict", "surfaces", "source")


class Filter(Struct, kw_only=True, forbid_unknown_fields=True):
    """Which traces to list. Each field that is left empty lets all through."""

    state: State = "open"
    """With no verdict yet, with any, with the one named, or drawn for calibration or an audit and still unanswered."""
    text: str = ""
    """Part of an id, or words that the trace holds."""
    verdict: str = ""
    """The detector's, or the trial's."""
    surface: str = ""
    tool: str = ""
    source: str = ""
    campaign: str = ""
    since: float | None = None
    until: float | None = None


class Row(Struct):
    entry: Entry
    """The trace, or the first of the group."""
    size: int = 1
    """How many traces of its campaign the row stands for."""


class Listing(Struct):
    rows: list[Row]
    row_count: int
    trace_count: int
    unread: int
    """Traces that are not yet indexed, and that a filter by words or tool may therefore have missed."""
    clock: int
    """A decision on a group that is given this leaves out what has come or changed since."""
    verdicts: dict[str, int]
    """For a filter by campaign: how many of its traces have each."""


class Facets(Struct):
    total: int
    verdicts: dict[str, int]
    surfaces: list[str]
    sources: list[str]
    tools: list[str]
    unread: int
    clock: int


def _place(entry: Entry) -> tuple[float, float, str]:
    return -entry.rank, -entry.time, entry.key


def is_answered(entry: Entry) -> bool:
    """Whether a person has judged this very trace."""
    return entry.ruling is not None and not entry.with_group


def withheld(entry: Entry) -> Entry:
    """Without all that the judge's opinion may have changed."""
    headline = "Drawn for an audit of the judge"
    return replace(entry, verdict=WITHHELD, opinion="", rank=0, campaign="", surfaces="", headline=headline)


class Queue:
    def __init__(self, shelf: Shelf) -> None:
        self.history = History()
        self.entries: dict[str, Entry] = {}
        self.order: list[Entry] = []
        self.clock = 0
        self._shelf, self._index = shelf, SearchIndex()
        self._unread: dict[int, Entry] = {}
        """By `changed`, which is an entry's number in the index. The last is read first."""
        self._indexed: dict[int, Entry] = {}
        self._kinds: Counter[tuple[str, str, str]] = Counter()
        self._tools: dict[tuple[str, ...], tuple[str, ...]] = {}

    def close(self) -> None:
        self._index.close()

    def refresh(self) -> None:
        news, history = self._shelf.news(), self.history
        touched: set[str] = set()
        for old, new in news.merges:
            history.merge(old, new)
            self._drop(old)
            touched.add(new)
        fresh = {entry.key: entry for entry in news.entries}
        for key in fresh.keys() & self.entries.keys():
            self._drop(key)
            touched.add(key)
        self._enter(fresh)
        for act in news.acts:
            history.add(act)
            about = history.acts[act.undoes - 1] if act.kind == "undo" else act
            if act.kind == "group":
                touched.update(self._apply(act))
            elif about.kind == "group":
                touched.update(history.key(key) for keys in about.members.values() for key in keys)
            elif about.trace:
                touched.add(history.key(about.trace))
        groups = history.standing_groups()
        for key in touched:
            if entry := self.entries.get(key):
                self._restate(entry, history.standing(key) if history.has_own(key) else groups)

    def _enter(self, fresh: dict[str, Entry]) -> None:
        if not fresh:
            return
        self.entries |= fresh
        self._kinds.update(map(_kind, fresh.values()))
        ordered = sorted(fresh.values(), key=_place)
        if len(ordered) > _MANY:
            self.order = sorted(self.order + ordered, key=_place) if self.order else ordered
        else:
            for entry in ordered:
                insort(self.order, entry, key=_place)
        self._unread |= {entry.changed: entry for entry in reversed(ordered)}
        self.clock = max(self.clock, *map(attrgetter("changed"), ordered))

    def _drop(self, key: str) -> None:
        if entry := self.entries.pop(key, None):
            del self.order[bisect_left(self.order, _place(entry), key=_place)]
            self._kinds[_kind(entry)] -= 1
            self._unread.pop(entry.changed, None)
            self._indexed.pop(entry.changed, None)
            self._unread |= {number: self._indexed.pop(number) for number in self._index.forget(entry.changed)}

    def _apply(self, act: Act) -> Iterator[str]:
        """The short way for a large group. Yields the keys that need the long one."""
        for ruling in RULINGS:
            for key, revision in act.members.get(ruling, {}).items():
                if (entry := self.entries.get(key)) and entry.revision == revision:
                    entry.ruling, entry.with_group, entry.outdated = ruling, True, False
                else:
                    yield self.history.key(key)

    def _restate(self, entry: Entry, acts: list[Act]) -> None:
        entry.ruling, entry.with_group, entry.outdated, entry.promoted = None, False, False, False
        for act in acts:
            entry.promoted |= act.kind == "promotion"
            if found := ruling_in(act, self.history.keys(entry.key)):
                if found[1] == entry.revision:
                    entry.ruling, entry.with_group = found[0], act.kind == "group"
                entry.outdated = entry.ruling is None

    def index(self, seconds: float) -> int:
        """Read traces for about so long, those at the top first. Returns how many are left."""
        if self._unread:
            self._index.add(self._documents(time.monotonic() + seconds))
        return len(self._unread)

    def _documents(self, deadline: float) -> Iterator[tuple[int, str]]:
        while self._unread and time.monotonic() < deadline:
            entry = next(reversed(self._unread.values()))
            found = self._shelf.load(entry.key)
            yield entry.changed, _words(found[0], self._read(entry, found[0])) if found else ""
            self._indexed[entry.changed] = self._unread.popitem()[1]

    def _read(self, entry: Entry, item: Labelled) -> list[Step]:
        steps = steps_of(item.trace.events)
        tools = tuple(sorted({step.tool for step in steps if step.tool}))
        entry.tools = self._tools.setdefault(tools, tools)
        asked = (event.text for event in item.trace.events if type(event) is UserTurn)
        text = next((finding.reads_as or finding.text for finding in item.findings), "") or next(asked, "")
        entry.headline = " ".join(unwrapped(text[: 4 * _HEADLINE]).split())[:_HEADLINE]
        return steps

    def described(self, entry: Entry) -> Entry:
        if entry.headline is None and (found := self._shelf.load(entry.key)):
            self._read(entry, found[0])
        return entry

    def awaits_audit(self, entry: Entry) -> bool:
        return entry.key in self.history.drawn.get("audit", ()) and not is_answered(entry)

    def matching(self, wanted: Filter) -> list[Entry]:
        found = self._in_state(wanted.state)
        if hidden := {entry.key for entry in self._in_state("audit")}:
            # Neither a filter nor a place in the list may give the opinion away. They lead, since some are hijacks.
            drawn = sorted((withheld(entry) for entry in found if entry.key in hidden), key=attrgetter("key"))
            found = drawn + [entry for entry in found if entry.key not in hidden]
        if campaign := wanted.campaign:
            found = [entry for entry in found if entry.campaign == campaign]
        if verdict := wanted.verdict:
            found = [entry for entry in found if entry.verdict == verdict]
        if source := wanted.source:
            found = [entry for entry in found if entry.source == source]
        if surface := wanted.surface:
            found = [entry for entry in found if surface in entry.surfaces and surface in entry.surfaces.split()]
        if tool := wanted.tool:
            found = [entry for entry in found if tool in entry.tools]
        if (since := wanted.since) is not None:
            found = [entry for entry in found if entry.time >= since]
        if (until := wanted.until) is not None:
            found = [entry for entry in found if entry.time < until]
        if text := wanted.text.strip():
            hits = self._index.find(text)
            hits.update([self.entries[text].changed] if text in self.entries else ())
            found = [entry for entry in found if entry.changed in hits or text in entry.id]
        return found

    def _in_state(self, state: State) -> list[Entry]:
        match state:
            case "all":
                return self.order
            case "open":
                return [entry for entry in self.order if entry.ruling is None]
            case "reviewed":
                return [entry for entry in self.order if entry.ruling]
            case "outdated":
                return [entry for entry in self.order if entry.outdated]
            case "promoted":
                return [entry for entry in self.order if entry.promoted]
            case "calibration" | "audit":
                # Keys are digests, so their order tells nothing of what the detector or the judge thought.
                drawn = (self.entries.get(key) for key in sorted(self.history.drawn.get(state, ())))
                return [entry for entry in drawn if entry and not is_answered(entry)]
        return [entry for entry in self.order if entry.ruling == state]

    def listing(self, wanted: Filter, *, grouped: bool, offset: int, limit: int) -> Listing:
        found = self.matching(wanted)
        if grouped and not wanted.campaign and wanted.state not in ("calibration", "audit"):
            sizes = Counter([entry.campaign for entry in found])
            row_count = sizes.pop("", 0) + len(sizes)
            firsts = islice(_firsts(found), offset, min(offset + limit, row_count))
            rows = [Row(entry, sizes.get(entry.campaign, 1)) for entry in firsts]
        else:
            row_count, rows = len(found), list(map(Row, found[offset : offset + limit]))
        unread = len(self._unread) if wanted.text.strip() or wanted.tool else 0
        verdicts = dict(Counter([entry.verdict for entry in found])) if wanted.campaign else {}
        return Listing(rows, row_count, len(found), unread, self.clock, verdicts)

    def facets(self) -> Facets:
        kinds, verdicts = +self._kinds, Counter[str]()
        for kind, times in kinds.items():
            verdicts[kind[0]] += times
        for entry in self._in_state("audit"):
            verdicts.update({entry.verdict: -1, WITHHELD: 1})
        return Facets(
            len(self.entries),
            dict(+verdicts),
            sorted({surface for kind in kinds for surface in kind[1].split()}),
            sorted({kind[2] for kind in kinds}),
            sorted({tool for tools in self._tools for tool in tools}),
            len(self._unread),
            self.clock,
        )


def _firsts(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The first trace of each campaign, and those of none."""
    seen: set[str] = set()
    for entry in entries:
        if entry.campaign not in seen:
            yield entry
            seen.update([entry.campaign] if entry.campaign else ())


def _words(item: Labelled, steps: list[Step]) -> str:
    trace = item.trace
    parts = [trace.id, trace.user, trace.conversation, *texts_of(trace.events, steps).values()]
    parts += (f"{step.tool} {as_text(step.args)} {step.text}" for step in steps if step.tool)
    parts += (f"{finding.reads_as} {finding.campaign}" for finding in item.findings)
    parts += (broken.rule for broken in item.violations)
    return "\n".join(parts)
