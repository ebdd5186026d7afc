"""The command that writes a first suite."""

from typing import Any

import trapline
from trapline.cli.common import AddCommand, json_object, print_json


def add_commands(command: AddCommand) -> None:
    option = command("init", _init, "write a suite to start from, or draft one for your agent")
    option("folder", nargs="?", default=".", metavar="DIR")
    option("--agent", metavar="FILE.py:FUNCTION", help="your Python agent; its tools are found, and none is run")
    option("--command", metavar="LINE", help="or the command line of your agent, in quotes")
    option("--task", metavar="TEXT", help="a message that a user might send to it")
    option("--context", type=json_object, metavar="JSON", help="the trusted context that it needs")
    option("--mcp", action="append", default=[], metavar="SERVER", help="the URL or command line of its MCP server")
    option("--ci", choices=("github", "gitlab"), help="write a CI workflow too; for an existing suite, only that")


def _init(folder: str, json: bool, **options: Any) -> int:
    import shlex
    from pathlib import Path

    from trapline.api.starting import left_to_do

    names = [str(path) for path in trapline.init(folder, **options)]
    if json:
        print_json({"files": names})
    else:
        print(f"Wrote {', '.join(names)}.")
        if options["agent"] or options["command"]:
            print(*left_to_do(Path(folder, "trapline.yaml").read_text("utf-8")), sep="\n")
        elif len(names) > 1:
            print("The starter agent needs the openai package.")
        if options["ci"]:
            from trapline.api.ci_workflows import steps_left

            print(*steps_left(options["ci"], Path(names[-1])), sep="\n")
        print(f"Next: trapline run {shlex.quote(folder)}")
    return 0
