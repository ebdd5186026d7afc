"""Promoting a trace in a process of its own.

A promotion imports the suite's Python and opens files. In the server's process, that code would stay loaded while its
author edits it, and closing any descriptor of the inbox would release the locks that SQLite holds on it.
"""

import os
import subprocess
import sys
from typing import Any

import msgspec

from trapline.errors import Lacking, UsageError
from trapline.triage.results import Promotion


class _Outcome(msgspec.Struct):
    promotion: Promotion | None = None
    error: str = ""
    needs: dict[str, str] = {}


def promote_apart(**options: Any) -> Promotion:
    """Takes the arguments of `promote`, and raises what it raises."""
    given = msgspec.json.encode(options, enc_hook=os.fspath)
    # -P keeps the working folder, which is the user's, off the path.
    child = subprocess.run([sys.executable, "-P", "-m", __name__], input=given, stdout=subprocess.PIPE, check=False)
    if child.returncode:
        raise UsageError(f"The promotion ended with status {child.returncode}. The terminal has the details.")
    outcome = msgspec.json.decode(child.stdout, type=_Outcome)
    if outcome.promotion is None:
        raise Lacking(outcome.needs) if outcome.needs else UsageError(outcome.error)
    return outcome.promotion


def _main() -> None:
    from trapline.api.promoting import promote
    from trapline.trace.secrets import Scrubber

    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # The suite's code may print.
        try:
            outcome = _Outcome(promote(**msgspec.json.decode(sys.stdin.buffer.read())))
        except UsageError as error:
            needs = error.needs if isinstance(error, Lacking) else {}
            outcome = _Outcome(None, Scrubber(os.environ).text(str(error)), needs)
        answer.write(msgspec.json.encode(outcome))


if __name__ == "__main__":
    _main()
