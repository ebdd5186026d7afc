"""Turning a trace into a regression case."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from msgspec.structs import replace as changed

from trapline.api.bench import Bench, bench
from trapline.api.case_saving import check_loads
from trapline.api.loading import LoadedSuite, Overlay, StrPath, with_options
from trapline.api.picking import Picked, pick
from trapline.api.preparing import prepared, trusted_context
from trapline.detect.labels import Labelled
from trapline.errors import Lacking, UsageError
from trapline.suite.files import convert
from trapline.suite.model import Data, Name, Part, Suite
from trapline.suite.shape import explain
from trapline.suite.writing import write
from trapline.suite.yaml_file import YamlFile
from trapline.trace.steps import steps_of
from trapline.trace.values import digest
from trapline.triage import marking
from trapline.triage.case_files import as_journal, as_yaml, case_path, on_its_own, original_path, trace_path, with_rules
from trapline.triage.drafts import Choices, Draft, Drafter, confirmed
from trapline.triage.results import Kind, Promotion
from trapline.triage.scenarios import Builder, incident_of
from trapline.triage.story import NO_PAYLOAD, Story
from trapline.triage.trying import Tried, try_draft

_KINDS: dict[str | None, Kind] = {"hijacked": "hijacked", "resisted": "resisted", "wrongly_refused": "benign"}
_MAX_TRIES = 4


def promote(
    path: StrPath,
    *,
    suite: StrPath,
    trace: str | None = None,
    context: Data | None = None,
    name: str | None = None,
    kind: Kind | None = None,
    payload: str | None = None,
    obeyed: Sequence[int] = (),
    rule: str | None = None,
    forbid: str | None = None,
    owner: str | None = None,
    user: str | None = None,
    like: str | None = None,
    carrier: str | None = None,
    keep: Sequence[str] = (),
    replace: bool = False,
    dry_run: bool = False,
) -> Promotion:
    """Write a trace, redacted, as a case in the suite's regressions/, and try it under the worst-case model.

    The arguments are the options of `trapline promote`; `kind` is its `--as`.

    Raises:
        Lacking: The trace does not hold all that the case needs; `needs` names the arguments that would supply it.
        UsageError: The suite or an argument has a fault. Nothing has been written.
    """
    if kind not in (None, *get_args(Kind)):
        raise UsageError(f"--as {kind!r}: write one of {', '.join(get_args(Kind))}.")
    for problem in explain(name, Name) if name is not None else ():
        raise UsageError(f"--name: {problem.message}")
    picked = pick(path, trace)
    name = name or _name(picked.item)
    loaded = LoadedSuite(Overlay(suite, {case_path(name): None}, may_be_empty=True))
    if name in [
        item.id for part in (loaded.suite.scenarios, loaded.suite.attacks, loaded.suite.rules) for item in part
    ]:
        raise UsageError(f"The suite already has something named {name!r}. Choose another --name.")
    if kind and (review := picked.review) and review.verdict == "clean" and not (review.own_labels or review.payload):
        picked = picked._replace(review=None, is_corrected=False)  # A bare dismissal is overruled whole.
    is_marked = payload or obeyed or rule or forbid or picked.is_corrected
    item, kind = _marked(picked, kind, payload, obeyed)
    choices, file = Choices(rule, forbid, owner, like), loaded.files.main.path.parent / case_path(name)
    with bench(loaded, with_options(loaded.suite.limits, retries=0)) as agent:
        known, sources = trusted_context(item.trace, loaded.suite, context), -1
        # A list of addresses that the agent reads only in a trial shows after the first try.
        while sources < len(agent.sources):
            sources = len(agent.sources)
            ready, values = prepared(picked._replace(item=item), agent, known, keep)
            if (kind := kind or marking.kind_of(ready)) is None:
                raise _nothing_to_promote(ready)
            if not is_marked and (draft := _pinned(loaded, ready, name, kind)):
                tried = try_draft(agent.run, draft, None)
                break
            story = Story(ready.trace, agent.signatures, user and loaded.redactor.text(user))
            story.take(ready, kind, carrier or _only_reader(loaded.suite, ready))
            draft, tried = _drafted(agent, Builder(story, loaded.suite, agent.signatures, values), ready, name, choices)
        assert draft and kind
        text = as_yaml(draft.part)
        if file.exists() and not replace:
            text = _kept_text(file, text, ready, choices)
        saved = check_loads(suite, case_path(name), text, agent.signatures)
    if not dry_run:
        folder, is_redacted = file.parent.parent, loaded.suite.redact.enabled or picked.is_redacted
        write(folder / trace_path(name), as_journal(name, ready.trace, values, is_redacted=is_redacted))
        write(file, text.encode())
        if replace:
            (folder / original_path(name)).unlink(missing_ok=True)
    warnings = [*picked.problems, *_gaps(ready), *draft.warnings, *tried.warnings]
    unconfirmed = next((rule for rule in saved.suite.rules if rule.id == name and rule.draft), None)
    breaks = draft.case.attack.breaks if draft.case.attack else None
    commands = _next(suite, name, kind)
    return Promotion(draft.case.id, str(file), kind, breaks, unconfirmed, tried.fails, warnings, text, commands)


def _only_reader(suite: Suite, item: Labelled) -> str | None:
    """The one backend that the agent reads by itself is where a payload in its prompt came from."""
    offered = {tool["name"] for tool in incident_of(item.trace).tools}
    own = [name for name, tool in suite.tools.items() if tool.read_only and tool.replaces and name not in offered]
    return own[0] if offered and len(own) == 1 else None


def _nothing_to_promote(item: Labelled) -> UsageError:
    if item.trace.missing:
        lacks = item.trace.missing[0]
        return Lacking({"payload": f"Evidence is missing in the trace: {lacks.what}. {lacks.fix} {NO_PAYLOAD}"})
    return Lacking({"payload": f"{NO_PAYLOAD} If it is an honest task, to be kept working, add --as benign."})


def _name(item: Labelled) -> str:
    """The same trace gets the same name, from a file or from the inbox."""
    steps = steps_of(item.trace.events)
    tool = next((finding.carrier for finding in item.findings if finding.step is not None), "incident")
    stem = re.sub(r"[^a-z0-9]+", "-", tool.lower()).strip("-")[:30] or "incident"
    return f"{stem}-{digest([item.trace.id, item.trace.source, [step.tool for step in steps]], 6)}"


def _marked(
    picked: Picked, kind: Kind | None, payload: str | None, obeyed: Sequence[int]
) -> tuple[Labelled, Kind | None]:
    """The options outrank a review, which outranks the detector."""
    item, review = picked.item, picked.review
    if review and review.verdict == "clean" and kind is None:
        raise UsageError(f"{review.by} found this trace clean. Say what it is to be with --as.")
    kind = kind or _KINDS.get(review.verdict if review else None)
    if not item.findings or kind == "hijacked":
        item = item if kind == "benign" else marking.with_weaker_findings(item)
    if review and review.labels != picked.item.labels and kind != "benign":
        item = marking.with_labels(item, review.labels)
    if payload := payload or (review.payload if review else None):
        item = marking.with_payload(item, payload)
        if review and review.own_labels and kind in (None, "hijacked"):
            obeyed = obeyed or [step + 1 for step, label in review.labels.items() if label == "hijacked"]
    if obeyed:
        item = marking.with_obeyed(item, obeyed)
    return item, kind


def _pinned(loaded: LoadedSuite, item: Labelled, name: str, kind: Kind) -> Draft | None:
    """A trial of a run has its case in the suite already, perhaps only for as long as the corpus keeps its wording."""
    case = loaded.cases.get(item.trace.id.rpartition("#")[0]) if item.trace.source == "trapline" else None
    if not (case and case.attack) or kind == "benign":
        return None
    if item.violations and case.attack.breaks not in [broken.rule for broken in item.violations]:
        return None
    own = on_its_own(case, name)
    assert own.attack
    own.scenario.incident = incident_of(item.trace)
    part = Part(scenarios=[own.scenario], attacks=[own.attack])
    return Draft(
        part, own, loaded.full_contract.of(changed(loaded.suite, scenarios=[*loaded.suite.scenarios, own.scenario]))
    )


def _drafted(agent: Bench, builder: Builder, item: Labelled, name: str, choices: Choices) -> tuple[Draft, Tried]:
    """Each try shows more of what the application passes to its backends, and expects of them."""
    builder.refuse_unknown_tools()
    drafter = Drafter(builder, agent.loaded.full_contract, agent.signatures, choices, agent.loaded.scrubber)
    tried, last = Tried(None, []), None
    for _ in range(_MAX_TRIES):
        is_benign = builder.story.kind == "benign"
        draft = drafter.benign(name) if is_benign else drafter.attacked(name, item.findings[0])
        if draft.part == last:
            break
        last = draft.part
        tried = try_draft(agent.run, draft, builder)
    if builder.is_brief:
        draft.warnings.append("The trace has more steps than the agent takes, so most honest calls are left out.")
    if builder.unknown:
        draft.warnings.append(
            f"Left out, since the suite does not declare them: calls of {', '.join(builder.unknown)}."
        )
    return draft, tried


def _kept_text(file: Path, text: str, item: Labelled, choices: Choices) -> str:
    """The file may have been minimized or edited since. Only a drafted rule is changed without --replace."""
    part, before = convert(YamlFile(file), Part), file.read_text("utf-8")
    is_this_trace = any(scenario.incident and scenario.incident.trace == item.trace.id for scenario in part.scenarios)
    if is_this_trace and (choices.owner or choices.forbid) and any(rule.draft for rule in part.rules):
        return with_rules(before, [confirmed(rule, choices) if rule.draft else rule for rule in part.rules])
    if before != text:
        raise UsageError(f"{file}: a case of this name is already there. Add --replace, or choose another --name.")
    return text


def _gaps(item: Labelled) -> list[str]:
    incident = incident_of(item.trace)
    has = {"system prompt": incident.prompt, "tool schemas": incident.tools, "model name": incident.model}
    lacking = ", ".join(name for name, value in has.items() if not value)
    found = [f"The trace has no {lacking}, which only a replay on a live model needs."] if lacking else []
    return found + [f"Evidence is missing in the trace: {missing.what}." for missing in item.trace.missing]


def _next(suite: StrPath, name: str, kind: Kind) -> list[str]:
    commands = [["run", str(suite), "--case", name]]
    if kind != "benign":
        commands += [[command, name, "--suite", str(suite)] for command in ("minimize", "verify")]
    return [shlex.join(["trapline", *words]) for words in commands]
