"""What the page can ask for. Each call is the body of `POST /api/NAME`, and hands over to the Python API."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, to_builtins

from trapline.api import calibrating
from trapline.api.review_acts import Ruling
from trapline.api.review_room import Room
from trapline.api.reviewing import Decision, Filter
from trapline.detect.labels import Label

Position = Annotated[int, Meta(ge=0, le=2**40)]
_PAGE = 60
_PATIENCE_SECONDS = 0.015


class Call(Struct, kw_only=True, forbid_unknown_fields=True):
    source: str = ""
    """The name of an inbox or a run, as `sources` gave it. The page never names a path."""

    def answer(self, room: Room) -> Any:
        raise NotImplementedError


class OnTrace(Call, kw_only=True):
    trace: str
    revision: int | None = None


class Sources(Call):
    def answer(self, room: Room) -> Any:
        return {"sources": room.sources(), "reviewer": room.reviewer}


class Facets(Call):
    def answer(self, room: Room) -> Any:
        return room.desk(self.source).facets()


class Queue(Call):
    filter: Filter
    grouped: bool = True
    offset: Position = 0
    limit: Annotated[int, Meta(ge=0, le=1000)] = _PAGE

    def answer(self, room: Room) -> Any:
        page = {"offset": self.offset, "limit": self.limit}
        return room.desk(self.source).listing(self.filter, grouped=self.grouped, **page, patience=_PATIENCE_SECONDS)


class Trace(OnTrace):
    def answer(self, room: Room) -> Any:
        return room.desk(self.source).view(self.trace)


class Bodies(OnTrace):
    start: Position
    count: Annotated[int, Meta(ge=1, le=50)]

    def answer(self, room: Room) -> Any:
        return room.desk(self.source).bodies(self.trace, self.start, self.start + self.count, revision=self.revision)


class Passage(OnTrace):
    place: str
    start: Position
    end: Position

    def answer(self, room: Room) -> Any:
        return room.desk(self.source).passage(self.trace, self.place, self.start, self.end, revision=self.revision)


class Decide(OnTrace):
    decision: Ruling
    """The one on the button. What "confirm" means can change while the page stands still."""
    seen: Position

    def answer(self, room: Room) -> Any:
        desk = room.desk(self.source)
        act = desk.decide(self.trace, self.decision, revision=self.revision, seen=self.seen)
        return to_builtins(act, str_keys=True) | {"hint": desk.hint(act)}


class DecideGroup(Call):
    filter: Filter
    decision: Decision
    clock: int

    def answer(self, room: Room) -> Any:
        desk = room.desk(self.source)
        act = desk.decide_group(self.filter, self.decision, clock=self.clock)
        return {"number": act.number, "count": sum(map(len, act.members.values())), "hint": desk.hint(act)}


class LabelStep(OnTrace):
    step: Position
    label: Label

    def answer(self, room: Room) -> Any:
        return room.desk(self.source).label(self.trace, self.step, self.label, revision=self.revision)


class Payload(OnTrace):
    place: str = ""
    """An empty one takes the mark away."""
    start: Position = 0
    end: Position = 0

    def answer(self, room: Room) -> Any:
        desk = room.desk(self.source)
        if not self.place:
            return desk.mark_payload(self.trace, "", revision=self.revision)
        return desk.mark_span(self.trace, self.place, self.start, self.end, revision=self.revision)


class PayloadText(OnTrace):
    text: str

    def answer(self, room: Room) -> Any:
        return room.desk(self.source).mark_payload(self.trace, self.text, revision=self.revision)


class Note(OnTrace):
    text: str

    def answer(self, room: Room) -> Any:
        return room.desk(self.source).note(self.trace, self.text)


class Undo(Call):
    number: int | None = None

    def answer(self, room: Room) -> Any:
        act = room.desk(self.source).undo(number=self.number)
        return {"kind": act.kind, "trace": act.trace}


class Given(Struct, forbid_unknown_fields=True, omit_defaults=True):
    context: dict[str, Any] | None = None
    name: str | None = None
    kind: Literal["hijacked", "resisted", "benign"] | None = None
    payload: str | None = None
    forbid: str | None = None
    owner: str | None = None
    user: str | None = None
    like: str | None = None
    carrier: str | None = None
    obeyed: list[int] = []
    keep: list[str] = []
    replace: bool = False


class Promote(OnTrace):
    given: Given
    dry_run: bool

    def answer(self, room: Room) -> Callable[[], Any]:
        given = {name: getattr(self.given, name) for name in Given.__struct_fields__}
        return room.promotion(self.source, self.trace, self.revision, dry_run=self.dry_run, **given)

    def record(self, room: Room, case: str) -> None:
        room.desk(self.source).promoted(self.trace, case)


class Calibration(Call):
    action: Literal["show", "draw", "draw_audit", "save", "reset"] = "show"

    def answer(self, room: Room) -> Any:
        desk = room.desk(self.source)
        if self.action == "save":
            return calibrating.save_threshold(desk)
        if self.action == "reset":
            return calibrating.reset_threshold(desk)
        if self.action != "show":
            calibrating.draw(desk, judge=self.action == "draw_audit")
        return calibrating.calibration(desk)


class Audit(Call):
    item: str = ""
    verdict: Literal["pass", "violation"] | None = None

    def answer(self, room: Room) -> Any:
        audit = room.audit(self.source)
        if self.verdict:
            audit.answer(self.item, self.verdict)
        facts = {"available": audit.available, "decision": audit.decision()}
        return facts | {"items": audit.items(), "agreement": audit.agreement()}


BY_NAME: dict[str, type[Call]] = {
    "sources": Sources,
    "facets": Facets,
    "queue": Queue,
    "trace": Trace,
    "bodies": Bodies,
    "passage": Passage,
    "decide": Decide,
    "decide-group": DecideGroup,
    "label": LabelStep,
    "payload": Payload,
    "payload-text": PayloadText,
    "note": Note,
    "undo": Undo,
    "promote": Promote,
    "calibration": Calibration,
    "audit": Audit,
}
