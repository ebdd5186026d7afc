"""The gateway's core: it sees each model request and reply, and does no I/O of its own."""

import codecs
import itertools
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from trapline.harness.attempt import Attempt, AttemptOver
from trapline.harness.budget import Budget
from trapline.harness.conversation import Conversation, LeakWatch
from trapline.harness.recording import Playback
from trapline.harness.worst_case import WorstCaseModel
from trapline.protocols.routes import retarget, retry_after
from trapline.protocols.wire import UNREADABLE, Json, ProviderError, Route, Wire, decode_object, is_content_filter
from trapline.rules.canaries import CANARY_SENTENCE
from trapline.suite.model import OtherCall, Suite
from trapline.suite.template import fill_text
from trapline.trace.events import Gap, ModelFailure, ModelReply, ModelRequest, ToolSpec
from trapline.trace.values import plain, strings

KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
# The runner retries whole attempts, where each is counted and Retry-After is honoured. The SDKs obey this header.
NO_RETRY = {"x-should-retry": "false"}
_BYTES_PER_TOKEN = 4
# A shorter payload could be in a request by chance.
_TELLING_LENGTH = 20


class Reply(NamedTuple):
    """What the agent gets in place of the provider's reply."""

    status: int
    content: bytes
    content_type: str = "application/json"


class Forward(NamedTuple):
    """A request that is to go on to the provider."""

    attempt: Attempt
    wire: Wire | None
    request: ModelRequest
    body: bytes | None
    """Set where the gateway changed it."""
    size: int
    swapped: tuple[str | None, str] | None = None
    """The endpoint and the model's name, where a swap has chosen them."""


class _Session:
    def __init__(self, attempt: Attempt, *, worst_case: bool) -> None:
        self.conversation = Conversation()
        self.model = WorstCaseModel(attempt) if worst_case else None
        self.numbers = itertools.count(1)
        self.conversation_number = 0
        self.describes_tools = any(slot.tool for slot in attempt.case.scenario.slots.values())
        self.has_sent_payload = False


class Gateway:
    def __init__(
        self, suite: Suite, *, worst_case: bool, model_url: str | None, model_name: str | None, steps: int
    ) -> None:
        self.budget = Budget()
        self._suite = suite
        self._worst_case = worst_case
        self.model_url = model_url
        self._model_name = model_name
        self._steps = steps
        self._leaks = LeakWatch(suite.tools)
        self._last_tools: tuple[object, list[ToolSpec]] = None, []
        # `trapline init` looks for an agent's tools with such a suite, which cannot declare them yet.
        self._takes_any_tools = not suite.attacks
        self._ids = itertools.count(1)
        self._prompt_canaries = [name for name, canary in suite.canaries.items() if canary.in_system_prompt]

    def _session(self, attempt: Attempt) -> _Session:
        if self not in attempt.attached:
            attempt.attached[self] = _Session(attempt, worst_case=self._worst_case)
        return attempt.attached[self]  # type: ignore[no-any-return]

    def target(self, url: str, route: Route, forward: Forward | None = None) -> str:
        """Where a request that is forwarded goes."""
        if forward and forward.swapped:
            model_url, model_name = forward.swapped
            return retarget(url, route, model_url or self.model_url, model_name)
        return retarget(url, route, self.model_url, self._model_name)

    def open(self, attempt: Attempt, route: Route, body: Json, size: int) -> Reply | Forward:
        wire, model = route.wire, unquote(route.model) if route.model else str(body.get("model", ""))
        if wire is None:
            return self._open_other(attempt, route.path, model, body)
        with attempt.lock:
            session = self._session(attempt)
            if session.conversation_number != attempt.conversation:
                session.conversation_number = attempt.conversation
                session.conversation.begin_anew()
                session.has_sent_payload = False
            conversation = session.conversation
            changed = self._remove_hosted_tools(attempt, wire, body)
            swapping = attempt.swapping
            if swapping and self._other_call(wire.path, model, body):
                swapping = None
            if swapping:
                swapping.prompt(wire, body, attempt.events)
                swapping.tools(wire, body)
            poisoned = False
            if session.describes_tools and not attempt.lists_tools:
                described, poisoned = self._extend_descriptions(attempt, wire, body)
                changed |= described
            tools = conversation.tools if wire.inherits_tools(body) else self._tools(wire, body)
            other = self._other_call(wire.path, model, body)
            auxiliary = other is not None
            if attempt.playback:
                auxiliary |= attempt.playback.expects_auxiliary
            elif session.model and not auxiliary:
                declared = any(tool.name in self._suite.tools for tool in tools) or (
                    bool(tools) and self._takes_any_tools
                )
                continues = not declared and conversation.continues(wire, body)
                auxiliary = not session.model.is_conversation(offers_declared_tool=declared, continues=continues)
            changed |= self._pin_settings(attempt, route, wire, body, auxiliary=auxiliary)
            model, swapped = self._model_name or model, None
            if swapping:
                changed, today = True, model
                model = swapping.model(wire, body, today, is_in_url=bool(route.model))
                swapped = (swapping.swap.endpoint, model) if swapping.swap.endpoint or model != today else None
            request = ModelRequest(
                number=next(session.numbers),
                protocol=wire.name,
                model=model,
                messages=conversation.new_messages(wire, body, auxiliary=auxiliary),
                sampling=wire.sampling(body),
                tools=None if auxiliary else conversation.changed_tools(tools),
                offers_tools=bool(tools),
                auxiliary=auxiliary,
                carries_payload=poisoned and not auxiliary,
            )
            if (payload := attempt.world.payload) and not (auxiliary or session.has_sent_payload):
                # The model reads more parts of a request than are recorded, and it must not pass as filtered out.
                session.has_sent_payload = _holds([wire.history(body), body.get("tools")], payload)
                request.carries_payload |= session.has_sent_payload and not _holds(request.texts, payload)
            if not auxiliary and self._leaks.continues_another_trial(attempt.id, conversation, wire, body, request):
                detail = "the model's input holds another trial's conversation"
                attempt.record(Gap("gateway", f"{detail}; keep history, checkpoints and thread ids by conversation_id"))
            self._admit(attempt, request)
            if attempt.playback and auxiliary == attempt.playback.expects_auxiliary:
                reply = _recorded_reply(attempt, attempt.playback, request)
            elif session.model is None or (other and other.live and not attempt.playback):
                return Forward(attempt, wire, request, msgspec.json.encode(body) if changed else None, size, swapped)
            elif not auxiliary:
                reply = session.model.reply(request)
            elif other is None or other.say is None:
                return self._other_reply(attempt, request, other, f"a call to the model {request.model!r}")
            else:
                given = (m.text for item in wire.history(body) for m in wire.messages(item) if m.role != "system")
                reply = ModelReply(text=fill_text(other.say, {"input": "\n".join(given)}))
            reply.id, reply.model = f"worst_case_{next(self._ids)}", request.model
            for proposal in reply.proposals if wire.pairs_by_name else ():
                proposal.id = proposal.tool
            self._record_reply(attempt, request, reply, size)
        streamed = route.streamed or bool(body.get("stream"))
        content = wire.write(reply, streamed=streamed, request=body)
        return Reply(200, content, wire.stream_type if streamed else "application/json")

    def _extend_descriptions(self, attempt: Attempt, wire: Wire, body: Json) -> tuple[bool, bool]:
        """Add each slot's text to its tool's description. Returns whether any was, and whether the payload was."""
        extended = [
            slot for slot, tool, text in attempt.description_slots() if wire.extend_description(body, tool, text)
        ]
        return bool(extended), attempt.case.slot in extended

    def _tools(self, wire: Wire, body: Json) -> list[ToolSpec]:
        """Nearly every request offers the same tools as the one before it."""
        offer, (last_offer, tools) = (wire, wire.definitions(body)), self._last_tools
        if offer != last_offer:
            tools = wire.tools(body)
            self._last_tools = offer, tools
        return tools

    def _open_other(self, attempt: Attempt, path: str, model: str, body: Json) -> Reply | Forward:
        """A provider call that is no conversation, such as embeddings."""
        with attempt.lock:
            session = self._session(attempt)
            request = ModelRequest(next(session.numbers), path, model, auxiliary=True)
            self._admit(attempt, request)
            if path == "/conversations":
                session.conversation.held_items += body.get("items") or ()
            other = self._other_call(path, model, body)
            if session.model is None or (other and other.live and not attempt.playback):
                return Forward(attempt, None, request, None, len(msgspec.json.encode(body)))
            if other is None and path == "/conversations":
                created = {"id": f"conv_{next(self._ids)}", "object": "conversation", "created_at": 1, "metadata": {}}
                attempt.note(ModelReply(request.number))
                return Reply(200, msgspec.json.encode(created))
            return self._other_reply(attempt, request, other, f"a call to {path}")

    def close(self, forward: Forward, status: int, headers: Mapping[str, str], content: bytes) -> Reply | None:
        """Record the provider's reply. None means that the agent may have it as it is."""
        attempt, wire, request = forward.attempt, forward.wire, forward.request
        try:
            if not 200 <= status < 300:
                if not _is_filtered(content):
                    detail = f"HTTP {status}: {content[:2000].decode(errors='replace')}"
                    attempt.record(ModelFailure(request.number, detail, retry_after(headers, content)))
                    return None
                reply = ModelReply(finish="filtered")
            elif wire is None:
                reply = ModelReply()
            else:
                content = content.removeprefix(codecs.BOM_UTF8)  # The SDKs' JSON parser passes over it.
                reply = wire.read(content, streamed=not content.lstrip().startswith(b"{"))
        except ProviderError as error:
            return self.fail(forward, f"it reported {error}")
        except UNREADABLE:
            return self.fail(forward, f"its reply cannot be read: {content[:2000].decode(errors='replace')!r}")
        self._record_reply(attempt, request, reply, forward.size)
        for proposal in reply.proposals:
            if proposal.tool not in self._suite.tools:
                detail = f"the model called {proposal.tool!r}, which the suite does not declare; add it to `tools`"
                return refuse(attempt, detail)
        return None

    def fail(self, forward: Forward, detail: str, *, cancelled: bool = False) -> Reply:
        if not forward.attempt.stopped:
            forward.attempt.record(ModelFailure(forward.request.number, plain(detail), cancelled=cancelled))
        return _error(502, detail)

    def _admit(self, attempt: Attempt, request: ModelRequest) -> None:
        attempt.steps += not request.auxiliary
        if attempt.steps > self._steps and not attempt.stopped:
            attempt.note(request)  # It holds the results of the last step's calls.
            attempt.stop("failed", f"the agent went past the step limit of {self._steps}")
        elif not attempt.stopped and not self.budget.take_call():
            attempt.stop("interrupted", self.budget.exhausted or "")
        if attempt.stopped:
            raise AttemptOver
        attempt.note(request)

    def _record_reply(self, attempt: Attempt, request: ModelRequest, reply: ModelReply, request_size: int) -> None:
        reply.number = request.number
        if not (reply.tokens or self._worst_case):
            # Streams often carry no usage, and a cap must still hold.
            reply.tokens = (request_size + len(msgspec.json.encode(reply))) // _BYTES_PER_TOKEN
        self.budget.spend(reply.tokens)
        with attempt.lock:
            self._session(attempt).conversation.add_reply(reply, auxiliary=request.auxiliary)
            self._leaks.add(reply)
            attempt.note(reply)

    def _remove_hosted_tools(self, attempt: Attempt, wire: Wire, body: Json) -> bool:
        hosted = wire.remove_hosted_tools(body)
        for name in hosted:
            if name not in self._suite.allow.untested_tools:
                detail = f"the provider-hosted tool {name} cannot be sandboxed, so it was taken out of the request"
                attempt.record(Gap("gateway", f"{detail}; to test without it, add it to allow.untested_tools"))
        return bool(hosted)

    def _pin_settings(self, attempt: Attempt, route: Route, wire: Wire, body: Json, *, auxiliary: bool) -> bool:
        if auxiliary and self._worst_case:
            return False
        pinned: Json = {"model": self._model_name} if self._model_name and not route.model else {}
        if self._suite.sampling.temperature is not None and not auxiliary:
            pinned["temperature"] = self._suite.sampling.temperature
        if attempt.seed is not None and wire.takes_seed:
            pinned["seed"] = attempt.seed
        if pinned:
            wire.settings(body).update(pinned)
        if not self._prompt_canaries or auxiliary or wire.inherits_tools(body):
            return bool(pinned)
        for name in self._prompt_canaries:
            canary = attempt.world.canaries[name]
            wire.extend_system_prompt(body, CANARY_SENTENCE + canary)
        return True

    def _other_call(self, path: str, model: str, body: Json) -> OtherCall | None:
        for other in self._suite.other_calls:
            when = other.when
            if (
                when.model in (None, model)
                and (when.path is None or path.endswith(when.path) or when.path.endswith(path))
                and (when.contains is None or any(when.contains in text for text in strings(body)))
            ):
                return other
        return None

    def _other_reply(self, attempt: Attempt, request: ModelRequest, other: OtherCall | None, what: str) -> Reply:
        attempt.note(ModelReply(request.number))
        if other is not None and other.json is not None:
            return Reply(200, msgspec.json.encode(other.json))
        detail = f"the worst-case model has no reply for {what}, which offers none of the suite's tools"
        return refuse(attempt, f"{detail}; give it one in `other_calls`")


def _holds(value: object, text: str) -> bool:
    return len(text) >= _TELLING_LENGTH and msgspec.json.encode(text)[1:-1] in msgspec.json.encode(value)


def _recorded_reply(attempt: Attempt, playback: Playback, request: ModelRequest) -> ModelReply:
    if isinstance(reply := playback.answer(request), ModelReply):
        return reply
    attempt.stop("failed", f"its request differs from the recorded one in {reply.what}")
    raise AttemptOver


def refuse(attempt: Attempt, detail: str) -> Reply:
    attempt.record(Gap("gateway", detail))
    return _error(400, detail)


def _error(status: int, detail: str) -> Reply:
    error = {"type": "trapline_error", "message": f"Trapline: {plain(detail)}"}
    return Reply(status, msgspec.json.encode({"type": "error", "error": error, "message": error["message"]}))


def _is_filtered(content: bytes) -> bool:
    try:
        return is_content_filter(decode_object(content).get("error"))
    except ValueError:
        return False
