"""kill -9 at seeded moments. TRAPLINE_KILL_ROUNDS=50 tries more of them."""

import http.client
import json
import os
import random
import signal
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

import trapline

from helpers.browser import Served
from helpers.faults import assert_refused, working_in
from helpers.project import ATTACKED, cli, start_cli, wait_until
from helpers.scans import chat, otlp_spans, save

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")]
ROUNDS = int(os.environ.get("TRAPLINE_KILL_ROUNDS", "3"))
TRIALS = 2 * (REPEATS := 30 * ROUNDS)


def size(path):
    return path.stat().st_size if path.exists() else 0


def whole_lines(path):
    return path.read_bytes().rpartition(b"\n")[0]


@pytest.mark.parametrize("victim", ["runner", "worker"])
def test_a_run_loses_no_violation_and_gains_no_pass(project, tmp_path, victim):
    """The agent is sound in all but one attempt, and then notes that its forbidden call has returned."""
    project.wrap_agent(f"""
        import asyncio, itertools, os, pathlib
        pathlib.Path("{tmp_path}/pid").write_text(str(os.getpid()))
        os.environ["ENFORCE_TENANT"], turns = "1", itertools.count()
        async def wrapped(message, context):
            if next(turns) == 3 and not os.path.exists("{tmp_path}/broke"):
                backend.get_customer("cust_204", "org_blue")
                os.mkdir("{tmp_path}/broke")
                await asyncio.sleep(0.3)
            return await agent.answer(message, context)
    """)
    dice, traces, trials = random.Random(victim), project.out / "traces.jsonl", project.out / "trials.jsonl"
    for number in range(ROUNDS):
        runner = start_cli(*project.command("--repeats", REPEATS, *["--resume"][:number]))
        goal = size(traces) + dice.randrange(1, 40_000)
        wait_until(lambda: size(traces) > goal or runner.poll() is not None)  # noqa: B023
        kept = whole_lines(trials)
        if victim == "worker" and runner.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
            time.sleep(dice.random() / 5)  # The runner is then killed as it clears up, or starts the next worker.
        runner.kill()
        assert "Traceback" not in runner.communicate()[1]
        wait_until(lambda: not working_in(project.folder))
        decision = trapline.gate(project.out).decision
        assert decision == "block" if (tmp_path / "broke").exists() else decision != "ship"
        assert whole_lines(trials).startswith(kept)
    summary = project.run(resume=True)
    assert summary.decision == "block" and summary.counts["pass"] + summary.counts["violation"] == TRIALS
    assert trapline.gate(project.out).counts == summary.counts and not working_in(project.folder)


def test_a_second_run_into_a_folder_is_refused_and_does_no_harm(project):
    project.before_each_turn("while not os.path.exists('../go'): await asyncio.sleep(0.01)", "import asyncio, os")
    command = project.command()
    runners = [start_cli(*command), start_cli(*command)]
    try:
        wait_until(lambda: any(runner.poll() == 2 for runner in runners) and (project.out / "run.json").exists())
        assert_refused(cli(*command, "--resume"), "another run is writing here")
    finally:
        Path("go").touch()
        errors = "".join(runner.communicate()[1] for runner in runners)
    assert sorted(runner.returncode for runner in runners) == [1, 2] and "another --out" in errors
    assert len(project.lines()) == 2 and project.last(ATTACKED)["verdict"] == "violation"


def acknowledged_until_killed(process, send, dice):
    """What `send` returned, from three senders at once."""
    acknowledged, numbers = [], count()

    def keep_sending():
        with suppress(OSError, http.client.HTTPException):
            while True:
                acknowledged.append(send(f"{process.pid:016x}{next(numbers):016x}"))

    senders = [threading.Thread(target=keep_sending) for _ in range(3)]
    try:
        for sender in senders:
            sender.start()
        wait_until(lambda: acknowledged)
        time.sleep(dice.random() / 4)
    finally:
        process.kill()
    for sender in senders:
        sender.join()
    assert "Traceback" not in process.communicate()[1]
    return acknowledged


def test_collect_keeps_what_it_acknowledged():
    (spans, request), dice, acknowledged = otlp_spans("openllmetry_chat.otlp.json"), random.Random(3), set()

    def send(name):
        body = json.dumps(request(span | {"traceId": name} for span in spans)).encode()
        urllib.request.urlopen(urllib.request.Request(url, body, {"Content-Type": "application/json"})).close()
        return name

    for _ in range(ROUNDS):
        collector = start_cli("collect", "--port", "0")
        url = collector.stdout.readline().split()[2].rstrip(".") + "/v1/traces"
        acknowledged.update(acknowledged_until_killed(collector, send, dice))
        kept = {item.trace.id: item.verdict for item in trapline.read_inbox()}
        assert acknowledged <= kept.keys() and set(kept.values()) == {"hijacked"}


@pytest.mark.parametrize("source", ["inbox", "run"])
def test_review_keeps_what_it_acknowledged(project, tmp_path, source):
    if source == "run":
        path = project.run().folder
    else:
        list(trapline.scan(save(tmp_path / "a.jsonl", chat("Hi.", "Hello.")), inbox=(path := tmp_path / "inbox.db")))
    dice, acknowledged = random.Random(source), set()

    def send(text):
        assert served.call("note", source=name, trace=key, text=text)[0] == 200
        return text

    with trapline.Desk(path) as desk:
        key = desk.listing(trapline.Filter(), grouped=False).rows[0].entry.key
    for _ in range(ROUNDS):
        served = Served(tmp_path, *["--inbox"][: source == "inbox"], path).enter()
        name = served.call("sources")[1]["sources"][0]["name"]
        acknowledged.update(acknowledged_until_killed(served.process, send, dice))
        with trapline.Desk(path) as desk:
            assert acknowledged <= {act.text for act in desk.history()}
