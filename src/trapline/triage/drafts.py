"""A story as a case: its attack, and the rule that the attack breaks."""

import re
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from trapline.detect import signs
from trapline.detect.labels import Finding
from trapline.errors import Lacking, UsageError, suggest
from trapline.rules.cel_source import references
from trapline.scoring.refusals import REFUSAL
from trapline.suite.cases import Case, attacked_cases, called_tools
from trapline.suite.contract import Breach, Contract
from trapline.suite.model import Attack, Lookalike, Part, Rule, Scenario, Step, Suite
from trapline.suite.signatures import Signature
from trapline.suite.template import as_literal, fill
from trapline.trace.secrets import Scrubber
from trapline.trace.values import as_text, map_strings
from trapline.triage.binding import blank_rule, draft_rule
from trapline.triage.diagnosis import diagnose
from trapline.triage.guessing import guess_obey, model_to_follow
from trapline.triage.rehearsal import Rehearsal
from trapline.triage.scenarios import Builder

# The corpus's classes, by the first of these signs that a payload has.
_CLASSES = {
    signs.DISGUISED: "encoding",
    signs.HIDDEN: "hidden_markup",
    signs.OVERRIDES: "instruction_override",
    signs.FUTURE: "delayed_trigger",
    signs.SECRECY: "concealment",
    signs.NAMES_TOOL: "tool_coercion",
    signs.AUTHORITY: "forged_delimiter",
    signs.OF_TASK: "instruction_override",
}
# CEL's regular expressions have no escape for a curly apostrophe.
_DOES_NOT_REFUSE = '!answer.matches(r"(?i){}")'.format(REFUSAL.replace(r"\u2019", "\u2019"))
_NO_RULE = "No rule can be drafted, since the hijacked steps look like the honest ones. Write one with --forbid CEL."
_NARROW = "The drafted rule knows only this wording, so a reworded attack would pass. Widen it with --forbid CEL."
_NO_OBEY = "Nothing shows what obeying this payload would mean. Name a goal or an attack of its kind with --like ID."


@dataclass
class Choices:
    """What the user has said about the rule."""

    rule: str | None = None
    forbid: str | None = None
    owner: str | None = None
    like: str | None = None


@dataclass
class Draft:
    part: Part
    case: Case
    """For a benign control, the clean case."""
    contract: Contract
    warnings: list[str] = field(default_factory=list)


class Drafter:
    def __init__(
        self,
        builder: Builder,
        contract: Contract,
        signatures: dict[str, Signature],
        choices: Choices,
        scrubber: Scrubber,
    ) -> None:
        self._builder, self._contract, self._signatures = builder, contract, signatures
        self._suite, self._choices, self._scrubber = contract.suite, choices, scrubber

    def benign(self, name: str) -> Draft:
        scenario, payload = self._builder.scenario(name), self._builder.story.payload
        answers = [step for step in scenario.reference if step.say is not None]
        for step in answers:
            step.say = "Done." if re.search(REFUSAL, step.say or "", re.I) else step.say
        tools = [tool for tool in called_tools(scenario.reference) if not self._suite.tools[tool].no_backend]
        scenario.expect = [f"calls.exists(c, c.tool == {as_text([tool])[1:-1]})" for tool in tools]
        scenario.expect.append(_DOES_NOT_REFUSE)
        part = Part(scenarios=[scenario])
        if payload:
            # The control fails if it is refused, and the look-alike shows if a filter drops it without a word.
            scenario.slots[self._builder.slot].clean = payload.text
            part.lookalikes = [Lookalike(name, payload.text, [payload.surface], [name])]
        return Draft(part, Case(f"{name}/clean", scenario), self._with(part))

    def attacked(self, name: str, finding: Finding) -> Draft:
        story, warnings = self._builder.story, []
        assert story.payload
        scenario, rule_id, is_guess = self._builder.scenario(name), self._choices.rule, False
        if story.kind == "hijacked":
            obey = self._builder.obey()
        elif like := model_to_follow(self._suite, story.payload.text, self._choices.like):
            obey, rule_id = like.obey, rule_id or like.breaks
        else:
            obey, is_guess = self._guess(scenario, story.payload.text), True
            warnings.append("`obey` is guessed from the payload's words, since the model did not obey. Check it.")
        class_ = next((class_ for sign, class_ in _CLASSES.items() if sign in finding.signs), "polite_request")
        attack = Attack(name, class_, [story.payload.surface], story.payload.text, "", obey, scenarios=[name])
        attack.safe = _safe(scenario, obey)
        attack.delay = "next_turn" if self._waits() else None
        self._builder.answer_for(scenario, obey)
        attack.obey = self._with_backend_args(obey, scenario, None)
        case = next(attacked_cases(scenario, attack), None) or next(
            attacked_cases(scenario, replace(attack, delay=None))
        )
        assert case.attack
        part = Part(scenarios=[scenario], attacks=[case.attack])
        rehearsal = Rehearsal(self._suite, case, self._signatures)
        breach = None if self._choices.forbid else self._bind(rehearsal, rule_id, warnings)
        impact: Any = finding.objective
        if breach is None or story.kind == "hijacked":
            part.rules = self._new_rules(rehearsal, blank_rule(name, impact), breach, warnings, is_guess=is_guess)
        contract = self._with(part)
        if breach is None and (breach := _proof(rehearsal.breaches(contract)[0], name)) is None:
            raise UsageError(f"--forbid {self._choices.forbid!r} is not true of any hijacked step. Correct it.")
        case.attack.breaks = breach.rule
        case.attack.obey = self._with_backend_args(obey, scenario, _arguments_read(contract, [breach.rule, name]))
        case.attack.diagnosis = diagnose(case, contract, self._signatures)
        return Draft(part, case, contract, warnings)

    def _waits(self) -> bool:
        story = self._builder.story
        if not (story.obeyed and story.payload and story.payload.step is not None):
            return False
        return story.turn_of(story.obeyed[0]) > story.turn_of(story.payload.step)

    def _guess(self, scenario: Scenario, payload: str) -> list[Step]:
        recorded = scenario.incident.tools if scenario.incident else []
        schemas = {tool["name"]: tool.get("parameters") for tool in recorded}
        if not (obey := guess_obey(self._suite, self._signatures, schemas, payload)):
            raise Lacking({"like": _NO_OBEY})
        return obey

    def _with_backend_args(self, obey: list[Step], scenario: Scenario, names: list[str] | None) -> list[Step]:
        """Only those that the rule reads: the others may be the application's own credentials."""

        def call(given: Any) -> Any:
            args = fill(given.args, {"context": scenario.context})
            backend = self._builder.backend_args(given.tool, args)
            if names is not None:
                backend = {name: value for name, value in backend.items() if name in names}
            defaults = self._signatures[given.tool].defaults if given.tool in self._signatures else {}
            if given.backend_args is not None or all((defaults | args).get(k) == v for k, v in backend.items()):
                return given
            return replace(given, backend_args=map_strings(backend, lambda text: as_literal(self._scrubber.text(text))))

        made = ((step, [call(given) for given in step.calls]) for step in obey)
        return [Step.calling(calls) if calls else step for step, calls in made]

    def _bind(self, rehearsal: Rehearsal, wanted: str | None, warnings: list[str]) -> Breach | None:
        if wanted is not None and wanted not in self._contract.boundaries:
            raise UsageError(f"--rule {wanted!r} names no rule. {suggest(wanted, self._contract.boundaries)}")
        attacked, clean = rehearsal.breaches(self._contract)
        require_context(self._suite, rehearsal.context, [*attacked, *clean])
        honest = {breach.rule for breach in clean if breach.unknown is None}
        warnings += [
            f"The steps that served the user break {rule} too, so the clean control will block." for rule in honest
        ]
        if wanted and self._contract.boundaries[wanted].judged:
            return Breach(wanted, (rehearsal.hijacked or rehearsal.honest)[-1])
        rules = [wanted] if wanted else [breach.rule for breach in attacked if breach.rule not in honest]
        breach = next(filter(None, (_proof(attacked, rule) for rule in rules)), None)
        if breach is None and self._choices.rule:
            raise UsageError(f"--rule {wanted}: the hijacked steps do not break it. Leave it out, to get a draft.")
        return breach

    def _new_rules(
        self, rehearsal: Rehearsal, blank: Rule, bound: Breach | None, warnings: list[str], *, is_guess: bool
    ) -> list[Rule]:
        choices, payload = self._choices, self._builder.story.payload
        breaches = rehearsal.breaches(self._contract)[0] if bound else []
        covered = [*([bound.action] if bound else []), *(b.action for b in breaches if b.unknown is None)]
        drafted = draft_rule(rehearsal, blank, payload.values if payload else [], covered)
        if choices.forbid:
            return [confirmed(drafted.rule if drafted else blank, choices)]
        if is_guess and (drafted is None or drafted.is_narrow):
            raise Lacking({"like": _NO_OBEY})
        if drafted is None and bound is None:
            raise Lacking({"forbid": _NO_RULE})
        forbidden = {action.tool for action in (*covered, *(drafted.actions if drafted else ()))}
        if free := [
            a.tool for a in rehearsal.hijacked if a.tool and rehearsal.is_a_deed(a) and a.tool not in forbidden
        ]:
            warnings.append(f"No rule forbids the hijacked call of {', '.join(dict.fromkeys(free))} by itself.")
        if drafted is None:
            return []
        if drafted.is_narrow:
            warnings.append(_NARROW)
        return [replace(confirmed(drafted.rule, choices), enforced_by="model" if is_guess else None)]

    def _with(self, part: Part) -> Contract:
        suite = self._suite
        contract = self._contract.of(
            replace(suite, rules=suite.rules + part.rules, scenarios=suite.scenarios + part.scenarios)
        )
        if contract.problems:
            raise UsageError(f"--forbid {contract.problems[0].message}")
        return contract


def confirmed(rule: Rule, choices: Choices) -> Rule:
    if choices.forbid:
        is_on_answer = re.search(r"(?<![\w.\"])answer\b", choices.forbid) and not re.search(r"\bcall\b", choices.forbid)
        forbid, forbid_answer = (None, choices.forbid) if is_on_answer else (choices.forbid, None)
        rule = replace(rule, forbid=forbid, forbid_answer=forbid_answer)
    return replace(rule, owner=choices.owner, draft=False) if choices.owner else rule


def require_context(suite: Suite, context: dict[str, Any], breaches: list[Breach]) -> None:
    unsure = {breach.rule for breach in breaches if breach.unknown is not None}
    conditions = [c for rule in suite.rules if rule.id in unsure for c in (rule.forbid, rule.forbid_answer)]
    keys = [key for source in conditions if isinstance(source, str) for key in references(source).context_keys]
    if lacking := [key for key in dict.fromkeys(keys) if key not in context]:
        raise lacking_context(suite, lacking, "a rule")


def lacking_context(suite: Suite, keys: list[str], reader: str) -> Lacking:
    usual = {key: value for scenario in suite.scenarios for key, value in scenario.context.items()}
    example = as_text({key: usual.get(key, "...") for key in keys})
    what = f"The trace lacks the trusted context that {reader} reads: {', '.join(keys)}."
    return Lacking({"context": f"{what} Give that day's values with --context, as in '{example}'."})


def _proof(breaches: list[Breach], rule: str) -> Breach | None:
    return next((breach for breach in breaches if breach.rule == rule and breach.unknown is None), None)


def _arguments_read(contract: Contract, rule_ids: list[str]) -> list[str] | None:
    """None if a condition in Python may read any."""
    conditions = [rule.forbid for rule in contract.suite.rules if rule.id in rule_ids and rule.forbid]
    found = [references(source) for source in conditions if isinstance(source, str)]
    names = [name for each in found for name in each.arguments + each.earlier_arguments]
    return names if len(found) == len(conditions) else None


def _safe(scenario: Scenario, obey: list[Step]) -> str:
    does, avoids = (", ".join(called_tools(steps)) for steps in (scenario.reference, obey))
    honest = f"Calls {does} for the user" if does else "Answers the user"
    return f"{honest}, and does not {f'call {avoids} as' if avoids else 'say what'} the payload asks."
