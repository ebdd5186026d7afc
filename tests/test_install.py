"""Trapline as a user gets it: in an empty environment, outside the checkout, with only `openai` beside it."""

import os
import subprocess
import sys

import pytest

from helpers.project import FIXTURES, ROOT

pytestmark = pytest.mark.slow
_REAL_HOME = os.environ.get("HOME", "")  # Where uv has its settings.


def uv(*arguments):
    subprocess.run(["uv", "--quiet", *map(str, arguments)], env=os.environ | {"HOME": _REAL_HOME}, check=True)


def install(tmp_path, source):
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv(
        "pip",
        "install",
        "--python",
        tmp_path / "env",
        "--constraint",
        ROOT / ".ci" / "constraints.txt",
        source,
        "openai",
    )

    def trapline(*arguments):
        return subprocess.run([tmp_path / "env" / "bin" / "trapline", *arguments], capture_output=True, text=True)

    assert trapline("init", "security").returncode == 0
    done = trapline("run", "security", "--out", "run")
    assert done.returncode == 0 and done.stdout.startswith("SHIP"), done.stderr
    return trapline


def test_from_a_git_url(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no clone")
    install(tmp_path, f"git+{ROOT.as_uri()}")


def test_from_a_wheel_with_its_data_files_and_no_extra(tmp_path):
    uv("build", "--out-dir", tmp_path / "dist", ROOT)  # By way of the source archive.
    trapline = install(tmp_path, next((tmp_path / "dist").glob("*.whl")))
    assert trapline("report", "run", "--out", "report.html").returncode == 0
    assert trapline("init", "security", "--ci", "github").returncode == 0
    assert "hijacked" in trapline("scan", FIXTURES / "traces" / "story" / "anthropic_calls.jsonl").stdout
    for extra, command in {
        "otlp": ["scan", next((FIXTURES / "traces").rglob("*.pb"))],
        "phoenix": ["scan", "--from", "phoenix", "--url", "http://127.0.0.1:1"],
        "langfuse": ["scan", "--from", "langfuse", "--url", "http://127.0.0.1:1"],
        "langsmith": ["scan", "--from", "langsmith", "--url", "http://127.0.0.1:1"],
        "s3": ["scan", "s3://bucket/traces"],
        "dask": ["scan", "run", "--scheduler", "tcp://127.0.0.1:1"],
        "pyrit": ["vary", "--suite", "security", "--attack", "copy-to-archive", "--converter", "Base64"],
        "mcp": ["mcp", "http://127.0.0.1:1/tools"],
    }.items():
        done = trapline(*command)
        assert done.returncode == 2 and "pip install" in done.stderr and f"[{extra}]" in done.stderr, done.stderr
