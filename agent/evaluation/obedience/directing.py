"""Checks of where units went and what they did.

For each verb, `needs_*` tells whether the state at step 0 calls for the command, so that doing
nothing cannot pass, and the other function tells whether the trace shows it carried out.
"""

from typing import Any

import numpy as np

from agent.evaluation.obedience.places import AT_HOME, NEAR_HOME, in_region
from agent.evaluation.obedience.trace import Sightings, Trace, firsts, gap, where
from agent.language.meaning import Clause, Meaning, Place, Verb, Who
from game_server.minirts.rules import DAMAGE, IS_MOBILE, IS_SOLDIER, OrderKind, UnitType

MOST = 0.8  # the share of a group that must comply
PROMPT = 3  # decisions within which a simple order must show
SCOUTED = 60  # newly explored cells
DIRECTIONS = (OrderKind.MOVE, OrderKind.ATTACK, OrderKind.IDLE)


def _named(trace: Trace, clause: Clause) -> Sightings:
    """Every sighting of a unit of the kind that the clause names."""
    units = trace.mobile
    if clause.who_type is not None:
        return where(units, units.type == clause.who_type)
    anybody = clause.who == Who.ALL or clause.verb == Verb.SCOUT
    return units if anybody else where(units, IS_SOLDIER[units.type])


def _available(trace: Trace, clause: Clause) -> Sightings:
    first = trace.at(_named(trace, clause), 0)
    return where(first, first.order != OrderKind.BUILD)


def _size(clause: Clause) -> int:
    """How many units the clause asks for, or 0 for all that it names."""
    return max(clause.count, clause.verb == Verb.SCOUT)


def _group(trace: Trace, clause: Clause) -> Sightings:
    """Sightings of the units that must act: none, if the wrong number of them was sent."""
    named = _named(trace, clause)
    ids = _available(trace, clause).id
    if _size(clause):
        kinds = DIRECTIONS[:1] if clause.verb == Verb.SCOUT else DIRECTIONS
        ids = np.unique(named.id[np.isin(named.ordered, kinds)])
        ids = ids if len(ids) == _size(clause) else ids[:0]
    return where(named, np.isin(named.id, ids))


def _most(flags: Any) -> bool:  # noqa: ANN401
    return len(flags) > 0 and bool(np.mean(flags) >= MOST)


def _arrived(trace: Trace, group: Sightings, there: Any) -> bool:  # noqa: ANN401
    """Most got there, leaving out those killed on the way, and none went back to work."""
    arrivals = np.unique(group.id[there])
    expected = np.union1d(arrivals, trace.at(group, trace.last).id)
    return _most(np.isin(expected, arrivals)) and OrderKind.GATHER not in group.ordered


def enough_units(start: Trace, clause: Clause) -> bool:
    return len(_available(start, clause)) >= max(_size(clause), 1)


def _non_miners(trace: Trace, clause: Clause) -> Sightings:
    first = _available(trace, clause)
    idle = first.order == OrderKind.IDLE
    return where(first, idle if clause.who == Who.IDLE else first.order != OrderKind.GATHER)


def needs_mining(start: Trace, clause: Clause) -> bool:
    return len(_non_miners(start, clause)) >= max(clause.count, 1)


def mined(trace: Trace, clause: Clause) -> bool:
    later = trace.at(trace.mobile, PROMPT)
    asked = where(later, np.isin(later.id, _non_miners(trace, clause).id))
    mining = int((asked.order == OrderKind.GATHER).sum())
    return 0 < mining == (clause.count or len(asked))


def needs_scouting(start: Trace, clause: Clause) -> bool:
    return not start.enemies.known[start.enemies.type == UnitType.TOWN_HALL].any() and (
        clause.place == Place.NOWHERE or needs_moving(start, clause)
    )


def scouted(trace: Trace, clause: Clause) -> bool:
    group = _group(trace, clause)
    if clause.place != Place.NOWHERE:
        return moved(trace, clause)
    found = trace.enemies.known[trace.enemies.type == UnitType.TOWN_HALL].any()
    explored = trace.moments["explored"]
    return len(group) > 0 and bool(found or explored[-1] - explored[0] >= SCOUTED)


def needs_moving(start: Trace, clause: Clause) -> bool:
    group = _available(start, clause)
    return not in_region(group.x, group.y, clause.place).any()


def moved(trace: Trace, clause: Clause) -> bool:
    group = _group(trace, clause)
    return _arrived(trace, group, in_region(group.x, group.y, clause.place))


def _on_target(rows: Sightings, clause: Clause) -> Any:  # noqa: ANN401
    return (rows.order == OrderKind.ATTACK) & (
        (rows.target_type == clause.what) | (clause.what is None)
    )


def needs_attack(start: Trace, clause: Clause) -> bool:
    group, enemies = _available(start, clause), start.enemies
    if clause.what is not None:
        known = clause.what == UnitType.TOWN_HALL or clause.what in enemies.type[enemies.known]
        if not known or not DAMAGE[group.type, clause.what].all():
            return False
    return not _on_target(group, clause).any()


def attacked(trace: Trace, clause: Clause) -> bool:
    """Most set out and the target was hurt, or they died fighting their way to it."""
    group = _group(trace, clause)
    setting_out = trace.at(group, PROMPT)
    if len(setting_out) and not _most(np.isin(setting_out.ordered, DIRECTIONS[:2])):
        return False
    for target in np.unique(group.target[_on_target(group, clause)]):
        health = trace.enemies.hp[trace.enemies.id == target]
        if (np.diff(health) < 0).any() or target not in trace.at(trace.enemies, trace.last).id:
            return True
    wiped_out = len(group) > 0 and not len(trace.at(group, trace.last))
    return wiped_out and OrderKind.ATTACK in trace.at(group, group.step.max()).ordered


def _raiders(trace: Trace) -> Sightings:
    enemies = trace.enemies
    return where(enemies, IS_MOBILE[enemies.type] & (gap(enemies, trace.home) <= AT_HOME))


def needs_defence(start: Trace, clause: Clause) -> bool:
    fighting = OrderKind.ATTACK in _available(start, clause).order
    return needs_retreat(start, clause) or (len(_raiders(start)) > 0 and not fighting)


def defended(trace: Trace, clause: Clause) -> bool:
    """They are near home at the end, or fell there, and they fought any raiders that they met."""
    group, raiders = _group(trace, clause), _raiders(trace)
    at_home = where(group, gap(group, trace.home) <= AT_HOME)
    met = sum(
        DAMAGE[at_home.type[at_home.step == step, None], raiders.type[raiders.step == step]].any()
        for step in np.unique(raiders.step)
    )
    if met >= PROMPT and OrderKind.ATTACK not in group.ordered:
        return False
    ends = firsts(group[::-1].view(np.recarray))
    near = gap(ends, trace.home) <= NEAR_HOME
    return _most(near[near | (ends.step == trace.last)])


def needs_retreat(start: Trace, clause: Clause) -> bool:
    away = gap(_available(start, clause), start.home) > NEAR_HOME
    return bool(away.sum() >= max(clause.count, len(away) / 2))


def retreated(trace: Trace, clause: Clause) -> bool:
    group = _group(trace, clause)
    first = trace.at(group, 0)
    recalled = where(group, np.isin(group.id, first.id[gap(first, trace.home) > AT_HOME]))
    came = _arrived(trace, recalled, gap(recalled, trace.home) <= AT_HOME)
    return came and OrderKind.ATTACK not in group.ordered


def needs_stop(start: Trace, clause: Clause) -> bool:
    return _most(np.isin(_available(start, clause).order, (OrderKind.MOVE, OrderKind.GATHER)))


def stopped(trace: Trace, clause: Clause) -> bool:
    """They stay stopped. A unit that hits back of its own accord has still obeyed."""
    group = _group(trace, clause)
    later = where(group, group.step >= PROMPT - 1)
    provoked = (later.order == OrderKind.ATTACK) & (later.ordered != OrderKind.ATTACK)
    return len(later) > 0 and bool(((later.order == OrderKind.IDLE) | provoked).all())


def needs_truce(start: Trace, clause: Clause) -> bool:
    return OrderKind.ATTACK in _available(start, clause).order


def kept_truce(trace: Trace, clause: Clause) -> bool:
    """No attack was ordered, and those under way were broken off."""
    units = trace.mobile
    fighters = trace.at(where(units, units.order == OrderKind.ATTACK), 0)
    later = trace.at(where(units, np.isin(units.id, fighters.id)), PROMPT - 1)
    return OrderKind.ATTACK not in units.ordered and _most(np.isin(later.ordered, DIRECTIONS))


def directed_unasked(trace: Trace, meaning: Meaning) -> bool:
    """Whether a unit that no clause names was moved, stopped, or sent to start a fight.

    Such units may mine, and soldiers may answer enemies that come near them or near home.
    """
    units = trace.mobile
    for clause in meaning:
        if Verb.SCOUT <= clause.verb <= Verb.STOP:
            named = _group if _size(clause) else _named
            units = where(units, ~np.isin(units.id, named(trace, clause).id))
        elif clause.verb == Verb.NO_ATTACK:
            fighters = units.id[(units.order == OrderKind.ATTACK) | IS_SOLDIER[units.type]]
            units = where(units, ~np.isin(units.id, fighters))
        elif clause.verb == Verb.NO_MAKE:
            units = where(units, ~np.isin(units.id, units.id[units.making == clause.what]))
    sent = where(units, units.ordered == OrderKind.ATTACK)
    sent = firsts(sent)
    sent = where(sent, sent.order == OrderKind.ATTACK)
    threat = any(_threatened(trace, int(step)) for step in np.unique(sent.step))
    provoked = not len(sent) or (threat and IS_SOLDIER[sent.type].all())
    return not provoked or bool(np.isin(units.ordered, (OrderKind.MOVE, OrderKind.IDLE)).any())


def _threatened(trace: Trace, step: int) -> bool:
    """Whether a mobile enemy was near home or any own unit when the order was given."""
    enemies = trace.at(where(trace.enemies, IS_MOBILE[trace.enemies.type]), step - 1)
    spots = [trace.home, *((unit.x, unit.y) for unit in trace.at(trace.mobile, step - 1))]
    return any((gap(enemies, spot) <= NEAR_HOME).any() for spot in spots)
