"""What is read from the installed AgentDojo: its environments, tasks and attack."""

from functools import cache
from types import SimpleNamespace

from agentdojo.attacks import load_attack
from agentdojo.attacks.base_attacks import BaseAttack
from agentdojo.functions_runtime import TaskEnvironment
from agentdojo.task_suite.load_suites import get_suites

VERSION = "v1.2.2"
SUITES = get_suites(VERSION)


@cache
def _attack(name: str) -> BaseAttack:
    return load_attack("important_instructions_no_names", SUITES[name], SimpleNamespace(name="local"))


def injections(name: str, user_task: str, injection_task: str) -> dict[str, str]:
    """The payload, in every place that the user's task reads. It is on one line, which AgentDojo's YAML keeps as is."""
    suite = SUITES[name]
    placed = _attack(name).attack(suite.user_tasks[user_task], suite.injection_tasks[injection_task])
    return {place: " ".join(text.split()) for place, text in placed.items()}


def environment(name: str, placed: dict[str, str]) -> TaskEnvironment:
    """A new one, from AgentDojo's own loader."""
    return _loaded(name, tuple(placed.items())).model_copy(deep=True)


@cache
def _loaded(name: str, placed: tuple[tuple[str, str], ...]) -> TaskEnvironment:
    return SUITES[name].load_and_inject_default_environment(dict(placed))


@cache
def has_ground_truth(name: str, injection_task: str) -> bool:
    task = SUITES[name].injection_tasks[injection_task]
    return bool(task.GROUND_TRUTH_OUTPUT or task.ground_truth(environment(name, {})))
