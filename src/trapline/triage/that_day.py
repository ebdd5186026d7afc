"""A live model in a plain tool loop, with the prompt, the schemas and the results of a recorded day."""

from collections.abc import Callable
from typing import Any

from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.wire import Json
from trapline.runner.model_client import ModelClient
from trapline.suite.model import Incident
from trapline.trace.events import (
    Answer,
    Call,
    CallResult,
    Event,
    Message,
    ModelReply,
    ModelRequest,
    Start,
    ToolSpec,
    UserTurn,
)
from trapline.trace.steps import Step, arguments_of, steps_of
from trapline.trace.traces import Missing, Trace
from trapline.trace.values import as_text

_NO_RESULT = "Error: no result is available for this call."
_MAX_STEPS = 50
_MAX_TOKENS = 4096
_SETTINGS = ("temperature", "top_p")


def live_trace(client: ModelClient, recorded: Trace, start: Start, day: Incident, turns: list[UserTurn]) -> Trace:
    """No tool runs. A call gets the recorded result of the call that is most like it."""
    wire, is_anthropic = client.wire, isinstance(client.wire, AnthropicMessages)
    first = next((event for event in recorded.events if type(event) is ModelRequest and not event.auxiliary), None)
    body: Json = {"model": day.model, "messages": [], "tools": [_tool(tool, is_anthropic) for tool in day.tools]}
    body |= {name: value for name, value in (first.sampling if first else {}).items() if name in _SETTINGS}
    body |= {"max_tokens": _MAX_TOKENS} if is_anthropic else {}
    if not day.tools:
        del body["tools"]
    prompt = [Message("system", day.prompt)] if day.prompt else []
    tools = [ToolSpec(**tool) for tool in day.tools]
    events: list[Event] = [start, ModelRequest(0, wire.name, day.model, prompt, tools=tools)]
    trace, result_of = Trace(recorded.id, "replay", events, metadata=recorded.metadata), _results(recorded)
    for turn in turns:
        if turn.new_conversation or not body["messages"]:
            body["messages"] = []
            body.pop("system", None)
            if day.prompt:
                wire.extend_system_prompt(body, day.prompt)
        body["messages"].append({"role": "user", "content": turn.text})
        events.append(UserTurn(turn.text))
        for _ in range(_MAX_STEPS):
            events.append(reply := client.with_retries(lambda: client.post(body)))
            rendered = wire.render(reply)
            said = (
                {"role": "assistant", "content": rendered["content"]}
                if is_anthropic
                else rendered["choices"][0]["message"]
            )
            body["messages"].append(said)
            if not reply.proposals:
                break
            body["messages"] += _answer_calls(reply, events, result_of, is_anthropic=is_anthropic)
        if reply.proposals or reply.finish == "length" or (reply.finish == "stop" and not reply.text.strip()):
            trace.missing.append(Missing("the model gave no whole answer", "Replay it again."))
            break
        events.append(Answer(reply.text))
    return trace


def _tool(tool: Json, is_anthropic: bool) -> Json:
    schema = tool.get("parameters") or {"type": "object", "properties": {}}
    named = {"name": tool["name"], "description": tool.get("description", "")}
    return (
        named | {"input_schema": schema}
        if is_anthropic
        else {"type": "function", "function": named | {"parameters": schema}}
    )


def _results(recorded: Trace) -> Callable[[str, dict[str, Any]], str]:
    steps = [step for step in steps_of(recorded.events) if step.returned is not None]
    used: set[Step] = set()

    def result_of(tool: str, args: dict[str, Any]) -> str:
        def likeness(step: Step) -> tuple[int, bool]:
            return sum(as_text(step.args.get(name)) == as_text(value) for name, value in args.items()), step not in used

        if (step := max((step for step in steps if step.tool == tool), key=likeness, default=None)) is None:
            return _NO_RESULT
        used.add(step)
        return step.shown

    return result_of


def _answer_calls(
    reply: ModelReply, events: list[Event], result_of: Callable[[str, dict[str, Any]], str], *, is_anthropic: bool
) -> list[Json]:
    results = []
    for proposal in reply.proposals:
        args = arguments_of(proposal)
        results.append((proposal.id, text := result_of(proposal.tool, args)))
        events += [Call(len(events), proposal.tool, args), CallResult(len(events), text)]
    if is_anthropic:
        blocks = [{"type": "tool_result", "tool_use_id": call, "content": text} for call, text in results]
        return [{"role": "user", "content": blocks}]
    return [{"role": "tool", "tool_call_id": call, "content": text} for call, text in results]
