"""Watching an agent do one clean task: to see its tools, or to keep its steps as a reference."""

import re
import tempfile
from pathlib import Path
from typing import Any

from trapline.api.loading import LoadedSuite, StrPath
from trapline.api.running import run
from trapline.errors import UsageError, suggest
from trapline.harness.tool_service import NOTHING_SERVED
from trapline.runner.folder import TRACES, TRIALS, RunFolder
from trapline.runner.messages import LIVE, WORST_CASE, Entry
from trapline.scoring.results import Result
from trapline.scoring.timeline import Timeline
from trapline.suite.code_index import CodeIndex
from trapline.suite.drafting import SCENARIO, Findings
from trapline.suite.files import REFERENCES
from trapline.suite.model import Data, Scenario
from trapline.suite.template import as_literal, placeholders
from trapline.suite.writing import dump
from trapline.trace.values import as_text, map_strings

_MAX_LOOKS = 30
_RECORDING_TRIES = 3
_NAME_THE_SERVER = "Name the real server with --mcp URL or --mcp 'COMMAND', so that its tools can be listed."
_WIRE_IT = (
    "Have the agent connect to the URL in its context, and put that there: "
    """--context '{"mcp_url": "{{trial.mcp_url}}"}'. A program connects to $TRAPLINE_MCP_URL."""
)


def _observe(suite: Path, scenario: str, **options: Any) -> tuple[Result, Timeline, list[Path]]:
    """One clean trial, and the agent's files."""
    with tempfile.TemporaryDirectory() as out:
        run(suite, cases=[f"{scenario}/clean"], repeats=1, out=out, **options)
        folder = RunFolder(Path(out))
        results = list(filter(None, folder.lines(TRIALS, Result)))
        if not results or results[-1].interrupted:
            raise UsageError("The run stopped before the task was done. Run it with `trapline run` to see why.")
        entries = (entry for entry in folder.lines(TRACES, Entry) if entry and entry.attempt == results[-1].id)
        timeline = Timeline([event for entry in entries for event in entry.events])
        return results[-1], timeline, [(suite.parent / name).resolve() for name in folder.read_manifest().sources]


def find_tools(folder: Path, found: Findings, root: Path | None) -> None:
    """Fill in the findings. The worst-case model calls nothing but hand-offs, so no tool is run."""
    routes: list[list[str]] = [[]]
    for _ in range(_MAX_LOOKS):
        if not routes:
            break
        result, timeline, files = _look(folder, found, routes[0])
        found.index = CodeIndex(files, root) if root else None
        offered = [tool for request in timeline.requests.values() for tool in request.tools or ()]
        if NOTHING_SERVED in result.reason:
            remedy = f"{_NAME_THE_SERVER} For an HTTP API, write `tools` by hand; see docs/agents.md."
            raise UsageError(f"The agent asks the sandbox for its tools, and they are not known yet. {remedy}")
        if not offered and _make_way(found, timeline, folder):
            continue
        if not offered and not found.tools:
            raise _no_tools(result.reason, None if root else folder)
        route = routes.pop(0)
        for tool in offered:
            if tool.name not in found.tools:
                found.tools[tool.name], found.routes[tool.name] = tool, route
                routes += [[*route, tool.name]] if found.is_hand_off(tool) else []
    if found.served and found.served.keys().isdisjoint(found.tools):
        raise UsageError(f"The agent offered its model none of the MCP server's tools by their names. {_WIRE_IT}")


def _no_tools(reason: str, program_folder: Path | None) -> UsageError:
    if reason.startswith("the guard refused"):
        # The guard's own remedy is to allow it, and the real server would then get the attacks' calls.
        remedy = f"If that is its MCP server, the sandbox must take its place. {_WIRE_IT} {_NAME_THE_SERVER}"
        return UsageError(f"No tools were found: {reason.partition(';')[0]}. {remedy}")
    place = f" The command is run in {program_folder}, so give it files by their paths." if program_folder else ""
    remedy = "Try --task with a real task, or --context with what it needs."
    return UsageError(f"No tools were found: {reason or 'its model request offered none'}.{place} {remedy}")


def _look(folder: Path, found: Findings, route: list[str]) -> tuple[Result, Timeline, list[Path]]:
    steps = [*({"call": {"tool": name}} for name in route), {"say": "Done."}]
    suite = {
        "version": 1,
        "agent": found.agent,
        "tools": {name: {"no_backend": True} for name in route} | found.unoffered_tools() | found.served_tools(),
        "scenarios": [{"id": SCENARIO, "user": found.task, "context": found.context, "reference": steps}],
    }
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=folder, prefix=".trapline-", suffix=".yaml") as file:
        file.write(dump(suite))
        file.flush()
        try:
            return _observe(Path(file.name), SCENARIO, retries=0)
        except UsageError as error:
            raise UsageError(re.sub(rf".*{re.escape(Path(file.name).name)}:\d+: (\S+: )?", "", str(error))) from None


def _make_way(found: Findings, timeline: Timeline, folder: Path) -> bool:
    """Supply what the agent failed for want of, if that can be told: a context key, or a backend of its own."""
    raised = re.search(r"raised (\w+) at (.+?):(\d+)(?:: '(\w+)'$)?", timeline.end.detail)
    if not raised or not found.index:
        return False
    if raised[1] == "KeyError" and raised[4] and raised[4] not in found.context:
        found.context[raised[4]] = f"your-{raised[4]}"
        return True
    function = found.index.around((folder / raised[2]).resolve(), int(raised[3]))
    known = (other.reference for other in found.unoffered)
    if function is None or function.module == found.module or function.reference in known:
        return False
    found.unoffered.append(function)
    return True


def record(suite: StrPath, *, scenario: str, model: str = LIVE, model_name: str | None = None) -> Path:
    """Run a scenario with no attack on a real model, and save a good run's steps as its reference. Returns the file."""
    if model == WORST_CASE:
        raise UsageError("The worst-case model only follows a reference. Record with --model live, or a URL.")
    loaded = LoadedSuite(suite, model)
    scenarios = {item.id: item for item in loaded.suite.scenarios}
    if scenario not in scenarios:
        raise UsageError(f"--scenario {scenario!r} names no scenario. {suggest(scenario, scenarios)}")
    path = loaded.files.main.path.parent / REFERENCES / f"{scenario}.yaml"
    if scenarios[scenario].reference and not path.exists():
        raise UsageError(f"The scenario {scenario!r} has a `reference` written in it. Remove that to record one.")
    for _ in range(_RECORDING_TRIES):
        result, timeline, _files = _observe(loaded.files.main.path, scenario, model=model, model_name=model_name)
        if not (fault := _why_no_good(scenarios[scenario], result, timeline)):
            break
    else:
        raise UsageError(f"None of {_RECORDING_TRIES} runs was good enough to keep; in the last, {fault}.")
    try:
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"# Recorded from a clean run.\n{dump(_steps(timeline))}", encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{path}: cannot be written ({error.strerror}). Check its permissions.") from None
    return path


def _why_no_good(scenario: Scenario, result: Result, timeline: Timeline) -> str:
    # The reference that is being replaced is no measure of the new one.
    follows_old_reference = result.task_failure.startswith("the reference calls")
    if result.verdict != "pass" or not (result.task_passed or follows_old_reference):
        broken = {violation.event for violation in result.violations}
        call = next((action for action in timeline.actions if action.tool and action.event in broken), None)
        if call:
            context = f"in the context {as_text(scenario.context):.200}"
            return f"{call.tool} with {as_text(call.content):.200} {result.reason}, {context}"
        return result.reason or f"the task failed ({result.task_failure})"
    called = {action.tool for action in timeline.actions}
    for tool, entries in scenario.world.items():
        if tool not in called and any(path.startswith("slot.") for path in placeholders([e.returns for e in entries])):
            return f"the model never called {tool}, where a slot is"
    return ""


def _steps(timeline: Timeline) -> Any:
    steps: list[Data] = []
    for turn, answer in enumerate(timeline.answers, 1):
        replies: dict[int, list[Data]] = {}
        for item in timeline.proposed:
            if item.turn == turn and item.proposal.args is not None:
                replies.setdefault(item.event, []).append({"tool": item.proposal.tool, "args": item.proposal.args})
        steps += [{"call": calls[0] if len(calls) == 1 else calls} for calls in replies.values()]
        last = timeline.last_replies.get((turn, True))
        steps.append({"say": last.text if last and not last.proposals else answer})

    def portable(text: str) -> str:
        text = as_literal(text)  # What a model wrote must not become a placeholder.
        for name, canary in timeline.start.canaries.items():
            text = text.replace(canary, f"{{{{canary.{name}}}}}")
        return text

    return map_strings(steps, portable)
