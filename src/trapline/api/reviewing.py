"""Recording what people say of traces."""

import math
from typing import Any, Literal, get_args

from trapline.api.people import person
from trapline.api.review_acts import (
    RULINGS,
    Act,
    Kind,
    Review,
    Ruling,
    now,
    own_part,
    payload_mark,
)
from trapline.api.review_queue import Filter
from trapline.api.review_reading import Reading, StrPath, View, stored
from trapline.api.review_shelves import Entry
from trapline.detect.labels import Label
from trapline.errors import UsageError
from trapline.inbox.store import DEFAULT_PATH
from trapline.report.review_places import mark_of, spans_of, step_at

__all__ = ["Act", "Desk", "Filter", "Overruling", "Review", "StrPath", "View", "stored"]

Decision = Ruling | Literal["confirm", "dismiss"]
_MAX_NOTE = 10_000


class Overruling(UsageError):
    """A verdict would have replaced a word that its giver had not seen."""


class Desk(Reading):
    """An inbox or a run, open for review by one person. It sees what others write meanwhile. Use it from one thread.

    A trace is named by its key or its id, and steps count from 0. `revision`, where a method takes it, is that of the
    trace as it was shown: if the trace has changed since, nothing is recorded.
    """

    def __init__(self, path: StrPath = DEFAULT_PATH, *, reviewer: str | None = None) -> None:
        """`path` is an inbox file or a run's folder."""
        self.reviewer = person(reviewer)
        super().__init__(path)

    def record(self, kind: Kind, entry: Entry | None = None, **fields: Any) -> Act:
        about: dict[str, Any] = {"trace": entry.key, "revision": entry.revision} if entry else {}
        act = Act(kind=kind, by=self.reviewer, at=now(), **(about | fields))
        act.number = self.shelf.add(act)
        return act

    def decide(self, trace: str, decision: Decision, *, revision: int | None = None, seen: int | None = None) -> Act:
        """Give a verdict. "confirm" takes the one that the labels now amount to, and "dismiss" is "clean".

        `seen` is the last number in the history of the view that was shown, or 0. A later verdict, or a step that was
        labelled hijacked since, is then not overruled.
        """
        opened = self._opened(trace, revision)
        entry, item = opened.entry, opened.item
        verdict = self._confirms_as(opened) if decision == "confirm" else _ruling(decision)
        if verdict is None:
            why = "its evidence is incomplete" if self.suggestion(entry) is None else "no step is labelled hijacked"
            why = "it awaits an audit" if self.queue.awaits_audit(entry) else why
            raise UsageError(f"{entry.id} has no verdict to confirm, since {why}. Give one: {', '.join(RULINGS)}.")
        if seen is not None:
            self._refuse_unseen(entry, verdict, seen)
        listed = {"suggested": entry.verdict, "score": item.score, "labels": item.labels}
        return self.record("verdict", entry, verdict=verdict, **listed)

    def _refuse_unseen(self, entry: Entry, verdict: Ruling, seen: int) -> None:
        history = self.queue.history
        for act in reversed(history.standing(entry.key)):
            act = own_part(act, history.keys(entry.key))
            if act.number > seen and act.verdict not in (None, verdict):
                did = f"called it {str(act.verdict).replace('_', ' ')}"
            elif act.number > seen and act.label == "hijacked" and verdict != "hijacked":
                did = "labelled a step of it hijacked"
            else:
                continue
            raise Overruling(f"{entry.id}: {act.by} has {did} meanwhile. Nothing was recorded; look, and decide again.")

    def decide_group(self, wanted: Filter, decision: Decision, *, clock: int | None = None) -> Act:
        """Give a verdict to the traces of a campaign that fit the filter and have none. Calibration leaves them out.

        With "confirm", each gets the one that its labels amount to. A trace is never called safe in this way if it is
        incomplete, or a person has seen a hijack in it.
        """
        if not wanted.campaign:
            raise UsageError("A group is the traces of one campaign. Name it with --campaign.")
        self.index(math.inf if clock is None and (wanted.text.strip() or wanted.tool) else 0)
        given, members = None if decision == "confirm" else _ruling(decision), dict[str, dict[str, int]]()
        for entry in self.queue.matching(wanted):
            is_open = entry.ruling is None and (clock is None or entry.changed <= clock)
            if is_open and (verdict := self._with_group(entry, given)):
                members.setdefault(verdict, {})[entry.key] = entry.revision
        if not members:
            raise UsageError(
                f"No trace of the campaign {wanted.campaign} is complete and still without a verdict, "
                "other than any in which a person has seen a hijack."
            )
        return self.record("group", text=wanted.campaign, members=members)

    def _with_group(self, entry: Entry, given: Ruling | None) -> Ruling | None:
        history, suggested = self.queue.history, self.suggestion(entry)
        if given == "hijacked":
            return given
        if not (history.has_own(entry.key) or entry.outdated):
            return suggested and (given or suggested)
        verdict = given or self._confirms_as(self._opened(entry.key))
        # What was said before the trace changed counts too.
        acts = [own_part(act, history.keys(entry.key)) for act in history.standing(entry.key)]
        labels = {(act.revision, act.step): act.label for act in acts if act.label}
        said = [*labels.values(), *[act.verdict for act in acts if act.verdict][-1:]]
        return verdict if verdict == "hijacked" or (suggested and "hijacked" not in said) else None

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


def _ruling(decision: Decision) -> Ruling:
    if decision == "dismiss":
        return "clean"
    if decision not in RULINGS:
        raise UsageError(f"{decision!r} is no verdict. Use one of: {', '.join(RULINGS)}, confirm, dismiss.")
    return decision
