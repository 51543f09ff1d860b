"""Single clauses and conditions, drawn with no regard to whether they are wise."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from agent.language.meaning import (
    GOLD_AMOUNTS,
    MAX_COUNT,
    SECONDS,
    Clause,
    Condition,
    Place,
    Verb,
    When,
    Who,
)
from game_server.minirts.rules import BUILDINGS, FACTORIES, SOLDIERS, UnitType

Owned = Sequence[UnitType]  # a player's types of unit and building, which clauses mostly name

MOBILE = (UnitType.PEASANT, *SOLDIERS)
EVERY_TYPE = (*MOBILE, *BUILDINGS)
COMPASS = tuple(Place(place) for place in range(Place.NORTH, Place.CENTRE))
GROUP_VERBS = (
    *(Verb.MOVE, Verb.ATTACK, Verb.DEFEND, Verb.RETREAT, Verb.STOP),
    *(Verb.GROUP_UP, Verb.SPREAD_OUT),
)

_VERB_WEIGHTS = {
    Verb.TRAIN: 26,
    Verb.TRAIN_OTHER: 1.5,
    Verb.BUILD: 14,
    Verb.MINE: 6,
    Verb.SCOUT: 5,
    Verb.MOVE: 12,
    Verb.ATTACK: 16,
    Verb.DEFEND: 5,
    Verb.RETREAT: 5,
    Verb.STOP: 3.5,
    Verb.NO_ATTACK: 2,
    Verb.NO_MAKE: 2.5,
    Verb.AGAIN: 1,
    Verb.GROUP_UP: 2,
    Verb.SPREAD_OUT: 2,
}
_COUNT_WEIGHTS = (12, 13, 11, 7, 8, 5, 2, 2.5, 1.5, 3, 0.7, 1.2, 0.6, 0.6, 1.2, *[0.5] * 4, 1.2)


def random_count(rng: Random, least: int = 1) -> int:
    return rng.choices(range(least, MAX_COUNT + 1), _COUNT_WEIGHTS[least - 1 :])[0]


def random_seconds(rng: Random) -> int:
    return rng.choice(rng.choices((SECONDS[2:20], (5, 10, 15, 20, 30, 60), SECONDS), (3, 5, 2))[0])


def random_type(rng: Random, owned: Owned, among: Sequence[UnitType] = MOBILE) -> UnitType:
    present = [unit_type for unit_type in owned if unit_type in among]
    return rng.choice(present if present and rng.random() < 0.9 else among)


def random_clause(rng: Random, owned: Owned, verb: Verb | None = None) -> Clause:
    """A clause that starts at once and can stand alone."""
    if verb is None:
        verb = rng.choices(list(_VERB_WEIGHTS), list(_VERB_WEIGHTS.values()))[0]
    match verb:
        case Verb.TRAIN:
            what = rng.choice((UnitType.PEASANT, *MOBILE)) if rng.random() < 0.9 else None
            if rng.random() < 0.3:
                return Clause(verb, what)
            total = rng.random() < 0.28
            return Clause(verb, what, random_count(rng, 3 if total else 1), total=total)
        case Verb.TRAIN_OTHER:
            return Clause(verb, rng.choice(SOLDIERS))
        case Verb.BUILD:
            return _building(rng, owned)
        case Verb.MINE:
            return _mining(rng)
        case Verb.SCOUT:
            place = rng.choice(COMPASS) if rng.random() < 0.3 else Place.NOWHERE
            if rng.random() < 0.55:
                return Clause(verb, place=place)
            count = rng.choice((1, 1, 1, 2, 2, 3))
            who_type = None if count > 1 and rng.random() < 0.25 else random_type(rng, owned)
            return Clause(verb, None, count, Who.COUNT, who_type, place)
        case Verb.NO_ATTACK if rng.random() < 0.4:
            return Clause(verb, who=Who.ALL, who_type=random_type(rng, owned))
        case Verb.NO_MAKE:
            return Clause(verb, rng.choice(EVERY_TYPE) if rng.random() < 0.7 else None)
        case Verb.AGAIN if rng.random() < 0.3:
            return Clause(verb, count=rng.randint(2, 5))
        case _ if verb in GROUP_VERBS:
            return with_random_group(random_action(rng, owned, verb), rng, owned)
    return Clause(verb)


def random_action(rng: Random, owned: Owned, verb: Verb) -> Clause:
    """One of `GROUP_VERBS` with its place or target, and nobody named."""
    if verb == Verb.MOVE:
        places = (*map(Place, range(Place.NORTH, Place.BETWEEN + 1)), Place.NEAR, *COMPASS[:4])
        return with_place(Clause(verb), rng.choice(places), rng, owned)
    if verb == Verb.ATTACK and rng.random() < 0.55:
        targets = (*EVERY_TYPE, *[UnitType.TOWN_HALL] * 5, *[UnitType.PEASANT] * 3)
        return Clause(verb, rng.choice(targets))
    return Clause(verb)


def with_place(clause: Clause, place: Place, rng: Random, owned: Owned) -> Clause:
    """Adds the anchors that the place needs."""
    things = (*MOBILE, UnitType.GUARD_TOWER, *FACTORIES)
    if place == Place.NEAR:
        return replace(clause, place=place, anchor=random_type(rng, owned, things))
    if place == Place.BETWEEN:
        ends = {UnitType.TOWN_HALL, UnitType.MINE, random_type(rng, owned, things[7:])}
        if rng.random() < 0.3:
            ends.add(random_type(rng, owned, things))
        first, second = sorted(rng.sample(sorted(ends), 2))
        return replace(clause, place=place, anchor=first, other_anchor=second)
    return replace(clause, place=place)


def with_random_group(clause: Clause, rng: Random, owned: Owned) -> Clause:
    kinds = (Who.ANY, Who.ALL, Who.COUNT, Who.HALF, Who.NEW)
    weights = (9, 5, 0, 0, 0.3) if clause.verb >= Verb.GROUP_UP else (9, 8, 4, 1.6, 0.8)
    who = rng.choices(kinds, weights)[0]
    typed = who != Who.ANY and rng.random() < 0.62
    who_type = random_type(rng, owned) if typed else None
    if who_type is not None and who_type in (clause.anchor, clause.other_anchor):
        who, who_type = Who.ANY, None
    count = random_count(rng) if who == Who.COUNT else 0
    clause = replace(clause, count=count, who=who, who_type=who_type)
    if who in (Who.ANY, Who.ALL) and rng.random() < (0.3 if who == Who.ALL else 0.12):
        return with_some_spared(clause, rng, owned)
    return clause


def with_some_spared(clause: Clause, rng: Random, owned: Owned) -> Clause:
    some = rng.choices((1, 2, 3, 4, 5), (5, 6, 3, 1, 1))[0]
    if clause.who_type is not None or rng.random() < 0.2:
        return replace(clause, spared_count=some)
    spared = UnitType.PEASANT if rng.random() < 0.25 else random_type(rng, owned)
    counted = rng.random() < 0.25 and (spared != UnitType.PEASANT or clause.who == Who.ALL)
    return replace(clause, spared=spared, spared_count=some * counted)


def spares(clause: Clause) -> bool:
    return clause.spared is not None or clause.spared_count > 0


def _building(rng: Random, owned: Owned) -> Clause:
    what = rng.choice((UnitType.GUARD_TOWER, *BUILDINGS))
    count = rng.choices((1, 2, 3, random_count(rng)), (16, 4, 2, 1))[0]
    clause = Clause(Verb.BUILD, what, count, total=count > 1 and rng.random() < 0.15)
    if rng.random() < 0.55:
        return clause
    relative = (Place.HOME, Place.MINE, Place.NEAR, Place.BETWEEN)
    return with_place(clause, rng.choice((*COMPASS, Place.CENTRE, *relative * 2)), rng, owned)


def _mining(rng: Random) -> Clause:
    who = rng.choices((Who.ALL, Who.IDLE, Who.COUNT, Who.HALF, Who.NEW), (8, 4, 7, 1, 1))[0]
    count = random_count(rng) if who == Who.COUNT else 0
    place = Place.OTHER_MINE if who != Who.IDLE and rng.random() < 0.15 else Place.NOWHERE
    clause = Clause(Verb.MINE, count=count, who=who, who_type=UnitType.PEASANT, place=place)
    spared = who == Who.ALL and rng.random() < 0.1
    return with_some_spared(clause, rng, ()) if spared else clause


def random_condition(rng: Random, owned: Owned, kind: When | None = None) -> Condition:
    """A condition that does not refer to another part."""
    if kind is None:
        kinds = (When.TIME, When.HAVE, When.GOLD, When.ATTACKED, When.SEEN)
        kind = rng.choices(kinds, (5, 6, 2, 4, 4))[0]
    match kind:
        case When.TIME:
            return Condition(kind, None, random_seconds(rng))
        case When.HAVE if rng.random() < 0.2:
            return Condition(
                kind, rng.choice(BUILDINGS[2:] + BUILDINGS[:1]), rng.choice((1, 1, 1, 2))
            )
        case When.HAVE:
            what = random_type(rng, owned) if rng.random() < 0.7 else None
            return Condition(kind, what, random_count(rng, 2 if rng.random() < 0.9 else 1))
        case When.GOLD:
            return Condition(kind, None, rng.choice(GOLD_AMOUNTS[: rng.choice((12, 99))]))
        case When.SEEN:
            seen = (*EVERY_TYPE, *SOLDIERS * 2, *[None] * 5, *[UnitType.TOWN_HALL] * 3)
            return Condition(kind, rng.choice(seen))
    return Condition(kind)


def can_end(clause: Clause) -> bool:
    """Whether the clause goes on until something stops it, and so may have an `until`."""
    open_ended = clause.verb in (Verb.TRAIN, Verb.TRAIN_OTHER) and not clause.count
    return open_ended or clause.verb in (Verb.MINE, Verb.DEFEND, Verb.ATTACK)


def with_random_end(clause: Clause, rng: Random, owned: Owned) -> Clause:
    """Training a type until we have so many of it is a total, not an end."""
    until = random_condition(rng, owned)
    if clause.verb == Verb.TRAIN and (until.kind, until.what) == (When.HAVE, clause.what):
        return replace(clause, count=max(until.amount, 2), total=True)
    return replace(clause, until=until)
