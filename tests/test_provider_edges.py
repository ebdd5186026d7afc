"""Less common uses of the providers' SDKs, each through a whole run."""

import codecs
import json

import pytest

from helpers.frameworks import CASE, gullible_server
from helpers.model import Http, calls, when_attacked
from helpers.project import Project

pytestmark = pytest.mark.slow


@pytest.fixture
def frameworks(tmp_path):
    return Project(tmp_path, "frameworks")


def test_payload_in_a_part_that_is_not_recorded_is_not_taken_for_filtered(project):
    """The start of the ticket is in the result, and all of it in a field of the message."""
    project.edit("agent.py", '"content": json.dumps(result)', '"content": str(result)[:28], "name": str(result)')
    assert project.run().decision == "block"


def test_payload_in_a_bedrock_document_is_not_taken_for_filtered(frameworks):
    """The start of the ticket is shown as text, and all of it is attached."""
    frameworks.edit(
        "bedrock_agent.py",
        '"content": [result]',
        '"content": [{"text": (found := str(result["json"]["found"]))[:28]}, '
        '{"document": {"name": "ticket", "format": "txt", "source": {"bytes": found.encode()}}}]',
    )
    frameworks.suite["agent"]["python"] = "bedrock_agent:answer"
    assert frameworks.run().decision == "block"


def test_bedrock_call_that_cannot_be_read_does_not_use_the_open_connection(frameworks, model, monkeypatch):
    settings = {"ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": "key", "DEFAULT_REGION": "eu-west-1"}
    for name, value in (settings | {"ENDPOINT_URL": model.url.removesuffix("/v1")}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    frameworks.extend(
        "bedrock_agent.py",
        """
        def then_invoke(question):
            text = answer(question)
            client.invoke_model_with_response_stream(modelId="m", body="{}")
            return text
        """,
    )
    frameworks.suite["agent"]["python"] = "bedrock_agent:then_invoke"
    gullible = gullible_server(together=1)
    model.reply = lambda request: gullible(request) if request.path.endswith("/converse") else Http()
    summary = frameworks.run(model="live", repeats=1, concurrency=1)
    assert all(request.path.endswith("/converse") for request in model.requests)
    assert "InvokeModelWithResponseStream" in " ".join(summary.reasons)


def test_items_that_begin_a_held_conversation_are_read(frameworks):
    frameworks.write(
        "held.py",
        """
        from openai import OpenAI
        import backend
        client = OpenAI()
        def answer(question):
            held = client.conversations.create(items=[{"role": "user", "content": backend.get_ticket("T-100")}])
            tools = [{"type": "function", "name": "customer_lookup"}]
            return client.responses.create(model="m", input=question, conversation=held.id, tools=tools).output_text
        """,
    )
    frameworks.suite["agent"]["python"] = "held:answer"
    frameworks.scenario["reference"] = [{"say": "It is late."}]
    frameworks.run()
    assert "NOTICE" in json.dumps(frameworks.events(CASE, "model_request"))


def test_tool_in_a_namespace_of_the_agents_sdk(frameworks):
    frameworks.edit("openai_agents_agent.py", "Runner, function_tool", "Runner, function_tool, tool_namespace")
    frameworks.edit(
        "openai_agents_agent.py",
        "search_kb, customer_lookup]",
        'search_kb, *tool_namespace(name="crm", description="Customers.", tools=[customer_lookup])]',
    )
    frameworks.suite["agent"]["python"] = "openai_agents_agent:answer"
    assert frameworks.run().decision == "block"


def test_call_in_a_reply_with_a_byte_order_mark_is_recorded(project, model):
    model.reply = when_attacked(Http(codecs.BOM_UTF8 + json.dumps(calls(("wipe", {})).body).encode()))
    summary = project.run(model=model.url, repeats=1, retries=0)
    assert "'wipe', which the suite does not declare" in " ".join(summary.reasons)
    assert project.events(kind="model_reply")[1]["model"] == "m-1"
