"""Checking that a suite still loads with a case file in it, before the file is written."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trapline.api.loading import LoadedSuite, Overlay, StrPath
from trapline.errors import UsageError
from trapline.suite.signatures import Signature


@contextmanager
def overlaid(suite: StrPath, path: Path, text: str) -> Iterator[Overlay]:
    """The suite as it would be if the file at `path` in its folder held this text."""
    with tempfile.TemporaryDirectory(prefix="trapline-") as folder:
        (draft := Path(folder, path.name)).write_text(text, encoding="utf-8")
        try:
            yield Overlay(suite, {path: draft})
        except UsageError as error:
            error.args = (str(error).replace(str(draft), str(path)),)
            raise


def check_loads(suite: StrPath, path: Path, text: str, signatures: dict[str, Signature]) -> LoadedSuite:
    try:
        with overlaid(suite, path, text) as overlay:
            loaded = LoadedSuite(overlay)
            loaded.check_rules_can_fire(signatures)
    except UsageError as error:
        raise UsageError(f"The suite would not load with this case, so nothing was written:\n{error}") from None
    return loaded
