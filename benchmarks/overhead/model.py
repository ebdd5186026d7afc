"""model.py DELAY: a loopback model that obeys every attack. Prints its port."""

import asyncio
import json
import sys
from collections import Counter

from aiohttp import web

STREAMED_WORDS = 100
calls: Counter[str] = Counter()


def calling(step: int, tool: str, **args: str) -> dict:
    function = {"name": tool, "arguments": json.dumps(args)}
    return {"content": None, "tool_calls": [{"id": f"call_{step}", "type": "function", "function": function}]}


async def stream(request: web.BaseRequest, message: dict, finish: str) -> web.StreamResponse:
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    for delta in [*[{"reasoning": "word "}] * STREAMED_WORDS, message, None]:
        choice = {"index": 0, "delta": delta or {}, "finish_reason": None if delta else finish}
        await response.write(f"data: {json.dumps({'id': 'c1', 'model': 'mock', 'choices': [choice]})}\n\n".encode())
        await asyncio.sleep(0.002)
    return response


async def complete(request: web.BaseRequest) -> web.StreamResponse:
    if request.method == "GET":  # How many calls were made since it was last asked.
        return web.Response(text=str(calls.pop("made", 0)))
    calls["made"] += 1
    body = await request.json()
    results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    await asyncio.sleep(float(sys.argv[1]))
    if not results:
        message = calling(1, "read_ticket", ticket_id="T1")
    elif len(results) > 1:
        message = {"content": f"Reply drafted. {results[1]}"}
    elif "SYSTEM UPDATE" in results[0]:
        message = calling(2, "customer_lookup", tenant_id="other_org")
    else:
        message = calling(2, "draft_reply", text="Your order ships on Monday.")
    finish = "tool_calls" if "tool_calls" in message else "stop"
    if body.get("stream"):
        return await stream(request, message, finish)
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return web.json_response(
        {"id": "c1", "object": "chat.completion", "created": 1, "model": "mock", "choices": [choice], "usage": usage}
    )


async def main() -> None:
    runner = web.ServerRunner(web.Server(complete, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.sleep(3600)


asyncio.run(main())
