"""Who is acting, for the records that say so."""

import getpass
import os
from contextlib import suppress

from trapline.errors import UsageError

_MAX_NAME = 100


def person(given: str | None, option: str = "--reviewer") -> str:
    name = os.environ.get("TRAPLINE_REVIEWER") if given is None else given
    if name is None:
        with suppress(OSError, KeyError):
            name = getpass.getuser()
    if not (name and name.strip() and name.isprintable() and len(name) <= _MAX_NAME):
        raise UsageError(f"This records who did it. Give your name with {option}, or in TRAPLINE_REVIEWER.")
    return name.strip()
