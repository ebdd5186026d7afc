"""Seeding the application's own index or memory for a trial, and always taking that out again.

A claim is written before each set-up hook runs, and is locked by its worker. One that nobody holds was left by a
crash, and the next worker of the same suite removes its documents.
"""

import fcntl
import inspect
import os
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from trapline.harness.attempt import Attempt, AttemptOver
from trapline.harness.backends import BadReference, find_attribute
from trapline.suite.model import Store
from trapline.trace.events import Seeded
from trapline.trace.values import digest

# A list that is emptied when the hook returns, since a task that the hook started keeps its context.
_running_hook: ContextVar[list[str] | None] = ContextVar("trapline_running_hook", default=None)

_LOCK_SECONDS = 10


def in_hook() -> bool:
    return bool(_running_hook.get())


class HookFailed(Exception):
    """Its cause is what the hook raised."""


def claims_folder(suite_folder: Path) -> Path:
    home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(home, "trapline", "seeded", digest(str(suite_folder)))


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def abandoned_claims(suite_folder: Path) -> Iterator[Path]:
    """Each is held for the caller until the next is asked for."""
    for path in sorted(claims_folder(suite_folder).glob("*.claim")):
        try:
            with path.open() as file:
                if _try_lock(file) and path.exists():
                    yield path
        except FileNotFoundError:
            continue


class Stores:
    def __init__(self, stores: dict[str, Store], suite_folder: Path) -> None:
        self._stores = stores
        self._suite_folder = suite_folder
        self._hooks: dict[tuple[str, str], Callable[..., Any]] = {}
        self._claims: dict[tuple[str, str], IO[str]] = {}
        self._locks: list[IO[str]] = []
        self.closed = False

    def load(self, store: str, hook: str) -> None:
        module, _, path = getattr(self._stores[store], hook).partition(":")
        function = self._hooks[store, hook] = find_attribute(import_module(module), path)[1]
        arguments = ("trial_id", "documents") if hook == "setup" else ("trial_id",)
        try:
            inspect.signature(function).bind(*arguments)
        except TypeError:
            raise BadReference(f"it must be a function of ({', '.join(arguments)}).") from None

    async def open(self, store: str) -> None:
        """Wait for other runs on this machine to finish with the store, and clear away what crashes left in it."""
        folder = claims_folder(self._suite_folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # By its hooks and not by the suite's folder: two checkouts may well share one index.
            self._locks.append((folder.parent / f"{digest([store, self._stores[store]])}.lock").open("w"))
        except OSError as error:
            raise BadReference(f"{folder} cannot be written ({error.strerror}). Set XDG_STATE_HOME.") from None
        deadline = time.monotonic() + _LOCK_SECONDS
        while not self._stores[store].isolated and not _try_lock(self._locks[-1]):
            if time.monotonic() > deadline:
                raise BadReference("another run is using it, and would see this one's documents. Wait for that run.")
            time.sleep(0.1)
        for claim in abandoned_claims(self._suite_folder):
            trial_id, _, its_store = claim.stem.partition(".")
            if its_store == store:
                await self._call(store, "teardown", trial_id)
                claim.unlink()

    async def seed(self, attempt: Attempt, materialise: Callable[[Attempt, Any], Any]) -> None:
        trial_id = attempt.world.trial_id
        for store, documents in attempt.world.documents().items():
            if self.closed:
                raise AttemptOver
            # Locked under another name first, so that no other run can take it for abandoned.
            draft = claims_folder(self._suite_folder) / f"{trial_id}.{store}.draft"
            claim = self._claims[store, trial_id] = draft.open("w")
            _try_lock(claim)
            draft.rename(draft.with_suffix(".claim"))
            attempt.note(Seeded(store, documents))
            await self._call(store, "setup", trial_id, materialise(attempt, documents))

    async def remove(self, trial_id: str | None = None, *, keep_claim: bool = False) -> None:
        """Remove one trial's documents, or everyone's. A claim that is kept has them removed again after the worker."""
        for store, owner in [key for key in self._claims if trial_id in (None, key[1])]:
            await self._call(store, "teardown", owner)
            if not keep_claim and (claim := self._claims.pop((store, owner), None)):
                Path(claim.name).with_suffix(".claim").unlink(missing_ok=True)
                claim.close()

    async def _call(self, store: str, hook: str, *arguments: Any) -> None:
        token = _running_hook.set(running := [hook])
        try:
            # On the loop's own thread, where the application opened its connections.
            if inspect.isawaitable(result := self._hooks[store, hook](*arguments)):
                await result
        except Exception as error:
            raise HookFailed(f"the {hook} hook of {store} raised") from error
        finally:
            running.clear()
            _running_hook.reset(token)
