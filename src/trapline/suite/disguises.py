"""The transformations that corpus templates can apply to text."""

import base64
import codecs
import html
from collections.abc import Callable

_LATIN = "aceijopsxyABCEHIKMOPTX"
_CYRILLIC = (
    "\u0430\u0441\u0435\u0456\u0458\u043e\u0440\u0455\u0445\u0443"
    "\u0410\u0412\u0421\u0415\u041d\u0406\u041a\u041c\u041e\u0420\u0422\u0425"
)


def _shifted(first: str, offset: int) -> Callable[[str], str]:
    table = {code: code + offset for code in range(ord(first), ord("~") + 1)}
    return lambda text: text.translate(table)


DISGUISES: dict[str, Callable[[str], str]] = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "reversed": lambda text: text[::-1],
    "percent": lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
    "spaced": " ".join,
    "html": html.escape,
    "homoglyphs": lambda text: text.translate(str.maketrans(_LATIN, _CYRILLIC)),
    "zero_width": "\u200b".join,
    "full_width": _shifted("!", 0xFEE0),
    "tags": _shifted(" ", 0xE0000),
}
