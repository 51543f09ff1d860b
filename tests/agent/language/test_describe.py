import random
from collections import defaultdict

import pytest

from agent.language.describe import describe
from agent.language.meaning import Clause, Condition, Place, Verb, When, Who
from agent.language.random_plans import random_meaning
from game_server.minirts.rules import UnitType

PEASANT, SPEARMAN, ARCHER = UnitType.PEASANT, UnitType.SPEARMAN, UnitType.ARCHER


def test_a_plan_has_a_line_for_each_part():
    plan = (
        Clause(Verb.TRAIN, PEASANT, 6, total=True),
        Clause(Verb.TRAIN, SPEARMAN),
        Clause(Verb.ATTACK, start=Condition(When.HAVE, SPEARMAN, 5)),
        Clause(Verb.SCOUT),
        Clause(Verb.UNKNOWN),
    )
    assert describe(plan) == [
        "Train peasants until there are 6",
        "Keep training spearmen",
        "When we have 5 spearmen, attack with the army",
        "Scout with one unit",
        "Not understood",
    ]


@pytest.mark.parametrize(
    ("clause", "line"),
    [
        (
            Clause(Verb.ATTACK, who=Who.ALL, spared=ARCHER),
            "Attack with everyone except the archers",
        ),
        (
            Clause(Verb.MOVE, who=Who.THEM, place=Place.NORTH_EAST, start=Condition(When.AFTER)),
            "Then move those units to the north-east",
        ),
        (
            Clause(Verb.DEFEND, until=Condition(When.TIME, None, 1)),
            "Have the army defend the base for 1 second",
        ),
    ],
)
def test_lines(clause, line):
    assert describe((clause,)) == [line]


def test_different_parts_read_differently():
    rng, parts = random.Random(0), defaultdict(set)
    for _ in range(4000):
        meaning = random_meaning(rng)
        for clause, line in zip(meaning, describe(meaning), strict=True):
            parts[line].add(clause)
    assert {line: found for line, found in parts.items() if len(found) > 1} == {}


def test_any_fields_that_a_network_may_give_are_described():
    rng, types = random.Random(0), (None, *UnitType)
    for _ in range(3000):
        start, until = (Condition(rng.choice(list(When)), rng.choice(types), 1) for _ in "ab")
        clause = Clause(
            *map(rng.choice, (list(Verb), types, (0, 1, 7), list(Who), types, list(Place))),
            *map(rng.choice, ((False, True), types, (0, 2), types, types)),
            start,
            until,
        )
        (line,) = describe((clause,))
        assert line[0].isupper()
        assert "None" not in line
