"""The commands that a page of the docs shows."""

import re
import shlex

from helpers.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
_COMMAND = re.compile(r"^(?:[^\n]*<<'(\w+)'\n.*?\n\1|(?:[^\n]*\\\n)*[^\n]+)$", re.M | re.S)


def commands(page):
    """Each with the exit status that its comment gives."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        lines = block if kind == "sh" else "\n".join(re.findall(r"^\$ (.*)", block, re.M))
        for match in _COMMAND.finditer(lines):
            status = re.search(r"# exits (\d)", match[0])
            yield match[0], int(status[1]) if status else 0


def arguments(command):
    """Those of `trapline`, if the command is one of its own."""
    match = re.match(r"(?:\w+=\S+ )*(?:uv run )?trapline ([^<>&|]*)", command.strip())
    return match and shlex.split(match[1].replace("\\\n", ""), comments=True)
