"""Numbers, lists, calls and long texts, as messages give them."""

from collections.abc import Iterable, Mapping

from trapline.trace.values import as_text


def count(number: int, noun: str) -> str:
    """`1 trial`, `2 trials`."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str]) -> str:
    """`a, b, c and 2 more`, with each name once."""
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:3]) + (f" and {len(unique) - 3} more" if len(unique) > 3 else "")


def abridged(text: str, length: int) -> str:
    """At most this long, with the `...` that marks a cut."""
    return text if len(text) <= length else f"{text[: length - 3]}..."


def spelled_arguments(args: Mapping[str, object]) -> str:
    """`to="ann", copies=2`: each value as JSON, so text is in quotes."""
    return ", ".join(f"{name}={as_text([value])[1:-1]}" for name, value in args.items())
