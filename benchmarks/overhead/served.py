"""Times Trapline's own processes while they drive the benchmark's agent as a service, which runs in this process.

With --command each trial starts curl, which calls that service, and whose CPU counts too.
"""

import argparse
import asyncio
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
import yaml
from aiohttp import web

HERE = Path(__file__).parent
CASES = 4
CHAT = "/openai/v1/chat/completions"
MCP_HEADERS = {"accept": "application/json, text/event-stream"}


async def converse(http: aiohttp.ClientSession, url: str, message: str, options: argparse.Namespace) -> str:
    async def post(path: str, body: dict) -> dict:
        async with http.post(url + path, json=body, headers=MCP_HEADERS) as response:
            return await response.json()

    async def ask(body: dict) -> dict:
        if not options.stream:
            return (await post(CHAT, body))["choices"][0]["message"]
        async with http.post(url + CHAT, json=body | {"stream": True}) as response:
            last_but_one = (await response.text()).split("data: ")[-2]
        return {"role": "assistant", **json.loads(last_but_one)["choices"][0]["delta"]}

    messages = [{"role": "user", "content": message}]
    while True:
        reply = await ask({"model": "m", "messages": messages})
        if not (calls := reply.get("tool_calls")):
            return reply["content"]
        name, arguments = calls[0]["function"]["name"], json.loads(calls[0]["function"]["arguments"])
        if options.mcp:
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
            result = (await post("/mcp", call))["result"]["content"][0]["text"]
        else:
            result = await post(f"/tools/{name}", arguments)
        messages += [reply, {"role": "tool", "tool_call_id": calls[0]["id"], "content": result}]


async def measure(folder: Path, model_url: str, chosen: argparse.Namespace) -> None:
    async def serve(request: web.BaseRequest) -> web.Response:
        return web.Response(text=await converse(http, **await request.json(), options=chosen))

    runner = web.ServerRunner(web.Server(serve, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    suite = yaml.safe_load((HERE / "trapline.yaml").read_text())
    body = {"url": "{{trial.url}}", "message": "{{message}}"}
    service, trials = f"http://127.0.0.1:{runner.addresses[0][1]}", chosen.trials
    curl = f"""exec curl -sf {service} -d '{{"message": "Go.", "url": "'$TRAPLINE_URL'"}}'"""
    suite["agent"] = {"command": ["sh", "-c", curl]} if chosen.command else {"http": {"url": service, "body": body}}
    for tool in suite["tools"].values():
        del tool["replaces"]
    (folder / "trapline.yaml").write_text(json.dumps(suite))
    options = ["--model", model_url, "--repeats", str(trials // CASES), "--concurrency", "32", "--out", folder / "run"]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    async with aiohttp.ClientSession() as http:
        began = time.perf_counter()
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "trapline", "run", folder, *options, stdout=asyncio.subprocess.PIPE, env=environment
        )
        await process.communicate()
    wall, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    counts = json.loads((folder / "run" / "summary.json").read_text())["counts"]
    if not counts["violation"] == counts["pass"] == trials // 2:
        sys.exit(f"The run did not do the expected work: {counts}.")
    print(f"{trials} trials: {used.ru_utime + used.ru_stime:.2f} s of CPU, {wall:.2f} s of wall time")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="a multiple of 4")
    parser.add_argument("--mcp", action="store_true", help="call the tools over MCP")
    parser.add_argument("--command", action="store_true", help="run the agent as a program")
    parser.add_argument("--stream", action="store_true", help="have each reply streamed in 100 pieces, 2 ms apart")
    options = parser.parse_args()
    model = await asyncio.create_subprocess_exec(sys.executable, HERE / "model.py", "0", stdout=asyncio.subprocess.PIPE)
    try:
        url = f"http://127.0.0.1:{int(await model.stdout.readline())}/v1"
        with tempfile.TemporaryDirectory() as folder:
            await measure(Path(folder), url, options)
    finally:
        model.terminate()
        await model.wait()


asyncio.run(main())
