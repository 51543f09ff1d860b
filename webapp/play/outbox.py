"""Where Engine.IO puts a socket's outgoing packets.

It would wake a thread of the socket's own for each one. For a WebSocket the caller sends it here
instead, and that thread works only for a client that is slow to read.
"""

import sys
from contextlib import suppress
from contextvars import ContextVar
from queue import SimpleQueue

from engineio.packet import Packet

from webapp.play.line import Line

# Windows has no MSG_DONTWAIT, and macOS waits for a full connection in spite of it.
SENDS_DIRECTLY = sys.platform == "linux"

# That of the request which this thread serves.
current_line: ContextVar[Line | None] = ContextVar("line", default=None)


class _Unawaited:
    """Closing a socket does not wait for its packets."""

    def task_done(self) -> None:
        pass

    def join(self) -> None:
        pass


class _Queued(SimpleQueue[object], _Unawaited):
    """Far cheaper than a `Queue`."""


class _Direct(_Unawaited):
    def __init__(self, line: Line) -> None:
        self._line = line
        self._calls: SimpleQueue[bool] = SimpleQueue()  # True to send the backlog, False to end

    def put(self, packet: Packet | None) -> None:
        if packet is None:
            self._calls.put(False)
        elif self._line.send_text(packet.encode()):
            self._calls.put(True)

    def get(self, **_patience: object) -> None:
        """The socket's thread stays here, and then takes the None that ends it."""
        with suppress(OSError):
            while self._calls.get():
                self._line.sendall()


def new_outbox() -> _Queued | _Direct:
    """For Engine.IO's `create_queue`, which it calls as it serves a socket's opening request."""
    line = current_line.get()
    return _Direct(line) if line and SENDS_DIRECTLY else _Queued()
