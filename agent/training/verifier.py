"""Checks one decision against what its command means, for VOW's reward.

It accepts every way of doing what was said. It is quicker and rougher than `grounded obedience`,
which judges a whole trial and is kept out of training.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.demonstrations import groups, production, tactics
from agent.demonstrations.executor import decide_for, demonstrate, free_soldiers
from agent.demonstrations.habits import HABIT
from agent.demonstrations.places import building_site
from agent.language.meaning import Place, Verb
from agent.policy.landmarks import Mask, distance, home
from game_server.compiler import Compiler
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import (
    CHORES,
    COST,
    IS_SOLDIER,
    MADE_BY,
    NOTHING,
    TYPE_COUNT,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records

compiled = Compiler(*groups.compiled.sources, Path(__file__))

SAME_PLACE, NEAR_HALL = 3.0, 6.0  # cells
DEAREST_START = int(COST[UnitType.WORKSHOP])  # gold that "soldiers" may be saved up to


def disobeyed(observations: Records, plans: Records, orders: Records) -> NDArray[np.bool_]:
    """Where an order does what its plan did not ask, or none is given though one is due."""
    plans, habits = np.ascontiguousarray(plans), np.zeros(len(orders), HABIT)
    due, opened = demonstrate(observations, plans, habits)
    return _disobeyed(observations, plans, orders, due, opened, new_orders(len(orders)), habits[0])


@compiled
def _disobeyed(
    observations: Records,
    plans: Records,
    orders: Records,
    due: Records,
    opened: NDArray[np.uint8],
    blanks: Records,
    habit: Record,
) -> NDArray[np.bool_]:
    faults = np.zeros(len(orders), np.bool_)
    for row in range(len(orders)):
        seen, plan, order = observations[row], plans[row], orders[row]
        if order.kind == OrderKind.CONTINUE:
            faults[row] = _cannot_wait(seen, plan, due[row])
        elif not opened[row] >> order.part & 1:
            faults[row] = True
        else:
            faults[row] = not _fits(seen, plan, order, blanks[row], habit)
    return faults


@compiled
def _selected(seen: Record, order: Record) -> Mask:
    mask = np.zeros(seen.unit_count, np.bool_)
    for index in range(seen.unit_count):
        mask[index] = (order.units[: order.count] == seen.units[index].id).any()
    return mask


@compiled
def _cannot_wait(seen: Record, plan: Records, due: Record) -> bool:
    if due.kind == OrderKind.ATTACK:  # those who are fighting need not change their target
        waiting = _selected(seen, due)
        for index in range(seen.unit_count):
            waiting[index] &= seen.units[index].order != OrderKind.ATTACK
        return bool(waiting.any())
    if due.kind == OrderKind.TRAIN or due.kind == OrderKind.BUILD:
        return not production.is_unnamed(plan[due.part]) or seen.gold >= DEAREST_START
    return bool(due.kind != OrderKind.CONTINUE)


@compiled
def _fits(seen: Record, plan: Records, order: Record, scripted: Record, habit: Record) -> bool:
    part = int(order.part)
    if part < CHORES and plan[part].verb == Verb.HAND_OVER:
        return True
    if part < CHORES and production.makes(plan[part]):
        return _was_asked_for(seen, plan[part], order, habit)
    if order.kind == OrderKind.ATTACK:
        return _may_attack(seen, plan, order, habit)
    decide_for(seen, plan, part, scripted, habit)
    if order.kind != scripted.kind or order.count != scripted.count:
        return False
    picks = part < CHORES and groups.is_share(plan[part]) and not seen.parts[part].given
    if not picks and (_selected(seen, order) != _selected(seen, scripted)).any():
        return False
    if order.kind == OrderKind.MOVE:
        return distance(_cell(order), _cell(scripted)) <= SAME_PLACE
    named_mine = part < CHORES and plan[part].place == Place.OTHER_MINE
    return not named_mine or order.target == scripted.target


@compiled
def _cell(order: Record) -> tuple[float, float]:
    return float(order.x), float(order.y)


@compiled
def _was_asked_for(seen: Record, clause: Record, order: Record, habit: Record) -> bool:
    """The thing itself, within its count, or the one factory that it lacks."""
    part, what = int(order.part), int(order.what)
    if what == NOTHING:
        return False
    types = production.counted_types(seen, clause)
    asked = types[what] and order.count <= production.wanted(seen, clause, part)[1]
    if not production.owns_or_builds(seen, what):
        needed = built = False
        for soldier in range(TYPE_COUNT):
            if types[soldier] and IS_SOLDIER[soldier]:
                factory = MADE_BY[soldier]
                needed |= factory == what
                built |= seen.parts[part].made[factory] and production.owns_or_builds(seen, factory)
        asked |= needed and not built
    if not asked or order.kind == OrderKind.TRAIN:
        return bool(asked)
    if clause.place == Place.NOWHERE and distance(_cell(order), home(seen)) <= NEAR_HALL:
        return True
    return distance(_cell(order), building_site(seen, what, clause, habit)) <= SAME_PLACE


@compiled
def _may_attack(seen: Record, plan: Records, order: Record, habit: Record) -> bool:
    """Any of the units that the part names may go for any enemy that it allows."""
    part, what, guard = int(order.part), NOTHING, False
    if part == CHORES:
        group, reach = free_soldiers(seen, plan), tactics.IN_THE_WAY
    elif plan[part].verb == Verb.ATTACK:
        group, reach, what = groups.members(seen, plan, part), np.inf, int(plan[part].what)
    elif plan[part].verb == Verb.DEFEND:
        group, reach, guard = groups.members(seen, plan, part), tactics.NEARBY, True
    else:
        return False
    selected = _selected(seen, order)
    if part < CHORES and groups.is_share(plan[part]) and not seen.parts[part].given:
        if selected.sum() != group.sum():
            return False
    elif (selected & ~group).any():
        return False
    for index in range(seen.unit_count):
        if seen.units[index].id == order.target:
            urgency = tactics.urgency_of(seen, selected, index, what, reach, guard, habit)
            return urgency != tactics.NOT_A_TARGET
    return False
