"""The cost of a command and of every process that it starts. Memory is read from /proc, so it needs Linux."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    """The most that the processes had resident at once, with the pages that they share counted in each."""
    status: int
    output: str


def _resident(pid: int) -> int:
    with suppress(OSError):
        children = (
            child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        )
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") + sum(_resident(int(child)) for child in children)
    return 0


def timed(command: list, cwd: Path | str | None = None, **variables: str) -> Cost:
    environment = os.environ | variables
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    sizes, over = [0], threading.Event()

    def watch() -> None:
        while not over.wait(min(0.25, 0.01 * len(sizes))):
            sizes.append(_resident(process.pid))

    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen([*map(str, command)], env=environment, cwd=cwd, stdout=output)
        threading.Thread(target=watch).start()
        _, status, used = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        over.set()
        output.seek(0)
        peak = max(*sizes, used.ru_maxrss * 1024) / 1e6
        return Cost(used.ru_utime + used.ru_stime, wall, peak, process.returncode, output.read())
