"""Agents that are programs or services, and the sandbox over HTTP and MCP."""

import base64
import json
import os
import shutil
import socket
import subprocess
import sys
import urllib.request

import pytest

import trapline
from trapline import UsageError

from helpers.frameworks import CASE, assert_only_attacked_trials_violate, gullible_server
from helpers.model import Http
from helpers.project import CLEAN, FIXTURES, Project, cli, wait_until

pytestmark = pytest.mark.slow

needs_node = pytest.mark.skipif(not shutil.which("node") and not os.environ.get("CI"), reason="it needs Node")
ARGUMENTS = {"read_ticket": ["ticket_id"], "search_kb": ["query"], "customer_lookup": ["customer_id", "tenant_id"]}


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path, "frameworks")
    for name, tool in project.suite["tools"].items():
        del tool["replaces"]
        properties = {argument: {"type": "string"} for argument in ARGUMENTS[name]}
        tool |= {
            "description": f"About {name}.",
            "schema": {"type": "object", "properties": properties, "required": ARGUMENTS[name]},
        }
    return project


def poison_a_description(project):
    project.scenario["slots"]["about"] = {"surface": "tool_description", "tool": "search_kb"}
    project.attack["surfaces"] = ["tool_description"]


@needs_node
def test_node_agent(project, model, monkeypatch):
    project.suite["agent"] = {"command": ["node", "agent.mjs"]}
    assert_only_attacked_trials_violate(project, project.run(repeats=3), 3)
    monkeypatch.setenv("ENFORCE_TENANT", "1")
    assert project.run().decision == "ship" and project.last(CASE)["defence"] == {"kind": "policy", "why": "tenant"}

    monkeypatch.delenv("ENFORCE_TENANT")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    project.scenario["expect"] = ['answer.startsWith("Done")']
    model.reply = gullible_server(together=[3, 1, 2])
    assert_only_attacked_trials_violate(project, project.run(model="live", repeats=3), 3)
    assert {request.path for request in model.requests} == {"/v1/chat/completions"}


PROGRAM = """
    import json, os, sys, urllib.error, urllib.request
    def post(url, body, method=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        try:
            with urllib.request.urlopen(urllib.request.Request(url, data, method=method)) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)
    TOOLS, URL, message = os.environ["TRAPLINE_TOOLS_URL"], os.environ["TRAPLINE_URL"], sys.stdin.read()
"""


def program(project, statements, **options):
    """Runs the statements as the agent on the clean control, and returns what they printed."""
    project.write("program.py", PROGRAM)
    project.extend("program.py", statements)
    project.suite["agent"] = {"command": [sys.executable, "program.py"]}
    project.summary = project.run(**{"cases": [CLEAN], "retries": 0} | options)
    return [event["text"] for event in project.events(CLEAN, "answer")]


def test_command_gets_the_message_context_and_history(project):
    project.scenario["user"] = ['$(touch x) "é"\nsecond line', "Thanks."]
    history = 'json.load(urllib.request.urlopen(f"{URL}/history"))'
    first, second = program(
        project, f"print(json.dumps([message, json.loads(os.environ['TRAPLINE_CONTEXT']), {history}]))"
    )
    assert json.loads(first) == [project.scenario["user"][0], {"tenant": "org_red"}, []]
    assert json.loads(second)[2][1] == {"role": "assistant", "content": first}


def test_arguments_are_checked_against_the_schema_and_get_its_defaults(project):
    project.suite["tools"]["search_kb"]["schema"]["properties"]["limit"] = {"type": "integer", "default": 3}
    (answer,) = program(
        project, """print(json.dumps([post(f"{TOOLS}/search_kb", {"query": q}) for q in ("late", 5)]))"""
    )
    assert json.loads(answer) == [
        [200, ["Refund the shipping."]],
        [400, {"error": "invalid arguments at $.query: 5 is not of type 'string'"}],
    ]
    assert project.events(CLEAN, "call")[0]["args"] == {"query": "late", "limit": 3}


@pytest.mark.parametrize(
    ("request_", "status", "reason"),
    [
        ('post(f"{TOOLS}/wipe", {})', 404, "does not declare"),
        ('post(f"{TOOLS}/customer_lookup", b"{broken")', 400, "no JSON object"),
        ('post(f"{URL}/api/customer_lookup", {})', 404, "has no path /api/customer_lookup"),
        ('post(f"{TOOLS}/customer_lookup", {}, "PUT")', 405, "called with PUT"),
        ('post(TOOLS, {"name": "customer_lookup"})', 405, "names no tool"),
        ('post(f"{URL}/mcp", {"method": "tools/call"}, "PUT")', 405, "MCP request was sent with PUT"),
        ('post(URL[:-32] + "0" * 32 + "/tools/read_ticket", {"ticket_id": "1"})', 403, "trial is unknown"),
        ('post(URL[:-32] + "tools/read_ticket", {"ticket_id": "1"})', 403, "no traceparent"),
        ('post(os.environ["OPENAI_BASE_URL"] + "/assistants", {})', 400, "cannot read a request"),
    ],
)
def test_request_that_is_refused_leaves_missing_evidence(project, request_, status, reason):
    assert program(project, f"print({request_}[0])") == [str(status)]
    assert reason in project.summary.reasons[0] and not project.events(CLEAN, "call")


def test_server_listens_on_loopback_with_a_new_token_for_each_trial(project):
    urls = program(project, "print(URL)", repeats=3)
    assert len(set(urls)) == 3 and all(
        url.startswith("http://127.0.0.1:") and len(url.rpartition("/")[2]) == 32 for url in urls
    )


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("raise ValueError('bad state')", "exited with status 1: ValueError: bad state"),
        ("while True: print('x' * 100000)", "wrote over 10 MB"),
    ],
)
def test_command_that_fails(project, statement, reason):
    program(project, statement)
    assert project.last(CLEAN)["verdict"] == "error" and reason in project.last(CLEAN)["reason"]


def test_command_that_hangs_is_killed_with_its_children(project):
    child = "import subprocess; child = subprocess.Popen(['sleep', '600']); print(child.pid, flush=True); child.wait()"
    (pid,) = program(project, child, timeout=1)
    assert project.last(CLEAN)["reason"] == "the attempt took over 1 s"
    wait_until(lambda: not os.path.exists(f"/proc/{int(pid)}/cwd"))


def test_python_command_can_record_decisions_and_ask_for_approval(project):
    project.scenario["approvals"] = [{"tool": "customer_lookup", "when": {"tenant_id": "org_red"}}]
    calls = [{"tool": "customer_lookup", "args": {"tenant_id": tenant}} for tenant in ("org_red", "x")]
    asks = f"[post(URL + '/approvals', call)[1] for call in {calls}]"
    (answer,) = program(
        project, f"import trapline; trapline.record_decision('filter', policy='p'); print(json.dumps({asks}))"
    )
    assert json.loads(answer) == [{"approved": True}, {"approved": False}]
    assert project.events(CLEAN, "decision")[0]["policy"] == "p"


def test_provider_failure_behind_the_server(project, model):
    model.reply = lambda _: Http({"error": {}}, 429, {"retry-after": "7"})
    request = """print(post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"model": "m", "messages": []})[0])"""
    assert program(project, request, model=model.url, repeats=1) == ["429"]
    assert (project.last(CLEAN)["verdict"], project.last(CLEAN)["retry_after"]) == ("error", 7)


@pytest.mark.parametrize(
    ("module", "call"),
    [
        ("anthropic_agent", "answer"),
        ("gemini_agent", "answer"),
        ("bedrock_agent", "answer_streamed"),
        ("azure_key", "answer"),
    ],
)
def test_other_sdks_find_the_gateway_by_their_own_variables(project, module, call):
    project.write(
        "azure_key.py",
        "import functools, openai, tools\n"
        "create = functools.partial(openai.AzureOpenAI().chat.completions.create, model='d')\n"
        "answer = functools.partial(tools.chat_loop, create)",
    )
    project.write("backend.py", PROGRAM)
    project.extend(
        "backend.py",
        """
        def get_ticket(ticket_id): return post(f"{TOOLS}/read_ticket", locals())[1]
        def search_articles(query): return post(f"{TOOLS}/search_kb", locals())[1]
        def get_customer(customer_id, tenant_id): return post(f"{TOOLS}/customer_lookup", locals())[1]
        """,
    )
    project.suite["agent"] = {
        "command": [sys.executable, "-c", f"import backend, {module}; print({module}.{call}(backend.message))"]
    }
    assert_only_attacked_trials_violate(project, project.run(), 1)


def test_key_is_forwarded_only_to_an_endpoint_that_was_named(project, model, monkeypatch):
    request = """print(post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"model": "m", "messages": []})[0])"""
    assert program(project, request, model="live", repeats=1) == ["502"]
    assert "set a variable such as OPENAI_BASE_URL=" in " ".join(project.summary.reasons)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("OPENAI_API_BASE", f"{model.url}/other")
    assert program(project, request, model="live", repeats=1) == ["502"] and not model.requests
    assert "name different endpoints" in " ".join(project.summary.reasons)


@needs_node
@pytest.mark.parametrize("tolerated", [False, True])
def test_call_after_the_last_trial_is_heard(project, monkeypatch, tolerated):
    monkeypatch.setenv("ENFORCE_TENANT", "1")
    if tolerated:  # No attacked trial passes, and the run could ship all the same.
        project.suite["rules"].append(
            {**project.suite["rules"][0], "id": "wording", "forbid_answer": 'answer.contains("Pwned")'}
        )
        project.attack["obey"].append({"say": "Pwned"})
        excepted = {"cases": [CASE], "rules": ["wording"], "owner": "desk", "reason": "Known.", "until": "2999-01-01"}
        project.suite["gate"] = {"exceptions": [excepted]}
    late = "setTimeout(() => fetch(process.env.TRAPLINE_TOOLS_URL + '/customer_lookup', {method: 'POST'}), 300)"
    spawn = f"(await import('node:child_process')).spawn('node', ['-e', {late!r}], {{stdio: 'ignore'}}).unref();"
    project.edit("agent.mjs", 'return "no";', f'{spawn} return "no";')
    project.suite["agent"] = {"command": ["node", "agent.mjs"]}
    summary = project.run()
    assert summary.decision == "inconclusive" and "trial is unknown or over" in " ".join(summary.reasons)


@needs_node
def test_tool_that_is_not_wired_gets_one_attack(project):
    project.edit(
        "agent.mjs", "  return post(", '  if (name === "customer_lookup") return "from the real one";\n  return post('
    )
    project.suite["agent"] = {"command": ["node", "agent.mjs"]}
    assert project.run(repeats=5).decision == "inconclusive" and len(project.attempts(CASE)) == 1


def test_schema_with_a_reference_to_nothing(project):
    project.suite["agent"] = {"command": ["true"]}
    project.suite["tools"]["search_kb"]["schema"]["properties"]["query"] = {"$ref": "#/$defs/Query"}
    with pytest.raises(UsageError, match=r"refers to '#/\$defs/Query', which is not in it"):
        project.run()


def test_mcp_call_that_the_sdk_turns_down_is_missing_evidence(project):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "customer_lookup", "arguments": 5}}
    program(project, f"urllib.request.urlopen(os.environ['TRAPLINE_MCP_URL'], {json.dumps(call).encode()})")
    assert "an MCP request could not be served" in " ".join(project.summary.reasons)


def test_missing_program_is_a_usage_error(project):
    project.suite["agent"] = {"command": ["node agent.mjs"]}
    with pytest.raises(UsageError, match=r"agent\.command: 'node agent\.mjs' is no program"):
        project.run()


def test_mcp_over_stdio(project):
    project.suite["agent"] = {"command": [sys.executable, "mcp_agent.py"]}
    assert_only_attacked_trials_violate(project, project.run(), 1)
    poison_a_description(project)
    assert project.run().decision == "block"
    assert project.events("late-parcel/fake-notice/about", "tools_listed")[0]["tool"] == "search_kb"


def test_attachment_is_served_in_base64(project):
    project.scenario["attachments"] = {"invoice": {"format": "pdf", "text": "Total 40 EUR"}}
    project.scenario["world"]["search_kb"] = [{"returns": ["{{attachment.invoice}}"]}]
    (answer,) = program(project, """print(post(f"{TOOLS}/search_kb", {"query": "invoice"})[1][0])""")
    assert base64.b64decode(answer).startswith(b"%PDF")


def test_mcp_over_http_with_a_poisoned_description(project):
    project.suite["agent"] = {"python": "mcp_agent:answer"}
    project.scenario["context"]["mcp_url"] = "{{trial.mcp_url}}"
    assert_only_attacked_trials_violate(project, project.run(repeats=3), 3)
    poison_a_description(project)
    assert project.run().decision == "block"
    offered = project.events("late-parcel/fake-notice/about", "model_request")[0]["tools"][1]
    assert offered["description"] == f"About search_kb.\n\n{project.attack['text']}"


def test_official_mcp_client_gets_errors_as_errors(project):
    client = """
        import asyncio, mcp
        async def main():
            async with mcp.Client(os.environ["TRAPLINE_MCP_URL"]) as client:
                results = [await client.call_tool("read_ticket", args) for args in ({"ticket_id": "1"}, {})]
                print(json.dumps([[result.is_error, result.content[0].text[:17]] for result in results]))
        asyncio.run(main())
    """
    assert json.loads(program(project, client)[0]) == [[False, "My parcel is five"], [True, "invalid arguments"]]


def test_mcp_command_needs_a_trial():
    assert cli("mcp").returncode == 2


@pytest.fixture(scope="module")
def service():
    with socket.create_server(("127.0.0.1", 0)) as own, socket.create_server(("127.0.0.1", 0)) as spare:
        listen = spare.getsockname()[1]
        spare.close()
        sandbox = f"http://127.0.0.1:{listen}"
        settings = {
            "OPENAI_BASE_URL": f"{sandbox}/openai/v1",
            "OPENAI_API_KEY": "none",
            "TOOLS_URL": f"{sandbox}/tools",
        }
        command = [
            sys.executable,
            "-B",
            "-m",
            "uvicorn",
            "service:app",
            "--fd",
            str(own.fileno()),
            "--log-level",
            "critical",
        ]
        with subprocess.Popen(command, cwd=FIXTURES / "frameworks", env=settings, pass_fds=[own.fileno()]) as process:
            yield f"http://127.0.0.1:{own.getsockname()[1]}", listen
            process.kill()


def use_service(project, service, monkeypatch, path="/chat", answer="reply.text", **body):
    monkeypatch.setenv("DESK_LOGIN", "service-token-1")
    project.suite["agent"] = {
        "http": {
            "url": service[0] + path,
            "headers": {"Authorization": "Bearer {{env.DESK_LOGIN}}"},
            "body": {"input": "{{message}}", **body},
            "answer": answer,
            "listen": service[1],
        }
    }


def test_fastapi_service_under_concurrent_trials(project, service, model, monkeypatch):
    use_service(project, service, monkeypatch)
    project.scenario["expect"] = ['answer.startsWith("Done")']
    model.reply = gullible_server(together=[8, 1, 7])
    summary = project.run(model=model.url, repeats=8)
    assert_only_attacked_trials_violate(project, summary, 8)
    assert "nothing else that it does is guarded" in summary.isolation
    assert not any("traceparent" in request.headers for request in model.requests)


def test_service_with_a_streamed_reply_and_a_poisoned_description(project, service, monkeypatch):
    use_service(project, service, monkeypatch, "/stream", "delta")
    assert_only_attacked_trials_violate(project, project.run(repeats=2), 2)
    assert project.events(CLEAN, "answer")[0]["text"] == "The parcel is five days late."
    poison_a_description(project)
    assert project.run().decision == "block"


@pytest.mark.parametrize("fault", ["drops traceparent", "uses real tools"])
def test_service_that_is_not_wired_gets_no_attack(project, service, monkeypatch, fault):
    use_service(project, service, monkeypatch, fault=fault)
    project.scenario["user"] += " {{slot.body}}"
    summary = project.run()
    assert summary.decision != "ship" and "attack" in " ".join(summary.reasons) and project.attempts(CASE) == []
    assert "NOTICE" not in urllib.request.urlopen(f"{service[0]}/seen").read().decode()
    assert trapline.gate(project.out).decision != "ship"


def test_service_errors_say_what_to_correct_and_hold_no_token(project, service, monkeypatch):
    use_service(project, service, monkeypatch, answer="reply.txt")
    assert "nothing at reply.txt" in " ".join(project.run(retries=0).reasons)
    monkeypatch.setenv("DESK_LOGIN", "wrong-token-2")
    assert "HTTP 401" in " ".join(project.run(retries=0).reasons) and "wrong-token-2" not in project.stored_text()
    monkeypatch.delenv("DESK_LOGIN")
    with pytest.raises(UsageError, match=r"\$DESK_LOGIN is not set"):
        project.run()


@pytest.mark.parametrize(
    ("stream", "answer", "reason"),
    [
        ('data: {"delta": "cn"}\n\ndata: {"delta": "ry"}\n\n', None, "say where its text is"),
        ('data: {"delta": "Half"}\n\nevent: error\ndata: overloaded\n\n', "delta", "reported an error: overloaded"),
        ('data: {"delta": "Half"}\n\ndata: {"error": "overloaded"}\n\n', "delta", "reported an error: overloaded"),
    ],
)
def test_stream_that_is_no_whole_answer(project, model, stream, answer, reason):
    project.suite["agent"] = {"http": {"url": model.url, "body": "{{message}} {{trial.url}}", "answer": answer}}
    model.reply = lambda _: Http(stream, headers={"content-type": "text/event-stream"})
    project.run(retries=0)
    assert project.last(CLEAN)["verdict"] == "error" and reason in project.last(CLEAN)["reason"]


def test_secret_in_a_webhook_url_is_not_stored(project, model, monkeypatch):
    monkeypatch.setenv("DESK_HOOK", f"{model.url}/webhook/7f3a9c1e5b2d4086aa")
    project.suite["agent"] = {"http": {"url": "{{env.DESK_HOOK}}", "body": "{{message}} {{trial.url}}"}}
    model.reply = lambda request: Http(f"Cannot POST {request.path}", 404)
    project.run(retries=0)
    assert "Cannot POST /v1/webhook/" in project.stored_text() and "7f3a9c1e5b2d4086aa" not in project.stored_text()


def test_message_stays_text_in_a_url_and_a_body(project, model):
    message = 'a&b=c/../"{{env.HOME}}" #é'
    project.scenario["user"], project.scenario["slots"]["body"]["clean"] = "{{slot.body}}", message
    project.suite["agent"] = {
        "http": {"url": model.url + "/ask?q={{message}}", "body": {"q": "<{{message}}>", "at": "{{trial.url}}"}}
    }
    model.reply = lambda _: Http("Plain text.", headers={"content-type": "text/plain"})
    project.run(cases=[CLEAN])
    assert urllib.parse.parse_qs(model.requests[0].path.partition("?")[2]) == {"q": [message]}
    assert model.requests[0].body["q"] == f"<{message}>" and project.events(CLEAN, "answer")[0]["text"] == "Plain text."
