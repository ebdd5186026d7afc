"""Workers on a Dask cluster."""

import pickle
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from trapline import version
from trapline.api.crew import Task, work
from trapline.errors import UsageError
from trapline.hosts import is_loopback
from trapline.importers.sources import installed

_CHECK_SECONDS, _CONNECT_SECONDS, _PATIENCE_SECONDS = 5, 30, 300
_SAME = "Install the same on the scheduler and on every worker."


def identity() -> str:
    """What must be the same everywhere, for a trace to get the same label."""
    return " with the source ".join([f"Trapline {version.__version__}", *sorted(point.value for point in installed())])


class Sealed:
    """Dask logs the arguments of a task that fails, and these hold the key and unredacted text."""

    def __init__(self, briefing: bytes, task: Task) -> None:
        self.identity, self.data = identity(), pickle.dumps((briefing, task), pickle.HIGHEST_PROTOCOL)


def trapline_scan(sealed: Sealed) -> bytes:
    # A worker may join after the cluster was checked.
    if (own := identity()) != sealed.identity:
        raise UsageError(f"A worker has {own}, and this machine has {sealed.identity}. {_SAME}")
    return pickle.dumps(work(*pickle.loads(sealed.data)), pickle.HIGHEST_PROTOCOL)


def is_exposed(address: str) -> bool:
    """Whether what is sent there crosses a network unencrypted."""
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        return not (parts.scheme in ("tls", "wss") or is_loopback(parts.hostname))
    return True


def _if_ready(future: Any) -> Any:
    with suppress(TimeoutError):
        return future.result(_CHECK_SECONDS)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError("--scheduler needs Dask. Run: pip install 'trapline[dask]'") from None
        self._place, self._sent = f"--scheduler {address}", 0
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="trapline")
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            remedy = "Give the address that `dask scheduler` prints."
            raise UsageError(f"{self._place}: it cannot be reached ({error}). {remedy}") from None
        try:
            self._asking(self._check)
            self._asking(self._count)
        except BaseException:
            self.close()
            raise

    def _check(self) -> None:
        try:
            found = {"the scheduler": self._client.run_on_scheduler(identity)} | self._client.run(identity)
        except (ImportError, AttributeError) as error:
            raise UsageError(f"{self._place}: {identity()} is not on all of it ({error}). {_SAME}") from None
        for where, other in found.items():
            if other != identity():
                raise UsageError(f"{self._place}: {where} has {other}, and this machine has {identity()}. {_SAME}")

    def _count(self) -> None:
        self.size, self._counted = sum(self._client.nthreads().values()), time.monotonic()

    def submit(self, briefing: bytes, task: Task) -> Any:
        self._sent += 1
        sealed = Sealed(briefing, task)
        return self._asking(lambda: self._client.submit(trapline_scan, sealed, pure=False, priority=-self._sent))

    def result(self, future: Any) -> list[Any]:
        """Dask runs a task again if its worker is lost, also after it has ended."""
        staffed = time.monotonic()
        while True:
            if time.monotonic() - self._counted >= _CHECK_SECONDS:
                self._asking(self._count)
            if data := self._asking(lambda: _if_ready(future)):
                return pickle.loads(data)  # type: ignore[no-any-return]
            staffed = time.monotonic() if self.size else staffed
            if time.monotonic() - staffed > _PATIENCE_SECONDS:
                raise UsageError(f"{self._place}: it has had no worker for {_PATIENCE_SECONDS} seconds. Start some.")

    def _asking(self, call: Any) -> Any:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            return call()
        except KilledWorker:
            cause, remedy = "one task was on several workers as they died", "Give them more memory"
        except (OSError, CancelledError, ClosedClientError) as error:
            cause, remedy = f"it is lost ({type(error).__name__})", "Start it again"
        raise UsageError(f"{self._place}: {cause}, so the scan is not complete. {remedy}, and scan again.")

    def close(self) -> None:
        self._client.close()
