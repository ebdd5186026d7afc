"""An agent that is a program: one process for each turn."""

import asyncio
import codecs
import contextlib
import os
import shutil
import sys
from asyncio.subprocess import PIPE

from trapline.harness.agent import MAX_ANSWER_BYTES, Agent, AgentFailed, Dialogue
from trapline.harness.backends import BadReference
from trapline.harness.background import requests_ended
from trapline.harness.endpoints import pointing_at
from trapline.trace.events import End
from trapline.trace.values import as_text

_HELD_OPEN = "the program had exited, and a process that it started holds its output; end that, or redirect it"


class CommandAgent(Agent):
    def __init__(self, command: list[str]) -> None:
        if shutil.which(command[0]) is None:
            raise BadReference(
                f"{command[0]!r} is no program on PATH or in the suite's folder. Give each word as an item."
            )
        self._command = command

    async def respond(self, message: str, dialogue: Dialogue) -> None:
        process = await asyncio.create_subprocess_exec(
            *self._command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=os.environ | _variables(dialogue)
        )
        assert process.stdin and process.stdout and process.stderr
        errors = asyncio.ensure_future(_copy_to_log(process.stderr))
        try:
            process.stdin.write(message.encode())
            process.stdin.close()
            decoder, size = codecs.getincrementaldecoder("utf-8")("replace"), 0
            while data := await process.stdout.read(65536):
                if (size := size + len(data)) > MAX_ANSWER_BYTES:
                    raise AgentFailed(f"the agent wrote over {MAX_ANSWER_BYTES // 1_000_000} MB")
                dialogue.stream(decoder.decode(data))
            status, last_words = await process.wait(), await errors
        except BaseException:
            errors.cancel()
            if (end := dialogue.attempt.stopped) and end.ending == "timed_out" and process.returncode is not None:
                dialogue.attempt.stopped = End(end.ending, f"{end.detail}: {_HELD_OPEN}")
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            # Its children may live on, and only the end of the worker's process group is sure to stop them.
            dialogue.attempt.left_running = True
            raise
        await requests_ended(dialogue.attempt)
        if status:
            raise AgentFailed(f"the agent exited with status {status}: {last_words}".removesuffix(": "))
        dialogue.pieces[:] = ["".join(dialogue.pieces).removesuffix("\n").removesuffix("\r")]


async def _copy_to_log(stream: asyncio.StreamReader) -> str:
    """Returns the line that says most about a failure."""
    tail = b""
    while data := await stream.read(65536):
        sys.stderr.buffer.write(data)
        tail = (tail + data)[-4000:]
    lines = [line.strip() for line in tail.decode(errors="replace").splitlines() if line.strip()]
    return next((line for line in reversed(lines) if "error" in line.lower()), "".join(lines[-1:]))[:300]


def _variables(dialogue: Dialogue) -> dict[str, str]:
    trial = dialogue.attempt.world.trial
    url = trial["url"]
    return {
        **pointing_at(url),
        "TRAPLINE_URL": url,
        "TRAPLINE_TOOLS_URL": trial["tools_url"],
        "TRAPLINE_MCP_URL": trial["mcp_url"],
        "TRAPLINE_MCP_COMMAND": as_text([sys.executable, "-m", "trapline", "mcp", trial["tools_url"]]),
        "TRAPLINE_CONTEXT": as_text(dialogue.context),
        "TRAPLINE_CONVERSATION_ID": dialogue.id,
    }
