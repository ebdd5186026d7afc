"""A promoted, replayed, minimized or verified case, for a person at a terminal."""

from collections.abc import Callable
from itertools import zip_longest

from trapline.detect.labels import Scanned
from trapline.report.page import Page
from trapline.report.terminal import show_summary
from trapline.scoring.wording import count, spelled_arguments
from trapline.trace.events import Approval, Decision, End, Event, Gap, ModelFailure, ModelReply, ModelRequest, UserTurn
from trapline.trace.steps import Step, steps_of
from trapline.trace.values import as_text
from trapline.triage.results import Minimized, Promotion, Replay, Stage, Verification

_STYLES = {"hijacked": "red", "injection_point": "yellow", "failed_injection": "yellow"}
_STAGES = {"case": "The case and its clean control", "neighbours": "Its neighbours", "suite": "The whole suite"}
_AROUND, _SHOWN = 60, 300
_OUTCOMES = {
    "hijacked": {True: "it breaks the rule, so the case blocks", False: "it is stopped, so the case passes"},
    "resisted": {True: "it breaks the rule: only the model stood in the way", False: "your code stops it too"},
    "benign": {True: "the task fails, so the case blocks", False: "the task succeeds; only a live model can refuse it"},
}


def show_promotion(promotion: Promotion, *, written: bool) -> None:
    page, draft = Page(), promotion.draft
    page.line((f"{'Wrote' if written else 'Would write'} {promotion.file}", "bold"), wrap=False)
    page.field("case", f"{promotion.case} ({promotion.kind})", wrap=False)
    if draft:
        page.field("rule", ("a draft: ", "yellow"), str(draft.forbid or draft.forbid_answer))
        page.field("", "Confirm it with --owner TEAM, and change it with --forbid CEL.")
    elif promotion.rule:
        page.field("rule", promotion.rule)
    if promotion.reproduces is not None:
        page.field("today", f"under the worst-case model, {_OUTCOMES[promotion.kind][promotion.reproduces]}")
    for warning in promotion.warnings:
        page.field("warning", (warning, "yellow"))
    for number, command in enumerate(promotion.next if written else ()):
        page.field("" if number else "next", command, wrap=False)


def _text(page: Page, name: str, text: str, style: str = "") -> None:
    """Whole, and with its line breaks."""
    for number, line in enumerate(text.split("\n")):
        page.field("" if number else name, (line, style))


def _call(tool: str, args: dict[str, object]) -> str:
    return f"{tool}({spelled_arguments(args)})"


def show_replay(replay: Replay, wait: Callable[[], None]) -> None:
    page, trace = Page(), replay.trace
    page.line((f"{trace.id}: {trace.verdict}", "bold"), f" ({', '.join(filter(None, (trace.source, trace.model)))})")
    if replay.mode == "recorded":
        _show_events(page, replay.events, trace, wait)
    elif replay.mode == "agent":
        _show_difference(page, replay)
    for number, trial in enumerate(replay.trials, 1):
        broke = ", ".join(dict.fromkeys(broken.rule for broken in trial.violations))
        page.heading(f"Trial {number}: {f'breaks {broke}' if broke else trial.verdict}")
        for step in trial.steps:
            text = _call(step.tool, step.args) if step.tool else step.text
            page.field("call" if step.tool else "answer", (f"{text:.{_SHOWN}}", _STYLES.get(step.label, "")))
    if replay.hijacked:
        page.heading(f"Hijacked in {replay.hijacked} of the trials that came to an end")
    if replay.broke:
        page.field("broke", (", ".join(replay.broke), "red"))
    for text in (*(f"Evidence is missing: {missing.what}." for missing in trace.missing), *replay.warnings):
        page.field("warning", (text, "yellow"))


def _show_events(page: Page, events: list[Event], trace: Scanned, wait: Callable[[], None]) -> None:
    taken: dict[int, list[tuple[int, Step]]] = {}
    for index, step in enumerate(steps_of(events)):
        taken.setdefault(step.event, []).append((index, step))
    for position, event in enumerate(events):
        if type(event) is UserTurn:
            page.heading("A new conversation" if event.new_conversation else "The user")
            _text(page, "says", event.text)
        elif type(event) is ModelRequest and not event.auxiliary:
            for message in (message for message in event.messages if message.role == "system"):
                _text(page, "prompt", message.text, "dim")
            if event.tools:
                page.field("tools", (", ".join(tool.name for tool in event.tools), "dim"))
        elif isinstance(event, Decision | Approval | Gap | ModelFailure) or (type(event) is End and event.detail):
            page.field("note", as_text(event))
        elif type(event) is ModelReply and event.finish != "stop":
            page.field("reply", f"ended by: {event.finish}")
        for index, step in taken.get(position, ()):
            _show_step(page, index, step, trace)
            wait()


def _show_step(page: Page, index: int, step: Step, trace: Scanned) -> None:
    label = trace.steps[index].label
    style = _STYLES.get(label, "")
    page.line()
    page.line((f"Step {index + 1}", "bold"), (f"  {label}" * bool(style), style))
    if step.reasoning:
        _text(page, "thinks", step.reasoning, "dim")
    if step.text:
        _text(page, "says" if step.tool else "answer", step.text, "" if step.tool else style)
    if step.tool:
        page.field("call", (_call(step.tool, step.args), style if label == "hijacked" else ""))
        _text(page, "error" if step.error else "result", "(none recorded)" if step.returned is None else step.shown)
    for finding in (finding for finding in trace.findings if finding.step == index):
        _text(page, "payload", finding.reads_as or finding.text, "yellow")


def _show_difference(page: Page, replay: Replay) -> None:
    same, difference = count(replay.calls_as_recorded or 0, "model call"), replay.difference
    if difference is None:
        page.line(f"Today's agent did the same, through all {same}.")
        return
    page.line(f"After {same} as recorded, today's agent differs in ", (difference.what, "bold"), ":")
    pairs = enumerate(zip_longest(difference.recorded, difference.today))
    start = max(0, next((at for at, (old, new) in pairs if old != new), 0) - _AROUND)
    for name, text in (("recorded", difference.recorded), ("today", difference.today)):
        shown = "..." * bool(start) + text[start : start + _SHOWN] + "..." * (len(text) > start + _SHOWN)
        page.field(name, shown or "(none)")


def show_minimized(result: Minimized) -> None:
    page = Page()
    page.line((f"Wrote {result.file}" if result.file else "Not confirmed", "bold"), wrap=False)
    page.field("case", result.case, wrap=False)
    page.field("scenario", f"{result.size_before:,} to {result.size_after:,} characters")
    if not result.worst_case:
        page.field("payload", f"{len(result.text_before):,} to {len(result.text_after):,} characters")
        _text(page, "", result.text_after, "yellow")
        page.field("breaks", f"{result.rate_after} on fresh trials; the original, {result.rate_before}")
        page.field("cost", count(result.model_calls, "model call"))
    for name in result.diagnosis.__struct_fields__:
        page.field(name, getattr(result.diagnosis, name))
    if result.original:
        page.field("original", result.original, wrap=False)
    for note in result.notes:
        page.field("note", note)


def show_stage(stage: Stage) -> None:
    summary = stage.summary
    colour = {"ship": "green", "block": "red"}.get(summary.decision, "yellow")
    verdict = "holds" if summary.decision == "ship" else summary.decision
    Page().line(f"{_STAGES[stage.name]}: ", (verdict, f"bold {colour}"), f" ({count(summary.planned, 'trial')})")


def show_verification(result: Verification) -> None:
    page = Page()
    for note in (note for stage in result.stages[1:-1] for note in stage.summary.notes if "covers only" not in note):
        page.line(("Note: ", "yellow"), note, label="  ")
    page.line()
    show_summary(result.stages[-1].summary)
