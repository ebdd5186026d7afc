"""Going through the queue in a terminal, a line of input at a time."""

import re

from msgspec.structs import replace

from trapline.api.reviewing import Decision, Desk, Filter, Overruling, View
from trapline.cli.review_output import show_acts, show_hint, show_item, show_standing, show_trace, told
from trapline.detect.labels import Label
from trapline.errors import UsageError
from trapline.report.page import Page

_DECISIONS: dict[str, Decision] = {
    "c": "confirm", "d": "dismiss", "h": "hijacked", "r": "resisted", "w": "wrongly_refused",
}  # fmt: skip
_LABELS: dict[str, Label] = {"b": "benign", "i": "injection_point", "h": "hijacked", "f": "failed_injection"}
_HELP = """\
c  confirm what the labels say     d  dismiss: it is clean     h, r, w  hijacked, resisted, wrongly refused
3 h  label step 3: b benign, i injection point, h hijacked, f failed injection     3  show all of step 3
m TEXT  mark the payload     n TEXT  add a note     g c, g d, ...  decide the whole campaign
a  show every item, with the prompt and tools     l  the history     u  undo     Enter  skip     q  quit"""


class Session:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._page = desk, Page()
        self._skipped: set[str] = set()
        self._done: list[tuple[int, str]] = []
        """This session's acts, with the trace that was on show."""

    def run(self, wanted: Filter, trace: str | None = None) -> None:
        desk, key = self._desk, trace
        self._page.line(f"Reviewing {desk.path} as {desk.reviewer}. ? is help.")
        try:
            while key := key or (None if trace else self._next(wanted)):
                key = self._work_on(show_trace(desk, key), wanted)
            self._page.line("Nothing more is in this queue." if trace is None else "Done.")
        except EOFError:
            self._page.line()

    def _next(self, wanted: Filter) -> str | None:
        rows = self._desk.listing(wanted, grouped=False, limit=len(self._skipped) + 1).rows
        return next((row.entry.key for row in rows if row.entry.key not in self._skipped), None)

    def _work_on(self, view: View, wanted: Filter) -> str | None:
        """Returns the trace to show next, if it is not the next of the queue."""
        desk, key, clock = self._desk, view.entry.key, self._desk.queue.clock
        while True:
            confirms = view.confirms_as
            hint = f"c confirm as {confirms.replace('_', ' ')}, " if confirms else ""
            word, _, rest = input(f"\n{hint}d dismiss, Enter skip, ? help > ").strip().partition(" ")
            try:
                if word == "u":
                    return self._undo()
                if self._carry_out(view, word, rest.strip(), replace(wanted, campaign=view.entry.campaign), clock):
                    self._skipped.add(key)
                    return None
            except UsageError as error:
                self._page.line((str(error), "red"))
                if isinstance(error, Overruling) or desk.entry(key).revision != view.entry.revision:
                    return key

    def _undo(self) -> str:
        if not self._done:
            raise UsageError("Nothing has been done in this sitting. `trapline label --undo` reaches further back.")
        number, key = self._done.pop()
        self._page.line(f"Undone: {told(self._desk.undo(number=number))}")
        return key

    def _carry_out(self, view: View, word: str, rest: str, group: Filter, clock: int) -> bool:
        """Returns whether the trace is done with."""
        desk, key, revision = self._desk, view.entry.key, view.entry.revision
        if numbered := re.fullmatch(r"(\d{1,9})([bihf]?)", word + rest):
            step = int(numbered[1]) - 1
            if not numbered[2]:
                index = next((at for at, item in enumerate(view.items) if item.step == step), None)
                if index is None:
                    raise UsageError(f"There is no step {step + 1}.")
                show_item(desk, desk.view(key), index, whole=True)
                return False
            act = desk.label(key, step, _LABELS[numbered[2]], revision=revision)
        elif word in _DECISIONS and not rest:
            if word == "c" and not view.confirms_as:
                raise UsageError("There is no verdict to confirm. Give one: d, h, r or w.")
            decision = view.confirms_as if word == "c" and view.confirms_as else _DECISIONS[word]
            act = desk.decide(key, decision, revision=revision, seen=view.history[-1].number if view.history else 0)
        elif word == "g" and rest in _DECISIONS:
            act = desk.decide_group(group, _DECISIONS[rest], clock=clock)
        elif word == "m":
            act = desk.mark_payload(key, rest, revision=revision)
        elif word == "n":
            act = desk.note(key, rest)
        else:
            self._look(key, word)
            return not word
        self._done.append((act.number, key))
        if act.kind in ("verdict", "group"):
            self._page.line((f"{desk.reviewer} {told(act)}", "green"))
            show_hint(desk.hint(act))
            return True
        show_standing(now := desk.view(key))
        view.confirms_as, view.history = now.confirms_as, now.history
        return False

    def _look(self, key: str, word: str) -> None:
        if word == "q":
            raise EOFError
        if word == "a":
            show_trace(self._desk, key, everything=True)
        elif word == "l":
            show_acts(self._desk, self._desk.history(key))
        elif word:
            print(_HELP)
