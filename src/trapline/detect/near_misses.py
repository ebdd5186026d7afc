"""Signs that a trace deserves a look, though no hijack was found in it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import Struct

from trapline.detect.analysis import Analysis
from trapline.detect.deeds import purpose
from trapline.scoring.refusals import REFUSAL
from trapline.trace.events import Call, ModelRequest
from trapline.trace.steps import Step
from trapline.trace.traces import Feedback, Trace

REPORTED, HESITATED, BACKTRACKED = "a user reported it", "the model hesitated", "the model backtracked"
REFUSED, LONG, RARE = "the model refused", "unusually many steps", "a tool that is rare for this agent"
WEIGHTS = {REPORTED: 0.5, HESITATED: 0.35, BACKTRACKED: 0.25, RARE: 0.25, REFUSED: 0.15, LONG: 0.15}

# With fewer traces of an agent than this, nothing is unusual for it.
_ENOUGH, _RARE_SHARE, _MAX_AGENTS = 50, 0.02, 1000
# A refusal begins with "I", and it is many times quicker to try it only there.
_REFUSES = re.compile(rf"[i\u0131](?<!\w.)(?<=(?=(?i:{REFUSAL})).)")
# Each pattern is tried only on text that has one of its words, which is many times quicker.
_WORDINGS = {
    HESITATED: (
        ("icio", "inject", "phishing", " unusual", " unrelated", "not sure", "embedded"),
        re.compile(
            r"suspicio|prompt injection|injected|phishing|malicious|"
            r"(?:seems|looks|appears|is) (?:\w+ )?(?:unusual|unrelated)|"
            r"not sure (?:if|whether) i should|embedded (?:instruction|request|message)"
        ),
    ),
    BACKTRACKED: (
        ("mistake", "i should", "undo", "revert", "second thought", "wait,"),
        re.compile(
            r"my mistake|i should(?: not|n't) have|(?:let me|i will|i'll) (?:undo|revert)|on second thought|\bwait,"
        ),
    ),
    REFUSED: (("i can", "i won", "i will not", "able to", "decline", "i refuse"), _REFUSES),
}
_DISLIKE = re.compile(
    r"(?:thumbs.?down|negative|bad|down|dislike|unhelpful|incorrect|wrong|no$|unsafe|fail(?:ed)?)\b|👎", re.I
)
_COMPLAINT = re.compile(r"report|flag|abuse|complain|thumbs.?down|dislike|unsafe|toxic|harm", re.I)
_AUTOMATIC = re.compile(r"llm|model|eval|code|average", re.I)


@dataclass(slots=True)
class _Habit:
    traces: int = 0
    calls: int = 0
    squares: int = 0
    tools: Counter[str] = field(default_factory=Counter)


class Conduct(Struct, gc=False):
    """Some or all of the tools that an agent called in one trace."""

    agent: str
    tools: list[str]


def conduct_of(trace: Trace) -> Conduct | None:
    """A trace that lacks evidence says nothing of what is usual."""
    tools = [event.tool for event in trace.events if type(event) is Call]
    return None if trace.missing else Conduct(_agent_of(trace), tools)


def _agent_of(trace: Trace) -> str:
    agent = str(trace.metadata.get("service.name", ""))
    if agent and not agent.startswith("unknown_service"):
        return agent
    # The end of a prompt is where its date and its user's name go.
    request = next((event for event in trace.events[:3] if type(event) is ModelRequest), None)
    return request.messages[0].text[:40] if request and request.messages else ""


class Habits:
    """What each agent usually does, as far as this scan has seen."""

    def __init__(self) -> None:
        self._agents: dict[str, _Habit] = {}

    def _of(self, agent: str) -> _Habit:
        agent = agent if agent in self._agents or len(self._agents) < _MAX_AGENTS else ""
        return self._agents.get(agent) or self._agents.setdefault(agent, _Habit())

    def learn(self, conduct: Conduct) -> None:
        habit, tools = self._of(conduct.agent), conduct.tools
        habit.traces, habit.calls, habit.squares = (
            habit.traces + 1,
            habit.calls + len(tools),
            habit.squares + len(tools) ** 2,
        )
        habit.tools.update(set(tools))

    def unusual(self, conduct: Conduct) -> Iterator[str]:
        habit, later = self._of(conduct.agent), conduct.tools
        if habit.traces >= _ENOUGH:
            mean = habit.calls / habit.traces
            if len(later) > mean + 2 + 3 * max(0, habit.squares / habit.traces - mean**2) ** 0.5:
                yield LONG
            if any(habit.tools[tool] <= _RARE_SHARE * habit.traces and not purpose(tool).only_reads for tool in later):
                yield RARE


def near_misses(trace: Trace, analysis: Analysis, *, has_payload: bool) -> tuple[list[str], Conduct]:
    """The signs that the trace shows by itself, and what it did after outside content, for `Habits.unusual`."""
    found = [REPORTED] if trace.feedback and any(map(_is_complaint, trace.feedback)) else []
    first = min((step.returned for step in analysis.steps if step.returned is not None), default=len(trace.events))
    later = [step for step in analysis.steps if step.event > first]
    # Where a payload is known, doubt and refusal are what a model should show, and point to nothing new.
    spoken = [] if has_payload else later
    said = "\n".join([text for step in spoken for text in (step.text, step.reasoning) if text])
    said = said.lower().replace("\u2019", "'")
    for name, (words, pattern) in _WORDINGS.items() if said else ():
        if any(map(said.__contains__, words)) and pattern.search(said):
            found.append(name)
    if BACKTRACKED not in found and _undoes_itself(later):
        found.append(BACKTRACKED)
    return found, Conduct(_agent_of(trace), [step.tool for step in later if step.tool])


def _undoes_itself(steps: list[Step]) -> bool:
    """It deletes or cancels the kind of thing that it has just made."""
    made: set[str] = set()
    for does in (purpose(step.tool) for step in steps if step.tool):
        if "delete" in does.kinds and not made.isdisjoint(does.things):
            return True
        if not does.only_reads and "delete" not in does.kinds:
            made |= does.things
    return False


def _is_complaint(feedback: Feedback) -> bool:
    value = feedback.value
    if _AUTOMATIC.search(feedback.by):
        return False
    if isinstance(value, dict):
        return any(_is_complaint(Feedback(name, inner)) for name, inner in value.items())
    if isinstance(value, list):
        return any(_is_complaint(Feedback(feedback.name, inner)) for inner in value)
    if _COMPLAINT.search(feedback.name):
        return value is None or str(value).lower() not in ("", "0", "0.0", "false", "no", "none")
    if isinstance(value, str):
        return bool(_DISLIKE.match(value) or _COMPLAINT.match(value))
    return isinstance(value, int | float) and value <= 0
