"""Step labels for a trial that broke a rule, from the same code as in a scan."""

from collections.abc import Iterable
from functools import cache

from trapline.detect.detector import Detector
from trapline.detect.labels import Broken
from trapline.scoring.results import Violation
from trapline.trace.events import Call, Event
from trapline.trace.steps import steps_of
from trapline.trace.traces import Trace

_detector = cache(Detector)


def labels_by_event(events: list[Event], violations: Iterable[Violation]) -> dict[int, str]:
    called_at = {event.number: position for position, event in enumerate(events) if isinstance(event, Call)}
    places = [step.event if step.call is None else called_at[step.call] for step in steps_of(events)]
    broken = [
        Broken(violation.rule, places.index(violation.event)) for violation in violations if violation.event in places
    ]
    labels = _detector().label(Trace("", "trapline", events), broken=broken).labels
    return {place: labels.get(index, "benign") for index, place in enumerate(places)}
