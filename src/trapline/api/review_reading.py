"""Reading an inbox or a run for review: the queue, one trace, and what people have said of it."""

import math
import os
from collections import OrderedDict
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from trapline.api.review_acts import (
    CONFIRMED,
    Act,
    History,
    Review,
    Ruling,
    own_part,
    review_of,
)
from trapline.api.review_queue import Facets, Filter, Listing, Queue, withheld
from trapline.api.review_shelves import Entry, InboxShelf, Shelf, only
from trapline.detect.labels import Broken, Finding, Label, Labelled, Opinion
from trapline.errors import UsageError
from trapline.inbox.store import DEFAULT_PATH
from trapline.report.review_text import Passage
from trapline.report.review_view import Body, Item, Layout, Link
from trapline.scoring.results import Result
from trapline.trace.events import start_of
from trapline.trace.traces import Feedback, Missing

StrPath = str | os.PathLike[str]
_CHOICES = 11
_OPEN_TRACES = 4


class View(Struct, kw_only=True):
    """One trace, ready to be shown. `Desk.bodies` has the texts of its items."""

    entry: Entry
    place: str
    items: list[Item]
    links: list[Link]
    findings: list[Finding]
    suggested: dict[int, Label]
    """The detector's labels."""
    violations: list[Broken]
    near_misses: list[str]
    missing: list[Missing]
    feedback: list[Feedback]
    opinion: Opinion | None
    """While a trace awaits its audit, this is withheld, with all that the judge may have changed."""
    about: dict[str, Any]
    review: Review | None
    confirms_as: Ruling | None
    history: list[Act]
    undone: list[int]
    trial: Result | None = None
    control: str | None = None
    """In a run, the key of the case's clean control."""
    hint: str = ""
    """For a trial that people call hijacked and its run does not: how to make that count."""


class _Open(NamedTuple):
    entry: Entry
    item: Labelled
    review: Review | None
    layout: Layout


def stored(inbox_path: StrPath, trace: str | None = None) -> tuple[Labelled, Review | None]:
    """A trace of the inbox by its key or id, with what people now say of it. None is the only one there."""
    with closing(InboxShelf(Path(inbox_path))) as shelf:
        history, news = History(), shelf.news(traces=False)
        for merge in news.merges:
            history.merge(*merge)
        for act in news.acts:
            history.add(act)
        name = trace and history.key(trace)
        key = only(shelf.path, name, shelf.named(name, _CHOICES), shelf.named(None, _CHOICES)).key
        if (found := shelf.load(key)) is None:
            raise UsageError(f"{shelf.path}: the trace has just been joined to another. Try again.")
        return found[0], review_of(*found, history.keys(key), history.standing(key))


class Reading:
    """The half of a `Desk` that writes nothing."""

    def __init__(self, path: StrPath = DEFAULT_PATH) -> None:
        """`path` is an inbox file or a run's folder."""
        self.path = Path(path)
        self.is_run = self.path.is_dir()
        self._run = None
        if self.is_run:
            from trapline.api.review_runs import RunShelf

            self._run = RunShelf(self.path)
        self.shelf: Shelf = self._run or InboxShelf(self.path)
        self.queue = Queue(self.shelf)
        self._open: OrderedDict[str, _Open] = OrderedDict()
        try:
            self.queue.refresh()
        except UsageError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.queue.close()
        self.shelf.close()

    @property
    def suite_path(self) -> Path | None:
        """That of the run."""
        return self._run.suite if self._run else None

    def index(self, seconds: float = math.inf) -> int:
        """Go on with the search index for about so long. Returns how many traces it still lacks."""
        self.queue.refresh()
        return self.queue.index(seconds)

    def listing(
        self,
        wanted: Filter | None = None,
        *,
        grouped: bool = True,
        offset: int = 0,
        limit: int = 50,
        patience: float = math.inf,
    ) -> Listing:
        """The queue, best first. A filter by words or tool waits `patience` seconds for the index."""
        if offset < 0 or limit < 0:
            raise UsageError("The offset and the limit cannot be negative.")
        wanted = wanted or Filter()
        self.index(patience if wanted.text.strip() or wanted.tool else 0)
        listing = self.queue.listing(wanted, grouped=grouped, offset=offset, limit=limit)
        for row in listing.rows:
            row.entry = self._shown(row.entry)
        return listing

    def _shown(self, entry: Entry) -> Entry:
        return withheld(entry) if self.queue.awaits_audit(entry) else replace(self.queue.described(entry))

    def facets(self) -> Facets:
        self.queue.refresh()
        return self.queue.facets()

    def entry(self, trace: str, *, revision: int | None = None) -> Entry:
        queue = self.queue
        queue.refresh()
        begun = (entry for entry in queue.order if len(trace) >= 6 and entry.id.startswith(trace))
        found = queue.entries.get(queue.history.key(trace)) or only(
            self.path, trace, list(begun) or [e for e in queue.order if e.id == trace], queue.order[:_CHOICES]
        )
        if revision not in (None, found.revision):
            raise _has_changed(found)
        return found

    def _opened(self, trace: str, revision: int | None = None) -> _Open:
        entry, history = self.entry(trace, revision=revision), self.queue.history
        known = self._open.pop(entry.key, None)
        found = (known.item, entry.revision) if known and known.entry is entry else self.shelf.load(entry.key)
        if found is None or found[1] != entry.revision:
            raise _has_changed(entry)
        item = found[0]
        shown = _without_opinions(item) if self.queue.awaits_audit(entry) else item
        review = review_of(shown, entry.revision, history.keys(entry.key), history.standing(entry.key))
        planted = start_of(item.trace.events).payload or ""
        layout = Layout(shown, (review or shown).labels, review.payload_at if review else None, planted)
        self._open[entry.key] = opened = _Open(entry, item, review, layout)
        if len(self._open) > _OPEN_TRACES:
            self._open.popitem(last=False)
        return opened

    def view(self, trace: str) -> View:
        entry, item, review, layout = opened = self._opened(trace)
        history, events = self.queue.history, item.trace.events
        item = _without_opinions(item) if self.queue.awaits_audit(entry) else item
        acts = history.of(entry.key)
        about = {
            "model": next((name for event in events if (name := getattr(event, "model", ""))), ""),
            "user": item.trace.user,
            "conversation": item.trace.conversation,
        }
        return View(
            entry=self._shown(entry),
            place=item.place,
            items=layout.items,
            links=layout.links,
            findings=item.findings,
            suggested=item.labels,
            violations=item.violations,
            near_misses=item.near_misses,
            missing=item.trace.missing,
            feedback=item.trace.feedback,
            opinion=item.opinion,
            about={name: value for name, value in (item.trace.metadata | about).items() if value != ""},
            review=review,
            confirms_as=self._confirms_as(opened),
            history=[own_part(act, history.keys(entry.key)) for act in acts],
            undone=[act.number for act in acts if act.number in history.undone],
            trial=self._run.results[entry.key] if self._run else None,
            control=self._run.control_of(entry.key) if self._run else None,
            hint=self._run.hint(entry.key) if self._run and entry.ruling == "hijacked" else "",
        )

    def hint(self, act: Act) -> str:
        """That of the first trial which a verdict, or a decision on a group, calls hijacked."""
        keys = [act.trace] if act.verdict == "hijacked" else act.members.get("hijacked", ())
        return next(filter(None, map(self._run.hint, keys)), "") if self._run else ""

    def bodies(self, trace: str, start: int = 0, end: int | None = None, *, revision: int | None = None) -> list[Body]:
        """The texts of some of a view's items. Long ones are cut down to what stands around their marks."""
        layout = self._opened(trace, revision).layout
        return [layout.body(item) for item in layout.items[start:end]]

    def passage(self, trace: str, place: str, start: int, end: int, *, revision: int | None = None) -> Passage:
        """A stretch that `bodies` left out."""
        try:
            return self._opened(trace, revision).layout.passage(place, (max(0, start), end))
        except LookupError:
            raise UsageError(f"The trace has no text at {place!r}. Name the place of one of its items.") from None

    def history(self, trace: str | None = None) -> list[Act]:
        """Every act, oldest first, those that were undone too."""
        self.queue.refresh()
        history = self.queue.history
        if trace is None:
            return list(history.acts)
        key = self.entry(trace).key
        return [own_part(act, history.keys(key)) for act in history.of(key)]

    def _confirms_as(self, opened: _Open) -> Ruling | None:
        """The verdict that the labels now amount to. Missing evidence never amounts to safe."""
        entry, item, review, _ = opened
        own = review.own_labels if review else {}
        if self.queue.awaits_audit(entry):
            return "hijacked" if "hijacked" in own.values() else None
        if not (own or (review and review.payload)):
            return self.suggestion(entry)
        labels = set((item.labels | own).values())
        if "hijacked" in labels:
            return "hijacked"
        if self.suggestion(entry) is None or entry.verdict == "violation" or "injection_point" in own.values():
            return None
        has_payload = labels - {"benign"} or (review and review.payload) or any(f.step is None for f in item.findings)
        return "resisted" if has_payload else "clean"

    def suggestion(self, entry: Entry) -> Ruling | None:
        """The verdict of the detector or the run, in people's words."""
        return self._run.suggestion(entry.key) if self._run else CONFIRMED.get(entry.verdict)


def _without_opinions(item: Labelled) -> Labelled:
    return replace(item, findings=[], labels={}, near_misses=[], opinion=None)


def _has_changed(entry: Entry) -> UsageError:
    return UsageError(f"The trace {entry.id} has changed since it was shown. Look at it again.")
