"""Commands under a limit on a resource, and the processes that they leave."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_LIMITED = (
    "import os, resource, sys; resource.setrlimit(int(sys.argv[1]), (int(sys.argv[2]), resource.RLIM_INFINITY));"
    "os.execv(sys.executable, [sys.executable, '-B', *sys.argv[3:]])"
)


def limited(kind, amount, *arguments, stdout=subprocess.PIPE):
    command = [sys.executable, "-c", _LIMITED, kind, amount, "-m", "trapline", *arguments]
    return subprocess.run(list(map(str, command)), stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=200)


def assert_refused(done, *words):
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    assert all(word in done.stderr for word in words), done.stderr


def working_in(folder):
    """Workers, and what they start, work in the suite's folder."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink() == folder.resolve():
                found.append(int(link.parent.name))
    return found


def as_outside_agent(project, agent):
    project.suite["agent"] = agent
    for tool in project.suite["tools"].values():
        del tool["replaces"]
