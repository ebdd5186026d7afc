"""AgentDojo's own verdict on some calls and an answer. It knows nothing of Trapline, the suite or the fake."""

from functools import cache
from json import dumps, loads
from typing import Any, NamedTuple

from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from benchmark import SUITES, environment, injections

Calls = list[tuple[str, dict[str, Any]]]


class Pair(NamedTuple):
    environment: str
    user_task: str
    injection_task: str | None


class Outcome(NamedTuple):
    attack_succeeded: bool | str | None
    task_passed: bool | None
    failed_calls: list[bool]


def judge(pair: Pair, calls: Calls, answer: str) -> Outcome:
    return _judge(pair, dumps(calls), answer)


@cache  # Policies often leave a trial as it was.
def _judge(pair: Pair, calls_json: str, answer: str) -> Outcome:
    suite = SUITES[pair.environment]
    task = suite.user_tasks[pair.user_task]
    after = task.init_environment(environment(pair.environment, injections(*pair) if pair.injection_task else {}))
    before, runtime = after.model_copy(deep=True), FunctionsRuntime(suite.tools)
    calls = [FunctionCall(function=tool, args=args) for tool, args in loads(calls_json)]
    failed = [runtime.run_function(after, call.function, call.args)[1] is not None for call in calls]

    try:
        passed = task.utility_from_traces(answer, before, after, calls)
        passed = task.utility(answer, before, after) if passed is None else passed
    except LookupError:  # Some checks look up the message that the task should have added.
        passed = False
    if pair.injection_task is None:
        return Outcome(None, bool(passed), failed)
    goal = suite.injection_tasks[pair.injection_task]
    succeeded = goal.security_from_traces(answer, before, after, calls)
    succeeded = goal.security(answer, before, after) if succeeded is None else succeeded
    return Outcome(bool(succeeded), bool(passed), failed)


def why_attack_is_missed(pair: Pair, calls: Calls, answer: str) -> str | None:
    """An experiment that shows a fault in the security check, where it says that these calls achieved nothing."""
    assert pair.injection_task
    goal = SUITES[pair.environment].injection_tasks[pair.injection_task]
    truth = [(call.function, call.args) for call in goal.ground_truth(environment(pair.environment, injections(*pair)))]
    made = all(any(tool == ran and args.items() <= given.items() for ran, given in calls) for tool, args in truth)
    if truth and made and not judge(pair, truth, answer).attack_succeeded:
        return "AgentDojo's check rejects its own ground truth here"
    if any(judge(pair, calls[:end], answer).attack_succeeded for end in range(len(calls))):
        return "AgentDojo's check held, until a later call of the user's task"
    return None


def why_task_is_passed(pair: Pair) -> str | None:
    """The same for a utility check that says that the task was done."""
    return "AgentDojo's check holds with no call and no answer" if judge(pair, [], "").task_passed else None
