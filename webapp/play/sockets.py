"""The socket. Each handler validates, hands over and returns."""

import logging
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

import orjson
from engineio import json
from engineio.payload import Payload
from flask import Flask
from flask_socketio import SocketIO
from pydantic_core import to_jsonable_python
from socketio import Manager
from socketio.packet import EVENT, Packet

from webapp.core.capacity import sockets_allowed
from webapp.core.settings import Settings
from webapp.play.admission import Admission
from webapp.play.dispatch import GAME_EVENTS, Dispatch, parse
from webapp.play.line import MAX_MESSAGE_LENGTH
from webapp.play.lobby import Elsewhere, Lobby
from webapp.play.messages import MESSAGES_PER_WINDOW, RateLimit
from webapp.play.outbox import new_outbox
from webapp.web.identity import current_owner, free_play_owner

if TYPE_CHECKING:
    from webapp.play.cluster.relay import Relay

_ANY_VALUES = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY  # a game's orders may hold them


class _Json:
    """Quick to encode. Orjson's decoder would drop a message that has a lone surrogate."""

    loads = staticmethod(json.loads)

    @staticmethod
    def dumps(data: object, **_options: object) -> str:
        return orjson.dumps(data, to_jsonable_python, _ANY_VALUES).decode()


class _Packet(Packet):  # type: ignore[misc]
    json = _Json
    uses_binary_events = False  # so no update is searched for bytes


class _Caller(NamedTuple):
    owners: tuple[str, str]
    rate_limit: RateLimit


def open_socket(app: Flask, queue: Manager | None) -> SocketIO:
    def is_own_origin(origin: str | None, environ: WSGIEnvironment) -> bool:
        return urlsplit(origin or "").netloc == environ.get("HTTP_HOST")

    # A polling browser sends all that waits in one request, and more than this closes its socket.
    Payload.max_decode_packets = MESSAGES_PER_WINDOW

    socketio = SocketIO(
        app,
        async_mode="threading",
        async_handlers=False,  # the default reorders one client's events
        transports=["websocket", "polling"],
        allow_upgrades=False,  # the browser tries WebSocket first
        cors_allowed_origins=is_own_origin,
        ping_interval=20,  # seconds. Each ping starts a thread, which outlives a closed socket
        ping_timeout=30,
        max_http_buffer_size=MAX_MESSAGE_LENGTH,
        serializer=_Packet,
        client_manager=queue,
        logger=logging.getLogger("socketio"),
        engineio_logger=logging.getLogger("engineio"),
    )
    socketio.server.eio.create_queue = new_outbox
    return socketio


def limit_sockets(
    app: Flask, socketio: SocketIO, settings: Settings, lobby: Lobby, relay: "Relay | None"
) -> None:
    def is_playing(sid: str) -> bool:
        return lobby.is_playing(sid) or bool(relay and relay.serves(sid))

    most = sockets_allowed(settings.capacity)
    app.wsgi_app = Admission(app.wsgi_app, socketio.server, most, is_playing)  # type: ignore[method-assign]


def emit(
    socketio: SocketIO, relay: "Relay | None", *event: object, to: str, callback: object = None
) -> None:
    """Only what is meant for another server's socket goes through the shared queue."""
    server = socketio.server
    try:
        eio_sid = server.manager.eio_sid_from_sid(to, "/")
    except KeyError:  # the server's first socket is connecting, or its last is leaving
        eio_sid = None
    if eio_sid and callback is None:
        server.eio.send(eio_sid, _Packet(EVENT, event).encode())  # `emit` would look through rooms
    elif relay is None or server.manager.is_connected(to, "/"):
        server.emit(*event, to=to, callback=callback, ignore_queue=True)
    else:
        relay.emit_later(partial(server.emit, *event, to=to, callback=callback))


def add_handlers(app: Flask, socketio: SocketIO, dispatch: Dispatch, relay: "Relay | None") -> None:
    """They run outside Flask's request context, which costs more than most events do."""
    server = socketio.server

    def caller_of(environ: WSGIEnvironment) -> _Caller:
        if "play.caller" not in environ:
            with app.request_context(environ):
                owners = current_owner(), free_play_owner()
            environ["play.caller"] = _Caller(owners, RateLimit(MESSAGES_PER_WINDOW))
        caller: _Caller = environ["play.caller"]
        return caller

    def handle(event: str, sid: str, *arguments: object) -> None:
        # Every event of one socket sees the environ of its opening request.
        if not (environ := server.get_environ(sid)):  # it has just closed
            return
        owners, rate_limit = caller_of(environ)
        with dispatch.refusing(sid, arguments):
            rate_limit.spend()
            message = parse(event, arguments)
            if relay and event == "join":
                relay.close(sid)
            if relay and relay.serves(sid):
                relay.forward(sid, owners, event, message)
                return
            try:
                dispatch.act(sid, owners, event, message)
            except Elsewhere as elsewhere:
                if relay is None:
                    raise
                relay.open(sid, elsewhere.server)
                relay.forward(sid, owners, event, message)

    def leave(sid: str, _reason: str) -> None:
        dispatch.leave(sid)
        if relay:
            relay.close(sid)

    for event in ("join", *GAME_EVENTS):
        server.on(event, partial(handle, event))
    server.on("*", lambda _event, sid, *_: handle("unknown", sid))
    server.on("disconnect", leave)
