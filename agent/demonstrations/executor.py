"""The scripted executor: it carries out a meaning, and keeps house with the units left over.

It writes the synthetic demonstrations and partners the tutorial. It never plays in a study.
"""

import numpy as np

from agent.demonstrations import production, tactics
from agent.demonstrations.groups import compiled, members, only, orders_given, own_units
from agent.language.meaning import Place, Verb, Who
from agent.policy.landmarks import Mask, hall_of
from game_server.minirts.observation import Side
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import COST, IS_MOBILE, IS_SOLDIER, NOTHING, OrderKind
from game_server.minirts.state import Record, Records
from game_server.minirts.strategy import Pe


def carry_out(observations: Records, clauses: Records) -> Records:
    """One order for each observation, given its row of `to_clauses`."""
    orders = new_orders(len(observations))
    _carry_out(observations, clauses, orders)
    return orders


@compiled
def _carry_out(observations: Records, clauses: Records, orders: Records) -> None:
    for row in range(len(observations)):
        _decide(observations[row], clauses[row], orders[row])


@compiled
def _decide(seen: Record, clauses: Record, order: Record) -> None:
    alone = clauses[1].verb == Verb.CHAT
    spare = own_units(seen, IS_MOBILE)
    saving = False  # for the first clause, so that the second must not spend
    for position in range(2):
        clause = clauses[position]
        what, left = production.wanted(seen, clause)
        if what != NOTHING:
            if not saving and production.make(seen, order, what, left, int(clause.place)):
                return
            limited = clause.count > 0
            saving = limited and seen.gold < COST[production.next_purchase(seen, what)]
        elif not _subsumed(clause, clauses[1]) and _direct(seen, order, clause, alone, spare):
            return
    _keep_house(seen, order, spare)


@compiled
def _subsumed(clause: Record, second: Record) -> bool:
    """In "fall back and defend", defending already brings the same units home."""
    same_units = clause.who == second.who and clause.who_type == second.who_type
    return bool(same_units and clause.verb == Verb.RETREAT and second.verb == Verb.DEFEND)


@compiled
def _direct(seen: Record, order: Record, clause: Record, alone: bool, spare: Mask) -> bool:
    """Follow a clause that makes nothing, and take the units that it holds out of `spare`."""
    if clause.verb == Verb.NO_MAKE:
        return production.cancel(seen, order, clause)
    if clause.verb == Verb.MINE:
        if clause.who == Who.COUNT:
            _hold(spare, own_units(seen, only(Pe)))
        return production.mine(seen, order, clause)
    if clause.verb == Verb.NO_ATTACK:
        _hold(spare, own_units(seen, IS_SOLDIER))
        return tactics.come_home(seen, order, _attackers(seen))
    if not Verb.SCOUT.value <= clause.verb <= Verb.STOP.value:
        return False

    group = members(seen, clause, alone)
    if clause.verb == Verb.SCOUT and clause.place == Place.NOWHERE:
        found = hall_of(seen, Side.ENEMY.value) != NOTHING
        if found and orders_given(seen, OrderKind.MOVE.value, IS_MOBILE):
            return False  # the scout goes back to work once it stops
    _hold(spare, group)
    if clause.who == Who.COUNT and clause.who_type != Pe:
        _hold(spare, own_units(seen, IS_SOLDIER))  # sending more would break the count
    if clause.verb == Verb.ATTACK:
        return tactics.attack(seen, order, group, int(clause.what))
    if clause.verb == Verb.DEFEND:
        return tactics.defend(seen, order, group)
    if clause.verb == Verb.RETREAT:
        return tactics.come_home(seen, order, group)
    if clause.verb == Verb.STOP:
        return tactics.stop(seen, order, group)
    place = Place.ENEMY_BASE.value if clause.place == Place.NOWHERE else int(clause.place)
    return tactics.go(seen, order, group, place)


@compiled
def _hold(spare: Mask, group: Mask) -> None:
    for index in range(len(spare)):
        spare[index] &= not group[index]


@compiled
def _attackers(seen: Record) -> Mask:
    """Units in a fight, and soldiers on the march."""
    group = own_units(seen, IS_MOBILE)
    for index in range(len(group)):
        unit = seen.units[index]
        marching = unit.order == OrderKind.MOVE and IS_SOLDIER[unit.type]
        group[index] &= marching or unit.order == OrderKind.ATTACK
    return group


@compiled
def _keep_house(seen: Record, order: Record, spare: Mask) -> None:
    soldiers, idle = np.zeros(len(spare), np.bool_), np.zeros(len(spare), np.bool_)
    for index in range(len(spare)):
        unit = seen.units[index]
        soldiers[index] = spare[index] and IS_SOLDIER[unit.type]
        idle[index] = spare[index] and unit.type == Pe and unit.order == OrderKind.IDLE
    if not tactics.answer_attacks(seen, order, soldiers):
        production.send_to_mine(seen, order, idle)
