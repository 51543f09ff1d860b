"""Logs, `/healthz` and `/metrics`. A request is known by its route, never its address or query."""

import logging
import secrets
import time
from collections.abc import Mapping
from typing import Protocol

from flask import Flask, Response, abort, current_app, g, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pythonjsonlogger.json import JsonFormatter

from webapp.core.settings import Settings, settings
from webapp.web import metrics
from webapp.web.health import Health

log = logging.getLogger(__name__)

UNLOGGED = ("static", "healthz", "metrics")


class RunningGame(Protocol):
    @property
    def clock_ratio(self) -> float | None: ...


class Lobby(Protocol):
    """What monitoring reads of `webapp.play.lobby.Lobby`."""

    @property
    def queued(self) -> int: ...

    @property
    def troubled(self) -> bool: ...

    def progress(self) -> Mapping[str, RunningGame]: ...


def init_logging(settings: Settings) -> None:
    """Text is for a terminal, and shows only trouble. JSON adds each request and game."""
    handler = logging.StreamHandler()
    if settings.log_format == "json":
        handler.formatter = JsonFormatter(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            static_fields={"server": settings.name},
            timestamp="time",
        )
        logging.getLogger("webapp").setLevel(logging.INFO)
    else:
        handler.formatter = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)


def init_monitoring(app: Flask) -> None:
    health = app.extensions["health"] = Health(app)
    app.jinja_env.globals["server_health"] = health
    app.before_request(_note_start)
    app.after_request(_note_answer)
    app.add_url_rule("/healthz", "healthz", _healthz)
    app.add_url_rule("/metrics", "metrics", _metrics)


def _note_start() -> None:
    g.began = time.perf_counter()


def _note_answer(response: Response) -> Response:
    seconds, endpoint = time.perf_counter() - g.began, request.endpoint or "none"
    metrics.REQUESTS.labels(endpoint, response.status_code).inc()
    metrics.REQUEST_SECONDS.labels(endpoint).observe(seconds)
    if endpoint not in UNLOGGED:
        facts = {"endpoint": endpoint, "status": response.status_code, "ms": round(1000 * seconds)}
        log.info("Request", extra=facts)
    return response


def _healthz() -> tuple[dict[str, str], int]:
    if trouble := current_app.extensions["health"].trouble():
        return trouble._asdict(), 503
    return {"status": "ok"}, 200


def _metrics() -> Response:
    """Reads no table, so it answers while the database is down."""
    given = request.headers.get("Authorization", "").encode()
    if not secrets.compare_digest(given, f"Bearer {settings().metrics_token()}".encode()):
        abort(403, "This page is for the site's monitoring.")
    lobby: Lobby = current_app.extensions["play"]
    rooms = lobby.progress().values()
    ratios = [room.clock_ratio for room in rooms if room.clock_ratio is not None]
    metrics.GAMES_RUNNING.set(len(rooms))
    metrics.GAMES_QUEUED.set(lobby.queued)
    metrics.CAPACITY.set(settings().capacity)
    metrics.SLOWEST_CLOCK.set(min(ratios, default=1))
    metrics.STORAGE_TROUBLED.set(lobby.troubled)
    return Response(generate_latest(), content_type=CONTENT_TYPE_LATEST)
