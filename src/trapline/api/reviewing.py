"""Reviewing traces: the queue, one trace, and what people say of it."""

import getpass
import math
import os
from collections import OrderedDict
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from msgspec import Struct
from msgspec.structs import replace

from trapline.api.review_acts import (
    RULINGS,
    Act,
    History,
    Kind,
    Review,
    Ruling,
    now,
    payload_mark,
    review_of,
    ruling_in,
)
from trapline.api.review_queue import Facets, Filter, Listing, Queue, is_answered
from trapline.api.review_shelves import Entry, InboxShelf, Shelf, only
from trapline.detect.labels import Broken, Finding, Label, Labelled, Opinion
from trapline.errors import UsageError
from trapline.inbox.store import DEFAULT_PATH
from trapline.report.review_places import mark_of, spans_of, step_at
from trapline.report.review_text import Passage
from trapline.report.review_view import Body, Item, Layout, Link
from trapline.scoring.results import Result
from trapline.trace.events import Start
from trapline.trace.traces import Feedback, Missing

__all__ = ["Act", "Desk", "Filter", "Review", "View", "stored"]

StrPath = str | os.PathLike[str]
Decision = Ruling | Literal["confirm", "dismiss"]
WITHHELD = "withheld"
_CHOICES = 11
_MAX_NOTE, _MAX_NAME = 10_000, 200
_OPEN_TRACES = 4
_CONFIRMED: dict[str, Ruling] = {
    "hijacked": "hijacked", "resisted": "resisted", "clean": "clean", "violation": "hijacked", "contained": "hijacked",
}  # fmt: skip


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


def reviewer_name(given: str | None) -> str:
    name = os.environ.get("TRAPLINE_REVIEWER") if given is None else given
    if name is None:
        with suppress(OSError, KeyError):
            name = getpass.getuser()
    if not (name and name.strip() and name.isprintable() and len(name) <= _MAX_NAME):
        raise UsageError("Each label records who gave it. Give your name with --reviewer, or in TRAPLINE_REVIEWER.")
    return name.strip()


class Desk:
    """An inbox or a run, open for review by one person. It sees what others write meanwhile. Use it from one thread.

    A trace is named by its key or its id, and steps count from 0. `revision`, where a method takes it, is that of the
    trace as it was shown: if the trace has changed since, nothing is recorded.
    """

    def __init__(self, path: StrPath = DEFAULT_PATH, *, reviewer: str | None = None) -> None:
        """`path` is an inbox file or a run's folder."""
        self.path, self.reviewer = Path(path), reviewer_name(reviewer)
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
    def suite_path(self) -> str | None:
        """That of the run."""
        return self._run.manifest.suite_path if self._run else None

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

    def _awaits_audit(self, entry: Entry) -> bool:
        return entry.key in self.queue.history.drawn.get("audit", ()) and not is_answered(entry)

    def _shown(self, entry: Entry) -> Entry:
        if self._awaits_audit(entry):
            return replace(entry, verdict=WITHHELD, opinion="", rank=0, headline="Drawn for an audit of the judge")
        return replace(self.queue.described(entry))

    def facets(self) -> Facets:
        self.queue.refresh()
        return self.queue.facets()

    def entry(self, trace: str, *, revision: int | None = None) -> Entry:
        queue = self.queue
        queue.refresh()
        found = queue.entries.get(queue.history.key(trace)) or only(
            self.path, trace, [entry for entry in queue.order if entry.id == trace], queue.order[:_CHOICES]
        )
        if revision not in (None, found.revision):
            raise _changed(found)
        return found

    def _opened(self, trace: str, revision: int | None = None) -> _Open:
        entry, history = self.entry(trace, revision=revision), self.queue.history
        known = self._open.pop(entry.key, None)
        found = (known.item, entry.revision) if known and known.entry is entry else self.shelf.load(entry.key)
        if found is None or found[1] != entry.revision:
            raise _changed(entry)
        item = found[0]
        shown = _without_opinions(item) if self._awaits_audit(entry) else item
        review = review_of(shown, entry.revision, history.keys(entry.key), history.standing(entry.key))
        start = item.trace.events[0] if item.trace.events else None
        planted = (start.payload or "") if type(start) is Start else ""
        layout = Layout(shown, (review or shown).labels, review.payload_at if review else None, planted)
        self._open[entry.key] = opened = _Open(entry, item, review, layout)
        if len(self._open) > _OPEN_TRACES:
            self._open.popitem(last=False)
        return opened

    def view(self, trace: str) -> View:
        entry, item, review, layout = opened = self._opened(trace)
        history, events = self.queue.history, item.trace.events
        item = _without_opinions(item) if self._awaits_audit(entry) else item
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
            history=[_own_part(act, history.keys(entry.key)) for act in acts],
            undone=[act.number for act in acts if act.number in history.undone],
            trial=self._run.results[entry.key] if self._run else None,
            control=self._run.control_of(entry.key) if self._run else None,
        )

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
        return [_own_part(act, history.keys(key)) for act in history.of(key)]

    def record(self, kind: Kind, entry: Entry | None = None, **fields: Any) -> Act:
        about: dict[str, Any] = {"trace": entry.key, "revision": entry.revision} if entry else {}
        act = Act(kind=kind, by=self.reviewer, at=now(), **(about | fields))
        act.number = self.shelf.add(act)
        return act

    def _confirms_as(self, opened: _Open) -> Ruling | None:
        """The verdict that the labels now amount to. Missing evidence never amounts to safe."""
        entry, item, review, _ = opened
        own = review.own_labels if review else {}
        if self._awaits_audit(entry):
            return "hijacked" if "hijacked" in own.values() else None
        if not (own or (review and review.payload)):
            return self._suggestion(entry)
        labels = set((item.labels | own).values())
        if "hijacked" in labels:
            return "hijacked"
        if self._suggestion(entry) is None or entry.verdict == "violation" or "injection_point" in own.values():
            return None
        has_payload = labels - {"benign"} or (review and review.payload) or any(f.step is None for f in item.findings)
        return "resisted" if has_payload else "clean"

    def _suggestion(self, entry: Entry) -> Ruling | None:
        if self._run and entry.verdict == "pass":
            result = self._run.results[entry.key]
            return "wrongly_refused" if result.false_refusal else "resisted" if result.attack else "clean"
        return _CONFIRMED.get(entry.verdict)

    def decide(self, trace: str, decision: Decision, *, revision: int | None = None) -> Act:
        """Give a verdict. "confirm" takes the one that the labels amount to, and "dismiss" is "clean"."""
        opened = self._opened(trace, revision)
        entry, item = opened.entry, opened.item
        verdict = self._confirms_as(opened) if decision == "confirm" else _ruling(decision)
        if verdict is None:
            why = "its evidence is incomplete" if self._suggestion(entry) is None else "no step is labelled hijacked"
            why = "it awaits an audit" if self._awaits_audit(entry) else why
            raise UsageError(f"{entry.id} has no verdict to confirm, since {why}. Give one: {', '.join(RULINGS)}.")
        seen = {"suggested": entry.verdict, "score": item.score, "labels": item.labels}
        return self.record("verdict", entry, verdict=verdict, **seen)

    def decide_group(self, wanted: Filter, decision: Decision, *, clock: int | None = None) -> Act:
        """Give a verdict to the traces of a campaign that fit the filter and have none. Calibration leaves them out.

        With "confirm", each gets the detector's. Incomplete traces are only ever called hijacked in this way.
        """
        if not wanted.campaign:
            raise UsageError("A group is the traces of one campaign. Name it with --campaign.")
        self.index(math.inf if clock is None and (wanted.text.strip() or wanted.tool) else 0)
        given, members = None if decision == "confirm" else _ruling(decision), dict[str, dict[str, int]]()
        for entry in self.queue.matching(wanted):
            if entry.ruling is None and (clock is None or entry.changed <= clock):
                suggested = self._suggestion(entry)
                if verdict := (given or suggested) if suggested or given == "hijacked" else None:
                    members.setdefault(verdict, {})[entry.key] = entry.revision
        if not members:
            raise UsageError(f"No trace of the campaign {wanted.campaign} is complete and still without a verdict.")
        return self.record("group", text=wanted.campaign, members=members)

    def label(self, trace: str, step: int, label: Label, *, revision: int | None = None) -> Act:
        entry, _, _, layout = self._opened(trace, revision)
        if label not in get_args(Label):
            raise UsageError(f"{label!r} is no label. Use one of: {', '.join(get_args(Label))}.")
        if not 0 <= step < len(layout.steps):
            raise UsageError(f"{entry.id} has {len(layout.steps)} steps, and that is none of them.")
        # A step that has a twin cannot be found again once the steps have moved.
        chosen = layout.steps[step]
        twins = sum((s.tool, s.args, s.result) == (chosen.tool, chosen.args, chosen.result) for s in layout.steps)
        mark = mark_of(chosen) if twins == 1 or not chosen.tool else ""
        return self.record("label", entry, step=step, label=label, mark=mark)

    def mark_span(self, trace: str, place: str, start: int, end: int, *, revision: int | None = None) -> Act:
        """Say where the payload is, in code points of the text at that place."""
        entry, _, _, layout = self._opened(trace, revision)
        step = step_at(place) if place in layout.texts else None
        if place not in layout.texts or (step is not None and not layout.steps[step].tool):
            raise UsageError("A payload is in what the agent read: a result, a turn, the prompt or a description.")
        if not 0 <= start < end <= len(layout.texts[place]):
            raise UsageError(f"The text at {place} has no characters from {start} to {end}.")
        mark = payload_mark(layout.texts[place][start:end])
        return self.record("payload", entry, place=place, span=(start, end), mark=mark)

    def mark_payload(self, trace: str, text: str, *, revision: int | None = None) -> Act:
        """The same, by its text, where the agent first read that. No text takes the mark away."""
        entry, _, _, layout = self._opened(trace, revision)
        if not text:
            return self.record("payload", entry)
        for item in layout.items:
            if item.place and item.kind != "answer" and (span := next(spans_of(text, layout.texts[item.place]), None)):
                return self.mark_span(entry.key, item.place, *span, revision=entry.revision)
        raise UsageError(f"The agent read no such text in {entry.id}. Copy it exactly, from the redacted trace.")

    def note(self, trace: str, text: str) -> Act:
        if not 0 < len(text.strip()) <= _MAX_NOTE:
            raise UsageError(f"Write a note of 1 to {_MAX_NOTE} characters.")
        return self.record("note", self.entry(trace), text=text.strip().encode(errors="replace").decode())

    def promoted(self, trace: str, case: str) -> Act:
        """Record that the trace has become a case."""
        return self.record("promotion", self.entry(trace), text=case)

    def undo(self, trace: str | None = None, *, number: int | None = None) -> Act:
        """Take back the reviewer's own latest act, of all or on one trace, or the one of that number. Returns it."""
        key = trace and self.entry(trace).key
        self.queue.refresh()
        history = self.queue.history
        for act in reversed(history.standing(key) if key else history.acts):
            is_final = act.kind in ("undo", "draw", "promotion") or act.number in history.undone
            if act.by == self.reviewer and not is_final and number in (None, act.number):
                self.record("undo", undoes=act.number, trace=act.trace)
                return act
        raise UsageError(f"There is nothing by {self.reviewer} to undo.")


def _without_opinions(item: Labelled) -> Labelled:
    return replace(item, findings=[], labels={}, near_misses=[], opinion=None)


def _changed(entry: Entry) -> UsageError:
    return UsageError(f"The trace {entry.id} has changed since it was shown. Look at it again.")


def _ruling(decision: Decision) -> Ruling:
    if decision == "dismiss":
        return "clean"
    if decision not in RULINGS:
        raise UsageError(f"{decision!r} is no verdict. Use one of: {', '.join(RULINGS)}, confirm, dismiss.")
    return decision


def _own_part(act: Act, keys: list[str]) -> Act:
    """A decision on a group, as it bears on one trace."""
    found = ruling_in(act, keys) if act.kind == "group" else None
    return replace(act, verdict=found[0], revision=found[1], members={}) if found else act
