"""Each provider's wire format, to and from events."""

import time
from collections.abc import Mapping
from urllib.parse import urlsplit, urlunsplit

from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.openai_chat import OpenAIChat
from trapline.protocols.openai_responses import OpenAIResponses
from trapline.protocols.wire import Wire

__all__ = ["WIRES", "AnthropicMessages", "OpenAIChat", "api_base", "retry_after"]

WIRES: tuple[Wire, ...] = (OpenAIChat(), OpenAIResponses(), AnthropicMessages())


def api_base(url: str) -> str:
    """The URL that paths such as /chat/completions are added to."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    for wire in WIRES:
        path = path.removesuffix(wire.path)
    return urlunsplit(parts._replace(path=path or "/v1"))


def retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "").strip()
        if value.replace(".", "", 1).isdecimal():
            return float(value) / scale
        if moment := parsedate_tz(value):
            return max(0, mktime_tz(moment) - time.time())
    return None
