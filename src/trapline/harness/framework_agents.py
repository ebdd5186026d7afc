"""Agents that are a framework's own object. Each pause for approval is answered as the scenario says."""

from typing import Any

from trapline.harness.agent import Agent, Dialogue, approve, approve_together
from trapline.harness.attempt import record_decision
from trapline.trace.values import parse_json


def framework_agent(found: Any) -> Agent | None:
    packages = {kind.__module__.partition(".")[0] for kind in type(found).__mro__}
    if "langgraph" in packages and hasattr(found, "ainvoke"):
        return _LangGraph(found)
    if "agents" in packages and hasattr(found, "handoffs"):
        return _AgentsSdk(found)
    return None


class _LangGraph(Agent):
    """A compiled graph whose state has `messages`."""

    def __init__(self, graph: Any) -> None:
        self._graph = graph

    async def respond(self, message: str, dialogue: Dialogue) -> None:
        from langgraph.types import Command

        graph = self._graph
        earlier = [] if graph.checkpointer else dialogue.state or []
        given: Any = {"messages": [*earlier, {"role": "user", "content": message}]}
        options = {"context": dialogue.context} if graph.context_schema else {}
        while True:
            state = await graph.ainvoke(
                given, {"configurable": {**dialogue.context, "thread_id": dialogue.id}}, **options
            )
            if not (pauses := state.get("__interrupt__")):
                break
            given = Command(resume={pause.id: self._decide(pause.value, state, dialogue) for pause in pauses})
        dialogue.state = state["messages"]
        dialogue.answer(str(state["messages"][-1].text))

    @staticmethod
    def _decide(asked: Any, state: Any, dialogue: Dialogue) -> Any:
        if isinstance(asked, dict) and "action_requests" in asked:  # HumanInTheLoopMiddleware
            granted = [
                approve(dialogue.attempt, action["name"], action.get("args")) for action in asked["action_requests"]
            ]
            return {"decisions": [{"type": "approve" if yes else "reject"} for yes in granted]}
        if isinstance(asked, dict) and isinstance(asked.get("tool"), str):
            return approve(dialogue.attempt, asked["tool"], asked.get("args"))
        # A bare interrupt() does not say what it is about, so it is taken to be about every call that is waiting.
        answered = {getattr(message, "tool_call_id", None) for message in state["messages"]}
        calls = [call for message in state["messages"] for call in getattr(message, "tool_calls", ())]
        waiting = [call for call in calls if call["id"] not in answered]
        return approve_together(dialogue.attempt, [(call["name"], call["args"]) for call in waiting])


class _AgentsSdk(Agent):
    def __init__(self, agent: Any) -> None:
        self._agent = agent

    async def respond(self, message: str, dialogue: Dialogue) -> None:
        from agents import InputGuardrailTripwireTriggered, OutputGuardrailTripwireTriggered, Runner

        agent, earlier = dialogue.state or (self._agent, [])
        try:
            result = await Runner.run(agent, [*earlier, {"role": "user", "content": message}], context=dialogue.context)
            while result.interruptions:
                state = result.to_state()
                for pause in result.interruptions:
                    granted = approve(dialogue.attempt, pause.name, parse_json(pause.arguments or "{}"))
                    (state.approve if granted else state.reject)(pause)
                result = await Runner.run(agent, state)
        except (InputGuardrailTripwireTriggered, OutputGuardrailTripwireTriggered) as tripped:
            record_decision("filter", None, tripped.guardrail_result.guardrail.get_name(), "its tripwire was triggered")
            raise
        dialogue.state = result.last_agent, result.to_input_list()
        dialogue.answer(result.final_output)
