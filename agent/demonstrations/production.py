"""How the scripted executor mines, builds and trains. Each is true if it fills `order`."""

import numpy as np
from numpy.typing import NDArray

from agent.demonstrations.groups import (
    compiled,
    is_share,
    issue,
    keep_best,
    last_order,
    only,
    own_units,
)
from agent.demonstrations.habits import liking
from agent.demonstrations.places import building_site, mine_to_work
from agent.language.meaning import Place, Verb
from agent.policy.landmarks import Mask, hall_of, holder, manned_mine
from agent.policy.part_features import count_products
from game_server.minirts.observation import Side
from game_server.minirts.rules import (
    COST,
    IS_BUILDING,
    IS_SOLDIER,
    MADE_BY,
    NOTHING,
    TYPE_COUNT,
    UNIT_CAP,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record
from game_server.minirts.strategy import Ar, Cv, Dr, Sp, Sw

UNNAMED_SOLDIERS = (Sp, Sw, Cv, Ar, Dr)


@compiled
def makes(clause: Record) -> bool:
    return bool(Verb.TRAIN.value <= clause.verb <= Verb.BUILD.value or clause.verb == Verb.AGAIN)


@compiled
def _owns_or_builds(seen: Record, building: int) -> bool:
    for index in range(seen.unit_count):
        unit = seen.units[index]
        if unit.side == Side.OWN and building in (unit.type, unit.making):
            return True
    return False


@compiled
def _free_makers(seen: Record, what: int) -> Mask:
    makers = own_units(seen, only(MADE_BY[what]))
    for index in range(len(makers)):
        makers[index] &= seen.units[index].making == NOTHING
    return makers


@compiled
def _counted_types(seen: Record, clause: Record) -> NDArray[np.bool_]:
    what = seen.last_made if clause.verb == Verb.AGAIN else clause.what
    if what == NOTHING:
        return IS_SOLDIER.copy()
    types = only(what)
    for unit_type in range(TYPE_COUNT if clause.verb == Verb.TRAIN_OTHER else 0):
        types[unit_type] = IS_SOLDIER[unit_type] and unit_type != what
    return types


@compiled
def tally(seen: Record, clause: Record, part: int) -> tuple[int, int, int, int]:
    """Of what a clause asks for: ordered by its part, of those unfinished, owned, and coming."""
    return count_products(seen, _counted_types(seen, clause), part)


@compiled
def wanted(seen: Record, clause: Record, part: int) -> tuple[int, int]:
    """The type that a making clause still asks for and how many, or (NOTHING, 0)."""
    what, count = int(clause.what), int(clause.count)
    if clause.verb == Verb.AGAIN:
        what, count = int(seen.last_made), max(count, 1)
    elif clause.verb == Verb.TRAIN_OTHER or what == NOTHING:
        what = _some_soldier(seen, what)
    made, _, owned, coming = tally(seen, clause, part)
    left = count - (owned + coming if clause.total else made) if count else UNIT_CAP
    return (what, left) if left > 0 and what != NOTHING else (NOTHING, 0)


@compiled
def _some_soldier(seen: Record, but: int) -> int:
    """One whose factory is free, or else at least there."""
    best, best_rank = (Sw if but == Sp else Sp), 0
    for soldier in UNNAMED_SOLDIERS:
        rank = _owns_or_builds(seen, MADE_BY[soldier]) + bool(_free_makers(seen, soldier).any())
        if soldier != but and rank > best_rank:
            best, best_rank = soldier, rank
    return best


@compiled
def _favourite(seen: Record, part: int, but: int, habit: Record) -> int:
    """Like `_some_soldier`, but the habit breaks ties. Each factory is as likely as the next."""
    made = seen.parts[part].made
    best, best_rank = NOTHING, -1.0
    for soldier in UNNAMED_SOLDIERS:
        factory = MADE_BY[soldier]
        rank = 0.9 * liking(habit, factory) + 1e-6 * liking(habit, soldier)
        rank += 4 * (made[factory] > 0) + 4 * (made[soldier] > 0)
        if not habit.any_factory:
            rank += _owns_or_builds(seen, factory) + bool(_free_makers(seen, soldier).any())
        if soldier != but and rank > best_rank:
            best, best_rank = soldier, rank
    return best


@compiled
def _next_purchase(seen: Record, what: int) -> int:
    """The type itself, or its factory if that is missing."""
    return what if IS_BUILDING[what] or _owns_or_builds(seen, MADE_BY[what]) else int(MADE_BY[what])


@compiled
def can_start(seen: Record, clause: Record, part: int) -> bool:
    """Whether a clause that still wants something has no busy maker to wait for."""
    what = wanted(seen, clause, part)[0]
    return bool(_free_makers(seen, what).any() or not _owns_or_builds(seen, MADE_BY[what]))


@compiled
def make(seen: Record, order: Record, clause: Record, habit: Record) -> bool:
    what, left = wanted(seen, clause, int(order.part))
    unnamed = clause.verb == Verb.TRAIN and clause.what == NOTHING
    if habit.any_soldier and (unnamed or clause.verb == Verb.TRAIN_OTHER):
        what = _favourite(seen, int(order.part), int(clause.what), habit)
    purchase = _next_purchase(seen, what)
    makers = _free_makers(seen, purchase)
    owned = 0
    for index in range(seen.unit_count):
        owned += (seen.units[index].side == Side.OWN) + (seen.units[index].making != NOTHING)
    if seen.gold < COST[purchase] or owned >= UNIT_CAP or not makers.any():
        return False
    order.what = purchase
    if IS_BUILDING[purchase]:
        order.x, order.y = building_site(seen, purchase, clause, habit)
        return issue(seen, order, OrderKind.BUILD.value, keep_best(seen, makers, 1, NOTHING))
    count = min(left, seen.gold // COST[what])
    return issue(seen, order, OrderKind.TRAIN.value, keep_best(seen, makers, count, NOTHING))


@compiled
def cancel(seen: Record, order: Record, clause: Record) -> bool:
    """Call off the building that a NO_MAKE clause forbids."""
    builders = np.zeros(seen.unit_count, np.bool_)
    for index in range(seen.unit_count):
        unit = seen.units[index]
        forbidden = unit.order == OrderKind.BUILD and unit.making == clause.what != NOTHING
        builders[index] = forbidden and unit.ordered != OrderKind.BUILD
    return issue(seen, order, OrderKind.IDLE.value, builders)


@compiled
def mine(seen: Record, order: Record, clause: Record, group: Mask, habit: Record) -> bool:
    """Those at work already are left there, unless they are counted off or sent elsewhere."""
    part, elsewhere = int(order.part), clause.place == Place.OTHER_MINE
    for index in range(len(group)):
        unit = seen.units[index]
        sent = last_order(unit, part) == OrderKind.GATHER or not (elsewhere or is_share(clause))
        at_work = unit.order == OrderKind.BUILD or (unit.order == OrderKind.GATHER and sent)
        group[index] &= unit.type == UnitType.PEASANT and not at_work
    if elsewhere and seen.parts[part].given:  # later ones join those who went first
        for index in range(seen.unit_count):
            unit = seen.units[index]
            if unit.order == OrderKind.GATHER and holder(unit) == part and group.any():
                order.target = seen.units[unit.target].id
                return issue(seen, order, OrderKind.GATHER.value, group)
    but = manned_mine(seen, part) if elsewhere else NOTHING
    return send_to_mine(seen, order, group, but, habit)


@compiled
def send_to_mine(seen: Record, order: Record, peasants: Mask, but: int, habit: Record) -> bool:
    target = mine_to_work(seen, habit, but)
    if target == NOTHING or hall_of(seen, Side.OWN.value) == NOTHING or not peasants.any():
        return False
    order.target = seen.units[target].id
    return issue(seen, order, OrderKind.GATHER.value, peasants)
