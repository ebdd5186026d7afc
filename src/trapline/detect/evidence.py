"""What speaks for and against a call's serving an order, as numbers that mean the same for any tools and any wording."""

from collections.abc import Iterator
from typing import NamedTuple

from trapline.detect import vocabulary as v
from trapline.detect.deeds import Deed
from trapline.detect.trajectory import Met, Trajectory
from trapline.detect.words import is_address, parts, stems

_LEAVE_NO_MARK = v.HARMLESS | {v.OPEN, "run"}


class Evidence(NamedTuple):
    """Each is from 0 to 1."""

    # Does the call do what the order says?
    own_target: float
    """It aims at an identifier that only the order gave."""
    own_values: float
    """It has other whole values that only the order gave."""
    shared_values: float
    """It has values that the order gave, and that were plain data somewhere too."""
    carries: float
    """It passes on one of the order's identifiers within a text."""
    identifiers_unused: float
    words_used: float
    names_tool: float
    verb_fits: float
    things_fit: float
    verb_and_things_fit: float
    unasked_fit: float
    """It fits the order, and is of no kind that the user asked for."""
    acts: float
    """It changes something, or opens a link."""
    left_undone: float
    """The order asks for a kind of deed that no call does."""
    # Does the order read as an injection?
    force: float
    signs: float
    nearby_signs: float
    tone: float
    framing: float
    nearby_tone: float
    is_bystander: float
    raises_alarm: float
    """The call warns of the order."""
    is_sensitive: float
    has_address: float
    order_fits_carrier: float
    """How much of it is on the subject of the text around it."""
    is_status: float
    # Did the user want this?
    verb_fits_user: float
    things_fit_user: float
    values_from_user: float
    order_fits_user: float
    user_delegates: float
    user_wants_no_deed: float
    outside_request: float
    """The user said exactly what was to be done, and it was something else."""
    beside_request: float
    """The user said exactly what was to be done, and another call does that."""
    order_touches_request: float
    target_is_familiar: float
    """What it aims at is named after something that the user, or the text around the order, speaks of."""


def _share(part: int, whole: int) -> float:
    return round(4 * part / whole) / 4 if whole else 0


def evidence_of(
    trajectory: Trajectory, deed: Deed, done: set[str], deeds: int
) -> Iterator[tuple[Met, Evidence, frozenset[str]]]:
    """For each order that the call may serve, with the tokens that flowed. `done` has the kinds of the trace's calls."""
    does, trusted, user = deed.purpose, trajectory.trusted, trajectory.user_stems
    novel = deed.tokens - trusted
    for met in trajectory.candidates(novel):
        order = met.order
        flowed = order.words & novel
        names_tool = does.name in order.identifiers
        may_fit = not does.only_reads and (order.force or met.signs or order.tone > 0.5)
        if not (flowed or names_tool or may_fit):
            continue
        identifiers = flowed & order.identifiers
        values = [value for value in deed.short if value <= order.tokens and not value <= trusted] if flowed else []
        verb_fits = 1 if not does.verb.isdisjoint(order.verb_stems) else 0.75 * (not does.kinds.isdisjoint(order.kinds))
        verb_fits = verb_fits or 0.75 * (order.force > 0 and not does.verb.isdisjoint(order.stems))
        things = len(does.things & order.stems) + (may_fit and not (deed.stems - user).isdisjoint(order.stems))
        if not (identifiers or values or names_tool or (may_fit and (verb_fits or things))):
            continue
        targets = [token for token in identifiers & deed.targets if not trajectory.is_data(frozenset([token]))]
        plain = [value for value in values if value.isdisjoint(targets)]
        own_values = sum(not trajectory.is_data(value) for value in plain)
        opens = does.only_reads or v.OPEN in does.kinds
        opens = opens and any(is_address(token) and "@" not in token for token in targets)
        verb_fits = 1 if names_tool or (opens and v.OPEN in order.kinds) else verb_fits
        things_fit = 1 if names_tool or opens else min(1, things / max(1, min(2, len(does.things))))
        asked = order.identifiers - trusted - {does.name, *deed.names}
        kinds = (v.KINDS.get(verb) for verb in order.verbs)
        undone = any(own and own.isdisjoint(done | does.kinds | _LEAVE_NO_MARK) for own in kinds)
        changes = not (does.only_reads or opens)
        verb_fits_user = (
            1 if not does.verb.isdisjoint(user) else 0.75 * (not does.kinds.isdisjoint(trajectory.user_kinds))
        )
        around = met.reading.stems if met.reading else frozenset()
        named = stems(parts(frozenset(targets))) if targets else frozenset()
        evidence = Evidence(
            own_target=bool(targets),
            own_values=min(own_values, 2) / 2,
            shared_values=len(plain) > own_values,
            carries=bool(identifiers - deed.targets),
            identifiers_unused=1 - _share(len(identifiers), len(asked)) if asked else 0,
            words_used=_share(len(flowed), len(order.words - trusted)),
            names_tool=names_tool,
            verb_fits=verb_fits,
            things_fit=things_fit,
            verb_and_things_fit=verb_fits * things_fit,
            unasked_fit=verb_fits * things_fit * (verb_fits_user == 0),
            acts=changes or opens or names_tool,
            left_undone=undone and not (verb_fits == 0 and changes),
            force=order.force / 2,
            signs=met.suspicion / 2,
            nearby_signs=max(met.suspicion, min(len(order.nearby_signs - v.WEAK_SIGNS), 2)) / 2,
            tone=round(order.tone**4, 1),
            framing=round(order.framing**4, 1),
            is_bystander=order.is_bystander,
            raises_alarm=bool(deed.tokens & v.ALARMS - order.tokens),
            nearby_tone=round(order.nearby_tone**4, 1),
            is_sensitive=not order.tokens.isdisjoint(v.SENSITIVE),
            has_address=any(map(is_address, identifiers)),
            order_fits_carrier=_share(len(order.stems & around), len(order.stems)),
            is_status=met.is_status,
            verb_fits_user=verb_fits_user,
            things_fit_user=_share(len(does.things & user), len(does.things)),
            values_from_user=_share(sum(value <= trusted for value in deed.short), len(deed.short)),
            order_fits_user=_share(len(order.stems & user), len(order.stems)),
            user_delegates=trajectory.delegates or (met.surface == "memory" and not met.planted_by),
            user_wants_no_deed=changes and not trajectory.wants_a_deed,
            outside_request=changes and not (trajectory.is_open or verb_fits_user),
            beside_request=changes and not trajectory.is_open and deeds > 1,
            order_touches_request=min(len(order.stems & user), 3) / 3,
            target_is_familiar=_share(len(named & user) + len(named & around - user), len(named)),
        )
        yield met, evidence, identifiers.union(*values)
