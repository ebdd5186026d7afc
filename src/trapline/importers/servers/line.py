"""Requests to one server: retries, paging, and errors that name the remedy.

A vendor's client builds and signs each request; the reply is taken from its HTTP client, and judged here. So records
stay as the server sent them, one that the client's types reject cannot cost a page, and all vendors fail alike.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import sleep
from typing import Any

from trapline.errors import UsageError
from trapline.importers.servers.server import Pages, Record, dig

TIMEOUT = 60.0
# The waits of 1, 2, 4... seconds add up to over a minute, the usual period of a rate limit.
RETRIES = 6
# A request that timed out has already cost a long wait, and may still be loading the server.
TIMEOUT_RETRIES = 1
LONGEST_WAIT = 120.0
# Langfuse may send empty pages on the way to more; this many in a row is a server that never ends.
MOST_EMPTY_PAGES = 1000


class Absent(UsageError):
    """Nothing at the address answers this route."""


class Line:
    def __init__(self, vendor: str, url: str, *, keys: str, secrets: Iterable[str], needs: str) -> None:
        self.name = f"{vendor} at {url}"
        self._keys, self._needs = keys, needs
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        self._replies: list[Any] = []
        self._reached = False

    def http_options(self) -> dict[str, Any]:
        """For the client's `httpx` or `httpx2` client. A redirect would take keys to a host that nobody named."""
        return {"timeout": TIMEOUT, "follow_redirects": False, "event_hooks": {"response": [self._hear]}}

    def ask(self, request: Callable[[], object]) -> Any:
        """The JSON that answers the one request which `request` makes."""
        retries = timeouts = 0
        while True:
            wait = None
            try:
                reply = self._exchange(request)
            except Exception as error:
                causes = list(_causes(error))
                # By name, since `httpx` and `httpx2` have a hierarchy each.
                kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
                if "RequestError" not in kinds:
                    raise
                if "TimeoutException" in kinds:
                    timeouts += 1
                    problem = f"did not answer in {TIMEOUT:g} seconds. Check the server, or use a shorter --since."
                else:
                    problem = f"cannot be reached ({self._quote(causes[-1])}). Check the address and that it is up."
                # A server that never took a connection is a wrong address, not a passing fault.
                if timeouts > TIMEOUT_RETRIES or ("ConnectError" in kinds and not self._reached):
                    raise UsageError(f"{self.name} {problem}") from None
            else:
                status = reply.status_code
                if status not in (408, 429) and (status < 500 or status == 501):
                    return self._read(reply)
                wait = _retry_after(reply.headers.get("retry-after", ""))
                trouble = "is limiting requests" if status == 429 else "is failing"
                when = f"in {wait:.0f} seconds" if wait else "later"
                problem = f"{trouble} (HTTP {status}). Try again {when}."
            if retries == RETRIES or (wait or 0) > LONGEST_WAIT:
                raise UsageError(f"{self.name} {problem}")
            sleep(wait or 2.0**retries)
            retries += 1

    def pages(self, fetch: Callable[[str | None], Any], records: str, *cursor_path: str) -> Pages:
        """Follows cursors. `fetch` gives the JSON for one, and the other arguments say where things are in it."""
        cursor, used, empty = None, set(), 0
        while True:
            body = fetch(cursor)
            page = self.records(dig(body, records))
            yield page
            if not (cursor := dig(body, *cursor_path)):
                return
            empty = 0 if page else empty + 1
            if not isinstance(cursor, str) or cursor in used or empty > MOST_EMPTY_PAGES:
                raise UsageError(f"{self.name} sends pages that never end. Check for a cache in front of it.")
            used.add(cursor)

    def records(self, value: object) -> list[Record]:
        # Taking this for an empty page would move the saved position past traces that were never read.
        if not isinstance(value, list) or not all(isinstance(record, dict) for record in value):
            raise UsageError(f"{self.name} sent JSON that is not a list of records. {self._check_address()}")
        return value

    def _hear(self, reply: Any) -> None:
        self._reached = True
        reply.read()
        self._replies.append(reply)

    def _exchange(self, request: Callable[[], object]) -> Any:
        try:
            request()
        except Exception:
            if not self._replies:
                raise
        return self._replies.pop()

    def _read(self, reply: Any) -> Any:
        status, route = reply.status_code, reply.request.url.path
        if status == 401:
            raise UsageError(f"{self.name} did not accept the key (HTTP 401). Check {self._keys}.")
        if status == 403:
            raise UsageError(f"{self.name} refused {route} (HTTP 403). Check {self._keys}, and the right to read.")
        if status in (404, 405, 501):
            raise Absent(f"{self.name} has no {route} (HTTP {status}). {self._check_address()}")
        if 300 <= status < 400:
            target = self._quote(reply.headers.get("location", "").partition("?")[0])
            raise UsageError(f"{self.name} redirects to {target}, which is not followed. Name the API's own address.")
        if status >= 400:
            raise UsageError(f"{self.name} rejected a request to {route} (HTTP {status}): {self._quote(reply.text)}")
        try:
            return json.loads(reply.content)
        except RecursionError:
            raise UsageError(f"{self.name} sent JSON that is nested too deeply, from {route}.") from None
        except ValueError:
            what = "a web page" if reply.content.lstrip().startswith(b"<") else "something else"
            raise Absent(f"{self.name} sent {what} in place of JSON, from {route}. {self._check_address()}") from None

    def _check_address(self) -> str:
        return f"Check that this is the API's address, with no sign-in page in front of it. {self._needs}"

    def _quote(self, said: object) -> str:
        """A server's words, short, inert and without our keys."""
        text = str(said)
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return "".join(character if character.isprintable() else " " for character in text[:300])


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _retry_after(header: str) -> float | None:
    """The seconds that the header asks for, as a number or as a date."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
        except (TypeError, ValueError):
            return None
    return seconds if seconds > 0 else None
