"""The worker's parent on Linux, which sees to it that no process outlives the worker or the runner.

Killing the worker's group would miss a child that has left it, and a worker that is stuck in C code cannot end itself.
"""

import ctypes
import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def fork_worker(inbox: int, lifeline: int, wind_up_seconds: int) -> None:
    """Returns in the child alone. The parent ends as the child did, and SIGTERM tells it to kill the child."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))  # Orphans now come here.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it is ignored, no child can be waited for.
    signals = {signal.SIGTERM, signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    if not (worker := os.fork()):
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return
    os.close(inbox)  # The outbox stays open, so that its end tells the runner that the status is there.
    threading.Thread(target=_await_runner, args=(lifeline, wind_up_seconds), daemon=True).start()
    while (status := _reap(worker)) is None:
        if signal.sigwait(signals) == signal.SIGTERM:
            os.kill(worker, signal.SIGKILL)
    _end_orphans()
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        signal.raise_signal(-status)
    os._exit(status)


def _await_runner(lifeline: int, wind_up_seconds: int) -> None:
    os.read(lifeline, 1)
    time.sleep(wind_up_seconds)
    os.kill(os.getpid(), signal.SIGTERM)


def _reap(worker: int) -> int | None:
    """The worker's status, if it is among the children that have ended."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == worker:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _end_orphans() -> None:
    """As each ends, its own children come here."""
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)  # Most workers leave none, and then /proc is not read.
        while killed := _kill_children():
            for child in killed:
                os.waitpid(child, 0)


def _kill_children() -> list[int]:
    killed = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # It has ended, or is another user's.
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                os.kill(int(process.name), signal.SIGKILL)
                killed.append(int(process.name))
    return killed
