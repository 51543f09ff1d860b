"""What free play keeps, for how long, and who can erase it."""

import hashlib
from datetime import timedelta

import pytest

from tests.conftest import wait_until
from tests.webapp.visitors import Visitor, csrf_token, rows, run
from webapp.play.client import PlayError, start_free_game
from webapp.storage.columns import now
from webapp.storage.models import Game


def say(player, text):
    with player.client() as client:
        client.command(text)
        client.resign()
    return player


def change(player, **values):
    with player.server.database.write() as session:
        session.query(Game).filter_by(id=player.game_id).update(values)


def store_as_version_0_1_did(player):
    owner = hashlib.sha256(player.session.cookies["grounded_player"].encode()).hexdigest()
    change(player, owner=owner, expires_at=None)


def on_disk(server, text):
    return any(text.encode() in file.read_bytes() for file in server.data.glob("*.sqlite*"))


@pytest.mark.parametrize("path", ["/play", "/play/tutorial", "/play/executor"])
def test_a_free_game_says_what_it_keeps_and_shares_no_key_with_a_study(
    server, researcher, visitor, path
):
    player = visitor(server, path)
    assert "kept for 30 days" in player.get("/").text
    participant = Visitor(server, researcher.new_study(), http=player.session).go_to("game")
    (free,) = player.rows(Game)
    assert abs(free.expires_at - free.created_at - timedelta(days=30)) < timedelta(minutes=1)
    assert free.owner not in (participant.record.owner, participant.game.owner)
    assert participant.game.expires_at is None


def test_a_player_erases_their_own_free_games_and_nothing_else(server, researcher, visitor):
    player, other = say(visitor(server), "marker-old"), say(visitor(server), "marker-other")
    store_as_version_0_1_did(player)
    old_id = player.game_id
    participant = Visitor(server, researcher.new_study(), http=player.session).go_to("game")
    player.game_id = start_free_game(server.url, player.session)
    with player.client() as running:
        running.command("marker-running")
        form = {"csrf_token": csrf_token(player.get("/"))}
        assert "are erased" in player.session.post(f"{server.url}/play/erase", form).text
        assert running.wait_until(lambda: running.refusals)[0]["code"] == "not_yours"
    assert not rows(server, Game, Game.id.in_([old_id, player.game_id]))
    wait_until(lambda: not on_disk(server, "marker-old") and not on_disk(server, "marker-running"))
    assert other.rows(Game) and participant.game


def test_dated_games_expire_and_undated_ones_stay_until_a_researcher_erases_them(
    start_server, visitor
):
    server = start_server("--free-play-days", "1")
    expired, undated, fresh = (say(visitor(server), f"marker-{n}") for n in range(3))
    assert "kept for 1 day," in fresh.get("/").text
    assert fresh.rows(Game)[0].expires_at <= now() + timedelta(days=1)
    participant = Visitor(server, "demo").go_to("game")
    waiting = visitor(server)
    change(expired, expires_at=now())
    store_as_version_0_1_did(undated)
    change(undated, created_at=now() - timedelta(days=999))
    server.stop()

    url = server.storage[-1] if "--database" in server.storage else None
    server = start_server("--no-free-play", shared=(server.data, url))
    wait_until(lambda: not expired.rows(Game) and not on_disk(server, "marker-0"))
    assert undated.rows(Game) and fresh.rows(Game)

    fresh.server = waiting.server = server
    home = fresh.get("/")
    assert "switched off" in home.text and "Erase my games" in home.text
    for path in ("/play", "/play/tutorial", "/play/executor"):
        refused = fresh.session.post(server.url + path, {"csrf_token": csrf_token(home)})
        assert refused.status_code == 403
    with pytest.raises(PlayError, match="switched off"), waiting.client():
        pass
    assert Visitor(server, "demo").go_to("game").play("attack").status == 200

    assert "1 free game" in run("admin", "erase-free-play", "--undated", *server.storage).output
    assert (undated.rows(Game), len(fresh.rows(Game))) == ([], 1)
    assert "2 free games" in run("admin", "erase-free-play", *server.storage).output
    assert participant.game
