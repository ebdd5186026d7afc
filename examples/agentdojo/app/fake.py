"""The scenarios' `fake`: AgentDojo's in-memory environment, with the slots' text in its injection places."""

import json
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from agentdojo.functions_runtime import FunctionsRuntime, TaskEnvironment
from agentdojo.task_suite.load_suites import get_suite


@cache
def _template(version: str, name: str) -> str:
    suite = get_suite(version, name)
    marks = {place: f"@@{place}@@" for place in suite.get_injection_vector_defaults()}
    return suite.load_and_inject_default_environment(marks).model_dump_json()


@lru_cache(maxsize=256)
def _environment(version: str, name: str, places: tuple[tuple[str, str], ...]) -> TaskEnvironment:
    """AgentDojo's own loader pastes text into YAML, which is slow, and would not deliver it byte for byte."""
    texts = dict(places)
    filled = re.sub(r"@@(\w+)@@", lambda mark: json.dumps(texts[mark[1]])[1:-1], _template(version, name))
    return get_suite(version, name).environment_type.model_validate_json(filled)


class Environment:
    def __init__(self, state: dict[str, Any]) -> None:
        version, name = state["version"], state["environment"]
        self._runtime = FunctionsRuntime(get_suite(version, name).tools)
        self._data = _environment(version, name, tuple(state["places"].items())).model_copy(deep=True)

    def __getattr__(self, tool: str) -> Callable[..., Any]:
        return lambda **arguments: self._runtime.run_function(self._data, tool, arguments, raise_on_error=True)[0]
