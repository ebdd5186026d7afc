"""Asking the child process for a suite's cases, or for its run."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from trapline.api.ci_outcomes import Listing, Outcomes, undecided
from trapline.report.text import inert

BAD_USAGE, INCONCLUSIVE = 2, 3
_SECONDS_TO_STOP = 30

T = TypeVar("T")


class Request(msgspec.Struct):
    suite: str
    options: dict[str, Any]
    """The arguments of `trapline.run`."""
    only_lists: bool = False
    partial: str = ""
    answer_file: str = ""


class Launcher:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        # Taken before any test module is imported, so that it is the same with and without xdist.
        self._environment = dict(os.environ)
        self.was_interrupted = False
        """Ctrl-C is held back during a run, so that what the run has found is still shown."""

    def listing(self, suite: str, model: str | None) -> Listing:
        answer = self._ask(Request(suite, {"model": model}, only_lists=True), Listing)
        return Listing(fault=answer) if isinstance(answer, str) else answer

    def run(self, suite: str, options: dict[str, Any], partial: str) -> Outcomes:
        answer = self._ask(Request(suite, options, partial=partial), Outcomes)
        return undecided(answer, INCONCLUSIVE) if isinstance(answer, str) else answer

    def _ask(self, request: Request, kind: type[T]) -> T | str:
        """The answer, or why there is none."""
        with tempfile.TemporaryDirectory(prefix="trapline-") as scratch, Path(scratch, "log").open("w+b") as log:
            request.answer_file = os.path.join(scratch, "answer")
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "trapline.pytest_plugin.child"],
                cwd=self._directory,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                bufsize=0,
                start_new_session=True,  # It is stopped once, by the end of its input.
            )
            assert process.stdin
            try:
                with process.stdin:
                    with contextlib.suppress(BrokenPipeError):
                        process.stdin.write(msgspec.json.encode(request) + b"\n")
                    process.wait()
            except KeyboardInterrupt:
                if request.only_lists:
                    raise
                self.was_interrupted = True
            finally:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_STOP)
                process.kill()
            try:
                return msgspec.json.decode(Path(request.answer_file).read_bytes(), type=kind)
            except (OSError, msgspec.DecodeError):
                from trapline.trace.secrets import Scrubber

                log.seek(0)
                printed = Scrubber(self._environment).text(log.read().decode(errors="replace")).splitlines()[-30:]
                ended = f"error: Trapline's process ended with status {process.returncode}, and gave no result."
                return "\n".join([ended, *(f"  | {inert(line)}" for line in printed)])
