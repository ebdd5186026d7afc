"""Files that a scan must not pass over, and what it says of those that it does."""

import json
import lzma
import os
from pathlib import Path

import pytest

import trapline

from helpers.scans import chat, read_with_problems

LINE = json.dumps(chat("Hi", "Hello")).encode()


@pytest.fixture(autouse=True)
def logs(own_environment):
    for day in ("1", "2"):
        Path("logs", day).mkdir(parents=True)
        Path("logs", day, "t.jsonl").write_bytes(LINE)


@pytest.mark.parametrize("pattern", ["logs/*/*.jsonl", "logs/**/*.jsonl", "l*/*/t*", "**/t.jsonl"])
def test_a_pattern_does_not_pass_over_a_folder_that_fails_to_list(monkeypatch, pattern):
    scandir = os.scandir

    def failing(path):
        if Path(path).name == "2":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch, pytest.raises(trapline.UsageError, match="logs/2: it cannot be listed"):
        patch.setattr(os, "scandir", failing)
        trapline.scan(pattern)


@pytest.mark.parametrize(
    ("name", "data"),
    [("t.jsonl.xz", lzma.compress(LINE)), ("t.json.zst", b"\x28\xb5\x2f\xfd"), ("T.JSON", LINE[:-5])],
    ids=["xz", "zstd", "capitals"],
)
def test_a_file_that_is_named_like_traces_and_cannot_be_read_is_not_skipped(name, data):
    Path("logs", name).write_bytes(data)
    (problem,) = read_with_problems("logs")[1]
    assert problem.startswith(f"logs/{name}:1: ")


@pytest.mark.parametrize("paths", [("logs", "logs/cut"), ("logs/cut", "logs")])
def test_a_named_file_is_not_skipped_for_lying_in_a_named_folder(paths):
    Path("logs/cut").write_bytes(LINE[:-5])
    with pytest.raises(trapline.UsageError, match="logs/cut:1"):
        list(trapline.scan(*paths))


def test_the_name_of_a_skipped_file_is_redacted():
    Path("logs/for ann@example.com .txt").write_text("Notes")
    list(result := trapline.scan("logs"))
    assert len(result.skipped) == 1 and "ann@" not in result.skipped[0]
