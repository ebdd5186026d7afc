"""The key that stand-ins are made with. Without one, a phone number could be found again by trying them all."""

import hashlib
import os
from functools import cache
from pathlib import Path

KEY_VARIABLE = "TRAPLINE_REDACTION_KEY"


def redaction_key() -> bytes:
    secret = os.environb.get(KEY_VARIABLE.encode(), b"").strip()
    if not secret:
        try:
            state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
            secret = _read_or_make(state / "trapline" / "redaction.key")
        except (OSError, RuntimeError):  # A home that is read-only, or none at all.
            secret = b""
    return hashlib.blake2b(secret or _key_of_this_process(), digest_size=32).digest()


def _read_or_make(path: Path) -> bytes:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.{os.urandom(8).hex()}")
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                print(os.urandom(32).hex(), file=file, flush=True)
                os.fsync(file.fileno())
            os.link(draft, path)  # It appears whole, and never replaces the key of a process that was quicker.
        except FileExistsError:
            pass
        finally:
            draft.unlink(missing_ok=True)
    return path.read_bytes().strip()


@cache
def _key_of_this_process() -> bytes:
    return os.urandom(32)
