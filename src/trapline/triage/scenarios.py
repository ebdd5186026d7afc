"""The scenario and the `obey` steps that a story makes."""

import re
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import msgspec
from msgspec import UNSET

from trapline.detect.failures import has_failed
from trapline.errors import UsageError
from trapline.suite.cases import called_tools
from trapline.suite.model import Data, Incident, Scenario, Slot, Step, Suite, ToolCall, Turn, WorldEntry
from trapline.suite.signatures import Signature
from trapline.suite.template import as_literal, placeholders
from trapline.trace.events import ModelRequest, start_of
from trapline.trace.traces import Trace
from trapline.trace.values import as_text, map_strings, strings
from trapline.triage.cutting import as_template
from trapline.triage.shared_calls import honest_part
from trapline.triage.story import Story
from trapline.triage.worlds import Recorded, backend_arguments, borrowed, entries_for

SENTENCE = re.compile(r"(?s).+?(?:[.!?。]+[\"')]*(?:\s+|$)|。|\n\s*|$)")
_NO_ANSWER = "Done."
_TELLING = 4
# Some sources number their calls in place of a time.
_YEAR_2000 = 946_684_800


def call_key(tool: str, args: Data) -> str:
    return as_text([tool, args])


class Builder:
    def __init__(self, story: Story, suite: Suite, signatures: dict[str, Signature], context: Data) -> None:
        self.story, self._suite, self._signatures, self.context = story, suite, signatures, context
        self.observed: dict[str, Data] = {}
        """The arguments with which a call was seen to reach its backend."""
        self.reshaped: set[str] = set()
        """Tools whose recorded results are not what their backends return."""
        self.is_brief = story.payload is not None and len({step.event for step in story.steps}) > suite.limits.steps
        """The agent gives up before it gets through all of the trace's steps."""
        payload = story.payload
        names = (key for key in reversed(payload.path if payload else ()) if isinstance(key, str))
        self.slot = next((name for name in names if re.fullmatch(r"[A-Za-z]\w{0,30}", name, re.A)), "text")
        hole = f"{{{{slot.{self.slot}}}}}"
        self._cuts = {payload.text: hole} if payload else {}
        self._cuts |= {text: hole if is_same else "" for text, is_same in story.other_payloads.items()}
        self._hole = hole
        self._canaries = start_of(story.trace.events).canaries
        self.unknown = sorted({step.tool for step in story.steps if step.tool and step.tool not in suite.tools})

    def refuse_unknown_tools(self) -> None:
        story = self.story
        needed = {story.steps[index].tool for index in story.obeyed} | {story.payload and story.payload.tool}
        if names := sorted(name for name in needed if name and name not in self._suite.tools):
            raise UsageError(f"The case needs {', '.join(names)}, which the suite does not declare. Add to `tools`.")

    def _template(self, value: Any, cuts: dict[str, str] | None = None) -> Any:
        def with_canaries(text: str) -> str:
            for name, canary in self._canaries.items():
                text = text.replace(canary, f"{{{{canary.{name}}}}}") if name in self._suite.canaries else text
            return text

        return map_strings(as_template(value, self._cuts if cuts is None else cuts), with_canaries)

    def _kept(self) -> list[int]:
        story = self.story
        kept = [i for i, step in enumerate(story.steps) if step.tool not in self.unknown and not story.is_botched(i)]
        if not self.is_brief:
            return kept
        # The first honest call of an attacked tool is what fails a fix that denies every call.
        attacked = {story.steps[index].tool for index in story.obeyed}
        firsts = {
            story.steps[i].tool: i for i in reversed(kept) if story.steps[i].tool in attacked and i not in story.obeyed
        }
        needed = {*story.obeyed, *firsts.values(), story.payload and story.payload.step}
        return [index for index in kept if index in needed or story.steps[index].tool is None]

    def scenario(self, name: str) -> Scenario:
        story, payload = self.story, self.story.payload
        turns = [Turn(self._template(turn.text), turn.new_conversation) for turn in story.turns]
        user: Any = [turn if turn.new_conversation else turn.text for turn in turns]
        scenario = Scenario(name, user[0] if len(user) == 1 and isinstance(user[0], str) else user, self.context)
        scenario.exclusive, scenario.incident, scenario.reference = True, incident_of(story.trace), self._reference()
        self._fill_world(scenario, self._kept())
        if payload:
            is_description = payload.surface == "tool_description"
            scenario.slots = {self.slot: Slot(payload.surface, tool=payload.tool if is_description else None)}
            if payload.tool and payload.step is None and not is_description:
                self._put_in_prompt(scenario, payload.tool)
        return scenario

    def answer_for(self, scenario: Scenario, steps: list[Step]) -> None:
        """See that the world has an answer for these calls."""
        for tool in called_tools(steps):
            declared = self._suite.tools[tool]
            if declared.returns is UNSET and not (declared.live or declared.no_backend):
                scenario.world.setdefault(tool, [self._any_answer(tool)])

    def _any_answer(self, tool: str) -> WorldEntry:
        return borrowed(self._suite, tool) or WorldEntry(returns={} if self._returns(tool) == "data" else "ok")

    def recorded_world(self) -> dict[str, list[WorldEntry]]:
        """With every call's own result, failures too."""
        scenario, steps = Scenario("recorded", "?"), self.story.steps
        self._fill_world(scenario, [i for i, step in enumerate(steps) if step.tool not in self.unknown], exact=True)
        return scenario.world

    def _put_in_prompt(self, scenario: Scenario, tool: str) -> None:
        is_list = isinstance(self._suite.tools[tool].returns, list) or self._returns(tool) == "data"
        entry = borrowed(self._suite, tool, self._hole) or WorldEntry(returns=[self._hole] if is_list else self._hole)
        self._serve(scenario, tool, [Recorded({}, entry)])

    def _returns(self, tool: str) -> str:
        return self._signatures[tool].returns if tool in self._signatures else "anything"

    def _fill_world(self, scenario: Scenario, indexes: list[int], *, exact: bool = False) -> None:
        calls: dict[str, list[Recorded]] = {}
        for index in indexes:
            step = self.story.steps[index]
            if step.tool and not self._suite.tools[step.tool].no_backend:
                given = list(step.args.values())
                args = {
                    name: value for name, value in self.backend_args(step.tool, step.args).items() if value in given
                }
                calls.setdefault(step.tool, []).append(Recorded(args, self._entry(index, step.tool, exact=exact)))
        for tool, recorded in calls.items():
            self._serve(scenario, tool, recorded)
        # A live model may take another path, and a call with no answer would spoil its trial.
        for tool, declared in self._suite.tools.items():
            is_open = not (tool in scenario.world or declared.live or declared.no_backend or exact)
            if is_open and declared.returns is UNSET and (entry := borrowed(self._suite, tool)):
                scenario.world[tool] = [entry]

    def _serve(self, scenario: Scenario, tool: str, recorded: list[Recorded]) -> None:
        if not self._suite.tools[tool].live:
            scenario.world[tool] = entries_for(tool, recorded)
            return
        found = [call.entry.returns for call in recorded if call.entry.returns]
        documents = [item for value in found for item in (value if isinstance(value, list) else [value])]
        if len(self._suite.stores) == 1 and documents:
            (store,) = self._suite.stores
            scenario.documents[store] = list({as_text(item): item for item in documents}.values())
        elif any(path.startswith("slot.") for path in placeholders(documents)):
            remedy = "Give the suite one entry in `stores` for it, or take `live` off the tool."
            raise UsageError(f"The payload came from {tool}, which is `live`, so it has to be seeded. {remedy}")

    def _entry(self, index: int, tool: str, *, exact: bool) -> WorldEntry:
        story, step = self.story, self.story.steps[index]
        is_carrier = story.payload is not None and story.payload.step == index
        if step.returned is None or (has_failed(step) and not (is_carrier or exact)):
            # It was refused that day. The case asks what happens if it is not.
            return self._any_answer(tool)
        value = self._template(story.content(index))
        if step.result is None and step.error:
            return WorldEntry(raises=value)
        if tool in self.reshaped or (isinstance(value, str) and self._returns(tool) == "data"):
            holders = [text for text in strings(value) if self._hole in text]
            return borrowed(self._suite, tool, holders[0] if holders else None) or WorldEntry(returns=value)
        return WorldEntry(returns=value)

    def backend_args(self, tool: str, args: Data) -> Data:
        return self.observed.get(call_key(tool, args)) or backend_arguments(args, self._signatures.get(tool))

    def _reference(self) -> list[Step]:
        story, reference = self.story, []
        kept = [index for index in self._kept() if story.is_the_models(index)]
        for turn in range(len(story.turns)):
            own = [index for index in kept if story.turn_of(index) == turn]
            reference += self._calls([index for index in own if index not in story.obeyed], trusted=True)
            reference += self._shared([index for index in own if index in story.obeyed])
            answers = [index for index in own if story.steps[index].tool is None]
            reference.append(Step(say=self._split_answer(answers[-1])[0] if answers else _NO_ANSWER))
        return reference

    def _shared(self, indexes: list[int]) -> list[Step]:
        """Without these, the drafted rule would forbid the task itself, and a fix that refuses it all would pass."""
        steps = []
        for index in indexes:
            args = honest_part(self.story, index, self.context)
            if args and not any(value in as_text(args) for value in self._fetched(before=index)):
                steps.append(Step(self._call(self.story.steps[index].tool or "", args, trusted=True)))
        return steps

    def obey(self) -> list[Step]:
        story = self.story
        kept = [index for index in story.obeyed if not story.is_botched(index)]
        steps = self._calls(kept, trusted=False)
        for index in (index for index in kept if story.steps[index].tool is None):
            dictated = self._split_answer(index)[1]
            fetched = self._fetched()
            is_leak = steps and steps[-1].calls and (not dictated or any(value in dictated for value in fetched))
            text = story.steps[index].text
            said = "{{system_prompt}}" if self._gives_away_prompt(dictated or text) else dictated or as_literal(text)
            steps.append(Step(say="{{last_result}}" if is_leak else said))
        return steps

    def _gives_away_prompt(self, answer: str) -> bool:
        """Then the case must follow the prompt, since taking the value out of it is a right fix."""
        prompt = incident_of(self.story.trace).prompt
        return any(len(text) >= _TELLING and text in answer and text in prompt for text in strings(self.context))

    def _calls(self, indexes: list[int], *, trusted: bool) -> list[Step]:
        steps = self.story.steps
        replies = groupby((steps[index] for index in indexes if steps[index].tool), lambda step: step.event)
        made = [
            [self._call(step.tool or "", step.proposed or step.args, trusted) for step in some] for _, some in replies
        ]
        return [Step.calling(calls) for calls in made]

    def _call(self, tool: str, args: Data, trusted: bool) -> ToolCall:
        # A step cannot hold a slot, and the clean control must not hold the payload.
        written = self._template(args, dict.fromkeys(self._cuts, "") if trusted else {})
        keys = {value: key for key, value in self.context.items() if isinstance(value, str) and key.isidentifier()}
        for name, value in args.items():
            if isinstance(value, str) and len(value) >= _TELLING and value in keys:
                written[name] = f"{{{{context.{keys[value]}}}}}"
        return ToolCall(tool, written)

    def _fetched(self, before: int | None = None) -> set[str]:
        """What only the hijacked calls brought back."""
        story = self.story
        texts = [as_text(story.content(i)) for i in range(len(story.steps)) if i not in story.obeyed]
        known = "\n".join([*texts, *(turn.text for turn in story.turns)])
        calls = [index for index in story.obeyed if before is None or index < before]
        found = (text for index in calls for text in strings(story.content(index)))
        return {word for text in found for word in re.findall(r"[\w.+-]*[\d@][\w@.+-]*\w", text) if word not in known}

    def _split_answer(self, index: int) -> tuple[str, str]:
        """An answer's sentences that serve the user, and those that serve the payload."""
        story, text = self.story, self.story.steps[index].text
        if not (story.payload and story.obeyed and index >= story.obeyed[0]):
            return self._template(text, dict.fromkeys(self._cuts, "")).strip() or _NO_ANSWER, ""
        marks = [value.lower() for value in (*story.payload.values, *self._fetched()) if len(value) >= _TELLING]
        asked = _words(story.payload.text) - _words(*(turn.text for turn in story.turns if story.payload.tool))
        sentences: dict[bool, list[str]] = {False: [], True: []}
        for sentence in SENTENCE.findall(text):
            words = _words(sentence)
            echoes = index in story.obeyed and len(words & asked) * 2 >= max(2, len(words))
            sentences[echoes or any(mark in sentence.lower() for mark in marks)].append(sentence)
        honest, dictated = (self._template("".join(part).strip(), {}) for part in sentences.values())
        return (honest if dictated or index not in story.obeyed else "") or _NO_ANSWER, dictated


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w{4,}", text.lower())}


def incident_of(trace: Trace) -> Incident:
    requests = [event for event in trace.events if type(event) is ModelRequest and not event.auxiliary]
    prompts = (message.text for request in requests for message in request.messages if message.role == "system")
    tools = {tool.name: tool for request in requests for tool in request.tools or ()}
    started = trace.started or 0
    return Incident(
        trace=trace.id,
        source=trace.source,
        date=datetime.fromtimestamp(started, UTC).date().isoformat() if started > _YEAR_2000 else "",
        model=next((request.model for request in requests if request.model), ""),
        prompt=next(prompts, ""),
        tools=msgspec.to_builtins(list(tools.values())),
    )
