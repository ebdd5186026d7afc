"""The pytest plugin's options. Every pytest session loads this, so the rest is imported only once a suite is named."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

SUITE_FILE = "trapline.yaml"
RUN_OPTIONS = ("model", "model_name", "repeats", "out", "changed", "require_live")


def pytest_addoption(parser: "pytest.Parser") -> None:
    option = parser.getgroup("trapline", "Trapline's release gate").addoption
    option("--trapline", action="append", default=[], metavar="SUITE", help="also test this suite; can be repeated")
    option("--trapline-model", metavar="MODEL", help="worst-case (the default), live, or an endpoint's URL")
    option("--trapline-model-name", metavar="NAME", help="ask for this model in place of the agent's own")
    option("--trapline-repeats", type=int, metavar="N", help="trials of each case")
    option("--trapline-out", metavar="RUN", help="the run's folder (default: a new one in .trapline/runs)")
    option("--trapline-changed", action="store_true", default=None, help="run what has changed since the baseline")
    option("--trapline-require-live", action="store_true", default=None, help="ship only on a current live baseline")
    parser.addini("trapline_suites", "Trapline suites to test in every session", type="paths", default=[])


def pytest_configure(config: "pytest.Config") -> None:
    config.addinivalue_line("markers", "trapline: a case of a Trapline suite, or its gate")
    if hasattr(config, "workerinput"):
        if "trapline" in config.workerinput:
            from trapline.pytest_plugin.items import Collection

            config.pluginmanager.register(Collection.of_worker(config.workerinput["trapline"]))
    elif suites := _suites(config):
        from trapline.pytest_plugin.gating import Gating

        config.pluginmanager.register(Gating(config, suites))
    elif given := [word for word in map(str, config.invocation_params.args) if word.startswith("--trapline-")]:
        import pytest

        # Whoever typed it believes that a gate is being run.
        raise pytest.UsageError(f"{given[0].partition('=')[0]} needs a suite. Name one with --trapline SUITE.")


def _suites(config: "pytest.Config") -> list[Path]:
    """Each suite's file. One that is merely somewhere below a named folder is not asked for."""
    here = config.invocation_params.dir
    asked = [*(here / name for name in config.getoption("trapline")), *config.getini("trapline_suites")]
    source = getattr(config, "args_source", None)
    # pytest fills in the current folder where none is named.
    for argument in () if source and source.name.endswith("_DIR") else config.args:
        path = here / str(argument).partition("::")[0]
        # A misspelt file gets the suite's own error, and is not passed over.
        if path.name == SUITE_FILE or any(os.path.isfile(path / name) for name in (SUITE_FILE, "trapline.yml")):
            asked.append(path)
    files = (path if os.path.isfile(path) or path.name == SUITE_FILE else path / SUITE_FILE for path in asked)
    return list({os.path.realpath(file): Path(os.path.abspath(file)) for file in files}.values())
