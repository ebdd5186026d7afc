"""An agent that is a running service, called through its own API."""

import asyncio
import codecs
import os
import time
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

import aiohttp
from yarl import URL

from trapline.harness.agent import MAX_ANSWER_BYTES, Agent, AgentFailed, Dialogue
from trapline.harness.attempt import Attempt
from trapline.harness.backends import BadReference
from trapline.harness.background import requests_ended
from trapline.suite.model import Data, Service
from trapline.suite.template import fill, fill_text, look_up, placeholders
from trapline.trace.values import as_text, parse_json

_LINE_TYPES = ("application/x-ndjson", "application/jsonl", "application/ndjson")


class HttpAgent(Agent):
    def __init__(self, service: Service, session: aiohttp.ClientSession) -> None:
        self._service = service
        self._session = session
        paths = placeholders([service.url, service.headers, service.body])
        self.variables = {
            name: os.environ.get(name, "") for path in paths if (name := path.removeprefix("env.")) != path
        }
        if unset := [name for name, value in self.variables.items() if not value]:
            raise BadReference(f"${unset[0]} is not set. Set it.")

    async def converse(self, attempt: Attempt) -> None:
        await super().converse(attempt)
        attempt.record()
        # A service may go on working after it has answered.
        attempt.last_traffic = time.monotonic()
        while attempt.open_requests or time.monotonic() < attempt.last_traffic + self._service.linger:
            await asyncio.sleep(min(0.05, self._service.linger))

    async def respond(self, message: str, dialogue: Dialogue) -> None:
        service, trial = self._service, dialogue.attempt.world.trial
        values = {"message": message, "history": dialogue.history, "conversation_id": dialogue.id}
        values |= {"context": dialogue.context, "trial": trial, "env": self.variables}  # type: ignore[dict-item]
        headers = {name: fill_text(value, values) for name, value in service.headers.items()}
        try:
            async with self._session.request(
                service.method,
                _url(service.url, values),
                json=None if service.method == "GET" else fill(service.body, values),
                headers={**headers, "traceparent": trial["traceparent"]},
                allow_redirects=False,
            ) as response:
                if response.status >= 300:
                    start = (await response.content.read(300)).decode(errors="replace")
                    raise AgentFailed(f"the service answered HTTP {response.status}: {start}")
                await self._read(response, dialogue)
        except (aiohttp.ClientError, ValueError) as error:
            raise AgentFailed(f"the service could not be called ({type(error).__name__}: {error})") from None
        await requests_ended(dialogue.attempt)

    async def _read(self, response: aiohttp.ClientResponse, dialogue: Dialogue) -> None:
        path, is_events = self._service.answer, response.content_type == "text/event-stream"
        if is_events or response.content_type in _LINE_TYPES:
            async for record in _records(_text(response), events=is_events, is_json=path is not None):
                if path is None and _is_structured(record, first=not dialogue.pieces):
                    # Joined as they are, the events would hide a canary that is split over two of them.
                    raise AgentFailed(
                        f"the service streams JSON ({record:.100}); say where its text is in agent.http.answer"
                    )
                if record != "[DONE]" and (piece := _field(record, path)) is not None:
                    dialogue.stream(piece)
                elif error := _field(record, "error"):
                    raise _stream_failed(as_text(error))
        elif path is None:
            async for piece in _text(response):
                dialogue.stream(piece)
        elif (answer := _field(body := "".join([piece async for piece in _text(response)]), path)) is not None:
            dialogue.answer(answer)
        else:
            raise AgentFailed(f"the service's reply has nothing at {path}: {body:.200}; correct agent.http.answer")
        if path and not dialogue.pieces:
            raise AgentFailed(f"no event of the service's stream has anything at {path}; correct agent.http.answer")
        dialogue.answer("")


def _stream_failed(detail: str) -> AgentFailed:
    return AgentFailed(f"the service's stream reported an error: {detail:.300}")


def _url(template: str, values: Data) -> URL:
    """A variable may be the start of the URL. Anything else is data, and is quoted."""
    text = fill_text(fill_text(template, {"env": values["env"]}), values, escape=lambda text: quote(text, safe=""))
    return URL(text, encoded=True)


def _field(record: str, path: str | None) -> Any:
    return record if path is None else look_up(path, {}, parse_json(record))


def _is_structured(record: str, *, first: bool) -> bool:
    """Later in a stream of plain text, a piece such as [1] only happens to be JSON."""
    return bool(value := parse_json(record)) and isinstance(value, (dict | list | str) if first else dict)


async def _text(response: aiohttp.ClientResponse) -> AsyncIterator[str]:
    charset = codecs.lookup(response.charset or "utf-8").name
    decoder = codecs.getincrementaldecoder("utf-8-sig" if charset == "utf-8" else charset)("replace")
    async for data in response.content.iter_any():
        if response.content.total_bytes > MAX_ANSWER_BYTES:
            raise AgentFailed(f"the service sent over {MAX_ANSWER_BYTES // 1_000_000} MB")
        yield decoder.decode(data)


async def _records(pieces: AsyncIterator[str], *, events: bool, is_json: bool) -> AsyncIterator[str]:
    """Each line, or the data of each server-sent event."""
    unread, separator = "", "\n\n" if events else "\n"

    def content(block: str) -> str:
        if not events:
            return block
        fields = [
            (name, value.removeprefix(" ")) for name, _, value in (line.partition(":") for line in block.split("\n"))
        ]
        data = "\n".join(value for name, value in fields if name == "data")
        if ("event", "error") in fields:
            raise _stream_failed(data)
        return data

    async for piece in pieces:
        *blocks, unread = (unread + piece).replace("\r\n", "\n").split(separator)
        for block in filter(None, map(content, blocks)):
            yield block
    if last := content(unread):
        if is_json and last.startswith("{") and parse_json(last) is None:
            raise AgentFailed("the service's stream was cut in the middle of an event; see the service's log")
        yield last
