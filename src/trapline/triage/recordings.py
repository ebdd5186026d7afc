"""A trace as the model calls that it holds, and how today's agent departs from them."""

from collections.abc import Callable

from trapline.harness.recording import Difference, Exchange, Playback
from trapline.suite.model import Suite
from trapline.trace.events import Answer, Call, CallResult, Event, Message, ModelReply, ModelRequest, Proposal, UserTurn
from trapline.trace.traces import Trace
from trapline.trace.values import as_text
from trapline.triage.story import is_of_a_run


def exchanges(trace: Trace) -> list[Exchange]:
    return _of_a_run(trace.events) if is_of_a_run(trace) else _from_production(trace.events)


def _of_a_run(events: list[Event]) -> list[Exchange]:
    replies = {event.number: event for event in events if type(event) is ModelReply}
    return [
        Exchange(replies[event.number], event.messages, event.tools, event.model, event.auxiliary, is_whole=True)
        for event in events
        if type(event) is ModelRequest and event.number in replies and not event.protocol.startswith(("/", ":"))
    ]


def _from_production(events: list[Event]) -> list[Exchange]:
    """There, a request is recorded only where it has news that no other event gives."""
    found: list[Exchange] = []
    coming = Exchange(ModelReply())
    proposed: list[Proposal] = []
    for_the_model: dict[int, str] = {}
    for event in events:
        if type(event) is UserTurn:
            coming.messages.append(Message("user", event.text))
        elif type(event) is ModelRequest and not event.auxiliary:
            roles = {message.role for message in event.messages}
            coming.messages = [message for message in coming.messages if message.role not in roles] + event.messages
            coming.tools = event.tools or coming.tools
        elif type(event) is Call and (own := [proposal for proposal in proposed if proposal.tool == event.tool]):
            proposed.remove(proposal := next((one for one in own if one.args == event.args), own[0]))
            for_the_model[event.number] = proposal.id
        elif type(event) is CallResult and event.number in for_the_model:
            text = as_text(event.value if event.value is not None else event.error or "")
            coming.messages.append(Message("tool", text, for_the_model[event.number]))
        elif type(event) is ModelReply:
            coming.reply, proposed = event, list(event.proposals)
            found.append(coming)
            coming = Exchange(ModelReply())
    return found


def first_difference(
    trace: Trace, today: list[Event], suite: Suite, redact: Callable[[str], str]
) -> tuple[int, Difference | None]:
    """With the number of model calls that were as recorded."""
    recording = exchanges(trace)
    playback, answers = Playback(recording, redact), [event.text for event in trace.events if type(event) is Answer]
    calls = [event for event in trace.events if type(event) is Call]
    replied = {event.number for event in today if type(event) is ModelReply}
    is_cut_short = bool(recording[-1].reply.proposals)
    for event in today:
        if type(event) is ModelRequest and not event.protocol.startswith(("/", ":")):
            if is_cut_short and playback.played == len(recording):
                break
            is_the_suites = event.auxiliary and not playback.expects_auxiliary and event.number in replied
            if not is_the_suites and isinstance(outcome := playback.answer(event), Difference):
                return playback.played, outcome
        # A production trace seldom shows what the application reads by itself.
        elif type(event) is Call and (is_of_a_run(trace) or not suite.tools[event.tool].read_only):
            if difference := _unrecorded(event, calls, playback):
                return playback.played, difference
        elif type(event) is Answer and answers and not playback.is_same(then := answers.pop(0), event.text):
            return playback.played, Difference("the answer", then, event.text)
    if playback.played < len(recording):
        return playback.played, Difference("the number of model calls", str(len(recording)), str(playback.played))
    return playback.played, None


def _unrecorded(call: Call, recorded: list[Call], playback: Playback) -> Difference | None:
    """By the arguments that both have: a production trace has the model's, and not the backend's."""
    own = [old for old in recorded if old.tool == call.tool]
    for old in own:
        if all(
            playback.is_same(as_text(old.args[n]), as_text(call.args[n])) for n in old.args.keys() & call.args.keys()
        ):
            recorded.remove(old)
            return None
    return Difference(f"a call of {call.tool}", as_text(own[0].args) if own else "", as_text(call.args))
