"""How a scripted player turns its plan into orders. A unit takes the first order that applies."""

import numpy as np
from numpy.typing import NDArray

from game_server.minirts.combat import choose_target, start_attack, visible_enemies
from game_server.minirts.economy import start_build, start_gather, start_train
from game_server.minirts.fog import is_known
from game_server.minirts.grid import cell, gap_squared, has, squared
from game_server.minirts.movement import start_move
from game_server.minirts.rules import (
    IS_BUILDING,
    IS_SOLDIER,
    MADE_BY,
    MAP_SIZE,
    NOTHING,
    RAID_TICK,
    OrderKind,
)
from game_server.minirts.state import Record, Script, compiled, draw
from game_server.minirts.strategy import TH, Ar, Cv, Dr, Mi, Pe, Sp, Sw, Tw, make_plan, take_census
from game_server.minirts.units import is_free

Mask = NDArray[np.bool_]  # one flag for each slot

SCOUT_TYPES = (Dr, Pe, Sp, Cv, Sw, Ar)
THREAT_DISTANCE = 5
ENGAGE_SQUARED = 200.0


def _scouting_route(first_corner: int) -> list[tuple[int, int]]:
    """Four square laps, each inside the last."""
    route = []
    for d in (2, 6, 10, 14):
        e = MAP_SIZE - d
        legs = (
            [(d, y) for y in range(d, e + 1, 4)],
            [(x, e) for x in range(d, e + 1, 4)],
            [(e, y) for y in range(e, 0, -4)],
            [(x, d) for x in range(e, 0, -4)],
        )
        route += [point for leg in range(4) for point in legs[(first_corner + leg) % 4]]
    return route


# Indexed [hall in the east][hall in the south].
SCOUTING_ROUTES = np.array([[_scouting_route(c) for c in pair] for pair in ((0, 1), (3, 2))])


@compiled
def play_script(game: Record, player: int) -> None:
    census = take_census(game, player)
    if census.own[TH] == 0:
        return
    free = np.empty(game.unit_count, np.bool_)  # own units with no order yet at this decision
    hall = game.units[0]
    for slot in range(game.unit_count - 1, -1, -1):
        unit = game.units[slot]
        free[slot] = unit.owner == player and unit.finished
        if free[slot] and unit.type == TH:
            hall = unit
    visible, threats = visible_enemies(game, player), _threats(game, player, free)
    plan = make_plan(game, player, census, threats.sum() > 0)

    _drive_off_peasants(game, free, visible)
    for last in range(len(plan.purchases) - 1, -1, -1):  # in random order
        pick = draw(game, 0, last)
        if plan.purchases[pick] != NOTHING:
            _buy(game, free, hall, plan.purchases[pick])
        plan.purchases[pick] = plan.purchases[last]
    raiding = game.players[player].script == Script.RAID
    if plan.scouting and not raiding:
        _scout(game, free, hall)
    _send_soldiers(game, free, threats, np.inf)
    _send_soldiers(game, free, visible, ENGAGE_SQUARED)
    if plan.aggressive:
        _send_soldiers(game, free, _known_buildings(game, player), np.inf)
    if raiding and game.tick >= RAID_TICK and (plan.aggressive or game.tick == RAID_TICK):
        _march_on_hall(game, free, player)
    _gather(game, free, hall)


@compiled
def _march_on_hall(game: Record, free: Mask, player: int) -> None:
    """A raider needs no scout: it knows where the other side lives."""
    for target in range(game.unit_count):
        hall = game.units[target]
        if hall.owner == 1 - player and hall.type == TH:
            for slot in range(len(free)):
                unit = game.units[slot]
                if free[slot] and IS_SOLDIER[unit.type] and unit.order != OrderKind.MOVE:
                    start_move(game, unit, hall.x, hall.y)
            return


@compiled
def _threats(game: Record, player: int, own: Mask) -> Mask:
    threats = np.zeros(len(own), np.bool_)
    for guarded in range(len(own)):
        building = game.units[guarded]
        if own[guarded] and building.type in (TH, Tw):
            for slot in range(len(own)):
                enemy = game.units[slot]
                if enemy.owner == 1 - player and gap_squared(building, enemy) < THREAT_DISTANCE**2:
                    threats[slot] = is_known(game, player, enemy)
    return threats


@compiled
def _known_buildings(game: Record, player: int) -> Mask:
    buildings = np.zeros(game.unit_count, np.bool_)
    for slot in range(game.unit_count):
        unit = game.units[slot]
        if unit.owner == 1 - player and IS_BUILDING[unit.type] and unit.type != Tw:
            buildings[slot] = is_known(game, player, unit)
    return buildings


@compiled
def _drive_off_peasants(game: Record, free: Mask, visible: Mask) -> None:
    for slot in range(len(free)):
        unit = game.units[slot]
        at_hand = unit.order == OrderKind.IDLE or unit.order == OrderKind.GATHER
        if not (free[slot] and unit.type == Pe and at_hand):
            continue
        for other in range(len(visible)):
            enemy = game.units[other]
            if not (visible[other] and enemy.type == Pe):
                continue
            gap = gap_squared(unit, enemy)
            if gap <= 3**2 or (enemy.order == OrderKind.BUILD and gap < 8**2):
                start_attack(game, unit, other)
                free[slot] = False
                break


@compiled
def _nearest_free(game: Record, free: Mask, unit_type: int, x: float, y: float) -> int:
    best, best_gap = NOTHING, np.inf
    for slot in range(len(free)):
        unit = game.units[slot]
        gap = squared(unit.x - x, unit.y - y)
        if free[slot] and unit.type == unit_type and unit.making == NOTHING and gap < best_gap:
            best, best_gap = slot, gap
    return best


@compiled
def _buy(game: Record, free: Mask, hall: Record, what: int) -> None:
    if not IS_BUILDING[what]:
        producer = _nearest_free(game, free, MADE_BY[what], hall.x, hall.y)
        if producer != NOTHING:
            start_train(game, game.units[producer], what)
        return
    inward_x = 1 if hall.x < MAP_SIZE / 2 else -1
    inward_y = 1 if hall.y < MAP_SIZE / 2 else -1
    for dx in range(3, -4, -1):
        for dy in range(3, -4, -1):
            x, y = hall.x + dx * inward_x, hall.y + dy * inward_y
            if min(x, y) >= 2 and max(x, y) <= MAP_SIZE - 3 and is_free(game, x, y, NOTHING):
                builder = _nearest_free(game, free, Pe, x, y)
                if builder != NOTHING:
                    start_build(game, builder, what, x, y)
                    free[builder] = False
                return


@compiled
def _scout(game: Record, free: Mask, hall: Record) -> None:
    middle = MAP_SIZE // 2
    route = SCOUTING_ROUTES[int(cell(hall.x) > middle), int(cell(hall.y) > middle)]
    for index in range(len(route)):
        x, y = route[index, 0], route[index, 1]
        if has(game.players[hall.owner].explored, x, y):
            continue
        for unit_type in SCOUT_TYPES:
            scout = _nearest_free(game, free, unit_type, float(x), float(y))
            if scout != NOTHING:
                start_move(game, game.units[scout], float(x), float(y))
                free[scout] = False
                break
        return


@compiled
def _send_soldiers(game: Record, free: Mask, candidates: Mask, reach: float) -> None:
    for slot in range(len(free)):
        unit = game.units[slot]
        if free[slot] and IS_SOLDIER[unit.type]:
            target = choose_target(game, unit, candidates, reach)
            if target != NOTHING:
                start_attack(game, unit, target)
                free[slot] = False


@compiled
def _gather(game: Record, free: Mask, hall: Record) -> None:
    mines = np.zeros(game.unit_count, np.bool_)
    for slot in range(game.unit_count):
        mines[slot] = game.units[slot].type == Mi and is_known(game, hall.owner, game.units[slot])
    mine = _nearest_free(game, mines, Mi, hall.x, hall.y)
    for slot in range(len(free)):
        unit = game.units[slot]
        if mine != NOTHING and free[slot] and unit.type == Pe and unit.order == OrderKind.IDLE:
            start_gather(game, unit, mine)
