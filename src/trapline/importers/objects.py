"""Files that fsspec reads, such as those under s3://bucket/prefix."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import IO, Any, NamedTuple

from trapline.errors import UsageError

PART_BYTES = 4 * 2**20
_PACKS_TO = 8
_URL = re.compile(r"([a-z][a-z0-9+]+)://")
# Each request takes about as long as this much text does to scan.
_REQUEST_BYTES = 2**16
_BLOCK = 4 * 2**20
_VERSION_FIELDS = ("ETag", "etag", "generation", "mtime")
_Info = dict[str, Any]


class Stored(NamedTuple):
    """An object, as it was listed."""

    url: str
    size: int
    version: str
    is_shared: bool
    """Whether another process would find it by its URL."""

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
        # To fsspec, what follows :: is another URL to open, and anyone who stores an object chooses its name.
        fs, _ = fsspec.url_to_fs(url.partition("::")[0], use_listings_cache=False)
        return fs, fs._strip_protocol(url)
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
    """Each object, and whether the URL names that very one. They are chosen and ordered as local files are.

    fsspec's own `glob` and `find` pass over a folder that they fail to list, and its traces would be lost unseen.
    """
    slash = "/" * url.endswith("/")
    try:
        with _as_os_error():
            fs, path = _file_system(url)
            if fs.exists(path):
                # An object and a folder may have the same name.
                matches = [fs.info(path) | ({"type": "directory"} if slash else {})]
            elif magic := re.search(r"[^/]*[*?\[]", path):
                root, pattern = path[: magic.start()], path[magic.start() :].split("/") + [""] * len(slash)
                matches = list(_matching(fs, fs.info(root), pattern)) if fs.exists(root) else []
            else:
                matches = []
            matches.sort(key=lambda info: info["name"] + slash)
            listed = [info for match in matches for info in _within(fs, match)]
    except OSError as error:
        remedy = "Check the endpoint, and that the credentials may list and read it."
        raise UsageError(f"{url}: it cannot be listed ({error.strerror}). {remedy}") from None
    if not matches:
        raise UsageError(f"{url}: there is no such object or folder. For names that begin so, end it with *.")
    is_shared = _is_shared(url)
    return {
        Stored(fs.unstrip_protocol(info["name"]), *_state(info), is_shared): info["name"] == path for info in listed
    }


def _children(fs: Any, folder: _Info) -> list[tuple[str, _Info]]:
    """A folder may list itself, and consoles make one by storing an empty object whose name ends with a slash."""
    path = folder["name"].rstrip("/")
    listed = fs.ls(folder["name"], detail=True)
    # That is how s3fs gives a folder whose own name is empty, and it has no way to list one.
    if any(info["name"] == f"{path}/" and info.get("StorageClass") == "DIRECTORY" for info in listed):
        raise UsageError(
            f"{fs.unstrip_protocol(path)}//: objects with two slashes in a row in their names cannot be listed. "
            "Rename them, or name each object or folder that follows the slashes."
        )
    listed = [info for info in listed if info["name"].rstrip("/") != path]
    return sorted(((info["name"].rstrip("/").rpartition("/")[2], info) for info in listed), key=lambda pair: pair[0])


def _matching(fs: Any, info: _Info, pattern: list[str]) -> Iterator[_Info]:
    if pattern in ([], ["**"]):
        yield info
    elif info["type"] == "directory":
        part, *rest = pattern
        if part in ("**", ""):
            yield from _matching(fs, info, rest)
        for name, child in _children(fs, info) if part else ():
            if fnmatchcase(name, part) and (part.startswith(".") or not name.startswith(".")):
                yield from _matching(fs, child, pattern if part == "**" else rest)


def _within(fs: Any, info: _Info) -> Iterator[_Info]:
    # Some tools mark a folder with an empty object of its very name.
    children = _children(fs, info) if info["type"] == "directory" or info.get("size") == 0 else []
    if info["type"] != "directory" and not children:
        yield info
    names = wanted([name for name, _ in children])
    for name, child in children:
        yield from _within(fs, child) if name in names else ()


def wanted(names: list[str]) -> set[str]:
    """What is read of a folder: nothing that is hidden, and of a run's only its traces."""
    is_run = "run.json" in names and "traces.jsonl" in names
    return {"traces.jsonl"} if is_run else {name for name in names if not name.startswith(".")}


def _state(info: _Info) -> tuple[int, str]:
    return info.get("size") or 0, next((str(info[field]) for field in _VERSION_FIELDS if info.get(field)), "")


def _is_shared(url: str) -> bool:
    """Not if this process has a file system, or settings such as an endpoint, that a worker would lack."""
    from fsspec import config
    from fsspec.registry import known_implementations

    theirs: dict[str, Any] = {}
    config.set_conf_files(config.conf_dir, theirs)
    config.set_conf_env(theirs)
    return url.partition(":")[0] in known_implementations.keys() - {"memory"} and theirs == config.conf


def open_object(stored: Stored) -> IO[bytes]:
    return io.BufferedReader(_Download(stored))


class _Download(io.RawIOBase):
    def __init__(self, stored: Stored) -> None:
        self._file = None
        with _as_os_error():
            fs, path = _file_system(stored.url)
            self._file = fs.open(path, "rb", block_size=_BLOCK)
            # Its parts are read by several workers, and must be of the same content.
            if stored.parts > 1 and _state(fs.info(path)) != (stored.size, stored.version):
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
