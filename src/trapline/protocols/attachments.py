"""The text in a file that a request carries as Base64."""

import base64
import re
from typing import Any

# The declared type is often missing or wrong, so the first bytes decide. An image then costs next to nothing.
_SAMPLE = 512
_NOT_TEXT = re.compile(rb"\A%PDF-|[\x00-\x08\x0e-\x1a]")


def attached_text(data: Any) -> str:
    """`data` is Base64 in either alphabet, or a data URL. Anything but a text file gives no text."""
    if not isinstance(data, str):
        return ""
    start = data.find(",") + 1 if data.startswith("data:") else 0
    sample = "".join(data[start : start + _SAMPLE].split())
    try:
        if _NOT_TEXT.search(base64.urlsafe_b64decode(sample[: len(sample) // 4 * 4])):
            return ""
        return base64.urlsafe_b64decode(data[start:] + "==").decode(errors="replace")
    except ValueError:
        return ""
