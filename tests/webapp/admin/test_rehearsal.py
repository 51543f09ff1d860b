"""Rehearsing a design on a real server, with few games."""

import os
import re
import shutil
import time
from contextlib import suppress

import psutil
import pytest

from agent.evaluation.protocol import Opponent, play, win_rate
from agent.policy.registry import checkpoint_path, load_executor
from tests.conftest import is_dead, wait_until
from tests.webapp.visitors import Researcher, rows
from webapp.analysis.rehearsal.plan import plan_of
from webapp.analysis.rehearsal.runner import Rehearsals
from webapp.core.settings import Settings
from webapp.storage.models import Study

PATIENCE = 600  # a rehearsal yields to all else on a busy machine


def finished(researcher, slug):
    def page():
        time.sleep(0.5)  # asking without a pause would take the CPU from the rehearsal
        text = researcher.get(f"/studies/{slug}/rehearsal").text
        return 'data-next=""' in text and text

    return wait_until(page, PATIENCE)


def stored(server, slug):
    settings, (study,) = Settings(data=server.data), rows(server, Study, Study.slug == slug)
    return Rehearsals(settings).result(plan_of(settings, study))


def test_a_rehearsal_plays_own_checkpoints_calls_no_model_and_holds_until_they_change(
    server, researcher, chat_server, tmp_path
):
    twin = shutil.copy(checkpoint_path("red"), tmp_path / "twin.safetensors")
    chat = chat_server.file(tmp_path / "chat.toml")
    design = {
        "executors": ["red", str(twin), str(chat)],
        "opponents": ["idle", "raid:random"],
        "scored_games": 2,
    }
    slug = researcher.new_study("draft", **design)
    assert "Not rehearsed" in researcher.get(f"/studies/{slug}/design").text

    started = researcher.post(f"/studies/{slug}/rehearsal", games=4)
    assert re.search(r'<progress value="\d+" max="24"', started.text)
    assert 'http-equiv="refresh"' in started.text
    page = finished(researcher, slug)
    assert "Practically the same: red and twin" in page
    assert "Left out: chat." in page
    assert 'http-equiv="refresh"' not in page
    assert not chat_server.requests

    (figures,) = stored(server, slug).figures
    for driver in ("expert", "na"):
        won = 0
        for name, seed in (("idle", 1), ("raid:random", 3)):
            enemy = Opponent.named(name)
            games = play(
                load_executor("red"), enemy.commander(driver, seed), 2, seed, opponent=enemy
            )
            won += win_rate(games).wins
        assert {(w.won, w.games) for w in figures.wins[driver].values()} == {(won, 4)}
        assert f"({won} of 4)" in page

    def is_rehearsed(slug):
        text = researcher.get(f"/studies/{slug}/design").text
        assert ("Practically the same" in text) != ("Not rehearsed" in text)
        return "Practically the same" in text

    assert is_rehearsed(researcher.new_study("open", **design, title="Renamed", target_size=9))
    assert not is_rehearsed(researcher.new_study("draft", **design | {"opponents": ["strong"]}))
    assert is_rehearsed(slug)
    shutil.copy(checkpoint_path("rl"), twin)
    assert not is_rehearsed(slug)


def yielding_helper(server):
    """The process of this server's group that has lowered its priority."""
    usual = server.web_process.nice()
    for process in psutil.process_iter():
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            own = os.getpgid(process.pid) == server.process.pid
            if own and process.nice() > usual and not is_dead(process):
                return process
    return None


def test_one_rehearsal_runs_at_a_time_and_can_be_stopped_or_die(start_server):
    server = start_server()  # the dashboard of the shared one must show no fault
    researcher = Researcher(server)
    first, second = (researcher.new_study("draft", seed=seed) for seed in (71, 72))

    def start(slug):
        assert researcher.post(f"/studies/{slug}/rehearsal", games=2000).ok
        return wait_until(lambda: yielding_helper(server))

    process = start(first)
    assert researcher.post(f"/studies/{first}/rehearsal").ok  # a second click
    refused = researcher.post(f"/studies/{second}/rehearsal")
    assert (refused.status_code, f"Stop the rehearsal of {first}" in refused.text) == (400, True)
    researcher.post(f"/studies/{second}/rehearsal/stop", whose=first)
    page = finished(researcher, first)
    assert ("Not rehearsed" in page, "did not finish" in page) == (True, False)
    wait_until(lambda: is_dead(process))

    start(second).kill()
    assert "did not finish: its process failed" in finished(researcher, second)


@pytest.mark.parametrize("games", ["0", "2001", "many", ""])
def test_a_wrong_number_of_games_is_refused(researcher, games):
    refused = researcher.post("/studies/demo/rehearsal", games=games)
    assert (refused.status_code, "from 1 to 2000" in refused.text) == (400, True)


def test_a_game_that_is_only_played_live_is_not_rehearsed(researcher):
    slug = researcher.new_study("draft", world="babyai", executors=["cerlla", "dqn"])
    assert "Rehears" not in researcher.get(f"/studies/{slug}/design").text
    refused = researcher.post(f"/studies/{slug}/rehearsal")
    assert (refused.status_code, "can only be played live" in refused.text) == (400, True)
