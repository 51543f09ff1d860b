import random

import pytest

from agent.language.meaning import Clause, Condition, Place, Verb, When, Who
from agent.language.random_plans import THEN, WITH, is_coherent, is_held_out, random_meaning
from game_server.minirts.rules import MAX_PARTS, UnitType

ATTACK, NORTH = Clause(Verb.ATTACK), Clause(Verb.MOVE, place=Place.NORTH)
IF_ATTACKED = Clause(Verb.RETREAT, start=Condition(When.ATTACKED))


def test_training_draws_every_kind_of_part_and_nothing_held_out():
    rng = random.Random(0)
    meanings = [random_meaning(rng) for _ in range(4000)]
    parts = [part for meaning in meanings for part in meaning]
    assert {len(meaning) for meaning in meanings} == set(range(1, MAX_PARTS + 1))
    assert {part.verb for part in parts} == set(Verb)
    assert {part.who for part in parts} == set(Who)
    assert {part.place for part in parts} == set(Place)
    assert {part.start.kind for part in parts} == set(When)
    assert not any(map(is_held_out, meanings))
    assert all(
        m[0].who != Who.THEM and m[0].start.kind not in (When.AFTER, When.WITH) for m in meanings
    )


@pytest.mark.parametrize(
    ("plan", "coherent"),
    [
        ((NORTH, ATTACK), False),
        ((NORTH, Clause(Verb.ATTACK, start=THEN)), True),
        ((IF_ATTACKED, ATTACK), True),
        ((IF_ATTACKED, Clause(Verb.ATTACK, start=WITH)), False),
        ((IF_ATTACKED, Clause(Verb.TRAIN, UnitType.ARCHER, start=WITH)), True),
    ],
)
def test_the_same_units_are_never_given_two_tasks_at_once(plan, coherent):
    assert is_coherent(plan) == coherent
