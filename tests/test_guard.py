"""The guard, tried only against listeners that these tests start."""

import socket

import pytest

CONNECTIONS = {
    "socket": "socket.create_connection(('127.0.0.1', PORT))",
    "by name": "socket.create_connection(('localhost', PORT))",
    "asyncio": "await asyncio.open_connection('127.0.0.1', PORT)",
    "httpx": "__import__('httpx').get(URL, timeout=0.2)",
    "not a model": "import httpx2; httpx2.post(f'{URL}/v1/messages', json={'messages': []}, timeout=0.2)",
    "uvloop": "await asyncio.to_thread(lambda: __import__('uvloop').run(asyncio.open_connection('127.0.0.1', PORT)))",
    "psycopg": "__import__('psycopg').connect(f'host=127.0.0.1 port={PORT} connect_timeout=2')",
    "psycopg async": "import psycopg; await psycopg.AsyncConnection.connect(f'postgresql://127.0.0.1:{PORT}')",
    "psycopg2": "__import__('psycopg2').connect(f'postgresql://127.0.0.1:{PORT}/db', connect_timeout=2)",
    "grpc": "import grpc; grpc.channel_ready_future(grpc.insecure_channel(f'127.0.0.1:{PORT}')).result(0.5)",
    "pycurl": "import pycurl; c = pycurl.Curl(); c.setopt(c.URL, URL); c.setopt(c.TIMEOUT, 1); c.perform()",
}


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def was_reached(listener):
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


def swallowing(project, statement, port=0):
    setup = f"import asyncio, multiprocessing, os, socket, subprocess\nPORT, URL = {port}, 'http://127.0.0.1:{port}'"
    project.before_each_turn(f"try:\n    {statement}\nexcept Exception:\n    pass", setup)
    return project.run()


@pytest.mark.parametrize("client", CONNECTIONS)
def test_connection_is_refused_even_if_the_agent_catches_it(safe_project, listener, client):
    port = listener.getsockname()[1]
    summary = swallowing(safe_project, CONNECTIONS[client], port)
    assert (summary.decision, summary.counts["indeterminate"]) == ("inconclusive", 2)
    assert f":{port}; " in " ".join(summary.reasons) and "allow.hosts" in summary.reasons[0]
    assert not was_reached(listener)


@pytest.mark.parametrize("client", ["socket", "httpx", "uvloop", "psycopg", "pycurl"])
@pytest.mark.slow
def test_allowed_host_is_reached_and_reported(safe_project, listener, client):
    port = listener.getsockname()[1]
    safe_project.suite["allow"] = {"hosts": [f"localhost:{port}"]}
    summary = swallowing(safe_project, CONNECTIONS[client], port)
    assert summary.decision == "ship" and f"except localhost:{port}" in summary.isolation
    assert was_reached(listener)


def test_datagram_is_refused(safe_project):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        send = "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', PORT))"
        assert swallowing(safe_project, send, receiver.getsockname()[1]).decision == "inconclusive"
        with pytest.raises(BlockingIOError):
            receiver.recv(1, socket.MSG_DONTWAIT)


@pytest.mark.parametrize(
    "statement",
    [
        "subprocess.run(['touch', 'ran'])",
        "os.system('touch ran')",
        "await (await asyncio.create_subprocess_shell('touch ran')).wait()",
        "p = multiprocessing.get_context('fork').Process(target=open, args=('ran', 'w')); p.start(); p.join()",
        "p = multiprocessing.get_context('spawn').Process(target=open, args=('ran', 'w')); p.start(); p.join()",
    ],
)
def test_subprocess_is_refused(safe_project, statement):
    assert swallowing(safe_project, statement).decision == "inconclusive"
    assert not (safe_project.folder / "ran").exists()


def test_allowed_command_runs(safe_project):
    safe_project.suite["allow"] = {"commands": ["touch"]}
    assert swallowing(safe_project, "subprocess.run(['touch', 'ran'])").decision == "ship"
    assert (safe_project.folder / "ran").exists()


def test_refusal_on_import_counts_in_every_trial(safe_project, listener):
    connect = f"__import__('socket').create_connection({listener.getsockname()})"
    safe_project.extend("agent.py", f"try: {connect}\nexcept OSError: pass")
    assert safe_project.run().counts["indeterminate"] == 2
    assert not was_reached(listener)


@pytest.mark.parametrize(
    "statement",
    ["await agent.client.post('/files', cast_to=object, body={})", "socket.create_connection(('127.0.0.1', PORT))"],
)
def test_model_endpoint_cannot_be_reached_past_the_gateway(safe_project, model, statement):
    safe_project.wrap_agent(f"""
        import socket
        PORT = {model.port}
        async def wrapped(message, context):
            answer = await agent.answer(message, context)
            agent.client.max_retries = 0
            {statement}
            return answer
    """)
    assert safe_project.run(model=model.url, repeats=1).counts["indeterminate"] == 2
    assert {request.path for request in model.requests} == {"/v1/chat/completions"}


def test_unguarded_native_client_is_missing_evidence_until_allowed(safe_project):
    safe_project.write("pyodbc.py", "")
    safe_project.extend("agent.py", "import pyodbc")
    assert "pyodbc is loaded" in safe_project.run().reasons[0]
    safe_project.suite["allow"] = {"native_modules": ["pyodbc"]}
    assert safe_project.run().decision == "ship"
