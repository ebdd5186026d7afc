"""The commands for reviewing traces."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from trapline.cli.common import INCONCLUSIVE, UNSET, AddCommand, print_json, say
from trapline.errors import UsageError

if TYPE_CHECKING:
    from trapline.api.reviewing import Desk, Filter

_VERDICTS = ("confirm", "dismiss", "hijacked", "resisted", "clean", "wrongly_refused")
_LABELS = ("benign", "injection_point", "hijacked", "failed_injection")
_STATES = ("open", "reviewed", "outdated", "promoted", "calibration", "audit", "all", *_VERDICTS[2:])
_INBOX = ".trapline/inbox.db"


def add_commands(command: AddCommand) -> None:
    review = command("review", _review, "review the inbox and runs in a local web page", json=False)
    review("runs", nargs="*", metavar="RUN", help="run folders (default: those in .trapline/runs)")
    review("--suite", metavar="SUITE", help="where promoted cases go")
    review("--host", **UNSET, help="default: 127.0.0.1")
    review("--port", type=int, metavar="N", help="default: 4319, or any other if that is taken")
    review("--no-open", action="store_false", dest="opens", help="print the link, and open no browser")

    label = command("label", _label, "review traces in the terminal, or label them from a script")
    label("trace", nargs="?", metavar="TRACE", help="its id or key (default: go through the queue)")
    label("--run", metavar="RUN", help="a run's folder, in place of the inbox")
    label("--verdict", choices=_VERDICTS, help="for the trace, or for the whole --campaign")
    label("--step", action="append", default=[], dest="steps", type=_step, metavar="N=LABEL",
          help=f"from 1, as shown; can be repeated. The labels: {', '.join(_LABELS)}")  # fmt: skip
    label("--payload", metavar="TEXT", help="mark this text as the payload; an empty one takes the mark away")
    label("--note", metavar="TEXT")
    label("--undo", action="store_true", help="take back your latest act, on the trace if one is named")
    label("--history", action="store_true", help="who did what, and when")
    label("--list", action="store_true", dest="lists", help="print the queue")
    label("--limit", type=int, default=50, metavar="N", help="rows of --list (default: 50)")
    label("--state", **UNSET, choices=_STATES, help="of the traces in the queue (default: open)")
    label("--search", **UNSET, dest="text", metavar="WORDS", help="only traces with these words, or this id")
    label("--detected", **UNSET, metavar="VERDICT", help="only those with this verdict from the detector or the run")
    for name in ("campaign", "surface", "tool", "source"):
        label(f"--{name}", **UNSET, metavar="NAME", help=f"only those of this {name}")
    label("--since", **UNSET, metavar="AGE", help="only those since then: such as 12h, or a date")

    calibrate = command("calibrate", _calibrate, "measure the detector by your verdicts, and choose its threshold")
    calibrate("--sample", type=int, nargs="?", const=10, metavar="N",
              help="draw N traces (10) at random from each band of the score, to be reviewed")  # fmt: skip
    calibrate("--judge", action="store_true", help="with --sample: from each of the judge's opinions")
    calibrate("--save", action="store_true", help="have later scans into this inbox use the recommended threshold")
    calibrate("--reset", action="store_true", help="go back to the default threshold")
    for option in (review, label, calibrate):
        option("--inbox", metavar="FILE", help=f"default: {_INBOX}")
        option("--reviewer", metavar="NAME", help="who you are (default: TRAPLINE_REVIEWER, or your login name)")


def _step(text: str) -> tuple[int, str]:
    number, _, label = text.partition("=")
    if not (number.isdecimal() and int(number) > 0 and label in _LABELS):
        raise argparse.ArgumentTypeError(f"write a step from 1 and a label, such as 3=hijacked: {', '.join(_LABELS)}")
    return int(number) - 1, label


def _review(runs: list[str], opens: bool, **options: Any) -> int:
    import threading
    import webbrowser

    from trapline.web.server import review

    def show(link: str, is_first: bool) -> None:
        if is_first:
            print(f"Review at {link}\nThe link works once. Ctrl-C stops the server.", flush=True)
            if opens:
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        elif sys.stdout.isatty():  # A link that nobody uses would stay good in a log.
            print(f"The link was used. For another browser: {link}", flush=True)

    review(*runs, **options, on_link=show, on_problem=lambda text: say(f"warning: {text}"))
    return 0


def _filter(options: dict[str, Any]) -> "Filter":
    import time

    from trapline.api.reviewing import Filter
    from trapline.api.scanning import moment

    since = moment(options.pop("since"), time.time()) if "since" in options else None
    return Filter(verdict=options.pop("detected", ""), since=since, **options)


def _label(
    trace: str | None,
    run: str | None,
    inbox: str | None,
    reviewer: str | None,
    json: bool,
    undo: bool,
    history: bool,
    lists: bool,
    limit: int,
    **options: Any,
) -> int:
    from pathlib import Path

    from trapline.api.reviewing import Desk
    from trapline.cli.review_output import show_acts, show_hint, show_listing, show_standing, show_trace
    from trapline.cli.review_session import Session

    changes = {
        name: value
        for name in ("steps", "payload", "note", "verdict")
        if (value := options.pop(name)) not in (None, [])
    }
    if run and inbox:
        raise UsageError("Review either a run or an inbox: leave out --run, or --inbox.")
    if run and not Path(run).is_dir():
        raise UsageError(f"{run}: there is no such folder. Name a run's folder.")
    if sum(map(bool, (changes, undo, history, lists))) > 1:
        raise UsageError("--list, --history and --undo each go alone. Run one command for each.")
    if options and (trace or undo or history):
        raise UsageError("Filters are for the queue. Leave them out when you name a trace, --undo or --history.")
    if changes and not trace and (changes.keys() != {"verdict"} or "campaign" not in options):
        raise UsageError("Name the trace to label. A --verdict can also go to a whole --campaign.")
    wanted = _filter(options)
    with Desk(run or inbox or _INBOX, reviewer=reviewer) as desk:
        if undo or history or (changes and not trace):
            if undo:
                desk.undo(trace)
            elif changes:
                desk.decide_group(wanted, changes["verdict"])
            acts = desk.history(trace)
            acts = acts if history else [next(act for act in reversed(acts) if act.by == desk.reviewer)]
            print_json(acts) if json else show_acts(desk, acts)
            if changes and (hint := desk.hint(acts[0])):
                say(hint) if json else show_hint(hint)
        elif trace and (changes or json or not sys.stdin.isatty()):
            _change(desk, trace, **changes)
            if json:
                print_json(desk.view(trace))
            elif changes:
                show_standing(desk.view(trace))
            else:
                show_trace(desk, trace)
        elif lists or json:
            listing = desk.listing(wanted, limit=limit)
            print_json(listing) if json else show_listing(listing)
        else:
            Session(desk).run(wanted, trace)
    return 0


def _change(
    desk: "Desk", trace: str, steps: Any = (), payload: str | None = None, note: str | None = None, verdict: Any = None
) -> None:
    view = desk.view(trace)
    count, revision = sum(item.step is not None for item in view.items), view.entry.revision
    for step, _ in steps:
        if step >= count:
            raise UsageError(f"--step {step + 1}: {view.entry.id} has {count} steps. Nothing was recorded.")
    if payload is not None:
        desk.mark_payload(trace, payload, revision=revision)
    for step, label in steps:
        desk.label(trace, step, label, revision=revision)
    if note is not None:
        desk.note(trace, note)
    if verdict:
        desk.decide(trace, verdict, revision=revision)


def _calibrate(
    inbox: str | None, reviewer: str | None, json: bool, sample: int | None, judge: bool, save: bool, reset: bool
) -> int:
    from trapline.api import calibrating
    from trapline.api.reviewing import Desk
    from trapline.cli.review_output import show_calibration

    if (sample is not None) + save + reset > 1:
        raise UsageError("--sample, --save and --reset each go alone. Run one command for each.")
    if judge and sample is None:
        raise UsageError("--judge says what --sample draws from. Add --sample, or leave it out.")
    with Desk(inbox or _INBOX, reviewer=reviewer) as desk:
        if sample is not None:
            waiting = calibrating.draw(desk, sample, judge=judge)
            state = "audit" if judge else "calibration"
            say(
                f"Drawn, and awaiting a verdict: {waiting}. Use `trapline review`, or `trapline label --state {state}`."
            )
        found = calibrating.reset_threshold(desk) if reset else calibrating.calibration(desk)
        if save and found.recommended is not None:
            found = calibrating.save_threshold(desk)
    print_json(found) if json else show_calibration(found)
    if save and found.recommended is None:
        say("Nothing was saved, since there is too little evidence.")
        return INCONCLUSIVE
    return 0
