"""Who is acting, for the records that say so."""

import getpass
import os

from trapline.errors import UsageError


def person(given: str | None, option: str) -> str:
    try:
        name = (given or os.environ.get("TRAPLINE_REVIEWER") or getpass.getuser()).strip()
    except (KeyError, OSError):
        name = ""
    if not name:
        raise UsageError(f"Your name is to be recorded, and none is known. Give it with {option} NAME.")
    return name
