"""How the scripted executor mines, builds and trains. Each function is true if it fills `order`."""

import numpy as np

from agent.demonstrations.groups import compiled, issue, keep_best, only, orders_given, own_units
from agent.demonstrations.places import best_mine, building_site
from agent.language.meaning import Place, Verb, Who
from agent.policy.landmarks import Mask, hall_of
from game_server.minirts.observation import Side
from game_server.minirts.rules import (
    COST,
    IS_BUILDING,
    IS_SOLDIER,
    MADE_BY,
    NOTHING,
    UNIT_CAP,
    OrderKind,
)
from game_server.minirts.state import Record
from game_server.minirts.strategy import Ar, Cv, Dr, Pe, Sp, Sw

MINE_CROWDING = 0.7  # cells of extra walk that one more miner at a mine is worth
UNNAMED_SOLDIERS = (Sp, Sw, Cv, Ar, Dr)


@compiled
def _owns_or_builds(seen: Record, building: int) -> bool:
    for index in range(seen.unit_count):
        unit = seen.units[index]
        if unit.side == Side.OWN and building in (unit.type, unit.making):
            return True
    return False


@compiled
def wanted(seen: Record, clause: Record) -> tuple[int, int]:
    """The type that a clause still asks for and how many, or (NOTHING, 0)."""
    what, count = int(clause.what), int(clause.count)
    made = seen.progress.made[what]
    if clause.verb == Verb.AGAIN:
        what, count, made = int(seen.last_made), 1, seen.progress.made.sum()
    elif clause.verb == Verb.TRAIN_OTHER or (clause.verb == Verb.TRAIN and what == NOTHING):
        what = Sw if clause.what == Sp else Sp
        for soldier in UNNAMED_SOLDIERS[::-1]:
            if soldier != clause.what and _owns_or_builds(seen, MADE_BY[soldier]):
                what = soldier
        made = (seen.progress.made * IS_SOLDIER).sum()
    elif clause.verb != Verb.TRAIN and clause.verb != Verb.BUILD:
        return NOTHING, 0
    left = count - made if count else UNIT_CAP
    return (what, left) if left > 0 and what != NOTHING else (NOTHING, 0)


@compiled
def next_purchase(seen: Record, what: int) -> int:
    """The type itself, or its factory if that is missing."""
    return what if IS_BUILDING[what] or _owns_or_builds(seen, MADE_BY[what]) else int(MADE_BY[what])


@compiled
def make(seen: Record, order: Record, what: int, left: int, place: int) -> bool:
    purchase = next_purchase(seen, what)
    makers = own_units(seen, only(MADE_BY[purchase]))
    owned = 0
    for index in range(len(makers)):
        unit = seen.units[index]
        makers[index] &= unit.making == NOTHING
        owned += (unit.side == Side.OWN) + (unit.making != NOTHING)
    if seen.gold < COST[purchase] or owned >= UNIT_CAP or not makers.any():
        return False
    order.what = purchase
    if IS_BUILDING[purchase]:
        x, y = building_site(seen, purchase, place if purchase == what else Place.NOWHERE.value)
        order.x, order.y = x, y
        return issue(seen, order, OrderKind.BUILD.value, keep_best(seen, makers, 1, False))
    count = min(left, seen.gold // COST[what])
    return issue(seen, order, OrderKind.TRAIN.value, keep_best(seen, makers, count, False))


@compiled
def cancel(seen: Record, order: Record, clause: Record) -> bool:
    """Call off the building that a NO_MAKE clause forbids."""
    builders = np.zeros(seen.unit_count, np.bool_)
    for index in range(seen.unit_count):
        unit = seen.units[index]
        builders[index] = unit.order == OrderKind.BUILD and unit.making == clause.what != NOTHING
    return issue(seen, order, OrderKind.IDLE.value, builders)


@compiled
def mine(seen: Record, order: Record, clause: Record) -> bool:
    peasants = own_units(seen, only(Pe))
    for index in range(len(peasants)):
        doing = seen.units[index].order
        at_work = doing == OrderKind.GATHER or doing == OrderKind.BUILD
        peasants[index] &= doing == OrderKind.IDLE if clause.who == Who.IDLE else not at_work
    if clause.who == Who.COUNT:
        if orders_given(seen, OrderKind.GATHER.value, only(Pe)):
            return False
        peasants = keep_best(seen, peasants, clause.count, False)
    return send_to_mine(seen, order, peasants)


@compiled
def send_to_mine(seen: Record, order: Record, peasants: Mask) -> bool:
    target = best_mine(seen, MINE_CROWDING, 0.0)
    if target == NOTHING or hall_of(seen, Side.OWN.value) == NOTHING or not peasants.any():
        return False
    order.target = seen.units[target].id
    return issue(seen, order, OrderKind.GATHER.value, peasants)
