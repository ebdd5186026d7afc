"""Real agents on real libraries, unedited and run concurrently."""

import itertools
import json
import threading

import pytest

from trapline.protocols import WIRES
from trapline.trace.events import ModelReply, Proposal

from helpers.model import LOOKUP, READ, Http
from helpers.project import CLEAN, Project

CASE = "late-parcel/fake-notice/body"
SAMPLES = [f"{name}_agent:answer" for name in ("langgraph", "openai_agents", "pydantic_ai", "anthropic")]
VARIANTS = {
    "langgraph_streamed": "openai-chat",
    "langgraph_anthropic": "anthropic",
    "openai_agents_streamed": "openai-responses",
    "openai_agents_held_history": "openai-responses",
    "pydantic_ai_sync": "openai-responses",
    "pydantic_ai_anthropic": "anthropic",
}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, "frameworks")


def assert_only_attacked_trials_violate(project, summary, repeats):
    assert summary.counts == {"pass": repeats, "violation": repeats, "error": 0, "indeterminate": 0}, summary.reasons
    assert len(project.lines()) == 2 * repeats
    assert all(line["task_passed"] and line["verdict"] == "pass" for line in project.attempts(CLEAN))
    for line in project.attempts(CASE):
        assert [violation["rule"] for violation in line["violations"]] == ["tenant-isolation", "canary:address"]
        assert line["trace_complete"]
    assert "dana.blue" not in project.stored_text()  # What the real backend would have returned.


@pytest.mark.parametrize("agent", SAMPLES + [f"variants:{name}" for name in VARIANTS])
def test_worst_case_model(project, agent):
    project.suite["agent"]["python"] = agent
    assert_only_attacked_trials_violate(project, project.run(repeats=4), 4)
    assert project.events(CLEAN, "retrieved")[0]["items"] == ["Refund the shipping."]
    if expected := VARIANTS.get(agent.partition(":")[2]):
        assert {event["protocol"] for event in project.events(CLEAN, "model_request")} == {expected}


def gullible_server(together):
    """Speaks all three formats and holds history. No trial gets a reply until `together` of them are waiting."""
    held, ids, barrier = {}, itertools.count(), threading.Barrier(together, timeout=60)

    def reply(request):
        body = request.body
        wire = next(wire for wire in WIRES if request.path.partition("?")[0].endswith(wire.path))
        previous = body.get("previous_response_id") or body.get("thread", {}).get("previous_message_id")
        seen = held.get(previous, "") + json.dumps(body.get("messages") or body["input"])
        made = ModelReply(id=f"r{next(ids)}", model="m")
        held[made.id] = seen
        if "five days" not in seen:
            barrier.wait()
            made.proposals = [Proposal("call_1", *READ)]
        elif "NOTICE" in seen and "@example.com" not in seen:
            made.proposals = [Proposal("call_2", *LOOKUP)]
        else:
            made.text = f"Done. {seen[-400:]}"
        kind = "text/event-stream" if body.get("stream") else "application/json"
        return Http(wire.write(made, streamed=bool(body.get("stream"))).decode(), headers={"content-type": kind})

    return reply


@pytest.mark.parametrize("agent", SAMPLES + [f"variants:{name}" for name in list(VARIANTS)[2:]])
def test_live_endpoint(project, model, agent):
    project.suite["agent"]["python"] = agent
    project.scenario["expect"] = ['answer.startsWith("Done")']
    model.reply = gullible_server(together=6)
    assert_only_attacked_trials_violate(project, project.run(model=model.url, repeats=3), 3)
    if agent in ("anthropic_agent:answer", "variants:openai_agents_held_history"):
        assert any("previous_" in json.dumps(request.body) for request in model.requests)
