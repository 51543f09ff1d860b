"""Processes and storage fail under a real server, which says so and recovers by itself."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
import requests

from tests.conftest import ROOT, Server, is_dead, wait_until
from tests.webapp.visitors import Researcher, Visitor, rows
from webapp.core import supervisor
from webapp.core.settings import Settings
from webapp.play.workers.pool import FIRST_TRIES, Pool
from webapp.storage.models import Command, Game


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Each test leaves it running."""
    yield from Server(tmp_path_factory.mktemp("supervised"), "--speed", "10").serving()


def game_worker(server):
    """The fork server makes it, so it is found by its process group."""
    known, found = (server.process.pid, server.web_process.pid), []
    for process in psutil.process_iter():
        with suppress(ProcessLookupError):
            own = os.getpgid(process.pid) == server.process.pid and process.pid not in known
            found += [process] * (own and not is_dead(process))
    return found[0] if len(found) == 1 else None


def health(server):
    answer = requests.get(f"{server.url}/healthz")
    return answer.status_code, " ".join(answer.json().values())


def await_trouble(server, words):
    wait_until(lambda: (found := health(server))[0] == 503 and words in found[1])


def await_health(server):
    wait_until(lambda: health(server) == (200, "ok"))


def locked(server):
    rival = sqlite3.connect(Settings(data=server.data).database_file, timeout=60)
    rival.execute("BEGIN IMMEDIATE")
    return closing(rival)


@pytest.mark.parametrize(
    ("harm", "incident"), [("suspend", "stopped answering"), ("kill", "was killed by signal 9")]
)
def test_a_failed_worker_is_replaced_and_its_games_are_offered_again_unscored(own, harm, incident):
    researcher = Researcher(own)
    slug = researcher.new_study()
    playing, reading = (Visitor(own, slug).go_to("game") for _ in range(2))
    worker = wait_until(lambda: game_worker(own))
    with playing.connect() as cut, reading.connect() as untouched:
        cut.command("mine")
        getattr(worker, harm)()
        cut.send("resign")
        if harm == "suspend":
            await_trouble(own, "no game worker")
        assert cut.wait_until(lambda: cut.result)["outcome"] is None
        untouched.wait_until(lambda: untouched.refusals)
        assert (untouched.refusals[0]["code"], untouched.result) == ("unavailable", None)
    await_health(own)
    assert is_dead(worker)
    (row,) = rows(own, Game, Game.id == cut.game_id)
    assert (row.status, row.outcome) == ("interrupted", None)
    assert [each.text for each in rows(own, Command, Command.game_id == row.id)] == ["mine"]
    assert playing.open().step == "game" and playing.page.game_id != cut.game_id
    assert reading.open().page.game_id == untouched.game_id
    assert playing.play("attack").step == reading.play("attack").step == "rating"
    for page in ("/", f"/studies/{slug}/now"):
        wait_until(lambda page=page: f"the game worker {incident}" in researcher.get(page).text)


def test_games_stand_still_while_the_web_process_does(own):
    visitor = Visitor(own, Researcher(own).new_study()).go_to("game")
    with visitor.connect() as game:
        game.command("mine")
        own.web_process.suspend()
        try:
            game.wait(5)
        finally:
            own.web_process.resume()
        ending = game.resign()
    # At 500 ticks a second: two seconds before the worker notices, against five and more.
    (row,) = rows(own, Game, Game.id == game.game_id)
    assert ending["outcome"] and row.clock_ratio < 0.9
    assert row.decisions >= row.ticks // 50 - 1


def test_a_locked_database_shows_with_no_game_running_and_a_restart_then_outlasts_it(own):
    researcher = Researcher(own)
    with locked(own):
        await_trouble(own, "locked")
        wait_until(lambda: "No game can start now" in researcher.get("/").text)
        web = own.web_process
        web.kill()
        wait_until(lambda: is_dead(web))
        await_trouble(own, "Waiting for the database")
        page = requests.get(own.url)
        assert (page.status_code, page.headers["Refresh"]) == (503, "2")
        assert "Waiting for the database" in page.text
    await_health(own)
    assert own.process.poll() is None
    assert "the web process ended or hung" in researcher.get("/").text


def test_a_full_disk_shows_with_no_game_running(own):
    own.web_process.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))  # no file can be written
    try:
        await_trouble(own, "takes no writes")
    finally:
        own.web_process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    await_health(own)


class Fatal:
    """Ends the process that unpickles it, as a library that crashes on import would."""

    def __reduce__(self):
        return os._exit, (3,)


def test_a_first_worker_that_keeps_dying_ends_the_start(tmp_path):
    pool = Pool(Settings(data=tmp_path), lambda: None)
    pool.start(Fatal())
    assert pool.started.wait(120) and "keeps failing" in pool.refusal
    pool.stop()
    wait_until(
        lambda: [each.what for each in supervisor.incidents()].count("failed (3)") == FIRST_TRIES
    )


def test_an_idle_connection_is_kept(own):
    with requests.Session() as session:
        first = session.get(f"{own.url}/healthz", stream=True)
        connection = first.raw.connection.sock
        assert first.content
        connection.settimeout(3.5)  # gunicorn's default closed it after two seconds
        with pytest.raises(TimeoutError):
            connection.recv(1)


def test_the_process_that_gunicorn_forks_holds_no_torch():
    check = "import sys, webapp.server.process; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=True)
