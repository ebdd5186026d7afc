"""The error that users see."""

from collections.abc import Iterable


class UsageError(Exception):
    """Bad input or usage. The message names the place and the remedy; the command line exits 2."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The remedy for a name that does not exist."""
    from difflib import get_close_matches

    names = list(known)
    if close := get_close_matches(wrong, names, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return "None is declared."
    return f"Use one of: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."


class Lacking(UsageError):
    """A trace does not hold all that is needed. `needs` has each argument that would supply it, with what to give."""

    def __init__(self, needs: dict[str, str]) -> None:
        super().__init__("\n".join(needs.values()))
        self.needs = needs
