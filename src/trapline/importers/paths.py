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
    first: dict[str, File] = {}
    files: dict[File, bool] = {}
    for path in paths:
        for file, is_named in (find_objects(path) if is_url(path) else _find_local(path)).items():
            known = first.setdefault(file.url if isinstance(file, Stored) else os.path.realpath(file), file)
            files[known] = is_named or files.get(known, False)
    return files


def _find_local(path: str) -> dict[str, bool]:
    try:
        matches = [path] if path == STDIN or os.path.exists(path) else _matching(os.path.expanduser(path))
        files = [file for match in matches for file in (_within(match) if os.path.isdir(match) else [match])]
    except OSError as error:
        raise UsageError(f"{os.path.normpath(error.filename)}: it cannot be listed ({error.strerror}).") from None
    if not matches:
        raise UsageError(f"{path}: there is no such file or folder. Name files, folders, a pattern, or - for stdin.")
    return {file: file == path for file in files}


def _matching(pattern: str) -> list[str]:
    """`glob` passes over a folder that it may not read, and its traces would be lost unseen."""
    above = pattern
    while glob.has_magic(above):
        above, name = os.path.split(above)
        for folder in glob.iglob(os.path.join(above or os.curdir, ""), recursive=True):
            os.stat(os.path.join(folder, os.curdir))
            if glob.has_magic(name) or os.path.basename(above) == "**":
                os.scandir(folder).close()
    return sorted(glob.glob(pattern, recursive=True))


def _within(folder: str) -> Iterator[str]:
    # Without the dot, a folder that may be read but not entered would seem to hold neither files nor folders.
    names = os.listdir(os.path.join(folder, os.curdir))
    for path in (os.path.join(folder, name) for name in sorted(wanted(names))):
        if not os.path.isdir(path):
            yield from [path] if os.path.isfile(path) or os.path.islink(path) else []
        elif not Path(folder).resolve().is_relative_to(Path(path).resolve()):
            yield from _within(path)
