"""A game through the real socket, and the record that it leaves."""

import hashlib

import pytest
import requests

from agent.policy.registry import checkpoint_path
from game_server.minirts.game import GivenOrder, MiniRTS
from game_server.minirts.rules import RULES_VERSION
from tests.conftest import wait_until
from webapp.games.minirts import tutorial
from webapp.play.client import PlayError, start_free_game
from webapp.storage.models import Command, Game, Order, Vote


def orders(client):
    return [entry for entry in client.entries if entry["kind"] == "order"]


def test_commands_are_saved_as_typed_before_they_are_acknowledged(server, visitor):
    player = visitor(server)
    texts = ["  Build a BARRACK!! ", '攻撃 🐉, "now"\n<b>', "x" * 200, None, "attack", "attack"]
    with player.client() as client:
        for count, text in enumerate(texts, 1):
            assert client.command(text, "picked" if count == 5 else "typed")["text"] == text
            assert [row.text for row in player.rows(Command)] == texts[:count]
    rows = player.rows(Command)
    assert [row.source for row in rows] == ["typed"] * 4 + ["picked", "typed"]
    assert [rows[index].recognised for index in (0, 2, 3)] == [True, False, None]


def test_a_numbered_burst_is_applied_in_order_and_a_retry_adds_nothing(server, visitor):
    player = visitor(server)
    with player.client() as client:
        for number in [*range(20), *range(20)]:
            client.send("command", {"id": f"c{number}", "text": f"train {number}"})
        client.command("last")
    expected = [f"train {number}" for number in range(20)] + ["last"]
    assert [row.text for row in player.rows(Command)] == expected
    assert [entry["text"] for entry in client.entries if entry["kind"] == "command"] == expected


def test_any_command_can_be_voted_on_and_the_latest_vote_stands_even_after_the_game(
    server, visitor
):
    player = visitor(server)
    with player.client() as client:
        for text in ("mine", "scout", "attack"):
            client.command(text)
        client.vote(1, True)
        client.vote(3, True)
        client.vote(1, False)
        client.resign()
    with player.client() as client:
        client.vote(3, False)
        client.vote(2, True)
    votes = [(row.command_number, row.followed) for row in player.rows(Vote)]
    assert votes == [(1, False), (2, True), (3, False)]


def test_the_stored_seed_and_orders_reproduce_the_game_that_was_shown(server, visitor):
    player = visitor(server, executor="bc", opponent="medium:random")
    with player.client() as client:
        client.command("build a barrack")
        client.wait_until(lambda: client.tick > 300 and orders(client))
        client.command(None)
        client.wait_until(lambda: client.tick > 600)
        client.resign()
    (row,) = player.rows(Game)
    game = MiniRTS(row.seed, row.opponent)
    for order in player.rows(Order):
        game.advance(order.tick - game.tick)
        assert game.give(GivenOrder(**order.given).as_order()).describe() == order.description
    game.advance(row.ticks - game.tick)
    assert game.frame() == client.frame

    hand_over = player.rows(Command)[1].tick
    assert (row.status, row.outcome, row.reason) == ("finished", "loss", "resigned")
    assert (row.speed, row.rules_version) == (10, RULES_VERSION)
    assert row.autopilot_ticks == row.ticks - hand_over
    assert row.checkpoint_sha256 == hashlib.sha256(checkpoint_path("bc").read_bytes()).hexdigest()
    assert 0 < row.clock_ratio <= 1.001
    assert row.decisions > 0 < row.inference_ms
    assert orders(client)[0]["command"] == 1


def test_frames_hold_nothing_from_under_the_fog(server, visitor):
    with visitor(server).client() as client:
        assert {unit["owner"] for unit in client.frame["units"]} == {0, None}


def test_a_dropped_connection_pauses_the_game_and_a_new_one_finds_it_whole(server, visitor):
    player = visitor(server)
    with player.client() as first:
        first.vote(first.command("mine")["number"], True)
        first.wait_until(lambda: first.tick > 0)
    wait_until(lambda: player.rows(Game)[0].absences == 1)
    left_at = player.rows(Game)[0].ticks
    with player.client() as second:
        assert second.entries[: len(first.entries)] == first.entries
        second.wait_until(lambda: second.tick > left_at)
        second.resign()
    assert player.rows(Game)[0].absent_seconds > 0


def test_the_newest_socket_takes_over_and_the_old_ones_goodbye_changes_nothing(server, visitor):
    player = visitor(server)
    with player.client() as old, player.client() as new:
        old.wait_until(lambda: old.replaced)
        with pytest.raises(PlayError, match="another tab"):
            old.command("retreat")
        new.command("attack")
        old.close()
        new.wait(0.3)
        tick = new.tick
        new.wait_until(lambda: new.tick > tick + 200)
        new.resign()
    assert [row.text for row in player.rows(Command)] == ["attack"]


def test_a_stalled_clients_game_waits_until_it_reads_again(server, visitor):
    player = visitor(server)
    with player.client() as client:
        client.command("mine")
        wait_until(lambda: player.rows(Game)[0].absences == 1)
        stalled_at = player.rows(Game)[0].ticks
        client.wait_until(lambda: client.tick > stalled_at)
        assert not client.result


@pytest.mark.parametrize(("pace", "holds"), [("typing", ["typing"]), ("realtime", [])])
def test_typing_pauses_only_at_the_pace_that_says_so(server, visitor, pace, holds):
    with visitor(server, pace=pace).client() as client:
        client.send("hold", {"reason": "typing", "on": True})
        client.command("mine")
        client.wait_until(lambda: "start" not in client.holds)
        assert client.holds == holds


def test_several_people_play_at_once_and_see_only_their_own_game(server, visitor):
    clients = [visitor(server, executor=name).client().join() for name in ("red", "red", "bc")]
    for index, client in enumerate(clients):
        client.command(f"train {index}")
    for index, client in enumerate(clients):
        client.wait_until(lambda client=client: client.tick > 100)
        assert client.resign()["reason"] == "resigned"
        said = [entry["text"] for entry in client.entries if entry["kind"] == "command"]
        assert said == [f"train {index}"]
        client.close()


def test_starting_another_free_game_gives_up_the_first(server, visitor):
    player = visitor(server)
    with player.client() as client:
        client.command("mine")
        assert "Return to it" in player.get("/").text
        start_free_game(server.url, player.session)
        assert client.wait_until(lambda: client.result)["reason"] == "resigned"


@pytest.mark.parametrize("choice", ["executor", "opponent", "pace"])
def test_a_free_game_takes_only_the_listed_choices(server, visitor, choice):
    with pytest.raises(requests.HTTPError) as refusal:
        visitor(server, **{choice: "weights.safetensors"})
    assert refusal.value.response.status_code == 400
    assert f"Choose the {choice}" in refusal.value.response.text


def test_tutorial_steps_can_be_skipped_but_not_two_with_one_double_click(server, visitor):
    with visitor(server, "/play/tutorial").client() as client:
        client.send("hold", {"reason": "typing", "on": True})
        client.send("skip_lesson", {"lesson": 0})
        client.send("skip_lesson", {"lesson": 0})
        assert client.command("sing a song")["recognised"] is False
        assert client.frame["lesson"] == 1
        for lesson in range(1, len(tutorial.LESSONS)):
            client.send("skip_lesson", {"lesson": lesson})
        assert client.wait_until(lambda: client.result)["reason"] == "completed"
