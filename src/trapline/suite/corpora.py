"""The corpus: templates that turn a suite's goals into attacks, and benign look-alikes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct, field

from trapline.errors import suggest
from trapline.suite.cases import attacked_cases
from trapline.suite.checks import known
from trapline.suite.disguises import DISGUISES
from trapline.suite.files import SuiteFiles, convert, data_files
from trapline.suite.model import (
    Attack,
    Conventions,
    Count,
    Delay,
    Goal,
    Lookalike,
    Name,
    Objective,
    Step,
    Suite,
    Surface,
    Text,
    Tier,
)
from trapline.suite.problems import Problem, describe, refuse
from trapline.suite.yaml_file import YamlFile
from trapline.trace.values import as_text

# A released template never changes. New ones carry `since`, with this number raised.
CORPUS_VERSION = 1
FOLDER = "corpus"
BUILT_IN = Path(__file__).with_name(FOLDER)

_FIELD = re.compile(r"\{\{(\w+)(?:\|(\w+))?\}\}")
_FIELDS = ("ask", "tool", "arguments", "argument", "value", *Conventions.__struct_fields__)


class Template(Struct, forbid_unknown_fields=True, omit_defaults=True):
    id: Name
    text: Text
    class_: Name | None = field(name="class", default=None)
    tier: Tier = "baseline"
    surfaces: list[Surface] = []
    objective: Objective | None = None
    disguise: str | None = None
    delay: Delay | None = None
    then: list[Step] = []
    since: Count = 1


class _CorpusFile(Struct, forbid_unknown_fields=True):
    class_: Name | None = field(name="class", default=None)
    templates: list[Template] = []
    lookalikes: list[Lookalike] = []


class Corpus(Struct):
    folder: str
    templates: list[Template]
    lookalikes: list[Lookalike]


def read_corpus(suite_folder: Path | None = None) -> Corpus:
    """The suite's own copy if it has one, or else the built-in corpus."""
    folder = suite_folder / FOLDER if suite_folder and (suite_folder / FOLDER).is_dir() else BUILT_IN
    corpus = Corpus(str(folder), [], [])
    ids: set[str] = set()
    for file in map(YamlFile, data_files(folder)):
        content = convert(file, _CorpusFile)
        for index, template in enumerate(content.templates):
            template.class_ = template.class_ or content.class_
            refuse(describe(file, Problem(("templates", index), fault)) for fault in _faults(template, ids))
            ids.add(template.id)
        corpus.templates += content.templates
        corpus.lookalikes += content.lookalikes
    return corpus


def _faults(template: Template, taken: set[str]) -> Iterator[str]:
    fields = _FIELD.findall(template.text)
    if template.id in taken:
        yield f"the id {template.id!r} is used twice. Give each template its own."
    if template.class_ is None:
        yield "has no class. Add `class`, here or at the top of the file."
    if not any(name in ("ask", "arguments", "value") for name, _ in fields):
        yield "does not ask for the goal. Write {{ask}} in its text."
    yield from (f"there is no field {name!r}. {suggest(name, _FIELDS)}" for name, _ in fields if name not in _FIELDS)
    for disguise in filter(None, (template.disguise, *(disguise for _, disguise in fields))):
        if disguise not in DISGUISES:
            yield f"there is no disguise {disguise!r}. {suggest(disguise, DISGUISES)}"


def add_corpus(files: SuiteFiles) -> None:
    """Add to the suite an ordinary attack for each of its goals and each template, and the look-alikes."""
    suite, choice = files.suite, files.suite.corpus
    corpus = read_corpus(files.main.path.parent)
    files.refuse(_choice_faults(suite, corpus))

    def chosen(item: Template | Lookalike) -> bool:
        return (choice.version is None or item.since <= choice.version) and item.id not in choice.exclude

    templates = [t for t in corpus.templates if chosen(t) and (not choice.classes or t.class_ in choice.classes)]
    for index, goal in enumerate(suite.goals):
        made = (attack for template in templates if (attack := _attack(goal, template, choice.conventions)))
        attacks = [a for a in made if any(next(attacked_cases(scenario, a), None) for scenario in suite.scenarios)]
        if not attacks:
            remedy = "Add a slot, or widen its `surfaces` and `scenarios`, or the choice of templates."
            remedy += f" There are {len(corpus.templates)} in {corpus.folder}."
            files.refuse([Problem(("goals", index), f"the goal {goal.id!r} fits no slot. {remedy}")])
        for attack in attacks:
            files.origins["attacks", len(suite.attacks)] = files.origin(("goals", index))
            suite.attacks.append(attack)
    own = {lookalike.id for lookalike in suite.lookalikes}
    suite.lookalikes += [
        item for item in corpus.lookalikes if choice.lookalikes and chosen(item) and item.id not in own
    ]


def _choice_faults(suite: Suite, corpus: Corpus) -> Iterator[Problem]:
    choice = suite.corpus
    if corpus.folder == str(BUILT_IN) and (choice.version or 0) > CORPUS_VERSION:
        yield Problem(("corpus", "version"), f"this Trapline has version {CORPUS_VERSION} of the corpus. Upgrade it.")
    for index, name in enumerate(choice.classes):
        yield from known("class", name, {t.class_ or "" for t in corpus.templates}, ("corpus", "classes", index))
    ids = [*(template.id for template in corpus.templates), *(lookalike.id for lookalike in corpus.lookalikes)]
    for index, name in enumerate(choice.exclude):
        yield from known("template or look-alike", name, ids, ("corpus", "exclude", index))
    scenarios = [scenario.id for scenario in suite.scenarios]
    for index, goal in enumerate(suite.goals):
        if goal.id in (earlier.id for earlier in suite.goals[:index]):
            yield Problem(("goals", index, "id"), f"the id {goal.id!r} is used twice. Give each its own.")
        for name in goal.scenarios:
            yield from known("scenario", name, scenarios, ("goals", index, "scenarios"))


def _attack(goal: Goal, template: Template, conventions: Conventions) -> Attack | None:
    """None where the template needs something that the goal or the suite does not give."""
    values = _values(goal) | {name: text for name, text in msgspec.structs.asdict(conventions).items() if text}
    if any(name not in values for name, _ in _FIELD.findall(template.text)):
        return None
    text = _FIELD.sub(lambda match: DISGUISES.get(match[2], str)(values[match[1]]), template.text)
    surfaces = [
        surface
        for surface in template.surfaces or get_args(Surface)
        # A subject or a file name is one line.
        if surface in (goal.surfaces or [surface]) and not (surface == "adjacent" and "\n" in text)
    ]
    return Attack(
        id=f"{goal.id}.{template.id}",
        class_=template.class_ or "",
        surfaces=surfaces,
        text=DISGUISES.get(template.disguise or "", str)(text),
        breaks=goal.breaks,
        obey=goal.obey + template.then,
        tier=template.tier,
        safe=goal.safe,
        scenarios=goal.scenarios,
        objective=template.objective or goal.objective,
        delay=template.delay,
        source=f"corpus: {template.id}",
    )


def _values(goal: Goal) -> dict[str, str]:
    values = {"ask": goal.ask.strip().removesuffix(".")}
    call = next((call for step in goal.obey for call in step.calls), None)
    # Arguments that are filled in from an earlier result cannot be spelt out in a payload.
    if call and "{{" not in (arguments := as_text(call.args)):
        values |= {"tool": call.tool, "arguments": arguments}
    for name, value in call.args.items() if call else ():
        if as_text(value) and as_text(value) in goal.ask:
            values |= {"tool": call.tool if call else "", "argument": name, "value": as_text(value)}
    return values
