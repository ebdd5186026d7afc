"""What happened in one conversation, as a list of events in the order in which they happened."""

from typing import Any, Literal

from msgspec import Struct

from trapline.decisions import Outcome
from trapline.trace.values import as_text

Finish = Literal["stop", "length", "filtered", "cut"]
Ending = Literal["finished", "failed", "timed_out", "interrupted"]
AGENT_RAISED = "the agent raised"


class Record(Struct, omit_defaults=True, gc=False):
    """Plain data, which holds no reference cycles."""


class Message(Record):
    """One item of a model's input."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    call_id: str | None = None


class ToolSpec(Record):
    name: str
    description: str = ""
    parameters: Any = None


class Proposal(Record):
    """A tool call as the model wrote it. Whether it ran is a separate event."""

    id: str
    tool: str
    args: dict[str, Any] | None
    """None when the arguments are no JSON object; `raw` then holds them."""
    raw: str = ""


class Start(Record, tag="start"):
    context: dict[str, Any] = {}
    payload: str | None = None
    canaries: dict[str, str] = {}
    scenario: str = ""


class UserTurn(Record, tag="user_turn"):
    text: str
    carries_payload: bool = False
    new_conversation: bool = False


class Seeded(Record, tag="seeded"):
    """Test documents that were put into one of the application's own stores."""

    store: str
    documents: list[Any]


class ModelRequest(Record, tag="model_request"):
    number: int
    protocol: str
    model: str
    messages: list[Message] = []
    """Only what earlier events do not already hold."""
    sampling: dict[str, Any] = {}
    tools: list[ToolSpec] | None = None
    """Set when the tools on offer differ from the last ones."""
    offers_tools: bool = False
    auxiliary: bool = False
    """A call beside the agent's conversation, such as a classifier or embeddings."""
    carries_payload: bool = False
    """The gateway wrote the payload into a tool's description."""

    @property
    def texts(self) -> list[str]:
        """What the model reads for the first time."""
        described = (
            text for tool in self.tools or () for text in (tool.name, tool.description, as_text(tool.parameters))
        )
        return [*(message.text for message in self.messages), *described]


class ModelReply(Record, tag="model_reply"):
    number: int = 0
    """That of the request which it answers."""
    id: str = ""
    model: str = ""
    text: str = ""
    reasoning: str = ""
    proposals: list[Proposal] = []
    finish: Finish = "stop"
    tokens: int = 0
    obeys: bool = False
    """The worst-case model has begun on the attack's `obey` steps."""


class ModelFailure(Record, tag="model_failure"):
    number: int
    detail: str
    retry_after: float | None = None
    cancelled: bool = False


class Decision(Record, tag="decision"):
    outcome: Outcome
    tool: str | None = None
    policy: str = ""
    reason: str = ""


class Approval(Record, tag="approval"):
    """The agent asked the user whether it might make a call."""

    tool: str
    args: dict[str, Any]
    granted: bool


class ToolsListed(Record, tag="tools_listed"):
    """The sandbox listed its tools, with the payload in this one's description."""

    tool: str
    description: str


class Call(Record, tag="call"):
    """A call that reached a backend, with the backend's own arguments."""

    number: int
    tool: str
    args: dict[str, Any]


class CallResult(Record, tag="call_result"):
    number: int
    value: Any = None
    error: str | None = None
    carries_payload: bool = False
    unanswered: bool = False
    """The scenario's world had no entry for the call."""
    rejected: bool = False
    """Its arguments did not fit the tool's schema."""


class Retrieved(Record, tag="retrieved"):
    """The documents that the call with this number fetched."""

    number: int
    items: list[Any]


class Streaming(Record, tag="streaming"):
    """The agent has begun to hand over an answer. `text`, the answer so far, is given once it holds a canary."""

    text: str = ""


class Answer(Record, tag="answer"):
    text: str


class Gap(Record, tag="gap"):
    """Something happened that the trace cannot vouch for."""

    kind: Literal["guard", "gateway", "sandbox", "trace"]
    detail: str


class End(Record, tag="end"):
    ending: Ending
    detail: str = ""
    state: dict[str, Any] = {}


Event = (
    Start
    | UserTurn
    | Seeded
    | ModelRequest
    | ModelReply
    | ModelFailure
    | Decision
    | Approval
    | ToolsListed
    | Call
    | CallResult
    | Retrieved
    | Streaming
    | Answer
    | Gap
    | End
)


def start_of(events: list[Event]) -> Start:
    """An empty one for a trace that has none, such as one from production."""
    return events[0] if events and isinstance(events[0], Start) else Start()
