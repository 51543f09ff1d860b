"""What the web process serves: at once a page that says it is starting, and then the app."""

import json
import logging
import threading
import time
from collections.abc import Iterable
from functools import partial
from wsgiref.types import StartResponse, WSGIEnvironment

import click
from flask import Flask
from jinja2 import Environment, PackageLoader
from werkzeug import Response

from webapp.app import create_app
from webapp.core import supervisor
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.games.registry import GAME_SPECS
from webapp.play.lobby import Lobby
from webapp.server import startup
from webapp.storage.database import OUTAGES

log = logging.getLogger(__name__)

RESTART_SECONDS = 5  # for which a request waits, after a restart, before it gets the page
QUIET_SECONDS = 2  # before the first line of progress
PROGRESS_SECONDS = 5
RETRY_SECONDS = 1

_HEADERS = {
    "Refresh": "2",
    "Retry-After": "2",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
}


class Site:
    """The `first` web process opens once a game can start. Its successors open at once."""

    def __init__(self, settings: Settings, address: str, first: bool) -> None:
        self._settings, self._address, self._first = settings, address, first
        self._stage = "Opening the database"
        self._began = time.monotonic()
        self._app: Flask | None = None
        self._opened = threading.Event()
        templates = Environment(loader=PackageLoader("webapp"), autoescape=True)
        self._page = templates.get_template("starting.html")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._opened.wait(0 if self._first else RESTART_SECONDS) and self._app:
            return self._app(environ, start_response)
        if environ["PATH_INFO"].endswith("/healthz"):
            body = json.dumps({"status": "starting", "cause": self._stage})
            return Response(body, 503, mimetype="application/json")(environ, start_response)
        body = self._page.render(stage=self._stage, seconds=self._seconds)
        return Response(body, 503, _HEADERS, mimetype="text/html")(environ, start_response)

    def open(self) -> str | None:
        """Returns once it serves the app, or with the reason why it never will."""
        try:
            self._app = self._create_patiently()
        except Exception as error:
            log.exception("The app could not be made")
            return f"the server failed as it started: {error!r}"
        if not self._first:
            supervisor.note_incident("web process", "ended or hung, and was replaced")
            self._opened.set()
        elif refusal := self._await_worker(self._app.extensions["play"]):
            return refusal
        try:  # by now a worker has compiled the engine, so this only loads it
            for spec in GAME_SPECS.values():
                spec.warm_up_pages()
                spec.executor_names()  # loads the plug-ins, or a study's page would, in its write
        except Exception:
            log.exception("The games' pages could not be prepared")
        self._opened.set()
        if self._first:
            startup.announce(self._settings, self._address)
        return None

    def stop(self) -> None:
        if self._app:
            self._app.extensions["play"].stop()

    @property
    def _seconds(self) -> int:
        return round(time.monotonic() - self._began)

    def _create_patiently(self) -> Flask:
        check = partial(startup.check_studies, self._settings) if self._first else None
        stage = "Waiting for the database, which is locked, full or out of reach"
        while True:
            try:
                return create_app(self._settings, check)
            except (Refusal, OSError, *OUTAGES) as error:
                if self._stage != stage:
                    log.error("%s: %s", stage, str(error).partition("\n")[0])
                self._stage = stage
                time.sleep(RETRY_SECONDS)

    def _await_worker(self, lobby: Lobby) -> str | None:
        workers, due, said = lobby.workers, QUIET_SECONDS, False
        while not workers.started.wait(0.2):
            self._stage = workers.stage
            if self._seconds >= due:
                if not said:
                    click.echo(
                        f"Starting at http://{self._address}/. The first start after an install "
                        "compiles the game engine, which takes a minute or two."
                    )
                click.echo(f"{self._seconds:>5} s  {self._stage}")
                due, said = self._seconds + PROGRESS_SECONDS, True
        return workers.refusal
