"""What a command can mean: a plan of up to five parts, each a clause with a start."""

from dataclasses import dataclass
from enum import IntEnum

from game_server.minirts.rules import UnitType


class Verb(IntEnum):
    """The kinds of request, each with the fields of `Clause` that it reads."""

    CHAT = 0  # small talk or gibberish: asks for nothing, and is a whole plan
    TRAIN = 1  # `what` (None: any soldier), `count` (0: keep producing), `total`
    TRAIN_OTHER = 2  # keep producing soldiers of any type except `what`
    BUILD = 3  # `what`, `count`, `total`, `place`
    MINE = 4  # `who` (peasants), `place` (NOWHERE or OTHER_MINE)
    SCOUT = 5  # `who` (ANY: one suitable unit), `place`
    MOVE = 6  # `who`, `place`
    ATTACK = 7  # `who`, `what` (None: anything; TOWN_HALL: the enemy base)
    DEFEND = 8  # `who`
    RETREAT = 9  # `who`
    STOP = 10  # `who` (PEASANT as `who_type`: stop mining)
    NO_ATTACK = 11  # start no attack, and break off those under way; `who_type` (None: anyone)
    NO_MAKE = 12  # make no more of `what` (None: spend nothing)
    AGAIN = 13  # `count` (0: one) more of whatever was last trained or built
    GROUP_UP = 14  # `who`
    SPREAD_OUT = 15  # `who`
    CANCEL = 16  # call off the marches, attacks and building of the command before
    HAND_OVER = 17  # play as autopilot does
    UNKNOWN = 18  # a thing that the game lacks, a question, another language: never carried out


class Who(IntEnum):
    """Which units a clause names. With no `who_type`, soldiers; with no soldiers, peasants."""

    ANY = 0  # unsaid, or "the army"
    ALL = 1  # every one of `who_type`; with none, "everyone": every mobile unit
    COUNT = 2  # `count` units of `who_type`
    IDLE = 3  # idle peasants
    HALF = 4  # half of `who_type`, rounded up
    REST = 5  # those of `who_type` that no other part has directed
    THEM = 6  # the units that the part before directed or made
    NEW = 7  # those of `who_type` (None: any) made under this command or the one before


class Place(IntEnum):
    """Where a clause points. North is up; compass places are sides and corners of the map."""

    NOWHERE = 0
    NORTH = 1
    EAST = 2
    SOUTH = 3
    WEST = 4
    NORTH_EAST = 5
    SOUTH_EAST = 6
    SOUTH_WEST = 7
    NORTH_WEST = 8
    CENTRE = 9
    HOME = 10
    ENEMY_BASE = 11
    MINE = 12
    NEAR = 13  # our `anchor`, which is not the hall (HOME) or a mine (MINE)
    BETWEEN = 14  # our `anchor` and `other_anchor`, the lower type first; either may be a mine
    OTHER_MINE = 15  # any but the one that the plan has manned, or else but the busiest


class When(IntEnum):
    """The kinds of condition. One that has held since the command was given stays met."""

    NOW = 0  # as a start, at once; as an end, never
    AFTER = 1  # the part before is done, and `amount` more seconds have passed
    WITH = 2  # the part before, which does not start at once, has started
    TIME = 3  # `amount` seconds: as a start, after the command; as an end, after the start
    HAVE = 4  # we own `amount` finished units or buildings of `what` (None: soldiers)
    GOLD = 5  # we have `amount` gold
    ATTACKED = 6  # an enemy attacks something of ours, or a soldier comes near our hall
    SEEN = 7  # an enemy `what` is in sight (None: any enemy; TOWN_HALL: their base)


@dataclass(frozen=True)
class Condition:
    kind: When = When.NOW
    what: UnitType | None = None
    amount: int = 0


@dataclass(frozen=True)
class Clause:
    """One part of a plan."""

    verb: Verb
    what: UnitType | None = None
    count: int = 0  # 1 to MAX_COUNT; 0 when no number is given
    who: Who = Who.ANY
    who_type: UnitType | None = None
    place: Place = Place.NOWHERE
    total: bool = False  # `count` is how many to own, not how many more to make
    # Left out of an ANY or ALL group: every `spared`, or `spared_count` of them (None: of anyone).
    spared: UnitType | None = None
    spared_count: int = 0
    anchor: UnitType | None = None
    other_anchor: UnitType | None = None
    start: Condition = Condition()
    until: Condition = Condition()  # for open-ended training, mining, defending and attacking


MAX_COUNT = 20
SECONDS = (*range(1, 61), *range(65, 125, 5), 150, 180, 240)  # the times that a plan can name
GOLD_AMOUNTS = (*range(50, 1050, 50), 1200, 1500, 2000)

MAKING_VERBS = (Verb.TRAIN, Verb.TRAIN_OTHER, Verb.BUILD, Verb.AGAIN)
DIRECTING_VERBS = (*map(Verb, range(Verb.MINE, Verb.NO_ATTACK)), Verb.GROUP_UP, Verb.SPREAD_OUT)

Meaning = tuple[Clause, ...]  # one to `MAX_PARTS` parts
