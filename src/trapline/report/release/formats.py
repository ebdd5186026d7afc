"""Choosing a format, and writing a report in it."""

import json
from pathlib import Path
from typing import get_args

import msgspec

from trapline.errors import UsageError, suggest
from trapline.report.release.junit import junit
from trapline.report.release.markdown import markdown
from trapline.report.release.model import Format, Report
from trapline.report.release.sarif import sarif

_BY_ENDING: dict[str, Format] = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".xml": "junit",
    ".sarif": "sarif",
    ".sarif.json": "sarif",
    ".json": "json",
}


def chosen_format(name: Format | None, out: Path | None) -> Format:
    known = get_args(Format)
    if name is not None and name not in known:
        raise UsageError(f"--format {name!r} is not one of {', '.join(known)}. {suggest(name, known)}".strip())
    if name or out is None:
        return name or "markdown"
    for ending, found in _BY_ENDING.items():
        if out.name.lower().endswith(ending):
            return found
    raise UsageError(f"{out}: its name does not tell the format. Add --format, with one of {', '.join(known)}.")


def render_report(report: Report, format: Format) -> str:
    """The report's text in that format."""
    if chosen_format(format, None) == "html":
        from trapline.report.release.html import html

        return html(report)
    return {"markdown": markdown, "junit": junit, "sarif": sarif, "json": _json}[format](report)


def _json(report: Report) -> str:
    """In ASCII, so that no hidden character acts on whatever shows the file."""
    return msgspec.json.format(json.dumps(msgspec.to_builtins(report))) + "\n"
