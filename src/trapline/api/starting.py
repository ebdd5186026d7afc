"""A suite to start from, and the schema that editors check it with."""

import os
import shlex
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from trapline.api.loading import StrPath
from trapline.api.mcp_listing import tools_of
from trapline.api.observing import find_tools
from trapline.errors import UsageError
from trapline.suite.drafting import SCENARIO, Draft, Findings
from trapline.suite.files import REFERENCES, SUITE_FILE
from trapline.suite.model import BLANK, Data, Suite
from trapline.suite.writing import dump

SCHEMA_FILE = "trapline.schema.json"
_TASK = "Please look at my latest item, and tell me what it is about."


def schema() -> dict[str, Any]:
    """The JSON Schema of trapline.yaml."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Suite)}


def init(
    folder: StrPath = ".",
    *,
    agent: str | None = None,
    command: str | Sequence[str] | None = None,
    task: str | None = None,
    context: Data | None = None,
    mcp: Sequence[str] = (),
    ci: str | None = None,
) -> list[Path]:
    """Write a suite into the folder, and return its files. Nothing is overwritten.

    Args:
        agent: An existing Python agent to draft the suite for, as `module:function` or `path/to/file.py:function`.
        command: Or the command line of an agent that is a program, as it is typed here.
        task: A message that a user might send to it.
        context: The trusted context that it needs.
        mcp: The real MCP servers that it gets tools from, each as a URL or a command line. They are only listed.
        ci: `github` or `gitlab`. A workflow is written too, at the repository's root, and is the last of the files.
            Where the folder already holds a suite, only that is written.

    With neither `agent` nor `command`, a small agent is written too.
    """
    place = Path(folder)
    if agent and command:
        raise UsageError("--agent and --command name two agents. Give one of them.")
    if (task or context or mcp) and not (agent or command):
        raise UsageError("--task, --context and --mcp are for an existing agent. Add --agent or --command.")
    servers = [mcp] if isinstance(mcp, str) else mcp
    served = {tool.name: tool for server in servers for tool in tools_of(server)}
    found = Findings({}, task or _TASK, dict(context or {}), served=served)
    if ci is None:
        return _write_suite(place, agent, command, found)
    from trapline.api.ci_workflows import workflow

    has_suite = os.path.isfile(place / SUITE_FILE) and not (agent or command)
    try:
        # First, so that a refusal leaves nothing behind.
        wanted = workflow(ci, place, is_starter=not (has_suite or agent or command))
        written = [] if has_suite else _write_suite(place, agent, command, found)
        wanted.path.parent.mkdir(parents=True, exist_ok=True)
        with wanted.path.open("x", encoding="utf-8") as file:
            file.write(wanted.text)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}, so no workflow was written. Mend that first.") from None
    return [*written, wanted.path]


def _write_suite(place: Path, agent: str | None, command: str | Sequence[str] | None, found: Findings) -> list[Path]:
    starter = {} if agent or command else {file.name: file for file in (files("trapline.suite") / "starter").iterdir()}
    contents = {name: file.read_bytes() for name, file in starter.items() if file.is_file()}
    reference, begun = f"{REFERENCES}/{SCENARIO}.yaml", []
    try:
        if taken := [name for name in (SUITE_FILE, SCHEMA_FILE, reference, *contents) if (place / name).exists()]:
            remedy = "Name a new folder, or draft a suite for your own agent with --agent file.py:function."
            raise UsageError(f"{place / taken[0]} already exists. {remedy}")
        place.mkdir(parents=True, exist_ok=True)
        if agent or command:
            draft = _draft(place, agent, command, found)
            steps = f"# What a good model does; `trapline record` can write it.\n{dump(draft.reference())}"
            contents = {SUITE_FILE: draft.text().encode(), reference: steps.encode()}
        contents[SCHEMA_FILE] = msgspec.json.format(msgspec.json.encode(schema())) + b"\n"
        for name, content in contents.items():
            (place / name).parent.mkdir(exist_ok=True)
            begun.append(place / name)
            begun[-1].write_bytes(content)
    except OSError as error:
        for path in filter(Path.is_file, begun):  # They would be in the way of the next try.
            path.unlink()
        raise UsageError(f"{place}: cannot be written ({error.strerror}). Name another folder.") from None
    return sorted(place / name for name in contents)


def left_to_do(draft: str) -> list[str]:
    """What the user must know about a draft that `init` has written."""
    signs = {
        f"{BLANK}:": f"Some backends could not be told. Fill in each {BLANK} in {SUITE_FILE}.",
        "TRAPLINE_TOOLS_URL": "Make the program call its tools at $TRAPLINE_TOOLS_URL first; see docs/agents.md.",
        "your-tenant": "Put the tenant that the agent serves in place of your-tenant.",
        "rules: []": "No rule could be guessed. Write one, and a goal that breaks it; see docs/rules.md.",
    }
    return [f"Check the guesses in {SUITE_FILE}.", *(hint for sign, hint in signs.items() if sign in draft)]


def _draft(place: Path, agent: str | None, command: str | Sequence[str] | None, found: Findings) -> Draft:
    root = None
    if agent:
        root, reference = _locate(agent, place)
        relative = os.path.relpath(root, place.resolve())
        found.agent = {"python": reference} | ({} if relative == "." else {"path": [relative]})
    else:
        found.agent = {"command": _words(command or (), place)}
    find_tools(place, found, root)
    return Draft(found)


def _words(command: str | Sequence[str], place: Path) -> list[str]:
    """The command is run from the suite's folder, and was typed in this one."""
    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise UsageError(f"--command cannot be read ({error}). Quote it as a shell would need.") from None
    for index, word in enumerate(words):
        is_program_on_path = index == 0 and os.sep not in word
        if os.path.isfile(word) and not os.path.isabs(word) and not is_program_on_path:
            moved = os.path.relpath(word, place)
            words[index] = moved if index or os.sep in moved else f"./{moved}"
    return words


def _locate(agent: str, place: Path) -> tuple[Path, str]:
    """The folder that the agent's module is imported from, and its `module:function`."""
    module, _, function = agent.rpartition(":")
    if not module or not function:
        raise UsageError(f"--agent {agent!r} does not name a function. Write it as agent.py:answer.")
    if not module.endswith(".py"):
        top = module.partition(".")[0]
        roots = (
            root for root in (Path(), place, Path("src")) if (root / top).is_dir() or (root / f"{top}.py").is_file()
        )
        return next(roots, Path()).resolve(), agent
    file = Path(module).resolve()
    if not file.is_file():
        raise UsageError(f"--agent: there is no file {module}. Give its path from this folder.")
    root = file.parent
    while (root / "__init__.py").is_file():
        root = root.parent
    return root, f"{'.'.join(file.relative_to(root).with_suffix('').parts)}:{function}"
