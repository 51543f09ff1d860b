"""Adding live play to the app."""

import gc
from functools import partial

from flask import Flask

from webapp.play import pages, replay
from webapp.play.dispatch import Dispatch
from webapp.play.lobby import Lobby
from webapp.play.sockets import add_handlers, emit, open_socket


def init_play(app: Flask) -> Lobby:
    """Add the routes and the socket, and start the threads that run games."""
    settings = app.extensions["settings"]
    relay = None
    if settings.redis:
        from webapp.play.cluster.relay import Relay  # needs the `cluster` extra

        relay = Relay(settings.redis, settings.name)
    socketio = open_socket(app, settings, relay and relay.queue)
    lobby = Lobby(settings, app.extensions["database"], partial(emit, socketio))
    dispatch = Dispatch(lobby, partial(emit, socketio))
    add_handlers(socketio, dispatch, relay)
    if relay:
        lobby.resign_elsewhere = relay.resign
        relay.start(dispatch)
    app.register_blueprint(pages.blueprint)
    app.register_blueprint(replay.blueprint)
    # A full collection would otherwise walk all of torch and Numba while every game waits.
    gc.freeze()
    return lobby
