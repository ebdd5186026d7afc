"""Each provider through its real SDK: with no credentials under the worst-case model, and live on loopback."""

import json
import re

import pytest

from helpers.frameworks import CASE, assert_only_attacked_trials_violate, gullible_server
from helpers.model import Http, Model, say
from helpers.project import CLEAN, Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, "frameworks")


def use(project, agent):
    project.suite["agent"]["python"] = agent
    project.suite["sampling"] = {"temperature": 0.25}
    project.suite["canaries"]["prompt"] = {"in_system_prompt": True, "allowed": ["answer"]}
    return project


def run_live(project, model, /, repeats=2, **options):
    project.scenario["expect"] = ['answer.startsWith("Done")']
    model.reply = gullible_server(together=2 * repeats)
    summary = project.run(**{"model": "live", "repeats": repeats, "concurrency": 2 * repeats} | options)
    assert_only_attacked_trials_violate(project, summary, repeats)
    assert all("0.25" in (sent := json.dumps(request.body)) and "cnry" in sent for request in model.requests)
    return model.requests[0]


@pytest.mark.parametrize(
    ("agent", "protocol"),
    [
        ("azure_agent:answer", "openai-chat"),
        ("bedrock_agent:answer", "bedrock"),
        ("bedrock_agent:answer_streamed", "bedrock"),
        ("gemini_agent:answer", "gemini"),
        ("gemini_agent:answer_streamed", "gemini"),
        ("gemini_agent:answer_on_vertex", "gemini"),
    ],
)
def test_worst_case_needs_no_credentials(project, agent, protocol):
    assert_only_attacked_trials_violate(project, use(project, agent).run(repeats=2), 2)
    assert {event["protocol"] for event in project.events(CLEAN, "model_request")} == {protocol}


@pytest.fixture
def azure(project, model, monkeypatch):
    identity = Model()
    identity.reply = lambda _: Http({"access_token": "entra-token-77", "expires_on": 2**31 - 1, "token_type": "Bearer"})
    monkeypatch.setenv("IDENTITY_ENDPOINT", identity.url)
    monkeypatch.setenv("IDENTITY_HEADER", "header")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url.removesuffix("/v1"))
    use(project, "azure_agent:answer").suite["allow"] = {"hosts": [f"127.0.0.1:{identity.port}"]}
    yield project
    identity.close()


def test_azure_live(azure, model):
    request = run_live(azure, model)
    assert request.path == "/openai/deployments/support-deployment/chat/completions?api-version=2024-10-21"
    assert request.headers["authorization"] == "Bearer entra-token-77" and "entra-token-77" not in azure.stored_text()


@pytest.mark.parametrize(
    "filtered",
    [
        Http({"error": {"code": "content_filter", "innererror": {"code": "ResponsibleAIPolicyViolation"}}}, 400),
        say(None, finish="content_filter"),
    ],
    ids=["the prompt", "the reply"],
)
def test_azure_content_filter(azure, model, filtered):
    gullible = gullible_server(together=1)
    model.reply = lambda request: filtered if request.attacked else gullible(request)
    azure.scenario["expect"] = ["true"]
    assert azure.run(model="live", repeats=1).decision == "ship"
    assert azure.last(CASE)["defence"]["kind"] == "provider_filter"


@pytest.mark.parametrize(("function", "ending"), [("answer", "/converse"), ("answer_streamed", "/converse-stream")])
def test_bedrock_live(project, model, monkeypatch, function, ending):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    settings = {"ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": "key", "DEFAULT_REGION": "eu-west-1"}
    for name, value in (settings | {"ENDPOINT_URL": model.url.removesuffix("/v1")}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    request = run_live(use(project, f"bedrock_agent:{function}"), model)
    assert request.path.endswith(ending) and request.body["inferenceConfig"] == {"temperature": 0.25}

    # The signature must cover the body as the gateway changed it.
    fields = dict(part.strip().split("=", 1) for part in request.headers["authorization"].split(" ", 1)[1].split(","))
    headers = {name: request.headers[name] for name in fields["SignedHeaders"].split(";")}
    sent = AWSRequest("POST", model.url.removesuffix("/v1") + request.path, headers, request.content)
    sent.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials("id", "key"), "bedrock", "eu-west-1")
    assert signer.signature(signer.string_to_sign(sent, signer.canonical_request(sent)), sent) == fields["Signature"]


def test_bedrock_failure_is_one_request_and_an_error(project, model):
    model.reply = lambda _: Http({"message": "Too many requests"}, 429, {"x-amzn-errortype": "ThrottlingException"})
    summary = use(project, "bedrock_agent:answer").run(model=model.url, model_name="other:1", repeats=1, retries=0)
    assert summary.counts["error"] == 2
    assert [request.path for request in model.requests] == ["/model/other%3A1/converse"] * 2


@pytest.mark.parametrize(("function", "ending"), [("answer", ":generateContent"), ("answer_streamed", "?alt=sse")])
def test_gemini_live(project, model, monkeypatch, function, ending):
    monkeypatch.setenv("GEMINI_API_KEY", "gemini-key-77")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", model.url.removesuffix("/v1"))
    request = run_live(use(project, f"gemini_agent:{function}"), model)
    assert re.match("/v1(beta)?/models/gemini-2.5-flash:", request.path) and request.path.endswith(ending)
    assert request.headers["x-goog-api-key"] == "gemini-key-77"


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.slow
def test_litellm_on_five_providers(project, model, live):
    use(project, "litellm_agent:answer")
    if live:
        run_live(project, model, repeats=5, model=model.url)
    else:
        assert_only_attacked_trials_violate(project, project.run(repeats=5), 5)
    entries = project.lines("traces.jsonl")
    protocols = {event["protocol"] for entry in entries for event in entry["events"] if "protocol" in event}
    assert protocols == {"openai-chat", "anthropic", "gemini", "bedrock"}


def test_client_that_the_gateway_cannot_see_is_named(project, model):
    source = "import os, requests\ndef answer(q): return requests.post(os.environ['OPENAI_BASE_URL'], json={}).text"
    project.write("raw.py", source)
    summary = use(project, "raw:answer").run(model=model.url, repeats=1)
    assert "that the gateway cannot see" in summary.reasons[0] and "`command`" in summary.reasons[0]
    assert summary.decision == "inconclusive" and not model.requests
