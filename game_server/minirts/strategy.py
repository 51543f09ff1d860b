"""What a scripted player wants at one decision: what to buy, and whether to scout or attack."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from game_server.minirts.fog import is_known, is_visible
from game_server.minirts.rules import (
    COST,
    IS_BUILDING,
    IS_SOLDIER,
    MADE_BY,
    NOTHING,
    RAID_TICK,
    TYPE_COUNT,
    UnitType,
)
from game_server.minirts.state import Record, Script, compiled, draw

Pe, Sp, Sw, Cv, Ar, Dr, Ct, Tw, TH, Ba, Bl, St, Wo, Mi = map(int, UnitType)

RANDOM_SOLDIERS = (Sp, Sw, Cv, Ar, Dr)
MELEE = (Sw, Cv, Sp)
# What Strong builds against each clue, the most telling first. NOTHING is any melee soldier.
SOLDIER_CLUES = (Dr, Sw, Sp, Cv, Ar)
FACTORY_CLUES = (Wo, Bl, Ba, St)
ANSWER = np.full(TYPE_COUNT, NOTHING)
ANSWER[[Dr, Sw, Sp, Cv, Wo, Bl, Ba, St]] = Ar, Cv, Sw, Sp, Dr, Cv, Sw, Sp

PEASANTS_WANTED = 5
TOWERS_WANTED = 2
DRAGON_PLAN_GOLD = 250


class Census(NamedTuple):
    """Counts by unit type, as one player knows them."""

    own: NDArray[np.int64]
    making: NDArray[np.int64]
    known: NDArray[np.int64]  # enemies and mines
    visible: NDArray[np.int64]  # enemies


class Plan(NamedTuple):
    purchases: NDArray[np.int64]  # unit types, with NOTHING for gaps
    aggressive: bool
    scouting: bool


@compiled
def seat_player(game: Record, player: int, script: int, soldier: int) -> None:
    """Make a player's draws for this game."""
    me = game.players[player]
    me.script, me.last_seen = script, NOTHING
    me.soldier = RANDOM_SOLDIERS[draw(game, 0, 4)] if soldier == NOTHING else soldier
    me.threshold, me.limit = draw(game, 3, 5), draw(game, 5, 7)
    if script == Script.SIMPLE:
        me.threshold = me.limit = 3


@compiled
def take_census(game: Record, player: int) -> Census:
    counts = np.zeros((4, TYPE_COUNT), np.int64)
    census = Census(counts[0], counts[1], counts[2], counts[3])
    for slot in range(game.unit_count):
        unit = game.units[slot]
        if not is_known(game, player, unit):
            continue
        if unit.owner == player:
            census.own[unit.type] += 1
            if unit.making != NOTHING:
                census.making[unit.making] += 1
        else:
            census.known[unit.type] += 1
            census.visible[unit.type] += unit.type != Mi and is_visible(game, player, unit)
    return census


@compiled
def make_plan(game: Record, player: int, census: Census, threatened: bool) -> Plan:
    me = game.players[player]
    if me.script == Script.RAID and game.tick < RAID_TICK:
        return Plan(np.full(3, NOTHING), False, False)  # so that the briefing is the whole truth
    soldier, towers, searching = int(me.soldier), me.script == Script.MEDIUM_TOWERS, False
    if me.script == Script.STRONG:
        soldier = _counter(game, me, census)
        if soldier == NOTHING:
            soldier = Dr if me.gold >= DRAGON_PLAN_GOLD else NOTHING
            towers, searching = True, _total(me.seen_types, IS_BUILDING) == 0

    soldiers = _total(census.own, IS_SOLDIER)
    purchases = np.full(3, NOTHING)
    if census.own[Pe] + census.making[Pe] < PEASANTS_WANTED:
        purchases[0] = Pe
    if towers and census.own[Tw] + census.making[Tw] < TOWERS_WANTED:
        purchases[1] = Tw
    if soldier != NOTHING:
        factory = MADE_BY[soldier]
        if census.own[factory] + census.making[factory] == 0:
            purchases[2] = factory
        elif census.own[factory] and soldiers < me.limit:
            purchases[2] = soldier
    gold = me.gold
    for index, what in enumerate(purchases):
        if what != NOTHING and COST[what] <= gold:
            gold -= COST[what]
        else:
            purchases[index] = NOTHING

    dragons = census.visible[Dr] > 0
    aggressive = soldiers >= me.threshold or census.own[Pe] == 0 or census.known[Mi] == 0
    quiet = census.visible.sum() == 0 and not threatened
    lost = census.known[TH] == 0 and (dragons or (aggressive and quiet))
    return Plan(purchases, aggressive or dragons, searching or lost)


@compiled
def _total(counts: NDArray[np.int64], types: NDArray[np.bool_]) -> int:
    total = 0
    for unit_type in range(TYPE_COUNT):
        total += counts[unit_type] * types[unit_type]
    return total


@compiled
def _counter(game: Record, me: Record, census: Census) -> int:
    """Strong's soldier type, or NOTHING while it has no clue."""
    for clue in SOLDIER_CLUES:
        if census.visible[clue]:
            me.last_seen = clue
            break
    if me.last_seen == Ar:
        for soldier in MELEE:
            if census.own[MADE_BY[soldier]] + census.making[MADE_BY[soldier]]:
                return soldier
        return MELEE[draw(game, 0, 2)]
    if me.last_seen != NOTHING:
        return int(ANSWER[me.last_seen])
    for clue in FACTORY_CLUES:
        if census.known[clue]:
            return int(ANSWER[clue])
    return NOTHING
