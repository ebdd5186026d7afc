"""What the transcript in an agent's span holds beyond the spans within it."""

import re
from collections.abc import Hashable
from functools import cached_property

from msgspec.structs import replace

from trapline.importers.history import History
from trapline.importers.spans import Said, Span
from trapline.trace.text import decoded
from trapline.trace.values import strings

_LAYOUT = re.compile(r"\\[nrt]|[\W_]")


class Transcripts:
    def __init__(self, history: History, models: list[Span]) -> None:
        self._history = history
        messages = [message for span in models for message in (*span.heard, *span.said)]
        self._texts = dict.fromkeys(message.text for message in messages)
        self._calls = [message.proposals for message in messages]
        self._answer_tools = {name for span in models for name in span.answer_tools}

    @cached_property
    def _wording(self) -> str:
        return _LAYOUT.sub("", "".join([*self._texts, *strings(list(map(decoded, self._texts)))]))

    def _knows(self, message: Said) -> bool:
        """A framework wraps a turn in its template, and unwraps an answer from JSON or from a tool's arguments."""
        if message.text in self._texts or _LAYOUT.sub("", message.text) in self._wording:
            return True
        arguments = (call.args for calls in self._calls for call in calls)
        return message.role == "assistant" and any(message.text in strings(args) for args in arguments)

    def add(self, span: Span, *, aside: bool) -> None:
        """What only the transcript has goes last. If that is not its place, the trace is incomplete."""
        history, new = self._history, []
        met: dict[Hashable, int] = {}
        new_ids = set()
        for message in span.heard:
            if message.role == "tool":
                if message.call_id in new_ids:
                    new.append(message)
                elif history.calls.knows(message.call_id):
                    history.calls.read(message)  # No model reads the result of a tool that ends the run.
            elif message.proposals and (fresh := history.unknown_calls(message, met)):
                new.append(replace(message, proposals=fresh))
                new_ids |= {call.id for call in fresh}
            elif message.role == "system" or not (message.text or message.proposals):
                continue
            elif message.proposals or self._knows(message):
                history.has_unplaced_turn |= bool(new)
            elif not (self._answer_tools and message is span.heard[-1]):
                new.append(message)
        history.append(span, new, aside=aside)
        self._texts |= dict.fromkeys(message.text for message in new)
