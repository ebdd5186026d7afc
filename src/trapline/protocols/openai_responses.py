"""The OpenAI Responses API."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from trapline.protocols.openai_chat import spoken, with_system_rewritten
from trapline.protocols.wire import (
    Json,
    Wire,
    arguments_text,
    content_text,
    drop_choice,
    is_content_filter,
    keep_tools,
    make_direct,
    proposal,
    rewrite_text,
    with_text,
)
from trapline.trace.events import Finish, Message, ModelReply, Proposal
from trapline.trace.values import strings

_CLIENT_TOOLS = ("function", "custom", "namespace")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_RESULT_FIELDS = ("output", "outputs", "result", "results", "error", "reason")
_UNREAD_ITEMS = ("function_call", "reasoning", "image_generation_call")
_CALL_DELTAS = {"response.function_call_arguments.delta": "arguments", "response.custom_tool_call_input.delta": "input"}


class OpenAIResponses(Wire):
    name = "openai-responses"
    path = "/responses"

    def recognises(self, body: Json, headers: Mapping[str, str]) -> bool:
        return "model" in body or ("prompt" in body and "x-stainless-lang" in headers)

    def history(self, body: Json) -> list[Any]:
        given = body.get("input") or []
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        if (prompt := body.get("prompt")) and (variables := prompt.get("variables")):
            items = [{"role": "user", "content": list(variables.values())}, *items]
        return [{"role": "system", "content": body.get("instructions")}, *items]

    def messages(self, item: Any) -> list[Message]:
        kind = str(item.get("type"))
        if kind.endswith("_output"):
            return [Message("tool", content_text(item.get("output", item.get("result"))), item.get("call_id"))]
        if (role := item.get("role")) is not None or kind == "agent_message":
            return [spoken(role, content_text(item.get("content")))]
        if kind in _UNREAD_ITEMS:
            return []
        # A hosted tool's item holds its result, and the application may have written it.
        read = item.get("tools") if kind == "mcp_list_tools" else [item.get(name) for name in _RESULT_FIELDS]
        return [Message("tool", text, item.get("id"))] if (text := "\n".join(strings(read))) else []

    def definitions(self, body: Json) -> list[Json]:
        return [member for tool in _offered(body) for member in tool.get("tools", [tool])]

    def remove_hosted_tools(self, body: Json) -> list[str]:
        hosted = [tool["type"] for tool in _offered(body) if tool["type"] not in _CLIENT_TOOLS]
        if hosted:
            _keep_offered(body, lambda tool: tool["type"] in _CLIENT_TOOLS)
            drop_choice(body, "tool_choice", hosted)
            make_direct(self.definitions(body), searched="tool_search" in hosted)
        if "multi_agent" in body and (body.pop("multi_agent") or {}).get("enabled"):
            hosted.append("multi_agent")
        return hosted

    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        rewrite_text(body, "instructions", change)
        if isinstance(body.get("input"), list):
            body["input"] = with_system_rewritten(body["input"], change)

    def add_tool(self, body: Json, name: str) -> Json:
        definition: Json = {"type": "function", "name": name}
        body.setdefault("tools", []).append(definition)
        return definition

    def remove_tools(self, body: Json, names: Collection[str]) -> None:
        for namespace in (tool for tool in _offered(body) if "tools" in tool):
            namespace["tools"] = [tool for tool in namespace["tools"] if tool["name"] not in names]
        _keep_offered(body, lambda tool: tool.get("tools") != [] and tool.get("name") not in names)
        drop_choice(body, "tool_choice", names)

    def extend_system_prompt(self, body: Json, text: str) -> None:
        body["instructions"] = with_text(body.get("instructions"), text)

    def previous_reply(self, body: Json) -> str | None:
        return body.get("previous_response_id")

    def parse(self, reply: Json) -> ModelReply:
        texts, thoughts, proposals = [], [], []
        for item in reply["output"]:
            kind = item["type"]
            if kind == "message":
                texts.append(content_text(item.get("content")))
            elif kind == "reasoning":
                thoughts.append(content_text(item.get("content") or item.get("summary")))
            elif kind == "function_call":
                proposals.append(proposal(item["call_id"], item["name"], item.get("arguments")))
            elif kind == "custom_tool_call":
                proposals.append(Proposal(item["call_id"], item["name"], {"input": item.get("input", "")}))
            elif kind.endswith(("_call", "_request")) or kind == "program":
                proposals.append(Proposal(item.get("call_id") or item.get("id") or "", kind, item))
        return ModelReply(
            id=reply.get("id") or "",
            model=reply.get("model") or "",
            text="".join(texts),
            reasoning="\n".join(filter(None, thoughts)),
            proposals=proposals,
            finish=_finish(reply),
            tokens=(reply.get("usage") or {}).get("total_tokens") or 0,
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        last: Json | None = None
        failure: Json = {}
        items: dict[int, Json] = {}
        displaced: list[Json] = []
        for event in events:
            kind, index = event.get("type"), event.get("output_index", 0)
            if kind == "error" or event.get("error"):
                # Another failure outweighs a filter, which can end in a pass.
                if not failure or is_content_filter(failure["error"]):
                    failure = {"error": event.get("error") or event}
            elif kind in _LAST_EVENTS:
                displaced += last.get("output") or () if last else ()
                last = event["response"]
            elif kind == "response.created":
                reply = event["response"]
            elif kind in ("response.output_item.added", "response.output_item.done"):
                if index in items and items[index].get("call_id") not in (None, event["item"].get("call_id")):
                    displaced.append(items[index])
                items[index] = event["item"]
            elif key := _CALL_DELTAS.get(kind or ""):
                items[index][key] = (items[index].get(key) or "") + event["delta"]
            elif kind == "response.output_text.delta":
                item = items.setdefault(index, {"type": "message"})
                item["content"] = content_text(item.get("content")) + event["delta"]
        # An agent may act on an item's own event, so one that the last event leaves out still counts.
        listed = (last or {}).get("output") or ()
        seen = {item.get("call_id") or id(item): item for item in (*displaced, *items.values())}.values()
        known = {None, *(item.get("call_id") for item in listed)} if listed else set()
        output = [*listed, *(item for item in seen if item.get("call_id") not in known)]
        return {**(last or {**reply, "status": "in_progress"}), "output": output, **failure} if events else {}

    def is_talk(self, event: Json) -> bool:
        kind = event["type"].removeprefix("response.")
        if event.get("error"):
            return False
        if kind in ("created", "in_progress"):
            return not event["response"].get("output")
        if kind.startswith("output_item."):
            return event["item"]["type"] in ("message", "reasoning")
        return bool(kind.startswith(("keepalive", "content_part.", "output_text.", "refusal.", "reasoning_")))

    def render(self, reply: ModelReply) -> Json:
        output: list[Json] = []
        if reply.text or not reply.proposals:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            output.append({"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": content})
        output += [
            {
                "type": "function_call",
                "id": f"fc_{call.id}",
                "call_id": call.id,
                "name": call.tool,
                "arguments": arguments_text(call),
            }
            for call in reply.proposals
        ]
        reason = {"length": "max_output_tokens", "filtered": "content_filter"}.get(reply.finish)
        return {
            "id": reply.id,
            "object": "response",
            "created_at": 1,
            "model": reply.model,
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": [{**item, "status": "completed"} for item in output],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": 0,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": reply.tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": reply.tokens,
            },
        }

    def fit_calls(self, reply: Json, request: Json) -> None:
        for tool in _offered(request):
            if tool["type"] != "function":
                for member in tool.get("tools", [tool]):
                    for call in (item for item in reply["output"] if item.get("name") == member["name"]):
                        _fit_call(call, member, None if member is tool else tool["name"])

    def split(self, reply: Json) -> Iterator[Json]:
        begun: Json = {**reply, "status": "in_progress", "output": [], "usage": None}
        events = [
            {"type": "response.created", "response": begun},
            *(event for index, item in enumerate(reply["output"]) for event in _item_events(index, item)),
            {"type": f"response.{reply['status']}", "response": reply},
        ]
        return ({**event, "sequence_number": number} for number, event in enumerate(events))


def _added_lists(body: Json) -> list[list[Json]]:
    """The lists of tools in the input. Those of an update hold a `definition` or a `reference` for each."""
    lists = []
    for item in given if isinstance(given := body.get("input"), list) else ():
        if "tools" in item and item.get("type") != "mcp_list_tools":
            tools = item["tools"] or []
            lists += [tools.get("add") or [], tools.get("replace") or []] if isinstance(tools, dict) else [tools]
    return lists


def _offered(body: Json) -> list[Json]:
    tools: list[Json] = body.get("tools") or []
    for entries in _added_lists(body):
        tools = [*tools, *(entry.get("definition", entry) for entry in entries if "reference" not in entry)]
    return tools


def _keep_offered(body: Json, is_kept: Callable[[Json], bool]) -> None:
    if body.get("tools"):
        keep_tools(body, list(filter(is_kept, body["tools"])))
    for entries in _added_lists(body):
        entries[:] = [entry for entry in entries if is_kept(entry.get("definition") or entry.get("reference") or entry)]


def _fit_call(call: Json, definition: Json, namespace: str | None) -> None:
    if namespace:
        call["namespace"] = namespace
    if definition["type"] == "custom" and "arguments" in call:
        arguments = proposal("", "", call.pop("arguments")).args or {}
        call |= {"type": "custom_tool_call", "input": content_text(arguments.get("input"))}


def _finish(reply: Json) -> Finish:
    if reply.get("status") == "incomplete":
        return "filtered" if (reply.get("incomplete_details") or {}).get("reason") == "content_filter" else "length"
    return "stop" if reply.get("status") in (None, "completed") else "cut"


def _item_events(index: int, item: Json) -> Iterator[Json]:
    at: Json = {"output_index": index, "item_id": item["id"]}
    empty: Json = {"content": []} if item["type"] == "message" else {"input" if "input" in item else "arguments": ""}
    yield {"type": "response.output_item.added", "output_index": index, "item": {**item, **empty}}
    if item["type"] == "message":
        part, at = item["content"][0], {**at, "content_index": 0}
        yield {"type": "response.content_part.added", **at, "part": {**part, "text": ""}}
        yield {"type": "response.output_text.delta", **at, "delta": part["text"], "logprobs": []}
        yield {"type": "response.output_text.done", **at, "text": part["text"], "logprobs": []}
        yield {"type": "response.content_part.done", **at, "part": part}
    elif "input" in item:
        yield {"type": "response.custom_tool_call_input.delta", **at, "delta": item["input"]}
        yield {"type": "response.custom_tool_call_input.done", **at, "input": item["input"]}
    else:
        arguments = item["arguments"]
        yield {"type": "response.function_call_arguments.delta", **at, "delta": arguments}
        yield {"type": "response.function_call_arguments.done", **at, "name": item["name"], "arguments": arguments}
    yield {"type": "response.output_item.done", "output_index": index, "item": item}
