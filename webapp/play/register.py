"""Adding live play to the app."""

import gc
from functools import partial

from flask import Flask

from webapp.play import pages, replay
from webapp.play.dispatch import Dispatch
from webapp.play.lobby import Lobby
from webapp.play.sockets import add_handlers, emit, limit_sockets, open_socket
from webapp.play.workers.pool import Check

# With Python's first, every batch of frames would set off a collection. A full one can take 0.3 s,
# but must come often: only it frees an ended game and its socket's compressor.
GC_THRESHOLDS = (7000, 4, 0)


def init_play(app: Flask, check: Check | None) -> Lobby:
    """Add the routes and the socket, and start the game workers. The first one runs `check`."""
    settings = app.extensions["settings"]
    relay = None
    if settings.redis:
        from webapp.play.cluster.relay import Relay  # needs the `cluster` extra

        relay = Relay(settings.redis, settings.name)
    socketio = open_socket(app, relay and relay.queue)
    send = partial(emit, socketio, relay)
    lobby = Lobby(settings, app.extensions["database"], send, check)
    dispatch = Dispatch(lobby, send)
    add_handlers(app, socketio, dispatch, relay)
    limit_sockets(app, socketio, settings, lobby, relay)
    if relay:
        lobby.resign_elsewhere = relay.resign
        relay.start(dispatch)
    app.register_blueprint(pages.blueprint)
    app.register_blueprint(replay.blueprint)
    # A full collection would otherwise walk every library while all sockets wait.
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
    return lobby
