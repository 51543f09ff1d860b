"""A game is one object, and nothing outside `webapp/games/` needs to know its name."""

import re
import subprocess
import sys
from pathlib import Path

from agent.policy import registry
from tests.conftest import ROOT
from tests.webapp.visitors import Researcher, Visitor, read_csv
from webapp.games.registry import GAME_SPECS
from webapp.play.client import GameClient, new_session, start_free_game

TOY = [sys.executable, str(Path(__file__).with_name("toy_game.py"))]


def race(client):
    with client:
        client.command("go")
        return client.wait_until(lambda: client.result)["headline"]


def test_a_third_game_in_one_file_is_played_studied_and_exported(start_server, tmp_path):
    server, browser = start_server("--speed", "10", program=TOY), new_session()
    assert "Instruct Walker" in browser.get(server.url).text
    game_id = start_free_game(server.url, browser, world="race", executor="walker")
    assert race(GameClient(server.url, browser, game_id)) == "Victory"
    for path in ("/", f"/play/{game_id}", f"/replay/{game_id}"):
        assert browser.get(server.url + path).ok

    researcher = Researcher(server)
    assert "The default design for The Race" in researcher.get("/").text
    slug = researcher.new_study(world="race", executors=["runner", "walker"])
    visitor = Visitor(server, slug)
    assert "Say go, and see who runs." in visitor.text
    while visitor.step != "finished":
        if visitor.step == "game":
            race(visitor.connect())
            visitor.open()
        else:
            assert visitor.take_step().status == 200

    export = ["export", *server.storage, "--study", slug, "--out", tmp_path]
    subprocess.run([*TOY, *export], cwd=ROOT, check=True)
    games = read_csv((tmp_path / "games.csv").read_bytes())
    assert sorted((g["game"], g["executor"], g["opponent"], g["outcome"]) for g in games) == [
        *[("race", "runner", "none", "win")] * 2,
        *[("race", "walker", "none", "win")] * 2,
    ]
    assert len(read_csv((tmp_path / "orders.csv").read_bytes())) == 2 * (5 + 10)


def test_no_code_outside_the_specs_compares_a_games_name():
    name = f"[\"']({'|'.join(GAME_SPECS)})[\"']"
    comparison = re.compile(rf"[=!]= *{name}|{name} *[=!]=| in [(\[]{name}")
    files = [*(ROOT / "webapp").rglob("*"), *(ROOT / "static/js").rglob("*.js")]
    sources = [file for file in files if file.suffix in (".py", ".html", ".js")]
    assert len(sources) > 100
    assert [file for file in sources if comparison.search(file.read_text("utf-8"))] == []


def test_the_specs_offer_every_shipped_executor():
    offered = [name for spec in GAME_SPECS.values() for name in spec.executors]
    assert offered == [*registry.SHIPPED, *registry.SHIPPED_FOR_BABYAI]
