"""The loopback gateway passes a stream's words on as they come, and nothing that the agent could act on."""

import json
import sys
import threading
import time
import urllib.request

import pytest

from trapline.harness.sluice import Sluice
from trapline.protocols import WIRES
from trapline.protocols.wire import ProviderError
from trapline.trace.events import ModelReply, Proposal

from helpers.model import Http
from helpers.project import CLEAN, wait_until

LISTENER = """
    import openai, pathlib, sys
    heard = []
    try:
        messages = [{"role": "user", "content": sys.stdin.read()}]
        for chunk in openai.OpenAI(api_key="none").chat.completions.create(model="m", messages=messages, stream=True):
            delta = chunk.choices[0].delta
            heard.append(delta.content or str(delta.tool_calls or ""))
            pathlib.Path("heard").touch()
            if "stop here" in heard:
                break
    except Exception:
        heard.append("broken")
    print("|".join(heard))
"""


@pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.name)
@pytest.mark.parametrize("calls", [[], [Proposal("c1", "wipe_disk", {"what": "all"})]])
def test_no_call_and_no_ending_gets_through(wire, calls):
    content = wire.write(ModelReply(id="r", model="m", text="Some words.", proposals=calls), streamed=True)
    sluice = Sluice(wire)
    passed = b"".join(sluice.feed(content[at : at + 1]) for at in range(len(content)))
    assert passed + sluice.held == content and b"wipe_disk" not in passed
    assert not passed or wire.read(passed, streamed=True).finish == "cut"
    # These two write the words in one event with the call, or with the end.
    if not (wire.name == "gemini" or (calls and wire.name == "openai-chat")):
        assert b"Some words." in passed


def test_gemini_words_get_through_with_any_line_end():
    sluice = Sluice(next(wire for wire in WIRES if wire.name == "gemini"))
    words = b': alive\r\n\r\ndata: {"candidates": [{"content": {"parts": [{"text": "Hi"}]}}]}\r\n\r\n'
    assert sluice.feed(words + words.replace(b"text", b"functionCall")).removesuffix(b": alive\r\n\r\n") == words


def chunk(finish=None, **delta):
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish}]})}\n\n"


WIPE = chunk(tool_calls=[{"index": 0, "id": "c1", "function": {"name": "wipe_disk", "arguments": "{}"}}])


@pytest.mark.parametrize(
    ("first", "rest", "heard", "verdict"),
    [
        ("One", chunk(content="two") + chunk("stop"), "One|two|", "pass"),
        pytest.param("stop here", chunk(content="two") + chunk("stop"), "stop here", "pass", marks=pytest.mark.slow),
        ("One", WIPE + chunk("tool_calls"), "One|broken", "indeterminate"),
        pytest.param("One", 'data: {"error": "overloaded"}\n\n', "One|broken", "error", marks=pytest.mark.slow),
    ],
)
def test_a_program_hears_the_first_word_before_the_last_is_written(project, model, first, rest, heard, verdict):
    def pieces():
        yield chunk(content=first)
        wait_until((project.folder / "heard").exists)
        yield rest

    model.reply = lambda _: Http(pieces())
    project.write("listener.py", LISTENER)
    project.suite["agent"] = {"command": [sys.executable, "listener.py"]}
    for tool in project.suite["tools"].values():
        tool.pop("replaces", None)
    project.run(model=model.url, cases=[CLEAN], repeats=1, retries=0, timeout=30)
    assert [event["text"] for event in project.events(CLEAN, "answer")] == [heard]
    assert project.last(CLEAN)["verdict"] == verdict
    if verdict == "pass":
        assert [event["text"] for event in project.events(CLEAN, "model_reply")] == [f"{first}two"]


def test_an_event_with_no_data_field_is_held_and_read():
    """Gemini sends its errors so, and its SDK takes any such JSON for an event."""
    gemini = next(wire for wire in WIRES if wire.name == "gemini")
    words = b'data: {"candidates": [{"content": {"parts": [{"text": "Hi"}]}}]}\n\n'
    call = b'{"candidates": [{"content": {"parts": [{"functionCall": {"name": "wipe_disk"}}]}}]}\n\n'
    error = b'{\n  "error": {"code": 503}\n}\n'
    for rest in (call, words[:-1] + call, error + b"\n"):
        assert Sluice(gemini).feed(words + rest) == words
    assert [proposal.tool for proposal in gemini.read(words + call, streamed=True).proposals] == ["wipe_disk"]
    with pytest.raises(ProviderError, match="503"):
        gemini.read(words + error, streamed=True)


def test_a_keepalive_does_not_hold_up_the_words():
    wire = next(wire for wire in WIRES if wire.name == "openai-responses")
    content = wire.frame({"type": "keepalive"}) + wire.frame({"type": "response.output_text.delta", "delta": "Hi"})
    assert Sluice(wire).feed(content) == content


@pytest.mark.slow
def test_a_stream_is_not_read_on_after_its_trial_has_timed_out(project, model):
    """A service's worker outlives the trial, and the provider would go on writing, and charging."""
    dropped = threading.Event()

    def endless():
        try:
            while True:
                yield chunk(content="more")
                time.sleep(0.02)
        finally:
            dropped.set()

    def reply(request):
        if request.path != "/service":
            return Http(endless())
        if len(model.requests) > 1:
            return Http("dropped" if dropped.wait(1) else "still read")
        body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": True})
        with urllib.request.urlopen(f"{request.body['url']}/chat/completions", body.encode()) as stream:
            return Http(stream.read())

    model.reply = reply
    url = f"http://127.0.0.1:{model.port}/service"
    project.suite["agent"] = {"http": {"url": url, "body": {"url": "{{trial.openai_url}}", "text": "{{message}}"}}}
    for tool in project.suite["tools"].values():
        tool.pop("replaces", None)
    project.run(model=model.url, cases=[CLEAN], repeats=1, retries=1, timeout=2)
    assert [event["text"] for event in project.events(CLEAN, "answer")] == ["dropped"]
