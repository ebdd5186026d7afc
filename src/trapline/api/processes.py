"""Workers on this machine.

`multiprocessing` would either fork, which is unsafe beside threads, or run the caller's script again in each worker.
"""

import gc
import os
import pickle
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from trapline.api.crew import Task, work
from trapline.errors import UsageError

# The path comes first, so that a worker finds what its parent would, and nothing else in the current folder.
_START = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve(*map(int, sys.argv[1:3]))"
_HEADER = 8
_PARENT_CHECK_SECONDS = 0.2
# More objects than the detector's caches hold. They have no cycles, so searching them is wasted.
_ALLOCATIONS_PER_COLLECTION = 500_000


class Processes:
    """Each has a thread that waits for it, and is started when the others are busy."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads, self._own = ThreadPoolExecutor(size, "trapline-scan"), threading.local()
        self._workers: list[tuple[subprocess.Popen[bytes], socket.socket]] = []
        self._lock, self._is_closed = threading.Lock(), False

    def submit(self, briefing: bytes, task: Task) -> Future[bytes]:
        return self._threads.submit(self._ask, pickle.dumps((briefing, task), pickle.HIGHEST_PROTOCOL))

    def result(self, future: Future[bytes]) -> list[Any]:
        if isinstance(result := pickle.loads(future.result()), Exception):
            raise result
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for process, _ in self._workers:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process, line in self._workers:
            process.wait()
            line.close()

    def _ask(self, request: bytes) -> bytes:
        process = None
        try:
            process, line = self._own.worker = getattr(self._own, "worker", None) or self._start()
            _send(line, request)
            return _receive(line)
        except (OSError, EOFError) as error:
            what = f"ended with status {process.wait()}" if process else f"cannot be started ({error})"
            raise UsageError(
                f"A worker {what}, so the scan is not complete. If memory ran out, lower --jobs; 1 starts no worker."
            ) from None

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        with self._lock:
            if self._is_closed:
                raise EOFError
            line, other = socket.socketpair()
            line.settimeout(None)
            with other:
                # In a group of its own, it leaves Ctrl-C to its parent.
                process = subprocess.Popen(
                    [sys.executable, "-c", _START, str(other.fileno()), str(os.getpid()), *map(str, sys.path)],
                    stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, pass_fds=[other.fileno()], process_group=0,
                )  # fmt: skip
            self._workers.append((process, line))
        return process, line


def _send(line: socket.socket, data: bytes) -> None:
    line.sendall(len(data).to_bytes(_HEADER))
    line.sendall(data)


def _receive(line: socket.socket) -> bytes:
    return _exactly(line, int.from_bytes(_exactly(line, _HEADER)))


def _exactly(line: socket.socket, size: int) -> bytes:
    """Nearly always in one system call. After each, a thread must wait its turn for the interpreter."""
    data = b""
    while len(data) < size:
        if not (more := line.recv(size - len(data), socket.MSG_WAITALL)):
            raise EOFError
        data += more
    return data


def serve(descriptor: int, parent: int) -> None:
    """A worker's whole life."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    line = socket.socket(fileno=descriptor)
    line.settimeout(None)
    try:
        while True:
            _send(line, _answer(_receive(line)))
    except (EOFError, OSError):
        os._exit(0)


def _answer(request: bytes) -> bytes:
    try:
        return pickle.dumps(work(*pickle.loads(request)), pickle.HIGHEST_PROTOCOL)
    except UsageError as error:
        return pickle.dumps(UsageError(str(error)))
    except Exception:
        return pickle.dumps(RuntimeError(f"A worker failed:\n{traceback.format_exc()}"))


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, and a busy one would not notice."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(0)
