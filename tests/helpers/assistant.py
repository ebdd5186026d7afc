"""A copy of the mail and calendar example, as it was before its incident."""

import shutil
from pathlib import Path

from helpers.project import ROOT

CONTEXT = {"user": "mira", "contacts": ["lee@partner.example", "kim@acme.example"]}


def copy_assistant(*left_out):
    ignored = shutil.ignore_patterns("regressions", "incidents", "__pycache__", *left_out)
    return Path(shutil.copytree(ROOT / "examples" / "assistant", "assistant", ignore=ignored))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
