"""Two servers behind the shipped nginx configuration, sharing PostgreSQL and Redis."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from types import SimpleNamespace

import pytest
import requests
import websocket
from prometheus_client.parser import text_string_to_metric_families

from tests.conftest import Server, wait_until
from tests.deployment import services
from tests.webapp.visitors import Researcher, Visitor, participants, rows
from webapp.play.client import GameClient, PlayError
from webapp.storage.models import Command, Game, Vote


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Stands where a `Server` would. Each test leaves everything running."""
    folder, port = tmp_path_factory.mktemp("site"), services.free_port()
    url = f"https://127.0.0.1:{port}"
    with ExitStack() as stack:
        postgres = stack.enter_context(services.postgres())
        redis = stack.enter_context(services.redis(folder))
        options = ["--redis", f"redis://127.0.0.1:{redis.port}", "--public-url", url]
        options += ["--log-format", "json"]
        servers = [
            Server(tmp_path_factory.mktemp("one"), *options, shared=(folder / "data", postgres.url))
            for _ in range(2)
        ]
        for server in servers:
            stack.callback(server.kill)
            server.start()
        stack.enter_context(services.nginx(folder, port, [server.port for server in servers]))

        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name in ("REQUESTS_CA_BUNDLE", "WEBSOCKET_CLIENT_CA_BUNDLE"):
            patch.setenv(name, str(folder / "fullchain.pem"))
        # Behind TLS a form must say where it came from, as it does in a browser.
        headers = requests.utils.default_headers
        patch.setattr(requests.sessions, "default_headers", lambda: dict(headers(), Referer=url))
        first = servers[0]
        yield SimpleNamespace(
            **{"url": url, "database": first.database, "password": first.password},
            **{"servers": servers, "postgres": postgres, "redis": redis},
        )


@pytest.fixture
def researcher(site):
    return Researcher(site)


def seated_on_each(site, slug):
    """For each server in turn, a visitor and their running game."""
    seated = {}

    def seat_another():
        visitor = Visitor(site, slug).go_to("game")
        game = visitor.connect().join()
        game.command("mine")
        game.send("hold", {"reason": "pause", "on": True})
        port = int(visitor.game.server.rpartition(":")[2])
        if seated.setdefault(port, (visitor, game))[1] is not game:
            game.resign()
            game.close()
        return len(seated) == 2

    wait_until(seat_another)  # nginx shuns a server for ten seconds after it fails
    return [seated[server.port] for server in site.servers]


def test_sign_ups_at_once_stay_balanced_and_everyone_finishes_on_their_own_server(site, researcher):
    slug = researcher.new_study(executors=["red", "rl", "bc", "joint"], scored_games=0)
    with ThreadPoolExecutor(16) as pool:
        visitors = list(pool.map(lambda _: Visitor(site, slug).go_to("finished"), range(16)))
    assert list(Counter(each.order_row for each in participants(site, slug)).values()) == [4] * 4
    used = [
        {game.server for game in rows(site, Game, Game.participant_id == visitor.record.id)}
        for visitor in visitors
    ]
    assert {len(servers) for servers in used} == {1}
    assert len(set().union(*used)) == 2


def test_the_dashboard_sees_and_spectates_games_on_both_servers(site, researcher):
    slug = researcher.new_study()
    games = [game for _, game in seated_on_each(site, slug)]
    page = researcher.get(f"/studies/{slug}/now").text
    links = re.findall(r'href="([^"]+)">Spectate', page)
    assert sorted(links) == sorted(f"/replay/{game.game_id}" for game in games)
    wait_until(lambda: researcher.get(f"/studies/{slug}/now").text.count("paused") == 2)
    for link in links:
        record = researcher.http.get(f"{site.url}{link}/record").json()
        assert record["frames"] and record["entries"][0]["text"] == "mine" and not record["over"]
    for game in games:
        game.resign()


def test_a_player_sent_to_the_other_server_plays_on_through_redis_even_after_it_restarts(
    site, researcher, monkeypatch
):
    as_a_browser = partial(websocket.create_connection, origin=site.url)
    monkeypatch.setattr(websocket, "create_connection", as_a_browser)
    (visitor, game), (_, other) = seated_on_each(site, researcher.new_study())
    game.close()
    with GameClient(site.servers[1].url, visitor.http, game.game_id) as relayed:
        assert relayed.command("scout")["number"] == 2
        relayed.wait_until(lambda: relayed.tick > 150)  # far past its unanswered updates
        site.redis.stop()
        with pytest.raises(PlayError, match="out of reach"):
            relayed.command("lost on the way")
        assert other.command("needs no Redis")["number"] == 2
        site.redis.start()

    def join_again():
        try:
            return GameClient(site.servers[1].url, visitor.http, game.game_id, 5).__enter__()
        except PlayError:
            return None

    relayed = wait_until(join_again)
    assert relayed.command("attack")["number"] == 3
    assert relayed.resign()["reason"] == other.resign()["reason"] == "resigned"


def test_a_silent_redis_pauses_only_the_games_that_it_relays(site, researcher, monkeypatch):
    as_a_browser = partial(websocket.create_connection, origin=site.url)
    monkeypatch.setattr(websocket, "create_connection", as_a_browser)
    slug = researcher.new_study()
    (visitor, game), (_, other) = seated_on_each(site, slug)
    game.close()
    neighbour = Visitor(site, slug).go_to("game")
    with GameClient(site.servers[0].url, neighbour.http, neighbour.page.game_id) as local:
        relayed = GameClient(site.servers[1].url, visitor.http, game.game_id, 5)
        wait_until(lambda: suppressing(relayed.join))  # Redis may only just be back
        relayed.command("scout")
        with site.redis.suspended():
            local.command("mine")
            local.wait_until(lambda: local.tick > 200)  # past several of the relayed game's frames
            assert local.resign()["reason"] == other.resign()["reason"] == "resigned"
    relayed.close()

    def resign_relayed():
        with GameClient(site.servers[1].url, visitor.http, game.game_id, 5) as again:
            return again.resign()

    assert wait_until(lambda: suppressing(resign_relayed))["reason"] == "resigned"


def suppressing(action):
    with suppress(PlayError):
        return action()


def test_killing_one_server_interrupts_only_its_own_games(site, researcher):
    (unlucky, cut), (lucky, kept) = seated_on_each(site, researcher.new_study())
    site.servers[0].kill()
    try:
        wait_until(lambda: kept.wait(0.2) or unlucky.game.status == "interrupted")
        assert lucky.game.status == "running"
        assert kept.command("attack")["number"] == 2
        assert unlucky.open().game.id != cut.game_id
        assert unlucky.play("attack").step == "rating"
        assert [each.text for each in rows(site, Command, Command.game_id == cut.game_id)] == [
            "mine"
        ]
        kept.resign()
    finally:
        site.servers[0].start()


def test_a_database_that_crashes_and_restarts_pauses_games_and_loses_nothing(site, researcher):
    (visitor, game), (_, other) = seated_on_each(site, researcher.new_study())
    site.postgres.stop()
    try:
        game.send("command", {"id": "held", "text": "attack"})
        game.send("vote", {"id": "held-vote", "command": 1, "followed": True})
        game.wait_until(lambda: "storage" in game.holds)
        assert not [entry for entry in game.entries if entry.get("id", "").startswith("held")]
        assert "nothing new was saved" in visitor.open().text
    finally:
        site.postgres.start()
    paused_at = game.tick
    game.wait_until(lambda: game.tick > paused_at and not game.holds)
    assert game.resign()["reason"] == other.resign()["reason"] == "resigned"
    saved = rows(site, Command, Command.game_id == game.game_id)
    assert sorted(each.text for each in saved) == ["attack", "mine"]
    assert len(rows(site, Vote, Vote.game_id == game.game_id)) == 1


def test_the_public_origin_connects_a_foreign_one_does_not_and_cookies_are_secure(site):
    address = f"wss{site.url.removeprefix('https')}/socket.io/?EIO=4&transport=websocket"
    websocket.create_connection(address, origin=site.url).close()
    with pytest.raises(websocket.WebSocketBadStatusException, match="400"):
        websocket.create_connection(address, origin="https://elsewhere.invalid")
    assert [cookie.secure for cookie in requests.get(site.url).cookies] == [True, True]


def test_metrics_need_the_token_and_logs_are_json_without_addresses_or_words(site, researcher):
    (_, game), (_, other) = seated_on_each(site, researcher.new_study())
    game.command("a secret plan")
    server = site.servers[0]
    token = {"Authorization": f"Bearer {(server.data / 'metrics_token').read_text()}"}
    assert requests.get(f"{site.url}/metrics", headers=token).status_code == 404
    families = text_string_to_metric_families(
        requests.get(f"{server.url}/metrics", headers=token).text
    )
    values = {sample.name: sample.value for family in families for sample in family.samples}
    assert values["grounded_games_running"] >= 1 and values["grounded_commit_seconds_count"] > 0
    game.resign()
    other.resign()

    lines = [line for line in server.output.splitlines() if line.startswith("{")]
    started = [entry for entry in map(json.loads, lines) if entry.get("game") == game.game_id]
    assert (started[0]["message"], started[0]["level"]) == ("Game started", "INFO")
    assert not [line for line in lines if "Request" in line and "127.0.0.1" in line]
    assert "a secret plan" not in server.output
