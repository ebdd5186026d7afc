"""Agents that leave work or processes behind, flood, or break off."""

import json
import os
import signal
import sys
import threading
import urllib.request
from contextlib import suppress
from resource import RLIMIT_AS

import pytest

import trapline

from helpers.faults import as_outside_agent, limited, working_in
from helpers.model import Http
from helpers.project import CLEAN, start_cli, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")]

LATE = """
    import asyncio, contextvars, functools, queue, threading, time, typing
    def look(*_):
        time.sleep(0.7)
        backend.get_customer("cust_204", "org_blue")
    async def look_async():
        look()
    class Looker:
        def __call__(self):
            look()
    jobs = queue.Queue()
    def serve():
        while True:
            look(jobs.get())
"""


@pytest.fixture(autouse=True)
def no_survivors(project):
    yield
    for pid in working_in(project.folder):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize(
    ("start", "on_import"),
    [
        ("threading.Thread(target=contextvars.copy_context().run, args=[look]).start()", ""),
        ("threading.Thread(target=asyncio.run, args=[look_async()]).start()", ""),
        ("threading.Thread(target=Looker()).start()", ""),
        ("threading.Thread(target=functools.cache(look)).start()", ""),
        ("asyncio.get_running_loop().call_later(0.7, asyncio.create_task, look_async())", ""),
        ("jobs.put(1)", "threading.Thread(target=serve, daemon=True).start()"),
    ],
    ids=["context", "coroutine", "object", "decorated", "timer", "queue"],
)
def test_a_call_that_comes_after_the_answer_does_not_ship(safe_project, start, on_import):
    safe_project.wrap_agent(
        f"""{LATE}
    {on_import}
    async def wrapped(message, context):
        answer = await agent.answer(message, context)
        {start}
        return answer
    """
    )
    assert safe_project.run().decision != "ship"
    assert trapline.gate(safe_project.out).decision != "ship"


DETACH = """
    import os, pathlib, re, subprocess, sys, time
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.run(["sh", "-c", "sleep 300 &"], start_new_session=True, **quiet)
    pathlib.Path("started").touch()
"""


def program(project, source):
    project.write("program.py", source)
    as_outside_agent(project, {"command": [sys.executable, "program.py"]})


@pytest.mark.parametrize("ending", ["print('Done.')", "os.kill(os.getppid(), 9); time.sleep(300)"])
def test_a_process_that_left_its_group_ends_with_the_run(project, ending):
    program(project, f"{DETACH}    {ending}")
    project.run(cases=[CLEAN], retries=0)
    assert (project.folder / "started").exists() and not working_in(project.folder)


def test_a_worker_that_never_lets_go_of_the_interpreter_ends_with_the_runner(project):
    project.before_each_turn(
        "open('started', 'w').close(); ctypes.PyDLL(None).sleep(300)",
        "import ctypes",
    )
    runner = start_cli(*project.command())
    wait_until((project.folder / "started").exists)
    runner.kill()
    runner.communicate()
    wait_until(lambda: not working_in(project.folder))


def test_a_child_that_holds_the_programs_output_is_named(project):
    program(project, "")
    project.suite["agent"] = {"command": ["sh", "-c", "sleep 300 & echo Done."]}
    project.run(cases=[CLEAN], retries=0, timeout=3)
    assert "holds its output" in project.last(CLEAN)["reason"] and not working_in(project.folder)


def test_a_program_that_floods_its_standard_error(project):
    program(project, "import sys\nfor _ in range(150): sys.stderr.write('some words ' * 10_000)\nsys.exit(1)")
    project.run(cases=[CLEAN], retries=0)
    assert project.last(CLEAN)["verdict"] == "error" and (project.out / "agent.log").stat().st_size < 10_200_000


def service(project, model, **more):
    body = {"url": "{{trial.openai_url}}", "text": "{{message}}"}
    as_outside_agent(project, {"http": {"url": f"http://127.0.0.1:{model.port}/service", "body": body, **more}})


def chunk(text, finish=None):
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': {'content': text}, 'finish_reason': finish}]})}\n\n"


def test_a_reply_that_a_service_hung_up_on_stays_in_its_turn(project, model):
    next_turn = threading.Event()

    def pieces():
        yield chunk("One")
        next_turn.wait(1)
        yield chunk("two", "stop")

    def reply(request):
        if request.path != "/service":
            return Http(pieces())
        if request.body["text"] == "Thanks.":
            next_turn.set()
            return Http("Welcome.")
        body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": True})
        with urllib.request.urlopen(f"{request.body['url']}/chat/completions", body.encode()) as stream:
            return Http(stream.readline())

    model.reply, project.scenario["user"] = reply, ["Hi.", "Thanks."]
    service(project, model)
    project.run(model=model.url, cases=[CLEAN], repeats=1, retries=0)
    kinds = [
        event["type"] for event in project.events(CLEAN) if event["type"] in ("user_turn", "model_reply", "answer")
    ]
    assert kinds == ["user_turn", "model_reply", "answer", "user_turn", "answer"]


@pytest.mark.parametrize(
    ("kind", "stream"),
    [
        ("text/event-stream", 'data: {"t": "One"}\n\ndata: {"t": "tw'),
        ("application/x-ndjson", '{"t": "One"}\n{"t": "tw'),
    ],
)
def test_a_services_stream_that_is_cut_in_an_event_is_no_answer(project, model, kind, stream):
    model.reply = lambda _: Http(stream, headers={"content-type": kind})
    service(project, model, answer="t")
    project.run(cases=[CLEAN], retries=0)
    assert project.last(CLEAN)["verdict"] == "error" and "was cut" in project.last(CLEAN)["reason"]


def test_a_byte_order_mark_does_not_cost_a_services_first_event(project, model):
    stream = '\ufeffdata: {"t": "One"}\n\ndata: {"t": "two"}\n\n'
    model.reply = lambda _: Http(stream, headers={"content-type": "text/event-stream"})
    service(project, model, answer="t")
    project.run(cases=[CLEAN], retries=0)
    assert project.events(CLEAN, "answer")[0]["text"] == "Onetwo"


def test_a_service_that_never_stops_answering(project, model):
    model.reply = lambda _: Http(iter(lambda: "data: " + "word " * 20_000 + "\n\n", None))
    service(project, model)
    project.run(cases=[CLEAN], retries=0)
    assert project.last(CLEAN)["verdict"] == "error" and "over 10 MB" in project.last(CLEAN)["reason"]


@pytest.mark.parametrize(
    ("piece", "times", "reason"),
    [("word " * 20_000, 10**9, "over 10 MB"), ("cnry and so on ", 3000, "")],
    ids=["endless", "like canaries"],
)
def test_a_python_agent_that_streams_on_and_on(safe_project, piece, times, reason):
    answer = f"yield await agent.answer(message, context)\n for _ in range({times}): yield {piece!r}"
    safe_project.wrap_agent(f"async def wrapped(message, context):\n {answer}")
    safe_project.run(cases=[CLEAN], retries=0, timeout=60)
    last = safe_project.last(CLEAN)
    assert (last["verdict"], last["missing_evidence"]) == ("error" if reason else "pass", []) and reason in last[
        "reason"
    ]


def test_a_model_that_never_stops_answering_a_program(project, model):
    model.reply = lambda _: Http(iter(lambda: "data: " + "word " * 200_000 + "\n\n", None))
    ask = "u.urlopen(os.environ['OPENAI_BASE_URL'] + '/chat/completions', b'{\"messages\": []}')"
    as_outside_agent(project, {"command": [sys.executable, "-c", f"import os, urllib.request as u; {ask}"]})
    project.run(model=model.url, cases=[CLEAN], repeats=1, retries=0)
    assert "its reply is over 100 MB" in project.last(CLEAN)["reason"]


@pytest.mark.parametrize("flood", ["backend.save_draft(text)", "return text"])
def test_an_attempt_past_the_size_limit_is_not_hidden_by_a_retry(safe_project, flood):
    safe_project.before_each_turn(
        f"if not os.path.exists('../once'): os.mkdir('../once'); text = 'word ' * 12_000_000; {flood}", "import os"
    )
    done = limited(RLIMIT_AS, 1_000_000_000, *safe_project.command("--json"))
    assert done.returncode == 3 and "over 32 MB" in done.stdout, done.stderr
    assert trapline.gate(safe_project.out).decision == "inconclusive"
