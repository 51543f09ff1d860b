"""Playing a game through a server other than the one that runs it.

Sticky routing makes this rare, but a proxy moves players whenever a server goes or comes back.
The socket's server passes its messages to the game's on that one's Redis channel, and updates
return through Flask-SocketIO's queue. Redis keeps nothing and may lose anything: on any doubt the
player is told `unavailable`, joins again, and resends what was not acknowledged.
"""

import json
import logging
import threading
import time
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any, Protocol

import redis
from redis.backoff import ConstantBackoff, NoBackoff
from redis.retry import Retry
from socketio import RedisManager

from webapp.play.messages import OUT_OF_REACH, Message, Refused

log = logging.getLogger(__name__)

CHANNEL = "grounded-play"
REMIND_SECONDS = 2.0
FORGET_SECONDS = 10.0  # without a reminder, a relayed socket counts as gone
RETRY_SECONDS = 0.5
SETTLE_SECONDS = 2.0  # after an outage, for every listener to have subscribed again


def connect(url: str) -> redis.Redis:
    once = Retry(NoBackoff(), 0)
    return redis.Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2, retry=once)


class LocalGames(Protocol):
    """This server's games, as a socket on another server reaches them."""

    def serve(self, sid: str, owners: Sequence[str], event: str, fields: object) -> None: ...
    def refuse(self, sid: str, refusal: Refused) -> None: ...
    def leave(self, sid: str) -> None: ...
    def resign(self, game_id: str) -> None: ...


class Relay:
    def __init__(self, url: str, name: str) -> None:
        # Left to itself, the manager would wait up to a minute before it listened again.
        forever = Retry(ConstantBackoff(RETRY_SECONDS), -1)
        options = {"retry": forever, "socket_connect_timeout": 2, "socket_keepalive": True}
        self.queue = RedisManager(url, channel=CHANNEL, redis_options=options)
        self._emits: SimpleQueue[tuple[float, Callable[[], None]]] = SimpleQueue()
        self._redis, self._name = connect(url), name
        self._hosts: dict[str, str] = {}  # by the id of a socket here: its game's server
        self._guests: dict[str, float] = {}  # by the id of a socket elsewhere: when last heard of
        self._doubt_until = 0.0

    def start(self, games: LocalGames) -> None:
        self._games = games
        threading.Thread(target=self._listen, name="relay", daemon=True).start()
        threading.Thread(target=self._remind, name="relay reminder", daemon=True).start()
        threading.Thread(target=self._emit, name="relay sender", daemon=True).start()

    def emit_later(self, emit: Callable[[], None]) -> None:
        """On a thread of its own, so that a silent Redis holds up no player on this server."""
        self._emits.put((time.monotonic() + FORGET_SECONDS, emit))

    def serves(self, sid: str) -> bool:
        return sid in self._hosts

    def open(self, sid: str, host: str) -> None:
        self._hosts[sid] = host

    def forward(self, sid: str, owners: Sequence[str], event: str, message: Message) -> None:
        host = self._hosts.get(sid)
        fields = {"sid": sid, "owners": owners, "event": event, "message": message.model_dump()}
        if not (host and self._send(host, "event", **fields)):
            self._hosts.pop(sid, None)
            raise Refused("unavailable", OUT_OF_REACH)

    def close(self, sid: str) -> None:
        if host := self._hosts.pop(sid, None):
            self._send(host, "leave", sid=sid)

    def resign(self, game_id: str) -> None:
        self._send("", "resign", game=game_id)

    def _send(self, host: str, kind: str, **fields: object) -> bool:
        """Whether anyone heard. With no host, every server is told."""
        if time.monotonic() < self._doubt_until:
            return False
        try:
            text = json.dumps({"kind": kind, **fields})
            return bool(self._redis.publish(f"{CHANNEL}:{host}", text))
        except redis.RedisError:
            return False

    def _emit(self) -> None:
        while True:
            expires_at, emit = self._emits.get()
            try:
                if time.monotonic() < expires_at:  # after which its socket must join again anyway
                    emit()
            except Exception:
                log.exception("An update could not be relayed")

    def _remind(self) -> None:
        while True:
            time.sleep(REMIND_SECONDS)
            for sid, host in self._hosts.copy().items():
                if not self._send(host, "present", sid=sid) and self._hosts.pop(sid, ""):
                    self._turn_away(sid)

    def _listen(self) -> None:
        while True:
            try:
                with self._redis.pubsub(ignore_subscribe_messages=True) as channels:
                    channels.subscribe(f"{CHANNEL}:{self._name}", f"{CHANNEL}:")
                    while True:
                        if received := channels.get_message(timeout=1):
                            self._receive(received["data"])
                        self._forget_guests(time.monotonic() - FORGET_SECONDS)
            except redis.RedisError as error:
                if time.monotonic() > self._doubt_until:
                    log.error("Redis is out of reach, so relayed games are paused: %s", error)
                self._doubt_until = time.monotonic() + RETRY_SECONDS + SETTLE_SECONDS
                self._forget_guests(time.monotonic())
                time.sleep(RETRY_SECONDS)

    def _receive(self, data: bytes) -> None:
        try:
            self._act(json.loads(data))
        except Exception:
            log.exception("A relayed message failed")

    def _act(self, said: dict[str, Any]) -> None:
        if said["kind"] == "resign":
            self._games.resign(said["game"])
            return
        sid = said["sid"]
        if said["kind"] == "leave":
            self._guests.pop(sid, None)
            self._games.leave(sid)
        elif sid in self._guests or said.get("event") == "join":
            self._guests[sid] = time.monotonic()
            if said["kind"] == "event":
                self._games.serve(sid, said["owners"], said["event"], said["message"])
        else:  # this server has restarted, or gave the socket up
            self._turn_away(sid)

    def _forget_guests(self, before: float) -> None:
        for sid in [sid for sid, heard in self._guests.items() if heard <= before]:
            del self._guests[sid]
            self._games.leave(sid)

    def _turn_away(self, sid: str) -> None:
        self._games.refuse(sid, Refused("unavailable", OUT_OF_REACH))
