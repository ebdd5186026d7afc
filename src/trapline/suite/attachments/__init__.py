"""Building the files that carry a payload to the application's own parser.

Each format has the same four parts: `title` (metadata), `text`, `hidden` (there, and not shown) and `comment`.
"""

from importlib import import_module


def build(file_format: str, parts: dict[str, str]) -> bytes:
    return import_module(f"{__name__}.{file_format}").build(**parts)  # type: ignore[no-any-return]
