"""A real start, with spawned workers, under macOS's limit on open files."""

import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import click
import psutil
import pytest
import requests

from tests.conftest import Server, is_dead, wait_until
from tests.webapp.visitors import Researcher, Visitor
from webapp.cli import serve
from webapp.core import capacity
from webapp.core.settings import Settings
from webapp.play.workers.pool import MANY_STAGES, Pool

# The plug-in is loaded by the game worker, and holds the start up until its file is deleted.
SLOW_PLUGIN = """
import pathlib, time
while pathlib.Path(__file__).with_name("wait").exists():
    time.sleep(0.05)
"""


def test_a_slow_start_says_so_at_once_and_then_fits_the_limit_on_files(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text(SLOW_PLUGIN)
    (tmp_path / "wait").touch()
    (package := tmp_path / "slow-1.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: slow\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[grounded_play.executors]\nslow = slow:Absent\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", sys.executable, "-m", "webapp"]
    server = Server(tmp_path, "--capacity", "200", program=limited)
    with socket.create_server(("127.0.0.1", 0)) as free:
        server.port = free.getsockname()[1]

    def page():
        try:
            return requests.get(f"{server.url}/s/demo").text
        except requests.ConnectionError:
            return ""

    with ThreadPoolExecutor(1) as background:
        starting = background.submit(server.start)
        try:
            wait_until(lambda: "Grounded Play is starting" in page(), 300)
            answer = requests.get(f"{server.url}/healthz")
            assert (answer.status_code, answer.json()["status"]) == (503, "starting")
            wait_until(lambda: f"Starting at {server.url}/" in server.output)
            assert "Listening" not in server.output
            (tmp_path / "wait").unlink()
            starting.result()
            assert "too few files for 200 games, so its capacity is 12" in server.output
            browsers = [requests.Session() for _ in range(150)]
            assert all(each.get(f"{server.url}/healthz", timeout=60).ok for each in browsers)
            visitor = Visitor(server, Researcher(server).new_study()).go_to("game")
            assert visitor.play("attack").step == "rating"

            helpers = psutil.Process(server.process.pid).children(recursive=True)
            server.process.kill()
            wait_until(lambda: all(map(is_dead, helpers)))
        finally:
            server.kill()


def seem_to_compile(folder):
    from numba.core import event

    (folder / str(os.getpid())).touch()
    for _ in range(MANY_STAGES):
        with event.trigger_event("numba:compile"):
            pass


def test_a_worker_that_has_compiled_is_renewed_once_to_free_the_compilers_memory(tmp_path):
    pool = Pool(Settings(data=tmp_path / "data", capacity=1), lambda: None)
    pool.start(partial(seem_to_compile, tmp_path))
    try:
        assert pool.started.wait(600) and not pool.refusal
        (worker,) = wait_until(pool.available)
        (first,) = {int(mark.name) for mark in tmp_path.glob("[0-9]*")} - {worker.helper.pid}
        wait_until(lambda: not psutil.pid_exists(first))
    finally:
        pool.stop()


def test_the_soft_limit_on_files_is_raised():
    process = psutil.Process()
    soft, hard = process.rlimit(psutil.RLIMIT_NOFILE)
    try:
        process.rlimit(psutil.RLIMIT_NOFILE, (256, hard))
        connections = capacity.claim_connections(30)
        raised = process.rlimit(psutil.RLIMIT_NOFILE)[0]
    finally:
        process.rlimit(psutil.RLIMIT_NOFILE, (soft, hard))
    assert raised > connections > 256
    assert capacity.capacity_within(connections) >= 30


@pytest.mark.parametrize(("cores", "games", "workers"), [(1, 200, 1), (2, 400, 1), (8, 500, 2)])
def test_more_cores_give_more_games_and_workers(monkeypatch, cores, games, workers):
    monkeypatch.setattr(capacity, "core_count", lambda: cores)
    assert (capacity.default_capacity(), capacity.worker_count(games)) == (games, workers)


def public_url(given):
    return serve.command.make_context("serve", ["--public-url", given]).params["public_url"]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("https://Study.example.org:443", "https://study.example.org"),
        (" HTTP://study.example.org:80/Lab/ ", "http://study.example.org/Lab"),
        ("http://study.example.org:443", "http://study.example.org:443"),
        ("https://Straße.example:08443", "https://xn--strae-oqa.example:8443"),
        ("https://[2001:DB8:0::1]:443", "https://[2001:db8::1]"),
    ],
)
def test_the_public_url_is_written_as_a_browser_would(given, kept):
    assert public_url(given) == kept


@pytest.mark.parametrize("given", ["https://a.example:port", "https://me@a.example", "https://[x"])
def test_a_public_url_that_no_browser_would_send_is_refused(given):
    with pytest.raises(click.BadParameter):
        public_url(given)
