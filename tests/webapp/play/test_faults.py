"""Faults injected into a real server: nothing acknowledged is lost, and others play on."""

import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.conftest import wait_until
from webapp.core.settings import Settings
from webapp.play.client import PlayError
from webapp.storage.models import Command, Game, Vote


def test_past_capacity_newcomers_queue_in_order_and_see_their_place(small_server, visitor):
    playing = [visitor(small_server).client().join() for _ in range(2)]
    waiting = [visitor(small_server).client() for _ in range(3)]

    def place(client, expected):
        client.wait_until(lambda: client.state.get("place") == expected)

    for expected, client in enumerate(waiting, 1):
        client.send("join", {"game": client.game_id})
        place(client, expected)
    with pytest.raises(PlayError, match="in the queue"):
        waiting[0].command("attack")
    waiting.pop(0).close()
    place(waiting[1], 2)
    for old, new in zip(playing, waiting, strict=True):
        old.resign()
        new.wait_until(lambda new=new: new.frame)
    for client in waiting:
        assert client.command("attack")["number"] == 1
        client.resign()
    for client in playing + waiting:
        client.close()


def test_an_abandoned_game_is_a_flagged_loss(small_server, visitor):
    player = visitor(small_server)
    with player.client() as client:
        client.command("attack")
    wait_until(lambda: player.rows(Game)[0].status == "finished")
    with player.client() as client:
        assert (client.result["outcome"], client.result["reason"]) == ("loss", "abandoned")


def test_an_executor_that_raises_interrupts_its_game_without_being_named(small_server, visitor):
    player = visitor(small_server, executor="rl")
    with player.client() as client:
        client.command("misbehave")
        result = client.wait_until(lambda: client.result)
    (row,) = player.rows(Game)
    assert (row.status, row.outcome, row.late_decisions) == ("interrupted", None, 1)
    assert "rl" not in f"{result} {client.refusals}".split()
    assert "rl has failed" in small_server.output


def test_an_executor_that_hangs_stops_no_other_game_and_gets_a_new_process(small_server, visitor):
    stuck, other = visitor(small_server, executor="joint"), visitor(small_server, executor="bc")
    with stuck.client() as hung, other.client() as healthy:
        hung.command("misbehave")
        healthy.command("build a barrack")
        while not hung.result:
            healthy.wait(0.2)
            hung.wait(0.2)
        assert any(entry["kind"] == "order" for entry in healthy.entries)
        wait_until(lambda: "an executor hangs" in small_server.output)
        assert healthy.resign()["outcome"] == "loss"
    (row,) = stuck.rows(Game)
    assert (row.status, row.outcome, row.executor_failed) == ("interrupted", None, True)
    assert row.ticks <= 50
    with visitor(small_server, executor="joint").client() as client:
        client.command("mine")
        client.wait_until(lambda: client.state["decided"] == 1)
        assert client.resign()["outcome"] == "loss"


def test_a_locked_database_pauses_the_game_acknowledges_nothing_and_recovers(small_server, visitor):
    player = visitor(small_server)
    path = Settings(data=small_server.data).database_file
    with player.client() as client, closing(sqlite3.connect(path, timeout=60)) as rival:
        client.command("mine")
        rival.execute("BEGIN IMMEDIATE")
        client.send("command", {"id": "held", "text": "attack"})
        client.send("vote", {"id": "held-vote", "command": 1, "followed": True})
        client.wait_until(lambda: "storage" in client.holds)
        assert not [entry for entry in client.entries if entry.get("id", "").startswith("held")]
        paused_at = client.tick
        rival.rollback()
        client.wait_until(lambda: client.tick > paused_at)
        client.resign()
    saved = [entry["id"] for entry in client.entries if "id" in entry]
    assert sorted(saved[1:]) == ["held", "held-vote"]
    assert [row.text for row in player.rows(Command)] == ["mine", "attack"]
    assert len(player.rows(Vote)) == 1


def test_a_game_deleted_while_it_runs_takes_no_other_games_writes_with_it(small_server, visitor):
    erased, kept = visitor(small_server), visitor(small_server)
    with erased.client() as doomed, kept.client() as client:
        doomed.command("mine")
        with small_server.database.write() as session:
            session.delete(session.get(Game, erased.game_id))
            doomed.send("command", {"id": "orphan", "text": "attack"})
            client.send("command", {"id": "kept", "text": "attack"})
        client.resign()
        doomed.resign()
    assert [row.client_id for row in kept.rows(Command)] == ["kept"]
    assert not erased.rows(Command)


def test_after_100_visits_threads_files_and_rooms_are_back_at_baseline(small_server, visitor):
    (worker,) = psutil.Process(small_server.process.pid).children()

    def visit():
        # With two rooms, one that was not freed would soon leave this in the queue.
        player = visitor(small_server, executor="bc")
        with player.client() as client, player.session:
            client.command("mine")
            client.resign()

    visit()
    threads, files = worker.num_threads(), worker.num_fds()
    for _ in range(100):
        visit()
    # The pools of page threads and database connections each keep a few.
    wait_until(lambda: worker.num_threads() <= threads + 4 and worker.num_fds() <= files + 8)


def test_a_stop_or_a_kill_interrupts_the_game_and_keeps_what_was_acknowledged(
    start_server, visitor
):
    server = start_server()
    for halt in (server.stop, server.kill):
        player = visitor(server)
        with player.client() as client:
            client.vote(client.command("build a barrack")["number"], False)
            halt()
        server.start()
        assert player.rows(Game)[0].status == "interrupted"
        with player.client() as client:
            kinds = [entry["kind"] for entry in client.entries if entry["kind"] != "order"]
            assert kinds == ["command", "vote", "result"]
            assert (client.result["outcome"], client.result["headline"]) == (
                None,
                "Game interrupted",
            )
