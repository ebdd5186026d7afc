"""Files that fsspec reads, such as those under s3://bucket/prefix."""

import glob
import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from trapline.errors import UsageError

PART_BYTES = 4 * 2**20
_PACKS_TO = 8
_URL = re.compile(r"([a-z][a-z0-9+]+)://")
# Each request takes about as long as this much text does to scan.
_REQUEST_BYTES = 2**16
_BLOCK = 4 * 2**20
_VERSION_FIELDS = ("ETag", "etag", "generation", "mtime")


class Stored(NamedTuple):
    """An object, as it was listed."""

    url: str
    size: int
    version: str

    @property
    def text_size(self) -> int:
        """A guess, for sharing out work."""
        return max(_REQUEST_BYTES, self.size * (_PACKS_TO if self.url.endswith(".gz") else 1))

    @property
    def parts(self) -> int:
        return math.ceil(self.text_size / PART_BYTES)


def is_url(path: str) -> bool:
    return _URL.match(path) is not None


def _file_system(url: str) -> tuple[Any, str]:
    protocol = url.partition(":")[0]
    extra = "s3" if protocol in ("s3", "s3a") else "storage"
    remedy = f"Run: pip install 'trapline[{extra}]'"
    try:
        import fsspec
    except ImportError:
        raise UsageError(f"{url}: reading object storage needs an extra. {remedy}") from None
    try:
        # A listing that an earlier scan in this process had left would hide new objects.
        return fsspec.url_to_fs(url, use_listings_cache=False)  # type: ignore[no-any-return]
    except ImportError as error:
        remedy = remedy if extra == "s3" else str(error)
        raise UsageError(f"{url}: reading {protocol}:// needs another package. {remedy}") from None
    except ValueError as error:
        raise UsageError(f"{url}: it cannot be read ({error}). Name a file, or a URL that fsspec knows.") from None


@contextmanager
def _as_os_error() -> Iterator[None]:
    """Each storage client has errors of its own."""
    try:
        yield
    except UsageError:
        raise
    except FileNotFoundError:
        raise OSError(None, "it is not there") from None
    except Exception as error:
        raise OSError(None, str(error)[:300] or type(error).__name__) from None


def find_objects(url: str) -> dict[Stored, bool]:
    """Each object, and whether the URL names that very one. They are chosen and ordered as local files are."""
    try:
        with _as_os_error():
            fs, path = _file_system(url)
            is_literal = not glob.has_magic(path) or fs.exists(path)
            matches = {path: fs.info(path)} if is_literal and fs.exists(path) else {}
            matches = matches if is_literal else fs.glob(path, detail=True)
            hidden = _hidden(path)
            found = {
                _stored(fs, name, info): name == path
                for match in sorted(matches)
                if _hidden(match) <= hidden
                for name, info in _within(fs, match, matches[match])
            }
    except OSError as error:
        remedy = "Check the endpoint, and that the credentials may list and read it."
        raise UsageError(f"{url}: it cannot be listed ({error.strerror}). {remedy}") from None
    if not matches:
        raise UsageError(f"{url}: there is no such object or folder. For names that begin so, end it with *.")
    return found


def _hidden(path: str) -> int:
    return sum(part.startswith(".") for part in path.split("/"))


def _within(fs: Any, path: str, info: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if info["type"] == "file" and not path.endswith("/"):
        yield path, info
        return
    listed = fs.find(path, detail=True)
    runs = tuple(
        folder
        for name in listed
        if name.endswith("/run.json") and f"{(folder := name.removesuffix('run.json'))}traces.jsonl" in listed
    )
    journals, hidden = {f"{folder}traces.jsonl" for folder in runs}, _hidden(path)
    for name in sorted(listed, key=lambda name: name.split("/")):
        # Consoles make a folder by storing an empty object whose name ends with a slash.
        if not name.endswith("/") and _hidden(name) == hidden and (name in journals or not name.startswith(runs)):
            yield name, listed[name]


def _stored(fs: Any, name: str, info: dict[str, Any]) -> Stored:
    version = next((str(info[field]) for field in _VERSION_FIELDS if info.get(field)), "")
    return Stored(fs.unstrip_protocol(name), info.get("size") or 0, version)


def open_object(stored: Stored) -> IO[bytes]:
    return io.BufferedReader(_Download(stored))


class _Download(io.RawIOBase):
    def __init__(self, stored: Stored) -> None:
        self._file = None
        with _as_os_error():
            fs, path = _file_system(stored.url)
            self._file = fs.open(path, "rb", block_size=_BLOCK)
            # Its parts are read by several workers, and must be of the same content.
            if stored.parts > 1 and _stored(fs, path, fs.info(path)) != stored:
                raise OSError("it changed during the scan")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        assert self._file
        with _as_os_error():
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if self._file:
            self._file.close()
        super().close()
