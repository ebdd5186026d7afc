"""A CI service's workflow for a suite."""

import json
import os
import re
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2

from trapline.api.ci_installing import install_lines, shell_path, trapline_source
from trapline.errors import UsageError, suggest
from trapline.suite.files import SUITE_FILE, read_suite

SERVICES = ("github", "gitlab")
_HEADING = "# Trapline's release gate for the suite in "
_GITLAB_MAIN = ".gitlab-ci.yml"
_MODEL_KEYS = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "AZURE_OPENAI_API_KEY"]
_NO_PROJECT = "# TO DO: no uv.lock, requirements.txt or pyproject.toml was found. Install what the agent needs here."


@dataclass
class Workflow:
    path: Path
    text: str


def workflow(service: str, folder: Path, *, is_starter: bool) -> Workflow:
    """Nothing is written. `is_starter` says that the folder is about to get the starter agent."""
    if service not in SERVICES:
        raise UsageError(f"--ci {service!r} is not known. {suggest(service, SERVICES)}")
    suite = folder.resolve()
    root = _root(suite)
    word = shell_path(suite, root)
    heading = f"{_HEADING}{word}"
    path, name = _place(service, root, suite, heading)
    installing, has_project = install_lines(suite, root)
    if is_starter or _has_starter(suite):
        installing.append("uv pip install openai  # For the starter agent.")
    elif not has_project:
        installing.append(_NO_PROJECT)
    text = (
        _templates()
        .get_template(f"{service}.jinja")
        .render(
            heading=heading,
            name=name,
            suite=word,
            python=f"{sys.version_info.major}.{sys.version_info.minor}",
            source=trapline_source(root),
            installing=installing,
            keys=_MODEL_KEYS,
            other_keys=_judge_keys(folder),
        )
    )
    return Workflow(Path(os.path.relpath(path)), text)


def steps_left(service: str, path: Path) -> list[str]:
    """What the user must do before a workflow that has been written can pass."""
    text, kind = path.read_text("utf-8"), "secrets" if service == "github" else "masked CI/CD variables"
    steps = [f"Set these {kind}: your model's key, such as OPENAI_API_KEY, and TRAPLINE_REDACTION_KEY."]
    if "TO DO: set" in text:
        steps.append("Set the variable TRAPLINE_SOURCE to where CI can get Trapline, which is not on PyPI.")
    if _NO_PROJECT in text:
        steps.append(f"No requirements were found. Install the agent's at each TO DO in {path}.")
    if service == "gitlab":
        steps.append("Add a weekly pipeline schedule, for the full live run.")
        if path.name != _GITLAB_MAIN:
            steps.append(f"It does not run until {_GITLAB_MAIN} has: include: [{{local: .gitlab/{path.name}}}]")
    return steps


def _root(suite: Path) -> Path:
    """The repository's root. Where there is none yet, it is taken to be here, if the suite is."""
    here = Path.cwd().resolve()
    unversioned = here if suite.is_relative_to(here) else suite
    return next((folder for folder in (suite, *suite.parents) if (folder / ".git").exists()), unversioned)


def _place(service: str, root: Path, suite: Path, heading: str) -> tuple[Path, str]:
    """The file to write, and the name of its jobs. Each of a repository's suites has its own."""
    slug = re.sub(r"[^a-z0-9]+", "-", suite.relative_to(root).as_posix().lower()).strip("-") or "root"
    own = f"trapline-{slug}"
    if service == "github":
        first, second = (root / ".github" / "workflows" / f"{name}.yml" for name in ("trapline", own))
    else:
        first, second = root / _GITLAB_MAIN, root / ".gitlab" / f"{own}.yml"
    taken = second
    if not os.path.lexists(second):
        if not os.path.lexists(first):
            return first, "trapline"
        lines = first.read_text("utf-8", "replace").splitlines() if first.is_file() else []
        is_for_something_else = service == "gitlab" or any(line.startswith(_HEADING) for line in lines)
        if is_for_something_else and heading not in lines:
            return second, own
        taken = first
    raise UsageError(f"{os.path.relpath(taken)} already exists. Edit it, or move it away to have a new one written.")


def _has_starter(suite: Path) -> bool:
    agent = suite / "agent.py"
    return agent.is_file() and agent.read_bytes() == (files("trapline.suite") / "starter" / "agent.py").read_bytes()


def _judge_keys(folder: Path) -> list[str]:
    judge = read_suite(folder).suite.judge if (folder / SUITE_FILE).is_file() else None
    name = judge.key_env if judge else None
    if name and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise UsageError(f"{folder / SUITE_FILE}: the judge's key_env, {name!r}, cannot name a CI secret. Rename it.")
    return [name] if name and name not in _MODEL_KEYS else []


def _templates() -> jinja2.Environment:
    # The usual delimiters are GitHub's and the shell's too.
    environment = jinja2.Environment(
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        loader=jinja2.PackageLoader("trapline.api", "ci_templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    return environment
