"""Reading through fsspec, here from its file system in memory. tests/test_scan_cluster.py has a real server."""

import gzip
import json
import sys
from pathlib import Path

import fsspec
import pytest

import trapline
from trapline.api import dealing
from trapline.importers import chunks, objects
from trapline.importers.paths import find_files

from helpers.scale import but_for_place, conversations, mixed_folder, outcome
from helpers.scans import chat, read_with_problems


@pytest.fixture
def store():
    yield (fs := fsspec.filesystem("memory"))
    fs.rm("/in", recursive=True) if fs.exists("/in") else None


def test_a_folder_gives_what_the_same_local_one_does(store):
    store.put(str(mixed_folder("in", 50)), "/in", recursive=True)
    assert but_for_place(outcome("memory:///in", jobs=1), "memory:///") == but_for_place(outcome("in", jobs=1))


@pytest.mark.parametrize(
    "pattern",
    [
        "in",
        "in/",
        "in/*",
        "in/**/*.jsonl",
        "in/a*",
        "in/*/",
        "i*/*/b.jsonl",
        "in/.h/*",
        "in/[x].jsonl",
        "in/run",
    ],
)
def test_the_same_files_are_chosen_in_the_same_order(store, pattern):
    names = (
        "a.jsonl a/b.jsonl a-1/c.jsonl [x].jsonl .h/d.jsonl a/.e.jsonl run/run.json run/traces.jsonl run/trials.jsonl"
    )
    for path in (Path("in", name) for name in names.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
        store.pipe_file(f"/{path}", b"{}")
    found = {file.url.removeprefix("memory:///"): named for file, named in find_files([f"memory:///{pattern}"]).items()}
    assert list(found.items()) == list(find_files([pattern]).items())


@pytest.mark.parametrize(
    ("url", "missing", "said"),
    [
        ("memory:///in/none", "", "no such object or folder"),
        ("memory:///in/*.json", "", "no such object or folder"),
        ("nowhere://in", "", "Protocol not known"),
        ("s3://traces/in", "fsspec", r"pip install 'trapline\[s3\]'"),
        ("memory:///in", "fsspec", r"pip install 'trapline\[storage\]'"),
    ],
)
def test_a_url_that_cannot_be_read(monkeypatch, url, missing, said):
    monkeypatch.setitem(sys.modules, missing, None) if missing else None
    with pytest.raises(trapline.UsageError, match=said):
        trapline.scan(url)


@pytest.mark.parametrize("url", ["memory:///in", "memory:///in/*/*.json", "memory:///in/**/*.json"])
def test_a_folder_that_fails_to_list_is_not_passed_over(store, monkeypatch, url):
    store.pipe({"/in/a/t.json": b"{}", "/in/b/t.json": b"{}"})
    ls = type(store).ls

    def failing(fs, path, **options):
        if path.endswith("/b"):
            raise PermissionError("Access Denied")
        return ls(fs, path, **options)

    with monkeypatch.context() as patch, pytest.raises(trapline.UsageError, match=r"cannot be listed \(Access Denied"):
        patch.setattr(type(store), "ls", failing)
        trapline.scan(url)


def test_workers_fetch_nothing_with_settings_that_only_this_process_has(tmp_path, monkeypatch):
    (tmp_path / "t").write_text("{}")
    assert [file.is_shared for file in find_files([f"file://{tmp_path}/t"])] == [True]
    monkeypatch.setitem(fsspec.config.conf, "file", {"auto_mkdir": True})
    assert [file.is_shared for file in find_files([f"file://{tmp_path}/t"])] == [False]


def test_a_cluster_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(trapline.UsageError, match=r"pip install 'trapline\[dask\]'"):
        list(trapline.scan(".", scheduler="127.0.0.1:1"))


@pytest.fixture
def in_parts(store, monkeypatch):
    """As a cluster deals an object out, and gives its parts."""
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 3000)
    monkeypatch.setattr(chunks, "_STEP", 1000)
    monkeypatch.setattr(objects, "PART_BYTES", 10_000)
    monkeypatch.setattr(objects, "_is_shared", lambda _: True)
    dealt = dealing._dealt
    monkeypatch.setattr(dealing, "_dealt", lambda files, _, sources: dealt(files, True, sources))
    return "".join(json.dumps(record) + "\n" for record in conversations(300)).encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: gzip.compress(data, 0)[:100_000]])
@pytest.mark.parametrize("is_forgetful", [False, True])
def test_parts_make_up_the_object_whichever_worker_takes_each(store, in_parts, monkeypatch, pack, is_forgetful):
    Path("in").write_bytes(pack(in_parts))
    store.pipe_file("/in", pack(in_parts))
    if is_forgetful:
        fetched = dealing._fetched
        monkeypatch.setattr(
            dealing, "_fetched", lambda worker, part: setattr(worker, "cursor", None) or fetched(worker, part)
        )
    assert but_for_place(outcome("memory:///in", jobs=1), "memory:///") == but_for_place(outcome("in", jobs=1))


def test_a_part_that_is_lost_is_reported(store, in_parts, monkeypatch):
    store.pipe_file("/in", in_parts)
    fetched = dealing._fetched
    monkeypatch.setattr(dealing, "_fetched", lambda worker, part: [] if part.number == 3 else fetched(worker, part))
    assert "cannot be read to its end" in outcome("memory:///in", jobs=1)["problems"][0]


def test_an_object_that_changes_or_goes_after_it_was_listed(store, in_parts):
    store.pipe({"/in/changes": in_parts, "/in/goes": in_parts})
    problems = []
    result = trapline.scan("memory:///in", on_problem=problems.append, jobs=1)
    store.pipe_file("/in/changes", in_parts[:-1])
    store.rm("/in/goes")
    assert not list(result)
    assert [problem.partition("(")[2] for problem in problems] == ["it changed during the scan).", "it is not there)."]


def test_a_conversation_in_lines_whose_download_breaks_off_is_not_clean(store, in_parts, monkeypatch):
    store.pipe_file("/in", "".join(json.dumps(line) + "\n" for line in chat("Hi", "Hello")["messages"] * 500).encode())
    readinto = objects._Download.readinto

    def breaking(download, buffer):
        if download._file.tell() > 20_000:
            raise ConnectionResetError(0, "reset")
        return readinto(download, buffer)

    monkeypatch.setattr(objects._Download, "readinto", breaking)
    (trace,), problems = read_with_problems("memory:///in")
    assert (trace.verdict, problems) == ("incomplete", ["memory:///in: it cannot be read to its end (reset)."])


def test_a_folder_with_an_empty_name_is_not_passed_over(store, monkeypatch):
    """S3 keeps in//t.json as it is, and s3fs lists its folder under the name of the one above."""
    store.pipe_file("/in/t.json", b"{}")
    ls, nameless = type(store).ls, {"name": "/in/", "type": "directory", "size": 0, "StorageClass": "DIRECTORY"}
    with monkeypatch.context() as patch, pytest.raises(trapline.UsageError, match="/in//"):
        patch.setattr(type(store), "ls", lambda fs, path, **options: [*ls(fs, path, **options), nameless])
        trapline.scan("memory:///in")


def test_a_closing_slash_names_the_folder_and_not_an_object_of_its_name(store, monkeypatch):
    store.pipe_file("/in/t.json", b"{}")
    with monkeypatch.context() as patch:
        patch.setattr(type(store), "info", lambda _, path: {"name": path, "type": "file", "size": 2})
        assert [file.url for file in find_files(["memory:///in/"])] == ["memory:///in/t.json"]


@pytest.mark.parametrize("url", ["memory:///in", "memory:///in/host::1.json"])
def test_a_name_is_not_taken_for_a_chain_of_file_systems(store, url):
    store.pipe_file("/in/host::1.json", json.dumps(chat("Hi", "Hello")).encode())
    assert [trace.place for trace in trapline.scan(url)] == ["memory:///in/host::1.json:1"]
