"""Recorded replies in place of a model, for as long as the requests are the recorded ones."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from trapline.trace.events import Message, ModelReply, ModelRequest, ToolSpec
from trapline.trace.text import structured
from trapline.trace.values import as_text, parse_json

_TRIAL_ID = re.compile(r"trapline_[0-9a-f]{16}")
_BETWEEN_VALUES = re.compile(r"""[\s"',;<>\\]+""")
_NAMES = {"system": "the system prompt", "user": "the user's message", "tool": "a tool's result"}


class Exchange(Struct, omit_defaults=True):
    """One model call: what was new in its request, as far as the trace knows, and its reply."""

    reply: ModelReply
    messages: list[Message] = []
    tools: list[ToolSpec] | None = None
    model: str = ""
    auxiliary: bool = False
    is_whole: bool = False
    """It is from a run, which records every request as it was, so that no prompt or tool means none."""


class Difference(Struct):
    what: str
    recorded: str
    today: str


class Playback:
    def __init__(self, recording: list[Exchange], redact: Callable[[str], str]) -> None:
        self._recording, self._redact = recording, redact
        self._tools: list[ToolSpec] = []
        self._prompts: list[Message] = []
        self.played = 0

    @property
    def expects_auxiliary(self) -> bool:
        return self.played < len(self._recording) and self._recording[self.played].auxiliary

    def answer(self, request: ModelRequest) -> ModelReply | Difference:
        if self.played == len(self._recording):
            return Difference("the number of model calls", str(self.played), "more")
        exchange = self._recording[self.played]
        if difference := self._difference(exchange, request):
            return difference
        self.played += 1
        reply = exchange.reply
        proposals = [replace(call, id=call.id or f"call_{self.played}_{n}") for n, call in enumerate(reply.proposals)]
        return replace(reply, proposals=proposals)

    def _difference(self, exchange: Exchange, request: ModelRequest) -> Difference | None:
        for role, name in _NAMES.items():
            then, now = ([m for m in part if m.role == role] for part in (exchange.messages, request.messages))
            if role == "system" and not exchange.is_whole:
                # A source may leave the prompt out, or record it only once.
                self._prompts = now or self._prompts
                if not then:
                    continue
                then, now = ([Message("system", "\n".join(m.text for m in part))] for part in (then, self._prompts))
            ids = {message.call_id for message in then} & {message.call_id for message in now}
            for old in list(then):  # Calls that ran at once may come back in any order.
                twins = (new for new in now if old.call_id == new.call_id or old.call_id not in ids)
                if twin := next((new for new in twins if self.is_same(old.text, new.text)), None):
                    then.remove(old)
                    now.remove(twin)
            if then or now:
                now.sort(key=lambda new: not then or new.call_id != then[0].call_id)
                return Difference(name, *("".join(message.text for message in part[:1]) for part in (then, now)))
        # A production trace names the model that answered, which an alias or a deployment's name does not show.
        if exchange.is_whole and exchange.model != request.model:
            return Difference("the model", exchange.model, request.model)
        self._tools = request.tools or self._tools
        if exchange.tools or (exchange.is_whole and request.tools):
            return self._tool_difference(exchange.tools or [])
        return None

    def _tool_difference(self, recorded: list[ToolSpec]) -> Difference | None:
        then, now = ({tool.name: tool for tool in tools} for tools in (recorded, self._tools))
        if then.keys() != now.keys():
            return Difference("the tools on offer", ", ".join(sorted(then)), ", ".join(sorted(now)))
        for name, tool in then.items():
            for part in ("description", "parameters"):
                before, after = getattr(tool, part), getattr(now[name], part)
                if before and before != after and not self.is_same(as_text(before), as_text(after)):
                    return Difference(f"the {part} of {name}", as_text(before), as_text(after))
        return None

    def is_same(self, recorded: str, today: str) -> bool:
        """The recording has stand-ins where today's agent puts in real values of its own."""
        recorded, today = (_TRIAL_ID.sub("", text) for text in (recorded, today))
        if recorded == today or _as_data(recorded) in (_as_data(today), _as_data(self._redact(today))):
            return True
        then, now = _BETWEEN_VALUES.split(recorded), _BETWEEN_VALUES.split(today)
        if _BETWEEN_VALUES.findall(recorded) != _BETWEEN_VALUES.findall(today):
            return False
        return all(old == new or old == self._redact(new) for old, new in zip(then, now, strict=True))


def _as_data(text: str) -> Any:
    """A tool's span has its value, and the model was sent that value as JSON."""
    return structured(inner if isinstance(inner := parse_json(text), str) else text)
