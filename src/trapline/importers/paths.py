"""From the paths that a user names to files."""

import glob
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from trapline.errors import UsageError
from trapline.importers.objects import Stored, find_objects, is_url, open_object, wanted
from trapline.trace.values import plain

STDIN = "-"
File = str | Stored


def name_of(file: File) -> str:
    return "<stdin>" if file == STDIN else plain(file if isinstance(file, str) else file.url)


def open_file(file: File) -> AbstractContextManager[IO[bytes]]:
    if isinstance(file, Stored):
        return open_object(file)
    return nullcontext(sys.stdin.buffer) if file == STDIN else open(file, "rb")


def find_files(paths: Sequence[str]) -> dict[File, bool]:
    """Each file once, and whether the user named that very file."""
    files: dict[str, tuple[File, bool]] = {}
    for path in paths:
        if is_url(path):
            for stored, is_named in find_objects(path).items():
                files.setdefault(stored.url, (stored, is_named))
            continue
        exists = path == STDIN or os.path.exists(path)
        if not (matches := [path] if exists else sorted(glob.glob(os.path.expanduser(path), recursive=True))):
            raise UsageError(
                f"{path}: there is no such file or folder. Name files, folders, a pattern, or - for stdin."
            )
        try:
            for match in matches:
                for file in _within(match) if os.path.isdir(match) else [match]:
                    files.setdefault(os.path.realpath(file), (file, file == path))
        except OSError as error:
            raise UsageError(f"{error.filename}: it cannot be listed ({error.strerror}).") from None
    return dict(files.values())


def _within(folder: str) -> Iterator[str]:
    for path in (os.path.join(folder, name) for name in sorted(wanted(os.listdir(folder)))):
        if not os.path.isdir(path):
            yield from [path] if os.path.isfile(path) or os.path.islink(path) else []
        elif not Path(folder).resolve().is_relative_to(Path(path).resolve()):
            yield from _within(path)
