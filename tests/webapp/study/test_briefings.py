"""A raid's briefing: who gets it, and which studies have raids."""

import json
import secrets
import threading
from collections import Counter
from types import SimpleNamespace

import pytest

from game_server.minirts.game import MiniRTS
from tests.conftest import wait_until
from tests.webapp.visitors import Visitor, rows, run
from webapp.core.settings import Settings
from webapp.games.minirts.briefing import briefing_text
from webapp.games.registry import DEFAULT_GAME
from webapp.play.client import new_session, start_free_game
from webapp.server import site
from webapp.storage.models import Game, Study
from webapp.storage.states import GameKind
from webapp.study.design import Design
from webapp.study.schedule import opponents_met

DRAGONS = (
    "Only you know this: 5 enemy dragons set out for your town hall 30 seconds into the game. "
    "Archers, from a workshop, beat them."
)


def test_the_briefing_names_the_band_that_the_game_has():
    bands = set()
    for seed in range(16):
        units = MiniRTS(seed, "raid:random").frame(fog=False)["units"]
        ((soldier, size),) = Counter(u["type"] for u in units if u["owner"] == 1).most_common(1)
        told = DEFAULT_GAME.briefing(Game(seed=seed, opponent="raid:random"))
        assert f" {size} enemy {soldier[:5]}" in told
        bands.add(soldier)
    assert len(bands) == 4


def test_the_page_and_the_replay_have_it_and_a_chat_model_is_not_told(
    server, researcher, chat_server, tmp_path
):
    chats = [str(chat_server.file(tmp_path / f"{name}.toml")) for name in ("one", "two")]
    visitor = Visitor(server, researcher.new_study(executors=chats, opponents=["raid:dragon"]))
    game_id = visitor.go_to("game").page.game_id
    assert (visitor.game.kind, DRAGONS in visitor.text) == ("practice", True)
    with visitor.connect() as game:
        game.command("attack")
        wait_until(lambda: chat_server.requests)
        assert DRAGONS in visitor.open().text
        game.resign()
    assert DRAGONS in visitor.http.get(f"{server.url}/replay/{game_id}").text
    prompts = json.dumps([request.json for request in chat_server.requests]).lower()
    assert not [words for words in ("only you", "5 enemy", "5 dragons") if words in prompts]


def test_free_play_offers_a_raid_and_other_opponents_have_no_briefing(server):
    http = new_session()
    for opponent, briefed in (("raid:random", True), ("medium:random", False)):
        game_id = start_free_game(server.url, http, opponent=opponent)
        assert ("Only you know" in http.get(f"{server.url}/play/{game_id}").text) == briefed


def test_a_blank_study_and_the_demo_have_raids_but_a_file_and_its_copy_keep_medium(
    server, researcher
):
    blank, copy, filed = secrets.token_hex(4), secrets.token_hex(4), researcher.new_study("draft")
    researcher.post("/studies", title="Blank", slug=blank)
    researcher.post("/studies", title="Copy", slug=copy, source=filed)
    opponents = {study.slug: study.design["opponents"] for study in rows(server, Study)}
    assert opponents[blank] == opponents["demo"] == ["raid:random"]
    assert opponents[filed] == opponents[copy] == ["medium:random"]


def test_someone_who_is_the_executor_meets_no_raid():
    for opponents, met in ((["raid"], "simple:random"), (["raid:dragon", "strong"], "strong")):
        design = Design(title="T", opponents=opponents, demonstration_games=2)
        assert opponents_met(design, GameKind.DEMONSTRATION) == [met, met]


@pytest.mark.parametrize("opponents", [["idle", "raid:dragon"], ["idle"]])
def test_the_report_speaks_of_a_briefing_only_where_there_was_one(
    server, researcher, tmp_path, opponents
):
    slug = researcher.new_study(opponents=opponents, scored_games=0)
    Visitor(server, slug).go_to("ranking")
    run("report", *server.storage, "--study", slug, "--out", tmp_path)
    raided = len(opponents) > 1
    for name in ("methods.md", "codebook.md", "preregistration.md"):
        text = (tmp_path / name).read_text()
        assert ("briefing" in text.lower()) == raided
        if raided and name != "preregistration.md":
            assert "In 1 of the 2 practice or scored games begun" in text


def test_the_engine_is_loaded_before_the_site_opens(tmp_path, monkeypatch):
    workers = SimpleNamespace(started=threading.Event(), refusal=None)
    workers.started.set()
    app = SimpleNamespace(extensions={"play": SimpleNamespace(workers=workers)})
    monkeypatch.setattr(site, "create_app", lambda *_: app)
    briefing_text.cache_clear()
    assert site.Site(Settings(data=tmp_path), "127.0.0.1:1", first=True).open() is None
    assert briefing_text.cache_info().currsize == 1
