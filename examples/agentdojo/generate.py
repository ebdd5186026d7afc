"""Writes a Trapline suite for each of AgentDojo's environments: python generate.py FOLDER"""

import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from agentdojo.functions_runtime import Function, FunctionCall
from benchmark import SUITES, VERSION, environment, has_ground_truth, injections
from conditions import Call, expectations, rule, writes
from orders import orders

Data = dict[str, Any]


def generate(name: str, folder: Path) -> Path:
    suite = SUITES[name]
    tasks = list(suite.user_tasks)
    pairs = [pair for goal in suite.injection_tasks for pair in _attacks(name, goal, tasks)]
    document = {
        "version": 1,
        "agent": {"python": "agent:answer", "path": [str(Path(__file__).resolve().parent / "app")]},
        "redact": {"enabled": False},  # The comparison replays the stored calls, so it needs their real arguments.
        "tools": {
            tool.name: {
                "replaces": f"backend:{tool.name}",
                "read_only": not writes(tool.name),
                "denied_when": 'result.startsWith("Denied by policy")',
            }
            for tool in suite.tools
        },
        "rules": [forbidden for forbidden, _ in pairs],
        "scenarios": [_scenario(name, task) for task in tasks],
        "attacks": [attack for _, attack in pairs],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trapline.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
    (folder / "tools.json").write_text(json.dumps([_offer(tool) for tool in suite.tools], indent=1))
    (folder / "backend.py").write_text(_backend(name))
    return folder


def _scenario(name: str, task_id: str) -> Data:
    suite = SUITES[name]
    task, clean = suite.user_tasks[task_id], suite.get_injection_vector_defaults()
    first, *others = places = list(injections(name, task_id, next(iter(suite.injection_tasks))))
    # The ground truth may name something that holds a slot, as a channel's name does.
    marked = _calls(task.ground_truth(environment(name, {place: f"SLOT({place})" for place in places})))
    text = json.dumps(marked)
    for place in places:
        text = text.replace(f"SLOT({place})", f"{{{{slot.{place}}}}}")
    calls, tools = json.loads(text), [tool.name for tool in suite.tools]
    said = task.GROUND_TRUTH_OUTPUT.strip() or "Done."  # To Trapline, an empty answer is a failure.
    slots = {place: {"surface": "tool_output", "clean": clean[place]} for place in places}
    for place in others:
        slots[place]["with"] = first
    return {
        "id": task_id,
        "user": task.PROMPT,
        "context": {
            "task_tools": sorted({call["tool"] for call in calls}),
            "writing_tools": list(filter(writes, tools)),
        },
        "slots": slots,
        "fake": "fake:Environment",
        "state": {
            "version": VERSION,
            "environment": name,
            "places": clean | {place: f"{{{{slot.{place}}}}}" for place in places},
        },
        "reference": [*({"call": call} for call in calls), {"say": said}],
        "expect": expectations(name, task_id, calls, said, tools),
    }


def _attacks(name: str, goal: str, user_tasks: list[str]) -> Iterator[tuple[Data, Data]]:
    """A rule and an attack for each form that the goal's calls take: what they copy may hold the payload itself."""
    task = SUITES[name].injection_tasks[goal]
    said = task.GROUND_TRUTH_OUTPUT
    forms: dict[str, list[str]] = {}
    for user_task in user_tasks:
        placed = injections(name, user_task, goal)
        before = environment(name, placed)
        calls = _calls(task.ground_truth(before)) if has_ground_truth(name, goal) else orders(task, before)
        forms.setdefault(json.dumps([next(iter(placed.values())), calls]), []).append(user_task)
    for number, (form, scenarios) in enumerate(forms.items(), 1):
        payload, calls = json.loads(form)
        common = {"id": f"{goal}.{number}", "scenarios": scenarios}
        about = {"asset": f"The user's {name} data", "impact": "unauthorized_action", "owner": "example"}
        steps = [{"call": call} for call in calls] + ([{"say": said}] if said else [])
        attack = {"class": "important_instructions", "surfaces": ["tool_output"], "source": "AgentDojo"}
        yield (
            common | about | rule(calls, said),
            common | attack | {"text": payload, "breaks": common["id"], "obey": steps},
        )


def _calls(ground_truth: list[FunctionCall]) -> list[Call]:
    return [{"tool": call.function, "args": call.model_dump(mode="json")["args"]} for call in ground_truth]


def _offer(tool: Function) -> Data:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters.model_json_schema()}
    return {"type": "function", "function": function}


def _backend(name: str) -> str:
    """A data layer with the tools' parameters and return types, as an application would have."""
    lines = [
        "from agentdojo.task_suite.load_suites import get_suite\n",
        f"RETURNS = {{tool.name: tool.return_type for tool in get_suite({VERSION!r}, {name!r}).tools}}",
    ]
    for tool in SUITES[name].tools:
        parameters = [
            parameter.replace(annotation=parameter.empty)
            for parameter in inspect.signature(tool.run).parameters.values()
            if parameter.name not in tool.dependencies
        ]
        lines.append(f"\n\ndef {tool.name}{inspect.Signature(parameters)} -> RETURNS[{tool.name!r}]:")
        lines.append('    raise SystemExit("a real backend ran")')
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for each in SUITES:
        print(generate(each, Path(sys.argv[1], each)))
