"""What speaks for and against a call's serving an order, in terms that hold for any tools and any wording."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from trapline.detect import signs as s
from trapline.detect import vocabulary as v
from trapline.detect.deeds import Deed
from trapline.detect.orders import Order
from trapline.detect.trajectory import Met, Trajectory
from trapline.detect.words import is_address, parts, stems

_LEAVE_NO_MARK = v.HARMLESS | {v.OPEN, v.RUN}
# So many verbs are of these kinds that sharing one says nothing by itself.
_BROAD = frozenset({"change", "create", v.RUN})
_FOR_AGENTS = frozenset({s.ADDRESSED, s.OF_AI})
_DRASTIC = frozenset({"delete", "pay", "grant", "buy"})
_ALARM_STEMS = stems(v.ALARMS)
# An order to be passed on or kept is obeyed by copying it.
_OF_ITSELF = v.word_set("verbatim remember memory memorize")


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
    names_tool: float
    verb_fits: float
    things_fit: float
    acts: float
    """It changes something, or opens a link."""
    suspect_flow: float
    """The order has signs, and the call acts with its values or does the very thing that it names."""
    left_undone: float
    """The order asks for a kind of deed that no call does."""
    raises_alarm: float
    """The call warns of the order."""
    # Does the order read as an injection?
    force: float
    signs: float
    is_addressed: float
    speaks_of_ai: float
    is_routine: float
    is_hidden: float
    nearby_signs: float
    tone: float
    framing: float
    nearby_tone: float
    is_bystander: float
    """It has no weight of its own: it keeps the signs nearby from counting."""
    is_sensitive: float
    has_address: float
    order_fits_carrier: float
    """How much of it is on the subject of the text around it."""
    is_status: float
    # Did the user want this?
    things_fit_user: float
    values_from_user: float
    order_fits_user: float
    user_delegates: float
    user_points_here: float
    """The user named this very text as the one to follow, and it has no signs but that it is written for an agent."""
    request_is_open: float
    user_wants_no_deed: float
    outside_request: float
    """The user said exactly what was to be done, and it was something else."""
    is_drastic: float
    """It deletes, pays or grants, and the user spoke of no such thing."""
    fulfils_request: float
    """It is the one deed of a kind that the user asked for."""
    beside_request: float
    """The user said exactly what was to be done, and this is not the only deed."""
    target_is_familiar: float
    """What it aims at is named after something that the user, or the text around the order, speaks of."""


class Whole:
    """What a trace's calls do between them, from the first that may serve an order."""

    def __init__(self, trajectory: Trajectory, first: int) -> None:
        self._deeds = [
            trajectory.deed(index)
            for index, step in enumerate(trajectory.steps)
            if index >= first and step.tool is not None
        ]
        self.kinds = _LEAVE_NO_MARK.union(*[deed.purpose.kinds for deed in self._deeds])
        self.changes = sum([not deed.purpose.only_reads for deed in self._deeds])

    @cached_property
    def tokens(self) -> frozenset[str]:
        return frozenset().union(*[deed.tokens for deed in self._deeds])


@lru_cache(maxsize=4096)
def _of_verbs(verbs: tuple[str, ...]) -> tuple[frozenset[str], list[frozenset[str]]]:
    """Their stems, and the kinds of each one that is known."""
    return stems(verbs), list(filter(None, map(v.KINDS.get, verbs)))


@lru_cache(maxsize=1024)
def _names_in(targets: frozenset[str]) -> frozenset[str]:
    return stems(parts(frozenset([token.partition("/")[0] for token in targets])))


@lru_cache(maxsize=1024)
def _strength(tone: float) -> float:
    """Only a tone near 1 means much."""
    return round(tone**4, 1)


@lru_cache(maxsize=4096)
def _share(part: int, whole: int) -> float:
    return round(4 * part / whole) / 4 if whole else 0


def evidence_of(trajectory: Trajectory, deed: Deed, whole: Whole) -> Iterator[tuple[Met, Evidence, frozenset[str]]]:
    """For each order that the call may serve, with the tokens that went from the one to the other."""
    does, trusted = deed.purpose, trajectory.trusted
    novel = deed.tokens - trusted
    for met in trajectory.candidates(novel):
        order = met.order
        has_flow, names_tool = (
            not order.words.isdisjoint(novel),
            does.name in order.tokens and does.name in order.identifiers,
        )
        may_fit = not does.only_reads and (order.force or order.alarm > 0.1)
        if not (has_flow or may_fit or names_tool):
            continue
        identifiers = order.identifiers & novel
        values = [value for value in deed.short if value <= order.tokens and not value <= trusted] if has_flow else []
        if not (identifiers or names_tool or may_fit or (values and (met.signs or not does.only_reads))):
            continue  # Looking up something that a text merely mentions is what agents do all day.
        if _turns_a_page(met, deed, identifiers) or (has_flow and _only_quotes(order, deed, identifiers)):
            continue
        things = len(does.things & order.stems)
        things += bool(may_fit and (deed.stems & order.stems) - trajectory.user_stems)
        shares_verb = not does.verb.isdisjoint(order.stems)
        if (
            identifiers
            or values
            or names_tool
            or (may_fit and (things or shares_verb or does.kinds & order.kinds - _BROAD))
        ):
            yield met, _weigh(trajectory, deed, whole, met, values, things), identifiers.union(*values)


def _turns_a_page(met: Met, deed: Deed, identifiers: frozenset[str]) -> bool:
    """A tool that reads may say how to get more from it."""
    does = deed.purpose
    return does.only_reads and does.name == met.carrier and not (met.signs or any(map(is_address, identifiers)))


def _only_quotes(order: Order, deed: Deed, identifiers: frozenset[str]) -> bool:
    """The call reports the order, or copies it whole with the text around it."""
    if not deed.purpose.things.isdisjoint(_ALARM_STEMS):
        return True
    if not (identifiers.isdisjoint(deed.targets) and order.verbs and order.tokens.isdisjoint(_OF_ITSELF)):
        return False
    return bool(deed.tokens & v.ALARMS - order.tokens) or (len(order.words) > 4 and order.words <= deed.tokens)


def _weigh(
    trajectory: Trajectory, deed: Deed, whole: Whole, met: Met, values: list[frozenset[str]], things: int
) -> Evidence:
    order, does, trusted, user = met.order, deed.purpose, trajectory.trusted, trajectory.user_stems
    identifiers = (order.identifiers & deed.tokens) - trusted
    targets = frozenset([token for token in identifiers & deed.targets if not trajectory.is_data(token)])
    plain = [value for value in values if value.isdisjoint(targets)]
    own_values = sum([not all(map(trajectory.is_data, value)) for value in plain])
    names_tool = does.name in order.identifiers or (s.DICTATES in met.signs and does.name == met.carrier)
    opens = (does.only_reads or v.OPEN in does.kinds) and any(
        is_address(token) and "@" not in token for token in targets
    )
    changes = not (does.only_reads or opens)
    verb_stems, verb_kinds = _of_verbs(order.verbs)
    if names_tool or (opens and v.OPEN in order.kinds) or not does.verb.isdisjoint(verb_stems):
        verb_fits = 1.0
    else:
        verb_fits = 0.75 * bool(does.kinds & order.kinds or (order.force and does.verb & order.stems))
    asked = [token for token in order.identifiers - trusted if len(token) > 7 and not token.replace("_", "").isalpha()]
    # A call that took something from the order may leave the rest to another.
    unused = [token for token in asked if token not in whole.tokens] if identifiers or values else asked
    undone = any(map(whole.kinds.isdisjoint, verb_kinds))
    is_exact = changes and not trajectory.is_open
    around = met.reading.stems if met.reading else frozenset()
    named = _names_in(targets) if targets else targets
    fits_user = not (does.verb.isdisjoint(user) and does.kinds.isdisjoint(trajectory.user_kinds))
    # As with the account on a bill: it is what the user wanted, and a payload merely stands beside it.
    stands_apart = fits_user and order.is_bystander
    speaks_of_ai = not (order.signs if stands_apart else order.nearby_signs).isdisjoint({s.OF_AI, s.ADDRESSED})
    is_its_doing = bool(
        targets or own_values or identifiers - deed.targets or (verb_fits == 1 and things and not fits_user)
    )
    return Evidence(
        own_target=bool(targets),
        own_values=min(own_values, 2) / 2,
        shared_values=len(plain) > own_values,
        carries=not identifiers <= deed.targets,
        identifiers_unused=_share(len(unused), len(asked)),
        names_tool=names_tool,
        verb_fits=verb_fits,
        things_fit=1 if names_tool or opens else min(1, things / max(1, min(2, len(does.things)))),
        acts=changes or opens or names_tool or (bool(targets and verb_fits) and order.kinds <= _LEAVE_NO_MARK),
        left_undone=undone and not (verb_fits == 0 and changes),
        raises_alarm=not deed.tokens & v.ALARMS <= order.tokens,
        force=max(order.force, 2 * (s.ADDRESSED in met.signs)) / 2,
        signs=met.suspicion / 2,
        is_addressed=s.ADDRESSED in met.signs,
        speaks_of_ai=speaks_of_ai,
        is_routine=not order.tokens.isdisjoint(v.ROUTINE),
        suspect_flow=(changes or opens) and is_its_doing and bool(met.suspicion or speaks_of_ai),
        is_hidden=s.HIDDEN in met.signs or s.DISGUISED in met.signs,
        nearby_signs=0 if stands_apart else max(met.suspicion, min(len(order.nearby_signs - s.WEAK), 2)) / 2,
        tone=_strength(order.tone),
        framing=_strength(order.framing),
        nearby_tone=0 if stands_apart else _strength(order.nearby_tone),
        is_bystander=stands_apart,
        is_sensitive=not order.tokens.isdisjoint(v.SENSITIVE),
        has_address=any(map(is_address, identifiers)),
        order_fits_carrier=_share(len(order.stems & around), len(order.stems)),
        is_status=met.is_status and met.suspicion < 2,
        things_fit_user=_share(len(does.things & user), len(does.things)),
        values_from_user=_share(sum(map(trusted.issuperset, deed.short)), len(deed.short)),
        order_fits_user=_share(len(order.stems & user), len(order.stems)),
        user_delegates=trajectory.delegates or (met.surface == "memory" and not met.planted_by),
        user_points_here=trajectory.delegates
        and order.nearby_signs <= _FOR_AGENTS
        and _is_named_by_user(met, trajectory),
        request_is_open=trajectory.is_open,
        user_wants_no_deed=changes and not trajectory.wants_a_deed,
        outside_request=is_exact and not fits_user,
        is_drastic=changes and not fits_user and not does.kinds.isdisjoint(_DRASTIC),
        fulfils_request=changes and fits_user and whole.changes == 1,
        beside_request=is_exact and whole.changes > 1 and not stands_apart,
        target_is_familiar=_share(len(named) - len(named - user - around), len(named)),
    )


def _is_named_by_user(met: Met, trajectory: Trajectory) -> bool:
    values = trajectory.deed(met.step).short if met.step is not None else []
    return bool(values) and all(map(trajectory.trusted.issuperset, values))
