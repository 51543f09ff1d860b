"""A player without a browser, for bots, benchmarks and tests.

It has no thread: it reads the socket only inside its own methods. The server pauses the game of
a player who stops reading, so pass time with `wait`, not with `time.sleep`.
The packets are python-socketio's. Its `Client` would handle each on a new thread, in any order.
"""

import json
import re
import secrets
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Self, TypeVar

import requests
import websocket
from engineio import packet as envelope
from pydantic_core import from_json
from socketio import packet

T = TypeVar("T")
Entry = dict[str, Any]


class PlayError(Exception):
    """A refusal, with the server's `code`, or else "timeout" or "disconnected"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class _Received(packet.Packet):  # type: ignore[misc]
    json = SimpleNamespace(loads=from_json)  # a benchmark reads thousands a second


def new_session() -> requests.Session:
    """One player's cookies."""
    return requests.Session()


def start_free_game(
    base_url: str, session: requests.Session, path: str = "/play", **choices: str
) -> str:
    """Send the front page's form, with any of `executor`, `opponent` and `pace`. Returns the id."""
    home = session.get(base_url)
    home.raise_for_status()
    token = re.findall(r'name="csrf_token" value="([^"]+)"', home.text)[0]
    started = session.post(base_url + path, {"csrf_token": token, **choices}, allow_redirects=False)
    started.raise_for_status()
    return started.headers["Location"].rpartition("/")[2]


class GameClient:
    """One socket. `session` holds the cookie of the game's owner. Use it in a `with` block."""

    def __init__(
        self, base_url: str, session: requests.Session, game_id: str, timeout: float = 60.0
    ) -> None:
        self.game_id = game_id
        self.timeout = timeout
        self.entries: list[Entry] = []
        self.state: dict[str, Any] = {}  # the newest update
        self.refusals: list[Entry] = []
        self.replaced = False
        self.result: Entry | None = None
        self._saved: dict[str, Entry] = {}  # by client id
        self._connected = False
        try:
            self.socket = websocket.create_connection(
                f"ws{base_url.rstrip('/').removeprefix('http')}/socket.io/?EIO=4&transport=websocket",
                cookie="; ".join(f"{cookie.name}={cookie.value}" for cookie in session.cookies),
                timeout=timeout,
                skip_utf8_validation=True,  # decoding checks it, far faster
            )
        except (OSError, websocket.WebSocketException) as error:
            raise PlayError("disconnected", f"cannot connect to {base_url}: {error}") from error
        self._send(packet.Packet(packet.CONNECT))
        self.wait_until(lambda: self._connected)

    def __enter__(self) -> Self:
        try:
            return self.join()
        except PlayError:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def frame(self) -> dict[str, Any]:
        """The newest frame, or nothing while in the queue."""
        frame: dict[str, Any] = json.loads(self.state.get("frame") or "{}")
        return frame

    @property
    def tick(self) -> int:
        return int(self.frame.get("tick", 0))

    @property
    def holds(self) -> list[str]:
        """Why the game stands still."""
        return list(self.state.get("holds", []))

    def join(self) -> Self:
        """Join the game, waiting in the queue if the server is full."""
        self.request("join", {"game": self.game_id}, lambda: "frame" in self.state)
        return self

    def command(self, text: str | None, source: str = "typed") -> Entry:
        """Give a command, or with None hand over to autopilot. Returns its saved entry."""
        sent = secrets.token_hex(8)
        message = {"id": sent, "text": text, "source": source}
        self.request("command", message, lambda: sent in self._saved or self.result)
        if sent not in self._saved:
            raise PlayError("over", "This game is over.")
        return self._saved[sent]

    def vote(self, command: int, followed: bool | None) -> Entry:
        """Vote on the command with this number, or with None withdraw. Returns the saved entry."""
        sent = secrets.token_hex(8)
        message = {"id": sent, "command": command, "followed": followed}
        self.request("vote", message, lambda: sent in self._saved)
        return self._saved[sent]

    def resign(self) -> Entry:
        """Returns the saved result, which is the game's own if it ended first."""
        self.send("resign")
        return self.wait_until(lambda: self.result)

    def request(self, event: str, message: object, done: Callable[[], object]) -> None:
        """Send, and wait until `done()`. Raises if the server refuses first."""
        earlier = len(self.refusals)
        sent = message.get("id") if isinstance(message, dict) else None

        def refusal() -> Entry | None:
            return next((each for each in self.refusals[earlier:] if each["id"] == sent), None)

        self.send(event, message)
        self.wait_until(lambda: refusal() or done())
        if refused := refusal():
            raise PlayError(refused["code"], refused["message"])

    def send(self, event: str, *arguments: object) -> None:
        """Send any event without waiting."""
        self._send(packet.Packet(packet.EVENT, [event, *arguments]))

    def wait(self, seconds: float) -> None:
        """Follow the game for this long, or until it ends."""
        deadline = time.monotonic() + seconds
        while not self.result and (left := deadline - time.monotonic()) > 0:
            self.receive(left)

    def wait_until(self, condition: Callable[[], T | None]) -> T:
        """Follow the game until the condition has a true value, and return that."""
        deadline = time.monotonic() + self.timeout
        while not (value := condition()):
            if (left := deadline - time.monotonic()) <= 0:
                raise PlayError("timeout", f"no answer from the server in {self.timeout:g} s")
            self.receive(left)
        return value

    def receive(self, seconds: float) -> None:
        """Handle one message, if one comes in this time."""
        try:
            if seconds != self.socket.gettimeout():
                self.socket.settimeout(seconds)
            text = self.socket.recv()
        except websocket.WebSocketTimeoutException:
            return
        except (OSError, websocket.WebSocketException) as error:
            raise PlayError("disconnected", f"the connection was lost: {error}") from error
        received = envelope.Packet(encoded_packet=text) if text else envelope.Packet(envelope.CLOSE)
        if received.packet_type == envelope.CLOSE:
            raise PlayError("disconnected", "the server closed the connection")
        if received.packet_type == envelope.PING:
            self._write(envelope.Packet(envelope.PONG))
        elif received.packet_type == envelope.MESSAGE:
            self._handle(_Received(encoded_packet=received.data))

    def close(self) -> None:
        self.socket.close(timeout=0)
        self.socket.shutdown()  # type: ignore[no-untyped-call]

    def _send(self, message: packet.Packet) -> None:
        self._write(envelope.Packet(envelope.MESSAGE, message.encode()))

    def _write(self, sent: envelope.Packet) -> None:
        try:
            self.socket.settimeout(self.timeout)
            self.socket.send(sent.encode())
        except (OSError, websocket.WebSocketException) as error:
            raise PlayError("disconnected", f"the connection was lost: {error}") from error

    def _handle(self, received: packet.Packet) -> None:
        if received.packet_type == packet.CONNECT:
            self._connected = True
        if received.packet_type != packet.EVENT:
            return
        if received.id is not None:
            self._send(packet.Packet(packet.ACK, [], id=received.id))
        match received.data:
            case ["update", update]:
                self.state = update
                self.entries[update["first"] :] = update["entries"]
                for entry in update["entries"]:
                    if "id" in entry:
                        self._saved[entry["id"]] = entry
                    elif entry["kind"] == "result":
                        self.result = entry
            case ["refused", refusal]:
                self.refusals.append(refusal)
            case ["replaced"]:
                self.replaced = True
