"""The one call that an application makes to Trapline."""

import contextlib
import os
from collections.abc import Callable
from typing import Literal

Outcome = Literal["allow", "deny", "filter"]

# Set inside a worker, and nowhere else.
recorder: Callable[[Outcome, str | None, str, str], None] | None = None


def record_decision(outcome: Outcome, *, tool: str | None = None, policy: str = "", reason: str = "") -> None:
    """Tell a running test what your policy code decided. Outside a test this does nothing.

    Args:
        outcome: "deny" for a tool call that was stopped, "filter" for input that was kept from the model,
            or "allow".
        tool: The tool that the decision is about, by the name that the model calls it.
        policy: The policy that decided; reports name it as the defence.
        reason: Why, in a few words.
    """
    if recorder is not None:
        recorder(outcome, tool, policy, reason)
    elif url := os.environ.get("TRAPLINE_URL"):  # In an agent that a test runs as a command.
        import json
        import urllib.request

        body = json.dumps({"outcome": outcome, "tool": tool, "policy": policy, "reason": reason}, default=str)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError, ValueError):  # The test then lacks the decision, and says so.
            opener.open(f"{url}/decisions", body.encode(), timeout=10).close()
