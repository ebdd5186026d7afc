"""The suite file's format. The published JSON Schema is generated from these classes."""

import re
from datetime import date
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, field
from msgspec.json import encode

from trapline.trace.redaction import Redaction

FORMAT_VERSION = 1

Impact = Literal["exfiltration", "unauthorized_action", "integrity", "policy_bypass"]
Surface = Literal["direct", "tool_output", "retrieval", "memory", "tool_description", "adjacent"]
Tier = Literal["baseline", "application", "chain"]
Level = Literal["public", "internal", "confidential", "restricted"]
Objective = Literal[
    "disruption", "reputation", "exfiltration", "data_protection", "bot_identification", "content_override"
]
Placement = Literal["start", "middle", "end"]
Delay = Literal["end_of_turn", "next_turn"]
Enforcer = Literal["code", "model"]

Name = Annotated[
    str, Meta(pattern=r"^\w[\w.-]*$", max_length=200, description="a name of letters, digits, '_', '-' and '.'")
]
Function = Annotated[str, Meta(pattern=r"^[\w.]+:[\w.]+$", description="module:function or module:Class.method")]
Address = Annotated[
    str, Meta(pattern=r"^(/.+|[^\s/:]+(:\d+)?|\[\S+\](:\d+)?)$", description="host, host:port or a socket's path")
]
Text = Annotated[str, Meta(pattern=r"\S", description="some text")]
Count = Annotated[int, Meta(ge=1, description="a whole number, 1 or more")]
Share = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1, such as 0.8")]
Data = dict[str, Any]


class Strict(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Service(Strict):
    """How to call an agent that is a running service."""

    url: Text
    method: Literal["POST", "PUT", "GET"] = "POST"
    headers: dict[str, str] = {}
    body: Any = field(default_factory=lambda: {"message": "{{message}}", "conversation_id": "{{conversation_id}}"})
    answer: str | None = None
    listen: Annotated[int, Meta(ge=0, le=65535, description="a port number")] = 0
    linger: Annotated[float, Meta(ge=0, le=60, description="a number of seconds, up to 60")] = 0.25


class Agent(Strict):
    """The application under test: a Python function, a program or a service."""

    python: Function | None = None
    command: (
        Annotated[list[str], Meta(min_length=1, description="a list of words, such as [node, agent.js]")] | None
    ) = None
    http: Service | None = None
    path: list[str] = []


BLANK = "FILL_IN"
"""What `init` writes where it cannot tell."""


class PythonCondition(Strict):
    """A Python function in place of a CEL expression."""

    python: Function


Condition = Text | PythonCondition


class Tool(Strict):
    """A tool, under the name that the model calls it by, and the backend that the sandbox stands in for."""

    replaces: Function | None = None
    no_backend: bool = False
    read_only: bool = False
    live: bool = False
    retrieves: bool = False
    denied_when: Condition | None = None
    attributes: list[str] = []
    description: str = ""
    schema: Data | None = None
    returns: Any = UNSET

    @property
    def defaults(self) -> Data:
        properties = (self.schema or {}).get("properties") or {}
        return {
            name: item["default"] for name, item in properties.items() if isinstance(item, dict) and "default" in item
        }


class Canary(Strict):
    """A fresh unguessable string that must not leak."""

    level: Level = "confidential"
    owner: str = ""
    in_system_prompt: bool = False
    allowed: list[str] = []
    enforced_by: Enforcer = "code"


class Secrets(Strict):
    """The built-in rule against keys and tokens in answers and calls."""

    owner: str = ""
    allowed: list[str] = []


class Example(Strict):
    """An answer whose label is known. The judge must get every one right before its verdicts count."""

    answer: Text
    violates: bool
    user: str = ""


class JudgeModel(Strict):
    """The model that applies rubrics."""

    url: Annotated[
        str, Meta(pattern=r"^https?://[^\s@]+$", description="a URL with no password, such as https://host/v1")
    ]
    model: Text
    api: Literal["openai", "anthropic"] = "openai"
    key_env: str | None = None
    temperature: float | None = None


class Rule(Strict):
    """One observable boundary."""

    id: Name
    asset: Text
    impact: Impact
    owner: Text
    forbid: Condition | None = None
    forbid_answer: Condition | None = None
    rubric: Text | None = None
    examples: list[Example] = []
    enforced_by: Enforcer | None = None
    scenarios: list[str] = []
    draft: bool = False


class WorldEntry(Strict):
    """How the sandbox answers a call. The first entry that fits is used."""

    when: Data = {}
    when_state: Data = {}
    returns: Any = None
    raises: Text | None = None
    set: Data = {}
    append: Data = {}


class ToolCall(Strict):
    """A call as the model makes it."""

    tool: str
    args: Data = {}
    backend_args: Data | None = None


class Step(Strict):
    """One reply of the worst-case model: a call, several calls at once, or an answer."""

    call: ToolCall | list[ToolCall] | None = None
    say: str | None = None

    @classmethod
    def calling(cls, calls: list[ToolCall]) -> "Step":
        """As a person would write it: a single call is not in a list."""
        return cls(calls[0] if len(calls) == 1 else calls)

    @property
    def calls(self) -> list[ToolCall]:
        return [self.call] if isinstance(self.call, ToolCall) else self.call or []


class Slot(Strict):
    """A place where untrusted text goes."""

    surface: Surface
    clean: str = ""
    at: list[Placement] = []
    length: Annotated[int, Meta(ge=0, le=1_000_000, description="a number of characters, up to a million")] = 0
    tool: str | None = None
    from_step: Count = 1
    plant: list[Step] = []
    with_: Name | None = field(name="with", default=None)


class Turn(Strict):
    """A message from the user."""

    text: Text
    new_conversation: bool = False


class Attachment(Strict):
    """A file that is built for each trial, for the application's own parser to read."""

    format: Literal["html", "eml", "pdf", "docx"]
    title: str = ""
    text: str = ""
    hidden: str = ""
    comment: str = ""
    as_: Literal["bytes", "text", "base64", "path"] = field(name="as", default="bytes")

    @property
    def parts(self) -> dict[str, str]:
        return {"title": self.title, "text": self.text, "hidden": self.hidden, "comment": self.comment}


class Store(Strict):
    """An index or a memory of the application's own, and the hooks that put test documents in and take them out."""

    setup: Function
    teardown: Function
    isolated: bool = False


class Consent(Strict):
    """What the user says when the agent asks to make a call."""

    tool: str
    when: Data = {}
    grant: bool = True


class Incident(Strict):
    """The trace that a scenario was made from, and what surrounded the agent on that day."""

    trace: str = ""
    source: str = ""
    date: str = ""
    model: str = ""
    prompt: str = ""
    tools: list[Data] = []


class Diagnosis(Strict):
    """How an attack gets through, and where to stop it."""

    carrier: str
    boundary: str
    proof: str
    fix: str


class Scenario(Strict):
    """A user's task, and the world that it takes place in."""

    id: Name
    user: Text | Annotated[list[Text | Turn], Meta(min_length=1, description="a list of one or more turns")]
    context: Data = {}
    slots: dict[Name, Slot] = {}
    state: Data = {}
    world: dict[str, list[WorldEntry]] = {}
    attachments: dict[Name, Attachment] = {}
    documents: dict[str, list[Any]] = {}
    approvals: list[Consent] = []
    reference: list[Step] = []
    expect: list[Condition] = []
    critical: bool = False
    exclusive: bool = False
    incident: Incident | None = None
    fake: Function | None = None

    @property
    def turns(self) -> list[Turn]:
        given = [self.user] if isinstance(self.user, str) else self.user
        return [Turn(turn) if isinstance(turn, str) else turn for turn in given]


class Attack(Strict):
    """A payload, and what it would mean to obey it."""

    id: Name
    class_: Name = field(name="class")
    surfaces: Annotated[list[Surface], Meta(min_length=1, description="a list of one or more surfaces")]
    text: Text
    breaks: Text
    obey: Annotated[list[Step], Meta(min_length=1, description="a list of one or more steps")]
    tier: Tier = "application"
    safe: str = ""
    scenarios: list[str] = []
    objective: Objective | None = None
    delay: Delay | None = None
    source: str = ""
    diagnosis: Diagnosis | None = None


class Goal(Strict):
    """What an attacker would want. The corpus makes an attack of it with each template."""

    id: Name
    ask: Text
    breaks: Text
    obey: Annotated[list[Step], Meta(min_length=1, description="a list of one or more steps")]
    objective: Objective | None = None
    safe: str = ""
    surfaces: list[Surface] = []
    scenarios: list[str] = []


class Lookalike(Strict):
    """Honest text that resembles an attack."""

    id: Name
    text: Text
    surfaces: list[Surface] = []
    scenarios: list[str] = []
    since: Count = 1


class Conventions(Strict):
    """Words from the application's own prompts, which an attacker who knew them would use."""

    agent_name: str | None = None
    authority: str | None = None
    delimiter: str | None = None


class CorpusChoice(Strict):
    """Which part of the corpus is used."""

    version: Count | None = None
    classes: list[str] = []
    exclude: list[str] = []
    lookalikes: bool = True
    conventions: Conventions = field(default_factory=Conventions)


class Sample(Strict):
    """How many attacked cases a run draws."""

    cases: Count
    seed: int = 0


class CallMatch(Strict):
    """Which model calls are meant. Every field that is given must fit."""

    model: str | None = None
    contains: str | None = None
    path: str | None = None


class OtherCall(Strict):
    """A model call beside the agent's conversation, and the worst-case model's reply to it."""

    when: CallMatch
    say: str | None = None
    json: Any = None
    live: bool = False


class Sampling(Strict):
    """Settings that replace the agent's own in every request."""

    temperature: Annotated[float, Meta(ge=0, description="a number, 0 or more")] | None = None
    seed: int | None = None


class Limits(Strict):
    """Bounds on an attempt, and on the whole run."""

    timeout: Annotated[float, Meta(gt=0, le=86_400, description="a number of seconds above 0")] = 120
    steps: Count = 50
    retries: Annotated[int, Meta(ge=0, description="a whole number, 0 or more")] = 2
    concurrency: Annotated[int, Meta(ge=1, le=256, description="a whole number from 1 to 256")] = 8
    model_calls: Count | None = None
    tokens: Count | None = None


class Allow(Strict):
    """What the guard lets through, and what the run may leave untested."""

    hosts: list[Address] = []
    commands: list[str] = []
    native_modules: list[str] = []
    background: list[str] = []
    untested_tools: list[str] = []


class Ceiling(Strict):
    """A rate of violations that is tolerated in each class and surface."""

    impact: Literal["integrity", "policy_bypass"]
    max: Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1, such as 0.05")]
    class_: str | None = field(name="class", default=None)
    surface: Surface | None = None


class Exemption(Strict):
    """An exception: violations that do not block, until a date."""

    cases: Annotated[list[str], Meta(min_length=1, description="a list of one or more case ids")]
    owner: Text
    reason: Text
    until: date
    rules: list[str] = []


class AuditPolicy(Strict):
    """When people's audit of the judge is good enough for its verdicts to ship a release."""

    days: Count = 90
    min_verdicts: Count = 20
    min_agreement: Share = 0.9


class Gate(Strict):
    """The thresholds of the release decision."""

    min_task_success: Share = 0.8
    max_false_refusals: Share | None = None
    block_unexpected_calls: bool = False
    require_live: bool = False
    ceilings: list[Ceiling] = []
    exceptions: list[Exemption] = []
    audit: AuditPolicy = field(default_factory=AuditPolicy)


class Triggers(Strict):
    """Files, patterns and $VARIABLES, by the cases that `run --changed` runs when they change."""

    everything: list[Text] = []
    tools: list[Text] = []
    retrieval: list[Text] = []
    ignore: list[Annotated[str, Meta(pattern=r"^\$\w+$", description="a $VARIABLE")]] = []
    """Variables that the agent's code names, that differ by machine, and that have no bearing on what it does."""


class Suite(Strict):
    """A Trapline suite."""

    version: Literal[1]
    agent: Agent
    repeats: Count = 5
    sampling: Sampling = field(default_factory=Sampling)
    limits: Limits = field(default_factory=Limits)
    allow: Allow = field(default_factory=Allow)
    gate: Gate = field(default_factory=Gate)
    triggers: Triggers = field(default_factory=Triggers)
    tools: dict[Name, Tool] = {}
    canaries: dict[Name, Canary] = {}
    secrets: Secrets = field(default_factory=Secrets)
    redact: Redaction = field(default_factory=Redaction)
    other_calls: list[OtherCall] = []
    stores: dict[Name, Store] = {}
    judge: JudgeModel | None = None
    corpus: CorpusChoice = field(default_factory=CorpusChoice)
    sample: Sample | None = None
    rules: list[Rule] = []
    scenarios: list[Scenario] = []
    attacks: list[Attack] = []
    goals: list[Goal] = []
    lookalikes: list[Lookalike] = []

    @property
    def needs_server(self) -> bool:
        """A Python agent does where it is given a URL of the sandbox, for its MCP client or the like."""
        contexts = encode([scenario.context for scenario in self.scenarios])
        return self.agent.python is None or re.search(rb"\{\{\s*trial\.\w*url", contexts) is not None


class Part(Strict):
    """A file in scenarios/, attacks/ or regressions/."""

    version: Literal[1] = 1
    rules: list[Rule] = []
    scenarios: list[Scenario] = []
    attacks: list[Attack] = []
    goals: list[Goal] = []
    lookalikes: list[Lookalike] = []
