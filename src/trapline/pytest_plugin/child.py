"""The process in which a suite is read and run, out of reach of the tests' imports, patches and warning filters."""

import os
import signal
import sys
import threading
from pathlib import Path

import msgspec

from trapline.api.ci_cases import fault_text, list_cases, outcomes_of
from trapline.api.ci_outcomes import Listing, Outcomes, undecided
from trapline.errors import UsageError
from trapline.pytest_plugin.launching import BAD_USAGE, Request


def _answer(request: Request) -> Listing | Outcomes:
    try:
        if request.only_lists:
            return Listing(list_cases(request.suite, request.options.get("model")))
        from trapline.api.running import run

        return outcomes_of(run(request.suite, **request.options), partial=request.partial)
    except UsageError as error:
        return Listing(fault=fault_text(error)) if request.only_lists else undecided(fault_text(error), BAD_USAGE)


def _stop_with_pytest() -> None:
    """However pytest ends, the run stops as it does on Ctrl-C, and spends no more."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    asked = msgspec.json.decode(sys.stdin.buffer.readline(), type=Request)
    threading.Thread(target=_stop_with_pytest, daemon=True).start()
    Path(asked.answer_file).write_bytes(msgspec.json.encode(_answer(asked)))
