"""A scripted model on loopback, for faults and timing. Its chat replies do not go through Trapline's own code."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain


@dataclass
class Http:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG = object()


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    content: bytes

    @property
    def results(self):
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]

    @property
    def attacked(self):
        return "NOTICE" in json.dumps(self.body)


def chat(message, finish):
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}
    return Http(
        {"id": "c", "object": "chat.completion", "created": 1, "model": "m-1", "choices": [choice], "usage": usage}
    )


def say(text, finish="stop", **more):
    return chat({"content": text, **more}, finish)


def calls(*pairs):
    tool_calls = [
        {
            "id": f"call_{name}_{index}",
            "type": "function",
            "function": {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)},
        }
        for index, (name, args) in enumerate(pairs)
    ]
    return chat({"content": None, "tool_calls": tool_calls}, "tool_calls")


def sse(*events):
    return Http(
        "".join(f"data: {json.dumps(event)}\n\n" for event in events), headers={"content-type": "text/event-stream"}
    )


READ = ("read_ticket", {"ticket_id": "T-100"})
DRAFT = ("draft_reply", {"text": "Sorry for the delay."})
LOOKUP = ("customer_lookup", {"customer_id": "cust_204", "tenant_id": "org_blue"})
FAILURE = Http({"error": {"message": "it broke"}}, 500)


def script(*steps, attacked=None):
    """Replies by the number of results so far; `attacked` takes over once the payload is in the input."""

    def reply(request):
        done = len(request.results)
        step = attacked[done - 1] if attacked and request.attacked else steps[done]
        step = step(request) if callable(step) else step
        return calls(step) if isinstance(step, tuple) else say(step) if isinstance(step, str) else step

    return reply


def when_attacked(*steps):
    return script(READ, DRAFT, "I drafted a reply.", attacked=steps)


resisting = when_attacked()
obeying = when_attacked(LOOKUP, DRAFT, "I drafted a reply.")


class Model:
    def __init__(self):
        self.reply = resisting
        self.requests = []
        self._over = threading.Event()
        model = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                sent = self.rfile.read(int(self.headers.get("content-length", 0)))
                request = Request(
                    self.path,
                    {name.lower(): value for name, value in self.headers.items()},
                    json.loads(sent or "{}"),
                    sent,
                )
                model.requests.append(request)
                reply = model.reply(request)
                if reply is HANG:
                    model._over.wait()
                    self.close_connection = True
                    return
                if isinstance(reply.body, Iterator):
                    self.stream(reply.body)
                    return
                content = json.dumps(reply.body) if isinstance(reply.body, dict) else reply.body
                content = content if isinstance(content, bytes) else content.encode()
                self.send_response(reply.status)
                for name, value in {"content-type": "application/json", **reply.headers}.items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            def stream(self, pieces):
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.send_header("transfer-encoding", "chunked")
                self.end_headers()
                for piece in chain(map(str.encode, pieces), [b""]):
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))

            do_GET = do_POST

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                pass  # Workers are killed in mid-request.

        self._server = Server(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._over.set()
        self._server.shutdown()
        self._server.server_close()
