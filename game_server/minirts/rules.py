"""The rules of MiniRTS as data: unit types, their statistics and the game's constants."""

from enum import IntEnum

import numpy as np

# Raise this whenever a seed and its orders could play out differently.
RULES_VERSION = 1

MAP_SIZE = 32
START_GOLD = 500
UNIT_CAP = 50
SIGHT = 7  # Manhattan distance
DECISION_TICKS = 50
MAX_DECISIONS = 256
TICK_LIMIT = MAX_DECISIONS * DECISION_TICKS
TICKS_PER_SECOND = 50  # on the game's clock
RAID_TICK = 30 * TICKS_PER_SECOND  # when a raiding band sets out
MAX_PARTS = 5  # of one command
CHORES = MAX_PARTS  # the index of orders that serve no part, such as putting idle peasants to work

COLLISION_DISTANCE = 0.72
BULLET_SPEED = 0.2
BULLET_HIT_DISTANCE = 0.3
MINING_TICKS = 120
MINING_LOAD = 10
BUILD_TICKS = 250
PEASANT_TRAIN_TICKS = 50
SOLDIER_TRAIN_TICKS = 200


class UnitType(IntEnum):
    """Lower-cased, these names are the ones in frames and files."""

    PEASANT = 0
    SPEARMAN = 1
    SWORDMAN = 2
    CAVALRY = 3
    ARCHER = 4
    DRAGON = 5
    CATAPULT = 6
    GUARD_TOWER = 7
    TOWN_HALL = 8
    BARRACK = 9
    BLACKSMITH = 10
    STABLE = 11
    WORKSHOP = 12
    MINE = 13


class OrderKind(IntEnum):
    """What a unit is doing. As an executor's order, IDLE means stop."""

    IDLE = 0
    GATHER = 1
    ATTACK = 2
    BUILD = 3
    TRAIN = 4
    MOVE = 5
    CONTINUE = 6  # executors only: no order at this decision


TYPE_COUNT = len(UnitType)
NOTHING = -1  # no type, slot, unit or owner

Pe, Sp, Sw, Cv, Ar, Dr, Ct, Tw, TH, Ba, Bl, St, Wo, Mi = UnitType

SOLDIERS = (Sp, Sw, Cv, Ar, Dr, Ct)
FACTORIES = (Ba, Bl, St, Wo)
BUILDINGS = (Tw, TH, *FACTORIES)

# fmt: off
_STATS = {
    #    cost    HP armour attack range reload speed  made by
    Pe: (  50,   30,  0,     3,     2,   25,   0.05,  TH),
    Sp: ( 100,  100,  1,     7,     2,   20,   0.05,  Ba),
    Sw: ( 100,  100,  1,     7,     2,   20,   0.05,  Bl),
    Cv: ( 100,  100,  1,     7,     2,   20,   0.05,  St),
    Ar: ( 100,   75,  0,     7,     5,   40,   0.03,  Wo),
    Dr: ( 200,  100,  2,    10,     5,   40,   0.04,  Wo),
    Ct: ( 100,   75,  2,    10,     7,   40,   0.03,  Wo),
    Tw: ( 150,  100,  3,    10,     5,   30,   0.0,   Pe),
    TH: ( 250,  350,  5,     0,     0,    0,   0.0,   Pe),
    Ba: ( 150,  250,  5,     0,     0,    0,   0.0,   Pe),
    Bl: ( 150,  250,  5,     0,     0,    0,   0.0,   Pe),
    St: ( 150,  250,  5,     0,     0,    0,   0.0,   Pe),
    Wo: ( 200,  250,  5,     0,     0,    0,   0.0,   Pe),
    Mi: (   0, 1000,  0,     0,     0,    0,   0.0,   NOTHING),  # a mine's HP is its gold
}
# fmt: on
COST, MAX_HP, ARMOUR, ATTACK, RANGE, RELOAD, SPEED, MADE_BY = (
    np.array(column) for column in zip(*_STATS.values(), strict=True)
)
IS_MOBILE = SPEED > 0
MOBILE_TYPES = int(IS_MOBILE.sum())  # they come first
IS_SOLDIER = np.isin(np.arange(TYPE_COUNT), SOLDIERS)
IS_BUILDING = np.isin(np.arange(TYPE_COUNT), BUILDINGS)

_MULTIPLIERS: dict[UnitType, dict[UnitType, float]] = {
    Pe: dict.fromkeys(SOLDIERS, 0.7) | dict.fromkeys(BUILDINGS, 2.0) | {Tw: 1.5},
    Sp: {Cv: 1.5, Sw: 0.5, Dr: 0},
    Sw: {Sp: 1.5, Cv: 0.5, Dr: 0},
    Cv: {Sw: 1.5, Sp: 0.5, Dr: 0},
    Ar: dict.fromkeys((Pe, Sp, Sw, Cv, Ar), 0.5) | {Dr: 2},
    Dr: {Ar: 0.5},
    Ct: dict.fromkeys(BUILDINGS, 2.0) | dict.fromkeys((Sp, Sw, Cv, Dr, Ar), 0.0),
    Tw: {},
}
# These three tables are indexed [attacker, target].
MULTIPLIER = np.array(
    [
        [_MULTIPLIERS[a].get(b, 1.0) if a in _MULTIPLIERS and b != Mi else 0.0 for b in UnitType]
        for a in UnitType
    ]
)
DAMAGE = np.maximum(0, (ATTACK[:, None] * MULTIPLIER).astype(np.int64) - ARMOUR)

_ANTI_AIR = (Dr, Tw, Ar, Ct, Cv, Sw, Sp, Pe, TH)
_PRIORITIES: dict[UnitType, tuple[UnitType, ...]] = {
    Sp: (Cv, Tw, Ar, Ct, Sp, Sw, Pe, TH),
    Sw: (Sp, Tw, Ar, Ct, Sw, Cv, Pe, TH),
    Cv: (Sw, Tw, Ar, Ct, Cv, Sp, Pe, TH),
    Ar: _ANTI_AIR,
    Dr: _ANTI_AIR,
    Tw: _ANTI_AIR,
    Ct: (Tw, TH),
}
# Automatic targeting takes the lowest; unlisted types tie for last.
PRIORITY = np.full((TYPE_COUNT, TYPE_COUNT), TYPE_COUNT)
for _attacker, _targets in _PRIORITIES.items():
    PRIORITY[_attacker, _targets] = range(len(_targets))

# The soldier type that beats each one. Any melee soldier beats archers and catapults.
COUNTER = {Sp: Sw, Sw: Cv, Cv: Sp, Dr: Ar}
