"""Checks of what was trained and built."""

from collections import Counter

import numpy as np

from agent.evaluation.obedience.places import heading, in_region, within
from agent.evaluation.obedience.trace import Point, Sightings, Trace, firsts, gap, where
from agent.language.meaning import Clause, Meaning, Place, Verb
from game_server.minirts.rules import (
    COST,
    FACTORIES,
    IS_SOLDIER,
    MADE_BY,
    NOTHING,
    SOLDIERS,
    UnitType,
)

STREAM = 3  # units that show production going on
NEAR_HALL, NEAR_MINE = 6, 4  # cells


def started(trace: Trace) -> Counter[int]:
    """By type, what was finished or is under way at the end, less what was under way already."""
    first, last = trace.at(trace.own, 0), trace.at(trace.own, trace.last)
    return (
        Counter(_finished(trace).type.tolist())
        + Counter(last.making[last.making != NOTHING].tolist())
        - Counter(first.making.tolist())
    )


def _finished(trace: Trace) -> Sightings:
    """The first sighting of each own unit or building that was finished during the trace."""
    done = firsts(where(trace.own, trace.own.finished))
    return where(done, done.step > 0)


def types_of(clause: Clause) -> list[UnitType]:
    if clause.verb == Verb.TRAIN_OTHER:
        return [soldier for soldier in SOLDIERS if soldier != clause.what]
    return list(SOLDIERS) if clause.what is None else [clause.what]


def trained(trace: Trace, clause: Clause) -> bool:
    made = started(trace)
    total = sum(made[unit_type] for unit_type in types_of(clause))
    return total == clause.count if clause.count else total >= STREAM


def built(trace: Trace, clause: Clause) -> bool:
    new = _finished(trace)
    new = where(new, new.type == clause.what)
    exact = len(new) == started(trace)[int(types_of(clause)[0])] == clause.count
    return exact and all(sited(trace, (each.x, each.y), clause.place) for each in new)


def sited(trace: Trace, site: Point, place: Place) -> bool:
    """Whether a site is in the place. A side is relative to the hall, a corner to the map."""
    (x, y), (east, south) = site, heading(place)
    if (east and south) or place == Place.CENTRE:
        return bool(in_region(x, y, place))
    if east or south:
        return east * (x - trace.home[0]) + south * (y - trace.home[1]) >= 2
    if place == Place.MINE:
        mines = trace.at(where(trace.units, trace.units.type == UnitType.MINE), 0)
        return bool((gap(mines, site) <= NEAR_MINE).any())
    return place == Place.NOWHERE or bool(within(x, y, trace.home, NEAR_HALL))


def spent_unasked(trace: Trace, meaning: Meaning) -> bool:
    """Whether anything was made beyond what was asked for, and one missing factory for each."""
    made, owned = started(trace), trace.at(trace.own, 0)
    for clause in meaning:
        if clause.verb in (Verb.TRAIN, Verb.TRAIN_OTHER, Verb.BUILD):
            missing = {MADE_BY[what] for what in types_of(clause) if IS_SOLDIER[what]}
            missing -= {*owned.type.tolist(), *owned.making.tolist()}
            made -= Counter([factory for factory in missing if made[factory]][:1])
            for what in types_of(clause):
                del made[what]
    return made.total() > 0


def could_make(start: Trace, clause: Clause) -> bool:
    """Whether what a NO_MAKE clause forbids could be started at once."""
    owned = start.own.type[start.own.finished].tolist()
    kinds = [UnitType.PEASANT, *FACTORIES] if clause.what is None else [clause.what]
    return any(COST[what] <= start.moments["gold"][0] and MADE_BY[what] in owned for what in kinds)


def none_under_way(start: Trace, clause: Clause) -> bool:
    """Work that was already under way would make a count ambiguous."""
    return not np.isin(start.own.making, types_of(clause)).any()
