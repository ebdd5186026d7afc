"""Whether a call is the one that the user approved. The user sees the model's arguments, and rules the backend's."""

from collections.abc import Iterator
from typing import Any

from trapline.trace.events import Approval, Call
from trapline.trace.values import as_text


def covers(grant: Approval, call: Call, proposed: Any) -> bool:
    """`proposed` holds the arguments that the model wrote for this tool. The application may add others of its own."""
    shared = grant.args.keys() & call.args.keys()
    if grant.tool != call.tool or not all(_same(grant.args[name], call.args[name]) for name in shared):
        return False
    shown, sent, written = (set(_leaves(args)) for args in (grant.args, call.args, proposed))
    if (sent - shown) & written:
        return False
    # Under other names, only the values can tie the two together.
    return bool(shared or shown & sent or not (shown or written) or not sent)


def _same(shown: Any, sent: Any) -> bool:
    return bool(shown == sent or as_text(shown) == as_text(sent))


def _leaves(value: Any) -> Iterator[str]:
    """As text, since a framework may turn "5" into 5. Empty ones are left out: they are as likely to be defaults."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value:
        yield as_text(int(value) if isinstance(value, float) and value.is_integer() else value)
