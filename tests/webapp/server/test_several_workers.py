"""A real server with two spawned game workers, as on a machine with more cores."""

import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
import requests

from agent.policy.registry import VARIABLE, checkpoint_path
from tests.conftest import Server, is_dead, wait_until
from webapp.play.client import GameClient, PlayError, new_session, start_free_game


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    shutil.copy(checkpoint_path("bc"), folder / "mine.safetensors")
    program = [sys.executable, str(Path(__file__).with_name("two_workers.py"))]
    named = f"{VARIABLE}=mine={folder / 'mine.safetensors'}"
    yield from Server(folder, program=["env", named, *program]).serving()


def workers(server):
    found = []
    for child in server.web_process.children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * ("--multiprocessing-fork" in child.cmdline())
    return found


def both_loaded(server):
    found = workers(server)
    return (
        len(found) == 2 and all(f"Ready: {each.pid}\n" in server.output for each in found) and found
    )


def new_game(server, opponent="idle"):
    session = new_session()
    game_id = start_free_game(server.url, session, opponent=opponent, pace="realtime")
    return GameClient(server.url, session, game_id, timeout=180)


def plays(game, text="mine"):
    number = game.command(text)["number"]
    return game.wait_until(lambda: game.state["decided"] == number)


def test_games_are_shared_out_and_a_worker_that_spins_costs_only_its_own(pair):
    first = wait_until(lambda: both_loaded(pair), 180)
    (pair.data.parent / "mine.safetensors").write_text("damaged since the start")
    with ExitStack() as stack:
        games = [stack.enter_context(new_game(pair)) for _ in range(4)]
        assert all(map(plays, games))
        games[0].send("command", {"id": "spin", "text": "spin"})
        wait_until(lambda: len(workers(pair)) == 3)
        assert not any(map(is_dead, first)), "its successor must not wait for the verdict"
        assert requests.get(f"{pair.url}/healthz").ok
        assert plays(stack.enter_context(new_game(pair)))
        games[0].wait_until(lambda: games[0].result)
        assert [game.resign()["outcome"] for game in games] == [None, "loss", None, "loss"]
    second = wait_until(lambda: both_loaded(pair), 180)
    assert len(set(first) & set(second)) == 1
    assert "An executor cannot play" in pair.output


def test_a_worker_that_was_only_paused_keeps_its_games_and_its_successor_is_retired(pair):
    before = wait_until(lambda: both_loaded(pair), 180)
    with new_game(pair) as one, new_game(pair) as other:
        assert plays(one) and plays(other)
        before[0].suspend()
        try:
            wait_until(lambda: len(workers(pair)) == 3)
        finally:
            before[0].resume()
        wait_until(lambda: set(workers(pair)) == set(before))
        assert plays(one, "attack") and plays(other, "attack")
        assert one.resign()["outcome"] == other.resign()["outcome"] == "loss"


def test_a_game_that_never_opens_gets_its_worker_replaced_and_ends_no_other(pair):
    before = wait_until(lambda: both_loaded(pair), 180)
    with new_game(pair) as one, new_game(pair) as other:
        assert plays(one) and plays(other)
        with pytest.raises(PlayError, match="Join it again"), new_game(pair, "strong"):
            pass
        wait_until(lambda: "a game does not open" in pair.output)
        assert plays(one, "attack") and plays(other, "attack")
        assert one.resign()["outcome"] == other.resign()["outcome"] == "loss"
    wait_until(lambda: len(set(before) & set(workers(pair))) == 1 and len(workers(pair)) == 2)
