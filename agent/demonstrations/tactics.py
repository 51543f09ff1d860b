"""How the scripted executor moves and fights. Each function is true if it fills `order`.

An order goes to the whole group, and is given only when some member needs it.
"""

import numpy as np

from agent.demonstrations.groups import AT_HOME, compiled, issue, keep_best, last_order
from agent.demonstrations.habits import HALL, PEASANTS, liking
from agent.demonstrations.places import destination, named_point, nearest_lead, open_ground
from agent.language.meaning import Place, Verb
from agent.policy.landmarks import Mask, Point, centre_of, distance, hall_of, home, leads, position
from game_server.minirts.grid import cell, has
from game_server.minirts.observation import Side
from game_server.minirts.rules import DAMAGE, IS_MOBILE, IS_SOLDIER, NOTHING, OrderKind, UnitType
from game_server.minirts.state import Record

IN_THE_WAY = 5.0  # an enemy fighter this near a member is dealt with first
NEARBY = 9.0
NOT_A_TARGET = 9


@compiled
def _move(seen: Record, order: Record, group: Mask, point: Point) -> bool:
    order.x, order.y = cell(point[0]), cell(point[1])
    return issue(seen, order, OrderKind.MOVE.value, group)


@compiled
def _any_without(seen: Record, order: Record, group: Mask, kind: int) -> bool:
    """Whether some member's last order is not one of this kind from the order's part."""
    found = False
    for index in range(len(group)):
        found |= group[index] and last_order(seen.units[index], order.part) != kind
    return found


@compiled
def stop(seen: Record, order: Record, group: Mask) -> bool:
    kind = OrderKind.IDLE.value
    return _any_without(seen, order, group, kind) and issue(seen, order, kind, group)


@compiled
def go(seen: Record, order: Record, group: Mask, clause: Record) -> bool:
    place = int(clause.place)
    if place == Place.ENEMY_BASE or place == Place.NOWHERE:
        return seek(seen, order, group)
    if not _any_without(seen, order, group, OrderKind.MOVE.value):
        return False
    if place == Place.NEAR or place == Place.BETWEEN:
        return _move(seen, order, group, named_point(seen, clause))
    return _move(seen, order, group, destination(seen, place, centre_of(seen, group)))


@compiled
def group_up(seen: Record, order: Record, group: Mask) -> bool:
    needed = _any_without(seen, order, group, OrderKind.MOVE.value)
    return needed and _move(seen, order, group, centre_of(seen, group))


@compiled
def spread_out(seen: Record, order: Record, group: Mask) -> bool:
    """A fifth of the group at a time, since one order has one destination."""
    for index in range(len(group)):
        group[index] &= seen.units[index].order != OrderKind.BUILD
    size = (group.sum() + 4) // 5
    for index in range(len(group)):
        group[index] &= last_order(seen.units[index], order.part) != OrderKind.MOVE
    some = keep_best(seen, group, size, Verb.RETREAT.value)
    return bool(some.any()) and _move(seen, order, some, open_ground(seen, some))


@compiled
def seek(seen: Record, order: Record, group: Mask) -> bool:
    """Make for the enemy hall, searching for it while it is unknown."""
    hall = hall_of(seen, Side.ENEMY.value)
    unexplored = leads(seen)
    needed = on_a_lead = False
    for index in range(len(group)):
        unit = seen.units[index]
        if group[index]:
            needed |= last_order(unit, order.part) != OrderKind.MOVE
            on_a_lead |= has(unexplored, unit.goal_x, unit.goal_y)
            if hall != NOTHING:
                goal = (float(unit.goal_x), float(unit.goal_y))
                needed |= distance(goal, position(seen.units[hall])) > AT_HOME
    if hall != NOTHING:
        return needed and _move(seen, order, group, position(seen.units[hall]))
    if not (needed or not on_a_lead) or not group.any():
        return False
    return _move(seen, order, group, nearest_lead(seen, centre_of(seen, group)))


@compiled
def come_home(seen: Record, order: Record, group: Mask) -> bool:
    needed = False
    for index in range(len(group)):
        unit = seen.units[index]
        strayed = unit.order != OrderKind.MOVE and distance(position(unit), home(seen)) > NEARBY
        needed |= group[index] and (strayed or last_order(unit, order.part) != OrderKind.MOVE)
    return needed and _move(seen, order, group, destination(seen, Place.HOME.value, home(seen)))


@compiled
def _urgency(
    seen: Record, group: Mask, index: int, what: int, reach: float, guard: bool, habit: Record
) -> int:
    """Lower is sooner. With a finite `reach`, only mobile enemies that near a member count."""
    enemy = seen.units[index]
    gap = np.inf
    for member in range(len(group)):
        if group[member] and DAMAGE[seen.units[member].type, enemy.type] > 0:
            gap = min(gap, distance(position(seen.units[member]), position(enemy)))
    if enemy.side != Side.ENEMY or gap == np.inf:
        return NOT_A_TARGET
    if reach < np.inf:
        near = distance(position(enemy), home(seen)) < NEARBY or (gap < reach and not guard)
        if not (near and IS_MOBILE[enemy.type]):
            return NOT_A_TARGET
    fighter = IS_SOLDIER[enemy.type] or enemy.type == UnitType.GUARD_TOWER
    if what == NOTHING:
        first = habit.prey == PEASANTS and enemy.type == UnitType.PEASANT
        first |= habit.prey == HALL and enemy.type == UnitType.TOWN_HALL
        if first and reach == np.inf:
            return -1
        return 0 if fighter else 1 if IS_MOBILE[enemy.type] else 2
    if enemy.type == what:
        return 1 if what == UnitType.TOWN_HALL else 0
    if fighter and gap < IN_THE_WAY:
        return 0 if what == UnitType.TOWN_HALL else 1
    return NOT_A_TARGET


@compiled
def engage(
    seen: Record, order: Record, group: Mask, what: int, reach: float, guard: bool, habit: Record
) -> tuple[bool, bool]:
    """Attack the nearest most urgent target. Returns (there is one, an order was needed)."""
    urgency = np.full(seen.unit_count + 1, NOT_A_TARGET)  # the last entry is for no target
    centre = centre_of(seen, group)
    target, best_cost = NOTHING, np.inf
    for index in range(seen.unit_count):
        urgency[index] = _urgency(seen, group, index, what, reach, guard, habit)
        cost = 100 * urgency[index] + distance(centre, position(seen.units[index]))
        cost += habit.target_slack * liking(habit, seen.units[index].id)
        if urgency[index] != NOT_A_TARGET and cost < best_cost:
            target, best_cost = index, cost
    if target == NOTHING:
        return False, False
    for index in range(len(group)):
        unit = seen.units[index]
        able = group[index] and DAMAGE[unit.type, seen.units[target].type] > 0
        unbidden = reach == np.inf and last_order(unit, order.part) != OrderKind.ATTACK
        if able and (urgency[unit.target] > urgency[target] or unbidden):
            order.target = seen.units[target].id
            return True, issue(seen, order, OrderKind.ATTACK.value, group)
    return True, False


@compiled
def attack(seen: Record, order: Record, group: Mask, what: int, habit: Record) -> bool:
    found, ordered = engage(seen, order, group, what, np.inf, False, habit)
    return ordered if found else seek(seen, order, group)


@compiled
def defend(seen: Record, order: Record, group: Mask, habit: Record) -> bool:
    found, ordered = engage(seen, order, group, NOTHING, NEARBY, True, habit)
    return ordered if found else come_home(seen, order, group)


@compiled
def answer_attacks(seen: Record, order: Record, soldiers: Mask, habit: Record) -> bool:
    return engage(seen, order, soldiers, NOTHING, IN_THE_WAY, False, habit)[1]
