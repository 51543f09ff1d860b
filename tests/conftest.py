"""Real `grounded serve` processes on loopback, each with its own data folder."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import requests
from sqlalchemy import NullPool, create_engine

from tests import forking
from tests.chat_server import ChatServer
from tests.webapp.visitors import Researcher
from webapp.core.settings import Settings
from webapp.storage.database import Database

ROOT = Path(__file__).parent.parent
GROUNDED = [sys.executable, "-m", "webapp"]
START_SECONDS = 600  # the first start compiles the engine
# The URL of a throwaway PostgreSQL server, in which each test server then gets a database.
POSTGRES = os.environ.get("GROUNDED_TEST_POSTGRES")


def wait_until(condition, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def is_dead(process):
    """The main thread turns zombie first, while the others still hold the ports and locks."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


def new_postgres_database():
    name = f"grounded_test_{secrets.token_hex(6)}"
    engine = create_engine(POSTGRES, isolation_level="AUTOCOMMIT", poolclass=NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    return engine.url.set(database=name).render_as_string(hide_password=False)


class Server:
    def __init__(self, folder, *options, program=None, shared=None):
        """`program` runs in place of `grounded`. `shared` is a data folder and a database's URL."""
        self.data, url = shared or (folder / "data", POSTGRES and new_postgres_database())
        self.database = Database(Settings(data=self.data, database=url).database_url)
        self.storage = ["--data", str(self.data), *(["--database", url] if url else [])]
        self.port = 0
        self._log = folder / "server.log"
        self._program = program
        self._arguments = ["serve", *self.storage, *options]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self):
        """Everything printed so far, over all starts."""
        return self._log.read_text()

    @property
    def password(self):
        """Of the account `admin`."""
        return re.search(r"Password +(\S+)", self.output)[1]

    @property
    def web_process(self):
        (web,) = psutil.Process(self.process.pid).children()
        return web

    def start(self):
        """A second start reuses the port and the data."""
        arguments = [*self._arguments, "--port", str(self.port)]
        with self._log.open("a") as log:
            earlier = len(self.output)
            if self._program:
                how = {"stdout": log, "stderr": log, "start_new_session": True}
                self.process = subprocess.Popen([*self._program, *arguments], cwd=ROOT, **how)
            else:
                self.process = forking.Forked(arguments, ROOT, self._log, self._log)

        def announced():
            assert self.process.poll() is None, self.output
            return re.search(r"Listening +\S+:(\d+)\n", self.output[earlier:])

        self.port = int(wait_until(announced, START_SECONDS)[1])
        wait_until(lambda: requests.get(f"{self.url}/healthz").ok, START_SECONDS)
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        """Returns once the workers are gone too, so that the port and the data are free."""
        workers = []
        if self.process.poll() is None:
            with contextlib.suppress(ProcessLookupError, psutil.NoSuchProcess):
                workers = psutil.Process(self.process.pid).children(recursive=True)
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        wait_until(lambda: all(map(is_dead, workers)))
        self.database.close()

    def serving(self):
        """The body of a fixture: the server is killed afterwards, even if it failed to start."""
        try:
            yield self.start()
        finally:
            self.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by the whole run, at ten times normal speed. Tests must not stop it."""
    yield from Server(tmp_path_factory.mktemp("server"), "--speed", "10").serving()


@pytest.fixture
def start_server(tmp_path_factory):
    """`start_server("--speed", "2")` gives a test a server of its own, to stop or kill."""
    started = []

    def start(*options, **how):
        started.append(Server(tmp_path_factory.mktemp("server"), *options, **how))
        return started[-1].start()

    yield start
    for own in started:
        own.kill()


@pytest.fixture
def chat_server():
    yield (started := ChatServer())
    started.stop()


@pytest.fixture(scope="session")
def grounded():
    """Run the command line in a process of its own. Takes `input`, `env`, `timeout`, `check`."""
    return lambda *arguments, **how: forking.run(arguments, ROOT, **how)


@pytest.fixture(scope="session")
def researcher(server):
    """Signed in to the shared server's dashboard."""
    return Researcher(server)
