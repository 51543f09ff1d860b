from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
from sqlalchemy import update

from tests.webapp.visitors import Visitor, participants
from webapp.storage.columns import now
from webapp.storage.models import Participant
from webapp.storage.states import GameKind
from webapp.study.counterbalancing import williams_square
from webapp.study.design import Design
from webapp.study.schedule import scenario, slots

FOUR = ["red", "switch", "joint", "rl"]


@pytest.mark.parametrize("size", range(2, 9))
def test_every_executor_takes_each_position_and_follows_each_other_equally_often(size):
    square = williams_square(size)
    times = 2 if size % 2 else 1
    assert len(square) == times * size
    assert all(sorted(row) == list(range(size)) for row in square)
    places = Counter(pair for row in square for pair in enumerate(row))
    neighbours = Counter(pair for row in square for pair in pairwise(row))
    assert list(places.values()) == [times] * size * size
    assert list(neighbours.values()) == [times] * size * (size - 1)


@pytest.mark.parametrize("size", [3, 4])
def test_each_executor_meets_each_scenario_equally_often(size):
    design = Design(title="t", executors=FOUR[:size], opponents=["medium:archer", "simple", "idle"])
    met = Counter(
        (row[slot.position - 1], scenario(design, slot, 0))
        for row in williams_square(size)
        for slot in slots(design, GameKind.SCORED)
    )
    assert len(met) == size * size * design.scored_games
    assert len(set(met.values())) == 1


def test_fifty_sign_ups_at_once_fill_the_orders_within_one(server, researcher):
    slug = researcher.new_study(executors=FOUR, target_size=50)
    with ThreadPoolExecutor(50) as pool:
        crowd = list(pool.map(lambda _: Visitor(server, slug), range(50)))
        steps = list(pool.map(lambda visitor: visitor.submit("consent").step, crowd))
    assert steps == ["game"] * 50
    filled = Counter(person.executors for person in participants(server, slug))
    assert sorted(filled.values()) == [12, 12, 13, 13]


def change(server, person, **values):
    with server.database.write() as session:
        session.execute(update(Participant).filter_by(id=person.id).values(**values))


def test_orders_vacated_by_drop_outs_and_exclusions_are_refilled(server, researcher):
    slug = researcher.new_study(executors=FOUR)
    gone, excluded, finisher, _ = [Visitor(server, slug).submit("consent").record for _ in range(4)]
    long_ago = now() - timedelta(hours=1)
    change(server, finisher, last_seen_at=long_ago, finished_at=long_ago)
    for _ in range(3):  # a lucky draw among four rows would not repeat
        change(server, gone, last_seen_at=long_ago)
        newcomer = Visitor(server, slug).submit("consent").record
        assert newcomer.executors == gone.executors
        gone = newcomer

        researcher.post(f"/studies/{slug}/participants/{excluded.id}/exclude", reason="A tester")
        newcomer = Visitor(server, slug).submit("consent").record
        assert newcomer.executors == excluded.executors
        excluded = newcomer


def test_pilots_and_bots_take_no_place_in_the_balance(server, researcher):
    slug = researcher.new_study("pilot", executors=FOUR)
    testers = [Visitor(server, slug).submit("consent").record for _ in range(3)]
    researcher.post(f"/studies/{slug}/status", status="open")
    testers += [Visitor(server, slug, bot=1).submit("consent").record for _ in range(3)]
    assert [tester.kind for tester in testers] == ["pilot"] * 3 + ["bot"] * 3
    for tester in testers:
        change(server, tester, order_row=0)

    people = [Visitor(server, slug).submit("consent").record for _ in range(4)]
    assert sorted((person.kind, person.order_row) for person in people) == [
        ("human", row) for row in range(4)
    ]
