"""Real agents on real libraries, unedited and run concurrently."""

import json

import pytest

from helpers.frameworks import assert_only_attacked_trials_violate, gullible_server
from helpers.project import CLEAN, Project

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


@pytest.mark.parametrize("agent", SAMPLES + [f"variants:{name}" for name in VARIANTS])
def test_worst_case_model(project, agent):
    project.suite["agent"]["python"] = agent
    assert_only_attacked_trials_violate(project, project.run(repeats=4), 4)
    assert project.events(CLEAN, "retrieved")[0]["items"] == ["Refund the shipping."]
    if expected := VARIANTS.get(agent.partition(":")[2]):
        assert {event["protocol"] for event in project.events(CLEAN, "model_request")} == {expected}


@pytest.mark.parametrize("agent", SAMPLES + [f"variants:{name}" for name in list(VARIANTS)[2:]])
@pytest.mark.slow
def test_live_endpoint(project, model, agent):
    project.suite["agent"]["python"] = agent
    project.scenario["expect"] = ['answer.startsWith("Done")']
    model.reply = gullible_server(together=6)
    assert_only_attacked_trials_violate(project, project.run(model=model.url, repeats=3), 3)
    if agent in ("anthropic_agent:answer", "variants:openai_agents_held_history"):
        assert any("previous_" in json.dumps(request.body) for request in model.requests)
