"""Which units a clause names. Like the network, the script reads only the observation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.language import meaning
from agent.language.meaning import Clause, Meaning, Verb, Who
from agent.policy import landmarks
from agent.policy.landmarks import Mask, distance, home, position
from game_server.compiler import Compiler
from game_server.minirts.observation import Side
from game_server.minirts.rules import IS_MOBILE, IS_SOLDIER, NOTHING, OrderKind, UnitType
from game_server.minirts.state import Record, Records, record

_MODULES = ("groups", "places", "production", "tactics", "executor")
compiled = Compiler(
    *landmarks.compiled.sources,
    Path(meaning.__file__),
    *(Path(__file__).with_stem(module) for module in _MODULES),
)

CLAUSE = record(verb="i1", what="i1", count="i1", who="i1", who_type="i1", place="i1")
AT_HOME = 5.0  # cells from the hall


def to_clauses(meanings: Sequence[Meaning]) -> Records:
    """(meanings, 2) records. CHAT stands for a missing clause, since it asks for nothing."""

    def fields(clause: Clause) -> tuple[int, ...]:
        return tuple(NOTHING if value is None else value for value in vars(clause).values())

    padded = ((*clauses, Clause(Verb.CHAT), Clause(Verb.CHAT))[:2] for clauses in meanings)
    return np.array([[fields(clause) for clause in pair] for pair in padded], CLAUSE)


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
def orders_given(seen: Record, kind: int, types: NDArray[np.bool_]) -> int:
    """How many units of these types have had this kind of order under the command."""
    total = 0
    for unit_type, wanted in enumerate(types):
        total += wanted * seen.progress.orders[kind, unit_type]
    return total


@compiled
def keep_best(seen: Record, group: Mask, count: int, prefer_far: bool) -> Mask:
    """That many of the group: idle ones first, then those nearest home, or farthest."""
    kept = np.zeros(len(group), np.bool_)
    for _ in range(count):
        best, best_cost = NOTHING, np.inf
        for index in range(len(group)):
            unit = seen.units[index]
            gap = distance(position(unit), home(seen))
            cost = -gap if prefer_far else gap + 50 * (unit.order != OrderKind.IDLE)
            if group[index] and not kept[index] and cost < best_cost:
                best, best_cost = index, cost
        if best != NOTHING:
            kept[best] = True
    return kept


@compiled
def _directed(seen: Record, types: NDArray[np.bool_]) -> bool:
    stops = orders_given(seen, OrderKind.IDLE.value, types)
    moves = orders_given(seen, OrderKind.MOVE.value, types)
    return stops + moves + orders_given(seen, OrderKind.ATTACK.value, types) > 0


@compiled
def _named_types(seen: Record, clause: Record, alone: bool) -> NDArray[np.bool_]:
    peasants = only(UnitType.PEASANT.value)
    if clause.who_type != NOTHING:
        return only(clause.who_type)
    if clause.who == Who.ALL:
        return IS_MOBILE.copy()
    if clause.verb == Verb.SCOUT and own_units(seen, peasants).any():
        return peasants
    # Peasants stand in for an army that never was, but not for one that has just died.
    armed = own_units(seen, IS_SOLDIER).any() or _directed(seen, IS_SOLDIER)
    return IS_SOLDIER.copy() if armed or not alone else peasants


@compiled
def members(seen: Record, clause: Record, alone: bool) -> Mask:
    """The units that a scouting, moving or fighting clause directs."""
    types = _named_types(seen, clause, alone)
    group = own_units(seen, types)
    counted = clause.who == Who.COUNT or clause.verb == Verb.SCOUT
    chosen = counted and _directed(seen, types)
    away = np.zeros(len(group), np.bool_)
    for index in range(len(group)):
        unit = seen.units[index]
        if unit.order == OrderKind.BUILD:
            called_off = clause.who == Who.ALL or clause.verb == Verb.STOP
            group[index] &= called_off and unit.ordered != OrderKind.BUILD
        if chosen:
            ordered = unit.ordered
            group[index] &= (
                ordered == OrderKind.MOVE
                or ordered == OrderKind.ATTACK
                or ordered == OrderKind.IDLE
            )
        out = unit.order != OrderKind.GATHER and distance(position(unit), home(seen)) > AT_HOME
        away[index] = group[index] and (out or unit.ordered == OrderKind.MOVE)
    if counted and not chosen:
        return keep_best(seen, group, max(clause.count, 1), clause.verb == Verb.RETREAT)
    # A bare "retreat" with no army recalls the peasants who are out, not those at work.
    recall = clause.verb == Verb.RETREAT and clause.who == Who.ANY and types[UnitType.PEASANT.value]
    return away if recall and away.any() else group


@compiled
def issue(seen: Record, order: Record, kind: int, group: Mask) -> bool:
    """Fill in the order's kind and selection, unless the group is empty."""
    for index in range(len(group)):
        if group[index]:
            order.kind = kind
            order.units[order.count] = seen.units[index].id
            order.count += 1
    return bool(order.count > 0)
