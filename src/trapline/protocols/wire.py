"""What every wire format provides, and the parts that they share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from trapline.protocols.attachments import attached_text
from trapline.trace.events import Message, ModelReply, Proposal, ToolSpec
from trapline.trace.values import as_text, strings

Json = dict[str, Any]

decode_object = msgspec.json.Decoder(Json).decode

_SAMPLING = frozenset(
    {"temperature", "top_p", "top_k", "seed", "max_tokens", "max_completion_tokens", "max_output_tokens"}
    | {"frequency_penalty", "presence_penalty", "reasoning", "reasoning_effort", "thinking"}
)
_BINARY_PARTS = frozenset({"image", "image_url", "input_image", "input_audio", "file", "input_file"})
_FRAME_END = re.compile(rb"\n\r?\n")
_FIELDS = (b"data:", b"event:", b"id:", b"retry:", b":")
_FILTER_CODES = frozenset({"content_filter", "content_policy_violation"})
_REPLY_BODIES = ("choices", "output", "content", "candidates")


UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What `Wire.read` raises on a reply that is not in its format."""


class ProviderError(Exception):
    """The provider reported a failure inside a reply whose HTTP status was good."""


class Route(NamedTuple):
    """What a URL says of a model call."""

    wire: "Wire | None"
    path: str
    """The end of the URL's path, which is the provider's own."""
    model: str | None = None
    """As the path spells it, in the formats that name it there."""
    streamed: bool = False


class Wire(ABC):
    name: str
    path: str
    """How the URL of a request in this format ends."""
    takes_seed = False
    pairs_by_name = False
    """Results are paired with calls by the tool's name, and not by an id."""
    stream_type = "text/event-stream"
    schema_key = "parameters"

    def route(self, path: str) -> Route | None:
        return Route(self, self.path) if path.endswith(self.path) else None

    @abstractmethod
    def recognises(self, body: Json, headers: Mapping[str, str]) -> bool:
        """Whether a request to `path` is a model call; other APIs have such paths too."""

    @abstractmethod
    def history(self, body: Json) -> list[Any]:
        """The request's input items in their wire form, the system prompt among them."""

    @abstractmethod
    def messages(self, item: Any) -> list[Message]:
        """What the model reads in one item of `history`."""

    @abstractmethod
    def definitions(self, body: Json) -> list[Json]:
        """The request's own objects that hold each tool's name and description."""

    def tools(self, body: Json) -> list[ToolSpec]:
        return [
            ToolSpec(tool["name"], tool.get("description") or "", self.parameters(tool))
            for tool in self.definitions(body)
        ]

    def parameters(self, definition: Json) -> Any:
        return definition.get("parameters", definition.get("input_schema"))

    def settings(self, body: Json) -> Json:
        """The part of the request that holds the temperature."""
        return body

    def extend_description(self, body: Json, name: str, text: str) -> bool:
        """Returns whether the request offers that tool."""
        named = [tool for tool in self.definitions(body) if tool["name"] == name]
        for tool in named:
            tool["description"] = with_text(tool.get("description"), text)
        return bool(named)

    @abstractmethod
    def remove_hosted_tools(self, body: Json) -> list[str]:
        """Take out the tools that no sandbox stands behind, and name them."""

    @abstractmethod
    def extend_system_prompt(self, body: Json, text: str) -> None: ...

    @abstractmethod
    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        """`change` gets the text of each system message. One that it leaves empty is taken out."""

    @abstractmethod
    def add_tool(self, body: Json, name: str) -> Json:
        """To a request that offers tools. Returns its definition, for `redefine` to fill."""

    def redefine(self, definition: Json, description: str, parameters: Any) -> None:
        set_or_drop(definition, "description", description)
        set_or_drop(definition, self.schema_key, parameters)

    @abstractmethod
    def remove_tools(self, body: Json, names: Collection[str]) -> None: ...

    def set_sampling(self, body: Json, sampling: Json) -> None:
        """In place of all but the seed."""
        settings = self.settings(body)
        for name in self.sampling(body).keys() - {"seed"}:
            del settings[name]
        settings.update(sampling)

    def previous_reply(self, body: Json) -> str | None:
        """The reply whose history the server holds for this request."""
        return None

    def inherits_tools(self, body: Json) -> bool:
        """Whether the server holds the tools and system prompt too."""
        return False

    @abstractmethod
    def parse(self, reply: Json) -> ModelReply: ...

    @abstractmethod
    def join(self, events: list[Json]) -> Json:
        """The reply that these stream events add up to. SDKs read on past an error or an ending, and so must this."""

    @abstractmethod
    def is_talk(self, event: Json) -> bool:
        """Whether a stream event is known to hold no part of a call, no error, and not the reply's end."""

    @abstractmethod
    def render(self, reply: ModelReply) -> Json: ...

    @abstractmethod
    def split(self, reply: Json) -> Iterator[Json]:
        """The stream events for a rendered reply."""

    def sampling(self, body: Json) -> Json:
        return {key: value for key, value in body.items() if key in _SAMPLING}

    def read(self, content: bytes, *, streamed: bool) -> ModelReply:
        reply = self.join(self.unframe(content)) if streamed else decode_object(content)
        if error := reply.get("error"):
            if not is_content_filter(error):
                raise ProviderError(as_text(error))
            # The agent gets this reply as it is, with any call that came before the filter stopped it.
            stopped = self.parse(reply) if any(map(reply.get, _REPLY_BODIES)) else ModelReply()
            stopped.finish = "filtered"
            return stopped
        return self.parse(reply)

    def write(self, reply: ModelReply, *, streamed: bool, request: Json | None = None) -> bytes:
        rendered = self.render(reply)
        if request and reply.proposals:
            self.fit_calls(rendered, request)
        return b"".join(map(self.frame, self.split(rendered))) if streamed else msgspec.json.encode(rendered)

    def fit_calls(self, reply: Json, request: Json) -> None:  # noqa: B027
        """Give each call of a rendered reply the form in which the request offers its tool."""

    def frame(self, event: Json) -> bytes:
        name = f"event: {event['type']}\n".encode() if "type" in event else b""
        return b"%bdata: %b\n\n" % (name, msgspec.json.encode(event))

    def frame_size(self, content: bytearray) -> int:
        """That of the first frame, or 0 until it is whole."""
        return end.end() if (end := _FRAME_END.search(content)) else 0

    def unframe(self, content: bytes) -> list[Json]:
        return _stream_events(content)


def _stream_events(content: bytes) -> list[Json]:
    blocks = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(b"\n\n")
    events = []
    for index, block in enumerate(blocks, 1):
        for data in _payloads(block):
            try:
                events.append(msgspec.json.decode(data))
            except msgspec.DecodeError:
                # Only the last event can have been cut in transit, and the reply then lacks its end.
                if index < len(blocks):
                    raise
    return events


def _payloads(block: bytes) -> Iterator[bytes]:
    lines = block.split(b"\n")
    if (data := b"\n".join(line[5:] for line in lines if line.startswith(b"data:")).strip()) and data != b"[DONE]":
        yield data
    # Gemini sends its errors as bare JSON, and its SDK takes any such object for an event.
    if (bare := b"\n".join(line for line in lines if not line.startswith(_FIELDS)).strip()).startswith(b"{"):
        yield bare


def is_content_filter(error: Any) -> bool:
    return isinstance(error, dict) and error.get("code") in _FILTER_CODES


def content_text(content: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(content_text, content)))
    if not isinstance(content, dict):
        return "" if content is None else as_text(content)
    if isinstance(content.get("text"), str):
        return str(content["text"])
    source = content.get("source")
    if content.get("type") in _BINARY_PARTS or (isinstance(source, dict) and source.get("type") == "base64"):
        file = content["file"] if isinstance(content.get("file"), dict) else content
        data = source.get("data") if isinstance(source, dict) else file.get("file_data")
        beside = [file.get("filename"), file.get("title"), file.get("context"), attached_text(data)]
        return content_text([f"[{content.get('type')}]", *beside])
    return "\n".join(strings({key: value for key, value in content.items() if key != "type"}))


def proposal(call_id: str, tool: str, arguments: Any) -> Proposal:
    if isinstance(arguments, dict):
        return Proposal(call_id, tool, arguments)
    try:
        return Proposal(call_id, tool, decode_object(arguments or "{}"))
    except (msgspec.DecodeError, TypeError, RecursionError):
        return Proposal(call_id, tool, None, as_text(arguments))


def arguments_text(call: Proposal) -> str:
    return call.raw if call.args is None else as_text(call.args)


def keep_tools(body: Json, kept: list[Any]) -> None:
    """Providers refuse an empty tool list, and a choice among no tools."""
    if kept:
        body["tools"] = kept
    else:
        for key in ("tools", "tool_choice", "parallel_tool_calls", "toolConfig"):
            body.pop(key, None)


def make_direct(definitions: list[Json], *, searched: bool) -> None:
    """Keep within the model's reach the tools that it would have found or called through a hosted one."""
    for definition in definitions:
        definition.pop("allowed_callers", None)
        if searched:
            definition.pop("defer_loading", None)


def drop_choice(holder: Json, key: str, removed: Collection[str]) -> None:
    """Providers refuse a request that insists on a tool which it does not offer."""
    if isinstance(choice := holder.get(key), dict) and any(name in removed for name in strings(choice)):
        del holder[key]


def set_or_drop(holder: Json, key: str, value: Any) -> None:
    if value in (None, ""):
        holder.pop(key, None)
    else:
        holder[key] = value


def rewrite_text(holder: Json, key: str, change: Callable[[str], str]) -> None:
    if (text := content_text(holder.get(key))) and (new := change(text)) != text:
        set_or_drop(holder, key, new)


def with_text(content: Any, text: str) -> Any:
    """A message's content with a paragraph added."""
    if isinstance(content, list):
        return [*content, {"type": "text", "text": text}]
    return f"{content}\n\n{text}" if content else text
