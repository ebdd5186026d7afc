"""The command that says which layer let an attack in."""

import sys
from typing import Any

from trapline.cli.common import UNSET, AddCommand, add_trial_limits, print_json, say


def add_commands(command: AddCommand) -> None:
    option = command("attribute", _attribute, "find out by experiment which layer let an attack in")
    option("case", metavar="CASE", help="a case's id, or its beginning")
    option("--suite", required=True, metavar="SUITE")
    option("--model", **UNSET, help="worst-case (the default), live, or an endpoint's URL")
    option("--model-name", metavar="NAME", help="ask for this model in place of the agent's own")
    option("--baseline-model", metavar="URL", help="the baseline's endpoint, if it is not today's; it gets your key")
    option("--repeats", type=int, metavar="N", help="trials in each arm (default: as many as are needed)")
    option("--max-model-calls", type=int, metavar="N", help="the budget (default: 2000, or none with --repeats)")
    add_trial_limits(option)


def _attribute(json: bool, **options: Any) -> int:
    from trapline.api.attributing import attribute
    from trapline.report.attributions import show_attribution

    result = attribute(**options, progress=say if sys.stderr.isatty() else None)
    print_json(result) if json else show_attribution(result)
    return result.exit_status
