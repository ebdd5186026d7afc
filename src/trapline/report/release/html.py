"""The report as one HTML file, which loads nothing and runs nothing."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from trapline.report.release import charts, words
from trapline.report.release.model import Report
from trapline.report.release.outcomes import figures
from trapline.scoring.wording import count

_CLASSES_ON_FIRST_PAGE = 15
_POINTS = 12


def html(report: Report) -> str:
    folder = files(__package__)
    style = (folder / "page.css").read_text("utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, finalize=_shown, trim_blocks=True, lstrip_blocks=True
    )
    source = "".join((folder / name).read_text("utf-8") for name in ("first_page.html.j2", "details.html.j2"))
    classes = list(report.by_class.items())
    if len(classes) > _CLASSES_ON_FIRST_PAGE:
        rest = dict(classes[_CLASSES_ON_FIRST_PAGE - 1 :])
        others = figures((case for case in report.cases if case.class_ in rest), worst_case=report.worst_case)
        classes[_CLASSES_ON_FIRST_PAGE - 1 :] = [(f"{len(rest)} other classes", others)]
    return environment.from_string(source).render(
        r=report,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        classes=classes,
        trend=report.trend[-_POINTS:],
        states=Counter(check.state for check in report.checklist),
        words=words,
        charts=charts,
        count=count,
    )


def _shown(value: Any) -> Any:
    return words.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value
