import json
from collections import Counter
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import delete, update

from webapp.bench.audit import audit
from webapp.bench.faults import FAILURES, FAULTS, plan
from webapp.play import history
from webapp.storage.columns import now
from webapp.storage.models import Answer, Command, Game, Participant, Ranking, Rating, Study, Vote
from webapp.storage.schema import open_database

SEED = 8  # kills the web process, pauses the worker, drops sockets, and hangs the worker


def test_bots_finish_the_study_through_a_few_faults_and_nothing_is_lost(grounded):
    run = grounded("bench", "faults", "--faults", 4, "--bots", 2, "--seed", SEED, "--json")
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert report["by_kind"] == Counter(kind for kind, _, _ in plan(4, SEED))
    assert report["acknowledged"] > 100 and report["bots"] >= 2
    assert report["lost"] == report["doubled"] == report["harmed_but_scored"] == 0
    assert report["seconds_until_playable"].keys() == report["by_kind"].keys()


def test_a_seed_gives_the_same_faults_and_each_kind_in_turn():
    assert plan(20, 5) == plan(200, 5)[:20] != plan(20, 6)
    assert sorted(kind for kind, _, _ in plan(len(FAULTS), 5)) == sorted(FAULTS)


BEGAN, MINUTE = now(), timedelta(minutes=1)
FACTS = [("consent",), ("rating", "g", "3"), ("ranking", "B", "A"), ("answer", "fun", "4")]


def game(**changes):
    row = {"id": "g", "participant_id": "p", "number": 1, "owner": "o", "kind": "scored"}
    row |= {"executor": "red", "label": "A", "position": 1, "round": 1, "opponent": "idle"}
    row |= {"seed": 1, "pace": "realtime", "ticks": 500, "decisions": 10}
    row |= {"status": "finished", "outcome": "loss", "reason": "resigned"}
    return Game(**row | {"started_at": BEGAN, "finished_at": BEGAN + MINUTE} | changes)


def person(name):
    steps = {"order_row": 0, "executors": "red rl", "step": "finished"}
    return Participant(id=name, study_id=1, owner=name, kind="bot", erasure_code=name, **steps)


@pytest.fixture
def sound(tmp_path):
    """A session with one bot's whole record, and that bot."""
    with (
        closing(open_database(f"sqlite:///{tmp_path}/db")) as database,
        database.write() as session,
    ):
        ranked = {"participant_id": "p", "position": 1}
        for row in (
            Study(id=1, slug="s", design={}),
            person("p"),
            played := game(),
            Command(game_id="g", number=1, client_id="a", tick=0, text="mine"),
            Vote(game_id="g", command_number=1, client_id="b", followed=True),
            Rating(game_id="g", obedience=3, note=""),
            Ranking(executor="red", label="A", rank=2, **ranked),
            Ranking(executor="rl", label="B", rank=1, **ranked),
            Answer(participant_id="p", question="fun", value="4"),
        ):
            session.add(row)
            session.flush()
        logs = {"g": history.stored_entries(session, played)}
        yield session, SimpleNamespace(logs=logs, facts=[*FACTS], finished=True, last_error="")


def failures(session, bot, cuts=()):
    session.flush()
    found = audit(session, [bot], cuts)
    return {name: count for name in FAILURES if (count := len(getattr(found, name)))}


def test_the_audit_passes_a_sound_record(sound):
    session, bot = sound
    assert not failures(session, bot, [(BEGAN - MINUTE, BEGAN), (BEGAN + MINUTE, now() + MINUTE)])
    assert audit(session, [bot], []).acknowledged == 7


@pytest.mark.parametrize(
    ("damage", "failure"),
    [
        (delete(Vote), "lost"),
        (update(Command).values(text="attack"), "lost"),
        (update(Game).values(outcome="win"), "lost"),
        (update(Rating).values(obedience=4), "lost"),
        (update(Ranking).filter_by(rank=1).values(rank=3), "lost"),
        (delete(Answer), "lost"),
        (update(Game).values(decisions=2), "harmed_but_scored"),
        (update(Game).values(executor_failed=True), "harmed_but_scored"),
        (update(Game).values(status="interrupted"), "harmed_but_scored"),
    ],
)
def test_the_audit_finds_a_damaged_record(sound, damage, failure):
    session, bot = sound
    session.execute(damage)
    assert failures(session, bot) == {failure: 1}


def test_the_audit_finds_repeats_a_game_across_a_kill_and_a_bot_that_gave_up(sound):
    session, bot = sound
    session.add_all([person("again"), game(id="again", number=2)])
    session.flush()
    session.add(Command(game_id="again", number=1, client_id="a", tick=0, text="mine"))
    bot.facts.append(FACTS[1])  # it was asked for the same rating again
    bot.finished = False
    expected = {"lost": 1, "doubled": 3, "harmed_but_scored": 2, "unfinished_bots": 1}
    assert failures(session, bot, [(BEGAN + MINUTE / 3, BEGAN + MINUTE / 2)]) == expected
