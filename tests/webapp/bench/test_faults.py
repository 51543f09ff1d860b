import json
from collections import Counter
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

from webapp.bench.audit import audit
from webapp.bench.faults import FAULTS, plan
from webapp.play import history
from webapp.storage.columns import now
from webapp.storage.models import Command, Game
from webapp.storage.schema import open_database

SEED = 8  # kills the web process, pauses the worker, drops sockets, and hangs the worker


def test_bots_finish_the_study_through_a_few_faults_and_nothing_is_lost(grounded):
    run = grounded("bench", "faults", "--faults", 4, "--bots", 2, "--seed", SEED, "--json")
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert report["by_kind"] == Counter(kind for kind, _, _ in plan(4, SEED))
    assert report["acknowledged"] > 100 and report["bots"] >= 2
    assert report["lost"] == report["doubled"] == report["harmed_but_scored"] == 0


def test_a_seed_gives_the_same_faults_and_each_kind_in_turn():
    assert plan(20, 5) == plan(200, 5)[:20] != plan(20, 6)
    assert sorted(kind for kind, _, _ in plan(len(FAULTS), 5)) == sorted(FAULTS)


def test_the_audit_finds_each_kind_of_failure(tmp_path):
    began, minute = now(), timedelta(minutes=1)
    common = {"owner": "o", "kind": "scored", "executor": "red", "label": "A", "opponent": "idle"}
    common |= {"seed": 1, "pace": "realtime", "status": "finished", "ticks": 500, "round": 1}
    common |= {"started_at": began, "finished_at": began + minute}
    with (
        closing(open_database(f"sqlite:///{tmp_path}/db")) as database,
        database.write() as session,
    ):
        sound = Game(id="sound", position=1, decisions=10, **common)
        session.add_all([sound, Game(id="deaf", position=1, decisions=2, **common)])
        session.flush()
        session.add(Command(game_id="sound", number=1, client_id="a", tick=0, text="mine"))
        session.flush()
        stored = history.stored_entries(session, sound)
        shown = [*stored, stored[0] | {"id": "b", "number": 2}]
        bot = SimpleNamespace(logs={"sound": shown}, forms=Counter(rating=1))
        found = audit(session, [bot], [])
        assert (found.lost, found.doubled, found.harmed_but_scored) == (2, 1, 1)
        assert audit(session, [], [(began + minute / 3, began + minute / 2)]).harmed_but_scored == 2
