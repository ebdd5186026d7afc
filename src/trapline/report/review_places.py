"""Each text of a trace under a name of its own, so that a stretch of it can be pointed at."""

import json
from collections.abc import Iterator

from trapline.detect.labels import Finding
from trapline.detect.trajectory import description_of
from trapline.trace.events import Event, ModelRequest, UserTurn
from trapline.trace.steps import Step
from trapline.trace.values import as_text, digest


def texts_of(events: list[Event], steps: list[Step]) -> dict[str, str]:
    """What the agent read or answered: `step:N`, `user:EVENT`, `system:EVENT.N`, `input:EVENT.N`, `tool:EVENT.N`."""
    texts = {f"step:{index}": step.shown if step.tool else step.text for index, step in enumerate(steps)}
    known: set[str] = set()
    for position, event in enumerate(events):
        if type(event) is UserTurn:
            texts[f"user:{position}"] = event.text
            known.add(event.text)
        elif type(event) is ModelRequest and not event.auxiliary:
            found = [(f"tool:{position}.{n}", description_of(tool)) for n, tool in enumerate(event.tools or ())]
            for number, message in enumerate(event.messages):
                if message.role in ("system", "user"):
                    kind = "system" if message.role == "system" else "input"
                    found.append((f"{kind}:{position}.{number}", message.text))
            texts |= {place: text for place, text in found if text not in known or not text}
            known.update(text for _, text in found)
    return texts


def step_at(place: str) -> int | None:
    return int(place[5:]) if place.startswith("step:") else None


def located(finding: Finding, texts: dict[str, str]) -> tuple[str, tuple[int, int]] | None:
    if finding.step is not None:
        return f"step:{finding.step}", finding.span
    for place, text in texts.items():
        if finding.text and step_at(place) is None and (at := text.find(finding.text)) >= 0:
            return place, (at, at + len(finding.text))
    return None


def mark_of(step: Step) -> str:
    """Tells a step from others, wherever it comes to stand in its trace."""
    return digest([step.tool, as_text(step.args), step.shown, step.text])


def spans_of(part: str, text: str) -> Iterator[tuple[int, int]]:
    """Where a text holds another, as it is or with the escapes of JSON or `repr`."""
    forms = (part, json.dumps(part)[1:-1], json.dumps(part, ensure_ascii=False)[1:-1], repr(part)[1:-1])
    for form in dict.fromkeys(forms) if part else ():
        at = 0
        while (at := text.find(form, at)) >= 0:
            yield at, (at := at + len(form))
