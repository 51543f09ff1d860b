"""Which units a part of a plan names. Like the network, the script reads only the observation."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.language.meaning import Verb, When, Who
from agent.policy import landmarks
from agent.policy.landmarks import Mask, distance, holder, home, position
from game_server.compiler import Compiler
from game_server.minirts.observation import Side
from game_server.minirts.rules import (
    CHORES,
    IS_MOBILE,
    IS_SOLDIER,
    NOTHING,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records

_MODULES = ("groups", "habits", "places", "production", "tactics", "schedule", "executor")
compiled = Compiler(
    *landmarks.compiled.sources, *(Path(__file__).with_stem(module) for module in _MODULES)
)

AT_HOME = 5.0  # cells from the hall


@compiled
def own_units(seen: Record, types: NDArray[np.bool_]) -> Mask:
    mask = np.zeros(seen.unit_count, np.bool_)
    for index in range(seen.unit_count):
        mask[index] = seen.units[index].side == Side.OWN and types[seen.units[index].type]
    return mask


@compiled
def only(unit_type: int) -> NDArray[np.bool_]:
    types = np.zeros(len(IS_MOBILE), np.bool_)
    types[unit_type] = True
    return types


@compiled
def is_or_any(named: int, actual: int) -> bool:
    """NOTHING stands for any."""
    return bool(named < 0 or named == actual)


@compiled
def last_order(unit: Record, part: int) -> int:
    """The kind of a unit's last order, if this part gave it; else CONTINUE."""
    return int(unit.ordered) if unit.part == part else OrderKind.CONTINUE.value


@compiled
def has_verb(plan: Records, verb: int) -> bool:
    found = False
    for part in range(len(plan)):
        found |= plan[part].verb == verb
    return found


@compiled
def is_share(clause: Record) -> bool:
    """Whether a clause picks some of the units once, and keeps those."""
    return bool(clause.who == Who.COUNT or clause.who == Who.HALF or clause.verb == Verb.SCOUT)


@compiled
def keep_best(seen: Record, group: Mask, count: int, verb: int) -> Mask:
    """That many of the group: free and idle ones first, nearest home. A retreat takes the far."""
    kept = np.zeros(len(group), np.bool_)
    for _ in range(count):
        best, best_cost = NOTHING, np.inf
        for index in range(len(group)):
            unit = seen.units[index]
            gap = distance(position(unit), home(seen))
            cost = -gap if verb == Verb.RETREAT else gap + 50 * (unit.order != OrderKind.IDLE)
            cost += 50 * (verb == Verb.MINE and unit.order == OrderKind.GATHER)
            cost += 200 * (holder(unit) != NOTHING)
            if group[index] and not kept[index] and cost < best_cost:
                best, best_cost = index, cost
        if best != NOTHING:
            kept[best] = True
    return kept


@compiled
def _named_types(seen: Record, plan: Records, clause: Record) -> NDArray[np.bool_]:
    peasants = only(UnitType.PEASANT.value)
    if clause.who_type != NOTHING:
        return only(clause.who_type)
    if clause.who == Who.ALL or clause.who == Who.THEM or clause.who == Who.NEW:
        return IS_MOBILE.copy()
    if clause.verb == Verb.SCOUT and clause.who == Who.ANY and own_units(seen, peasants).any():
        return peasants
    # Peasants stand in for an army that never was, but not for one that has died or is to come.
    armed = own_units(seen, IS_SOLDIER).any()
    for part in range(CHORES):
        armed |= seen.parts[part].orders[:, 1:].any()
    for verb in (Verb.TRAIN, Verb.TRAIN_OTHER, Verb.BUILD, Verb.MINE):
        armed |= has_verb(plan, verb.value)
    return IS_SOLDIER.copy() if armed else peasants


@compiled
def is_available(unit: Record, plan: Records, part: int) -> bool:
    """Whether a part may direct a unit that it names, given what other parts have told it."""
    clause, held_by = plan[part], holder(unit)
    if unit.order == OrderKind.BUILD:
        called_off = clause.who == Who.ALL or clause.verb == Verb.STOP
        return bool(called_off and unit.ordered != OrderKind.BUILD)
    if is_or_any(held_by, part):
        return True
    if unit.parts >> part & 1:
        return False  # it was this part's, and has been taken over
    if clause.who == Who.THEM or plan[held_by].verb == Verb.CANCEL:
        return True
    if clause.who == Who.REST:
        return False
    if is_share(plan[held_by]):
        return bool(clause.start.kind == When.AFTER and held_by == part - 1)
    return bool(clause.start.kind != When.NOW or is_share(clause))


@compiled
def members(seen: Record, plan: Records, part: int) -> Mask:
    """The units that a part directs now."""
    clause = plan[part]
    types = _named_types(seen, plan, clause)
    group = own_units(seen, types)
    picks = clause.spared_count > 0 or (is_share(clause) and clause.who != Who.THEM)
    picked = picks and seen.parts[part].given > 0 and clause.verb != Verb.SPREAD_OUT
    pool = 0
    for index in range(len(group)):
        unit = seen.units[index]
        pool += group[index] and unit.order != OrderKind.BUILD
        group[index] &= holder(unit) == part if picked else is_available(unit, plan, part)
        group[index] &= _fits(unit, clause, part)
    if picks and not picked:
        return _pick(seen, group, clause, pool)
    if clause.verb == Verb.RETREAT and clause.who == Who.ANY and types[UnitType.PEASANT.value]:
        return _those_out(seen, group, part)
    return group


@compiled
def _fits(unit: Record, clause: Record, part: int) -> bool:
    if clause.verb != Verb.MINE and last_order(unit, part) == OrderKind.GATHER:
        return False  # a scout that has gone back to work
    if clause.who == Who.THEM:
        return bool(part > 0 and unit.parts >> max(part - 1, 0) & 1)
    if clause.who == Who.NEW:
        return bool(unit.fresh > 0)
    if clause.who == Who.IDLE:
        return bool(unit.order == OrderKind.IDLE)
    return bool(unit.type != clause.spared or clause.spared_count > 0)


@compiled
def _pick(seen: Record, group: Mask, clause: Record, pool: int) -> Mask:
    if not clause.spared_count:
        count = (pool + 1) // 2 if clause.who == Who.HALF else max(clause.count, 1)
        return keep_best(seen, group, count, int(clause.verb))
    candidates = group.copy()
    for index in range(len(group)):
        unit = seen.units[index]
        group[index] &= unit.order != OrderKind.BUILD
        candidates[index] = group[index] and is_or_any(clause.spared, unit.type)
    staying = keep_best(seen, candidates, int(clause.spared_count), Verb.MOVE.value)
    for index in range(len(group)):
        group[index] &= not staying[index]
    return group


@compiled
def _those_out(seen: Record, peasants: Mask, part: int) -> Mask:
    """A bare "retreat" with no army recalls the peasants who are out, not those at work."""
    away = peasants.copy()
    for index in range(len(away)):
        unit = seen.units[index]
        out = unit.order != OrderKind.GATHER and distance(position(unit), home(seen)) > AT_HOME
        away[index] &= out or last_order(unit, part) == OrderKind.MOVE
    return away if away.any() else peasants


@compiled
def issue(seen: Record, order: Record, kind: int, group: Mask) -> bool:
    """Fill in the order's kind and selection, unless the group is empty."""
    for index in range(len(group)):
        if group[index]:
            order.kind = kind
            order.units[order.count] = seen.units[index].id
            order.count += 1
    return bool(order.count > 0)
