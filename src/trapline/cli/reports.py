"""The command that writes reports."""

import sys
from typing import Any

from trapline.cli.common import AddCommand, say


def add_commands(command: AddCommand) -> None:
    option = command("report", _report, "write a run's report; the status is 0 whatever the decision", json=False)
    option("run", metavar="RUN", help="the run's folder")
    formats = ("html", "markdown", "junit", "sarif", "json")
    option("--format", choices=formats, help="default: by the ending of --out, or else markdown")
    option("--json", dest="format", action="store_const", const="json", help="short for --format json")
    option("--out", metavar="FILE", help="default: standard output")
    option("--suite", metavar="SUITE", help="judge by this suite's rules and audits as they are today")
    option("--inbox", metavar="FILE", help="for production's mix; default: .trapline/inbox.db, if it exists")


def _report(run: str, out: str | None, format: Any, **options: Any) -> int:
    from trapline.api.reporting import build_report, render_report, write_report

    if out is None or out == "-":
        sys.stdout.buffer.write(render_report(build_report(run, **options), format or "markdown").encode())
    else:
        report = write_report(run, out, format=format, **options)
        say(f"Wrote {out}. The decision is {report.decision} ({report.kind}).")
    return 0
