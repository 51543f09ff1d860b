"""The scripted executor: it carries out a plan, and keeps house with the units left over.

It writes the synthetic demonstrations and partners the tutorial. It never plays in a study.
"""

import numpy as np
from numpy.typing import NDArray

from agent.demonstrations import production, tactics
from agent.demonstrations.groups import (
    compiled,
    has_verb,
    is_or_any,
    issue,
    members,
    only,
    own_units,
)
from agent.demonstrations.habits import HABIT
from agent.demonstrations.schedule import open_parts
from agent.language.meaning import Place, Verb, Who
from agent.policy.landmarks import Mask, hall_of, holder
from game_server.minirts.observation import Side
from game_server.minirts.orders import new_orders
from game_server.minirts.progress import THIS_COMMAND
from game_server.minirts.rules import CHORES, IS_MOBILE, IS_SOLDIER, NOTHING, OrderKind
from game_server.minirts.state import Record, Records
from game_server.minirts.strategy import Pe


def carry_out(observations: Records, plans: Records) -> Records:
    """One order for each observation, given its row of `to_clauses`.

    The script has no autopilot, so a part that hands over orders nothing.
    """
    return demonstrate(observations, plans, np.zeros(len(observations), HABIT))[0]


def demonstrate(
    observations: Records, plans: Records, habits: Records
) -> tuple[Records, NDArray[np.uint8]]:
    """The orders, and for each a bit for every part that was open."""
    orders, opened = new_orders(len(observations)), np.zeros(len(observations), np.uint8)
    _demonstrate(observations, np.ascontiguousarray(plans), habits, orders, opened)
    return orders, opened


@compiled
def _demonstrate(
    observations: Records,
    plans: Records,
    habits: Records,
    orders: Records,
    opened: NDArray[np.uint8],
) -> None:
    for row in range(len(observations)):
        opened[row] = open_parts(observations[row], plans[row])
        _decide(observations[row], plans[row], int(opened[row]), orders[row], habits[row])


@compiled
def _decide(seen: Record, plan: Records, opened: int, order: Record, habit: Record) -> None:
    for part in range(CHORES):
        order.part = part
        if opened >> part & 1 and _follow(seen, plan, part, order, habit):
            return
    order.part = CHORES
    if opened >> CHORES:
        _keep_house(seen, plan, order, habit)


@compiled
def _follow(seen: Record, plan: Records, part: int, order: Record, habit: Record) -> bool:
    clause = plan[part]
    if production.makes(clause):
        return production.make(seen, order, clause, habit)
    if clause.verb == Verb.NO_MAKE:
        return production.cancel(seen, order, clause) or _back_to_work(seen, order, habit)
    if clause.verb == Verb.CANCEL:
        return _call_off(seen, order) or _back_to_work(seen, order, habit)
    if clause.verb == Verb.NO_ATTACK:
        return tactics.come_home(seen, order, _attackers(seen, clause, part))
    if clause.verb == Verb.HAND_OVER:
        return False
    if clause.verb == Verb.SCOUT and clause.place == Place.NOWHERE:
        found = hall_of(seen, Side.ENEMY.value) != NOTHING
        if found and seen.parts[part].given:
            return _back_to_work(seen, order, habit)
    return _direct(seen, order, clause, members(seen, plan, part), habit)


@compiled
def _direct(seen: Record, order: Record, clause: Record, group: Mask, habit: Record) -> bool:
    if clause.verb == Verb.MINE:
        return production.mine(seen, order, clause, group, habit)
    if clause.verb == Verb.ATTACK:
        return tactics.attack(seen, order, group, int(clause.what), habit)
    if clause.verb == Verb.DEFEND:
        return tactics.defend(seen, order, group, habit)
    if clause.verb == Verb.RETREAT:
        return tactics.come_home(seen, order, group)
    if clause.verb == Verb.STOP:
        return tactics.stop(seen, order, group)
    if clause.verb == Verb.GROUP_UP:
        return tactics.group_up(seen, order, group)
    if clause.verb == Verb.SPREAD_OUT:
        return tactics.spread_out(seen, order, group)
    return tactics.go(seen, order, group, clause)


@compiled
def _attackers(seen: Record, clause: Record, part: int) -> Mask:
    """Units in a fight, and soldiers on the march."""
    group = own_units(seen, IS_MOBILE)
    for index in range(len(group)):
        unit = seen.units[index]
        marching = unit.order == OrderKind.MOVE and IS_SOLDIER[unit.type]
        group[index] &= marching or unit.order == OrderKind.ATTACK
        group[index] &= is_or_any(clause.who_type, unit.type) and is_or_any(holder(unit), part)
    return group


@compiled
def _call_off(seen: Record, order: Record) -> bool:
    """Stop the units that are still following the command before."""
    group = own_units(seen, IS_MOBILE)
    for index in range(len(group)):
        unit = seen.units[index]
        busy = unit.order != OrderKind.IDLE and unit.order != OrderKind.GATHER
        group[index] &= busy and unit.recent == THIS_COMMAND - 1
    return issue(seen, order, OrderKind.IDLE.value, group)


@compiled
def _back_to_work(seen: Record, order: Record, habit: Record) -> bool:
    """The part's own peasants mine again once they stand idle."""
    idle = own_units(seen, only(Pe))
    for index in range(len(idle)):
        unit = seen.units[index]
        idle[index] &= holder(unit) == order.part and unit.order == OrderKind.IDLE
    return production.send_to_mine(seen, order, idle, NOTHING, habit)


@compiled
def _keep_house(seen: Record, plan: Records, order: Record, habit: Record) -> None:
    shared_out = False  # then ordering more units would break the count
    for part in range(CHORES):
        clause = plan[part]
        shared_out |= clause.verb != NOTHING and (clause.who == Who.COUNT or clause.who == Who.HALF)
    truce = shared_out or has_verb(plan, Verb.NO_ATTACK.value)
    miners_counted = shared_out and has_verb(plan, Verb.MINE.value)
    soldiers, idle = own_units(seen, IS_SOLDIER), own_units(seen, only(Pe))
    for index in range(seen.unit_count):
        unit = seen.units[index]
        free = holder(unit) == NOTHING
        soldiers[index] &= free and not truce
        idle[index] &= free and unit.order == OrderKind.IDLE
        idle[index] &= (
            not miners_counted or unit.fresh == THIS_COMMAND or unit.ordered == OrderKind.BUILD
        )
    if not tactics.answer_attacks(seen, order, soldiers, habit):
        production.send_to_mine(seen, order, idle, NOTHING, habit)
