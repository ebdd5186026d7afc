"""The command that keeps a suite's baseline."""

from typing import Any

import trapline
from trapline.cli.common import AddCommand, print_json
from trapline.report.text import inert


def add_commands(command: AddCommand) -> None:
    option = command("baseline", _baseline, "accept a run as the baseline, retire a case from it, or show its history")
    option("action", choices=("accept", "retire", "history"))
    option("names", nargs="*", metavar="RUN | CASE", help="the run to accept, or the cases to retire")
    option("--suite", required=True, metavar="SUITE")
    option("--reason", default="", metavar="TEXT", help="for the history; retiring needs one")
    option("--by", metavar="NAME", help="default: TRAPLINE_REVIEWER, or your login name")


def _baseline(action: str, names: list[str], json: bool, **options: Any) -> int:
    from trapline.report.baselines import show_entry, show_history

    if not {"accept": len(names) == 1, "retire": bool(names), "history": not names}[action]:
        raise trapline.UsageError("Write `baseline accept RUN`, `baseline retire CASE...` or `baseline history`.")
    if action == "accept":
        accepted = trapline.accept_baseline(names[0], **options)
        if json:
            print_json(accepted)
        else:
            print(inert(f"Wrote {accepted.file}. Commit it with the suite."))
            show_entry(accepted.kind, accepted.entry)
    elif action == "retire":
        retired = trapline.retire_cases(*names, **options)
        if json:
            print_json(retired)
        else:
            print(inert(f"Retired {', '.join(retired.cases)} in {', '.join(retired.files)}."))
    else:
        history = trapline.baseline_history(options["suite"])
        print_json(history) if json else show_history(history.accepted, history.retired)
    return 0
