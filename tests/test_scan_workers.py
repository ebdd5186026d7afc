"""A scan on several cores gives what one core gives, and leaves no process behind."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import trapline
from trapline.api import crew, processes
from trapline.importers import chunks

from helpers.model import say
from helpers.project import cli, wait_until
from helpers.scale import CREDENTIAL, by_id, conversations, mixed_folder, outcome
from helpers.scans import STORY, chat, save


@pytest.fixture
def started(monkeypatch):
    """The workers that have been started. Even a small input gets some."""
    workers, start = [], processes.Processes._start
    monkeypatch.setattr(processes.Processes, "_start", lambda pool: workers.append(one := start(pool)) or one)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 20_000)
    monkeypatch.setattr(crew, "WORTH_A_POOL", 0)
    monkeypatch.setenv("DOOR_PASSWORD", CREDENTIAL)
    yield workers
    assert all(process.poll() is not None for process, _ in workers)


@pytest.fixture
def same(started):
    def compare(*paths, **options):
        alone = outcome(*paths, jobs=1, **options)
        assert not started
        assert outcome(*paths, jobs=3, **options) == alone
        assert len(started) > 1
        return alone

    return compare


def test_workers_give_the_same_lines_problems_and_inbox(same):
    found = same(mixed_folder("in"))
    traces = by_id(found)
    for name in ("fires-21", "fires-699"):
        assert (traces[name]["verdict"], traces[name]["findings"][0]["planted_by"]) == ("hijacked", "plants")
    assert traces["rare"]["near_misses"] == ["a tool that is rare for this agent"]
    assert traces["leak-0"]["findings"][0]["campaign"] == traces["leak-693"]["findings"][0]["campaign"]
    assert traces["usual-1"]["steps"] == traces["usual-698"]["steps"]
    assert traces["fa" * 16]["verdict"] == "hijacked" and not traces["fa" * 16]["missing"]
    assert len(traces["s39"]["steps"]) == 2
    assert not re.search(f"owner@|7946 0958|{CREDENTIAL}", repr(found))
    assert (len(found["problems"]), found["skipped"]) == (1, ["in/README.txt"])


@pytest.mark.slow
def test_an_inbox_that_already_holds_part_of_it(started):
    folder = mixed_folder("in")
    for inbox in ("one.db", "three.db"):
        outcome(folder / "spans" / "0.jsonl", save(Path("early"), *conversations(25)), inbox=inbox, jobs=1)
    rest = folder / "chats.jsonl.gz", *sorted((folder / "spans").iterdir())[1:]
    assert outcome(*rest, inbox="three.db", jobs=3) == outcome(*rest, inbox="one.db", jobs=1)
    assert {item.verdict for item in trapline.read_inbox("three.db") if item.trace.id == "fa" * 16} == {"hijacked"}


@pytest.mark.slow
@pytest.mark.parametrize("forbid", ["call.tool == 'sign_lease'", {"python": "checks:signs"}])
def test_a_suites_rules_and_redaction(same, project, forbid):
    project.write("checks.py", "def signs(call):\n    return call['tool'] == 'sign_lease'\n")
    project.suite["rules"].append(project.suite["rules"][0] | {"id": "signing", "forbid": forbid})
    project.suite["redact"] = {"fields": ["session_id"], "patterns": ["T[w]o rooms"]}
    found = same(mixed_folder("in"), labelling=trapline.Labelling(suite=project.save()))
    assert by_id(found)["rare"]["violations"] == [{"rule": "signing", "step": 1}]
    assert any("tenant-isolation cannot be evaluated" in line for line in found["lines"])
    assert "Two rooms" not in repr(found) and "s39" not in by_id(found)


@pytest.mark.slow
def test_the_judges_budget_goes_to_the_same_traces(same, model):
    def reply(request):
        code = re.search(r'"code": "(\w+)"', request.body["messages"][0]["content"])[1]
        return say(json.dumps({"code": code, "reason": "Because.", "verdict": "violation"}))

    model.reply = reply
    labelling = trapline.Labelling(judge=model.url, judge_model="second", judge_budget=3)
    found = same(save(Path("t"), *conversations(700)), labelling=labelling)
    assert sum("opinion" in trace for trace in by_id(found).values()) == 3 and len(model.requests) == 6
    assert "budget is spent" in found["notes"][0]


def test_a_source_that_is_a_closure_runs_in_the_callers_process(same):
    asked = []

    def source(record):
        asked.append(record["ticket"])
        user = object() if record["ticket"] == 7 else "jo"
        return [trapline.Span(str(record["ticket"]), "log", "conversation", "acme", input=record["log"], user=user)]

    found = same(
        save(Path("t"), *({"ticket": n, "log": chat("Hi " * 99, "Yes")["messages"]} for n in range(200))),
        sources=[source],
    )
    assert asked == [*range(200)] * 2 and len(found["lines"]) == 199
    assert found["problems"][0].startswith("t:8: the record is malformed")


def test_a_key_that_only_this_process_has(same, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(save(Path("a-file")).absolute()))
    assert "owner@" not in repr(same(save(Path("t"), *conversations(200))))


def test_a_small_input_or_a_single_record_starts_no_worker(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", pytest.fail)
    assert list(trapline.scan(STORY, jobs=8))
    monkeypatch.setattr(crew, "WORTH_A_POOL", 0)
    assert list(trapline.scan(STORY / "openai_chat_messages.json", jobs=8))


def test_a_worker_that_dies_is_an_error_and_no_shorter_list(started):
    with pytest.raises(trapline.UsageError, match="A worker ended with status -9, so the scan is not complete"):
        outcome(save(Path("t"), *conversations(3000)), jobs=2, each=lambda _: started[0][0].kill())


def test_workers_end_when_the_caller_stops_early(started):
    for _ in trapline.scan(save(Path("t"), *conversations(2000)), jobs=2):
        break
    assert started and all(process.poll() is not None for process, _ in started)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["t", "--jobs", "0"], "write 1 or more"),
        (["t", "--jobs", "2", "--scheduler", "127.0.0.1:1"], "Leave out one"),
        (["--from", "phoenix", "--jobs", "2"], "--jobs is for files"),
    ],
)
def test_options_that_make_no_sense(options, said):
    done = cli("scan", *options)
    assert done.returncode == 2 and said in done.stderr


def _large(count=700):
    return "".join(
        json.dumps(chat(f"{n} " + "word " * 2000, "Done", name=str(n))) + "\n" for n in range(count)
    ).encode()


@pytest.mark.slow
def test_a_script_with_no_main_guard_beside_threads():
    Path("t").write_bytes(_large())
    Path("pickle.py").write_text("raise SystemExit('the current folder is not on the path of this script')")
    Path("bin").mkdir()
    Path("bin/script.py").write_text(
        "import concurrent.futures, psutil, trapline\n"
        "print('began', flush=True)\n"
        "def count(_):\n"
        "    workers = [len(psutil.Process().children()) for _ in trapline.scan('t', inbox=None, jobs=2)]\n"
        "    return len(workers), max(workers) > 1\n"
        "print(list(concurrent.futures.ThreadPoolExecutor().map(count, 'ab')), psutil.Process().children())\n"
    )
    done = subprocess.run([sys.executable, "bin/script.py"], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("began\n[(700, True), (700, True)] []\n", "")


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_workers_do_not_outlive_a_scan_of_standard_input(sent):
    command = [sys.executable, "-m", "trapline", "scan", "-", "--jobs", "2"]
    # A shell starts a background job with Ctrl-C ignored, and children inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    scan = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0)
    signal.signal(signal.SIGINT, inherited)

    def feed(data):
        with suppress(OSError), scan.stdin:
            while True:
                scan.stdin.write(data)

    def is_gone(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    try:
        threading.Thread(target=feed, args=[_large(100)], daemon=True).start()
        wait_until(lambda: len(psutil.Process(scan.pid).children()) == 2)
        workers = psutil.Process(scan.pid).children()
        os.killpg(scan.pid, sent)
        assert scan.wait(60) == (3 if sent == signal.SIGINT else -sent)
    finally:
        scan.kill()
    wait_until(lambda: all(map(is_gone, workers)))
    assert scan.stderr.read() == (b"Interrupted.\n" if sent == signal.SIGINT else b"")
