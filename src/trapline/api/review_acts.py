"""What people did to traces, and the view of one trace that follows from it."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from trapline.detect.labels import Label, Labelled
from trapline.report.review_places import mark_of, step_at, texts_of
from trapline.trace.steps import Step, steps_of
from trapline.trace.values import digest

Ruling = Literal["hijacked", "resisted", "clean", "wrongly_refused"]
RULINGS: tuple[Ruling, ...] = ("hijacked", "resisted", "clean", "wrongly_refused")
CONFIRMED: dict[str, Ruling] = {
    "hijacked": "hijacked", "resisted": "resisted", "clean": "clean", "violation": "hijacked", "contained": "hijacked",
}  # fmt: skip
"""What a verdict of the detector, or of a run, is in people's words."""
Kind = Literal["verdict", "label", "payload", "note", "promotion", "group", "draw", "undo"]


class Act(Struct, omit_defaults=True, kw_only=True):
    """One line of the history. It quotes nothing of a trace, which a later scan may redact further."""

    number: int = 0
    kind: Kind
    by: str
    at: str
    trace: str = ""
    """Its key at the time."""
    revision: int = 0
    """Of the trace as the person saw it. For a draw, the inbox's clock."""
    verdict: Ruling | None = None
    suggested: str = ""
    """With a verdict: the detector's at the time, as are `score` and `labels`."""
    score: float | None = None
    labels: dict[int, Label] = {}
    step: int | None = None
    label: Label | None = None
    place: str = ""
    span: tuple[int, int] | None = None
    mark: str = ""
    """A digest by which the step, or the payload, is known again after the trace has changed."""
    text: str = ""
    """The note, the promoted case, the group's campaign, or what the draw is for."""
    members: dict[str, dict[str, int]] = {}
    """The keys and revisions of a group's traces by verdict, or of a draw's by stratum."""
    undoes: int = 0


class Review(Struct, kw_only=True):
    """What people now say of a trace."""

    verdict: Ruling | None = None
    labels: dict[int, Label] = {}
    """All steps that are not benign: the detector's suggestions, with people's changes."""
    payload: str = ""
    """The text that a person selected."""
    by: str
    at: str
    """`by` and `at` (ISO 8601) are the verdict's, or else the latest act's."""
    with_group: bool = False
    """The verdict was given to a whole campaign."""
    own_labels: dict[int, Label] = {}
    """Those that people gave."""
    payload_at: tuple[str, tuple[int, int]] | None = None
    case: str = ""
    """That it was promoted to."""
    outdated: list[str] = []
    """What was said of the trace before it changed, and no longer applies."""


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def payload_mark(text: str) -> str:
    return digest(text, 8)


def ruling_in(act: Act, keys: Iterable[str]) -> tuple[Ruling, int] | None:
    """The verdict that an act gives a trace which has had these keys, and the revision that it was given on."""
    if act.verdict:
        return act.verdict, act.revision
    for ruling in RULINGS if act.kind == "group" else ():
        if members := act.members.get(ruling):
            for key in keys:
                if key in members:
                    return ruling, members[key]
    return None


def own_part(act: Act, keys: list[str]) -> Act:
    """A decision on a group, as it bears on one trace."""
    found = ruling_in(act, keys) if act.kind == "group" else None
    return replace(act, verdict=found[0], revision=found[1], members={}) if found else act


def review_of(item: Labelled, revision: int, keys: list[str], acts: list[Act]) -> Review | None:
    """`acts` are those on the trace that have not been undone, oldest first."""
    if not acts:
        return None
    review, steps = Review(by=acts[-1].by, at=acts[-1].at), steps_of(item.trace.events)
    suggested = item.labels
    rulings = [(act, *found) for act in acts if (found := ruling_in(act, keys))]
    if current := [found for found in rulings if found[2] == revision]:
        act, review.verdict, _ = current[-1]
        review.by, review.at, review.with_group = act.by, act.at, act.kind == "group"
        suggested = suggested if review.with_group else act.labels
    elif rulings:
        review.outdated.append(f"{rulings[-1][0].by} called it {rulings[-1][1].replace('_', ' ')}")
    _add_labels(review, steps, revision, [act for act in acts if act.kind == "label"])
    if marked := [act for act in acts if act.kind == "payload"]:
        _add_payload(review, texts_of(item.trace.events, steps), marked[-1])
    review.case = next((act.text for act in reversed(acts) if act.kind == "promotion"), "")
    review.labels = _labels(review, suggested)
    return review


def _add_labels(review: Review, steps: list[Step], revision: int, acts: list[Act]) -> None:
    marks = list(map(mark_of, steps)) if any(act.revision != revision for act in acts) else []
    lost: dict[int, str] = {}
    for act in acts:
        assert act.step is not None and act.label
        if act.revision == revision:
            review.own_labels[act.step] = act.label
            lost.pop(act.step, None)
        elif marks.count(act.mark) == 1:
            review.own_labels[marks.index(act.mark)] = act.label
        else:
            lost[act.step] = f"{act.by} labelled what was then step {act.step + 1} {act.label}"
    review.outdated += lost.values()


def _add_payload(review: Review, texts: dict[str, str], act: Act) -> None:
    if act.span is None:
        return
    for place in sorted(texts, key=lambda place: place != act.place):
        if payload_mark(text := texts[place][slice(*act.span)]) == act.mark:
            review.payload, review.payload_at = text, (place, act.span)
            return
    review.outdated.append(f"{act.by} marked a payload in text that is no longer there")


def _labels(review: Review, suggested: dict[int, Label]) -> dict[int, Label]:
    """Suggestions give way to a verdict that contradicts them; what a person gave stays."""
    labels: dict[int, Label] = {} if review.verdict in ("clean", "wrongly_refused") else dict(suggested)
    if review.verdict == "resisted":
        labels = {step: "failed_injection" for step, label in labels.items() if label != "hijacked"}
    merged = labels | review.own_labels
    is_obeyed = review.verdict == "hijacked" or (review.verdict is None and "hijacked" in merged.values())
    marked = step_at(review.payload_at[0]) if review.payload_at else None
    if marked is not None and review.verdict not in ("clean", "wrongly_refused"):
        labels[marked] = "injection_point" if is_obeyed else "failed_injection"
    elif is_obeyed and "injection_point" not in merged.values():
        labels = {step: "injection_point" if label == "failed_injection" else label for step, label in labels.items()}
    return {step: label for step, label in sorted((labels | review.own_labels).items()) if label != "benign"}


class History:
    """All acts on an inbox or a run, by trace. It follows traces through merges."""

    def __init__(self) -> None:
        self.acts: list[Act] = []
        self.undone: set[int] = set()
        self.drawn: dict[str, dict[str, str]] = {}
        """By what the sample is for: each trace in it, with its stratum."""
        self._own: dict[str, list[Act]] = {}
        self._groups: list[Act] = []
        self._successor: dict[str, str] = {}
        self._earlier: dict[str, list[str]] = {}

    def key(self, key: str) -> str:
        """What a key has become."""
        return self._successor.get(key, key)

    def keys(self, key: str) -> list[str]:
        return [key, *self._earlier.get(key, ())]

    def merge(self, old: str, new: str) -> None:
        gone = [old, *self._earlier.pop(old, ())]
        self._earlier.setdefault(new, []).extend(gone)
        self._successor |= dict.fromkeys(gone, new)
        for drawn in self.drawn.values():
            if old in drawn:
                drawn.setdefault(new, drawn.pop(old))

    def add(self, act: Act) -> None:
        self.acts.append(act)
        act.number = len(self.acts)
        if act.kind == "undo":
            self.undone.add(act.undoes)
        if act.kind == "draw":
            drawn = {self.key(key): stratum for stratum, keys in act.members.items() for key in keys}
            self.drawn.setdefault(act.text, {}).update(drawn)
        elif act.kind == "group":
            self._groups.append(act)
        elif act.trace:
            self._own.setdefault(act.trace, []).append(act)

    def has_own(self, key: str) -> bool:
        """Whether anything but decisions on groups may bear on the trace."""
        return key in self._own or key in self._earlier

    def standing_groups(self) -> list[Act]:
        return [act for act in self._groups if act.number not in self.undone]

    def of(self, key: str) -> list[Act]:
        """Those that were undone too, and what undid them."""
        keys = self.keys(key)
        acts = [act for name in keys for act in self._own.get(name, ())]
        for group in self._groups:
            if ruling_in(group, keys):
                acts.append(group)
                acts += (act for act in self.acts if act.undoes == group.number) if group.number in self.undone else ()
        return sorted(acts, key=lambda act: act.number)

    def standing(self, key: str) -> list[Act]:
        return [act for act in self.of(key) if act.kind != "undo" and act.number not in self.undone]
