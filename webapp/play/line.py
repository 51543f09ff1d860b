"""A WebSocket's connection: sending that never waits, and a bound on what comes in."""

import socket
import threading
from contextlib import suppress

from isal import isal_zlib
from wsproto.connection import Connection, ConnectionType
from wsproto.events import Message, TextMessage
from wsproto.extensions import PerMessageDeflate
from wsproto.frame_protocol import RsvBits

MAX_MESSAGE_LENGTH = 1_000_000
MOST_INFLATION = 1032  # bytes from one deflated byte

_COMPRESSED = RsvBits(True, False, False)
_CLOSE = b"\x88"  # the first byte of a closing frame


class Line:
    """Stands in for the request's socket. `offers` is its Sec-WebSocket-Extensions header.

    Messages must all go through `send_text`, or else none, since they share one compressor.
    """

    def __init__(self, inner: socket.socket, offers: str) -> None:
        self._inner = inner
        self._incoming, self._outgoing = (
            Connection(ConnectionType.SERVER, [_Deflate(offers)]) for _ in range(2)
        )
        self._unmeasured = bytearray()
        self._length = 0  # of the incoming message so far
        self._lock = threading.Lock()  # never held while waiting for the client
        self._waiting_turn = threading.Lock()
        self._backlog: list[bytes] = []
        self._behind = True  # only `sendall` may write, as for the handshake
        self._shaken = self._closing = False

    def send_text(self, text: str) -> bool:
        """Never waits. Returns whether someone must now call `sendall` to send the rest."""
        with self._lock:
            if self._closing:
                return False
            data = self._outgoing.send(TextMessage(text))
            if self._behind:
                self._backlog.append(data)
                return False
            try:
                sent = self._inner.send(data, socket.MSG_DONTWAIT)
            except OSError:  # it is full, or else `sendall` will meet the fault too
                sent = 0
            if sent < len(data):
                self._behind = True
                self._backlog.append(data[sent:])
            return self._behind

    def sendall(self, data: bytes = b"") -> None:
        """Send the backlog and these bytes. The first call's are the handshake, and go ahead."""
        with self._waiting_turn:
            with self._lock:
                self._backlog.insert(len(self._backlog) if self._shaken else 0, data)
                self._shaken = self._behind = True
                self._closing |= data.startswith(_CLOSE)
            while unsent := self._take_backlog():
                self._inner.sendall(unsent)

    def recv(self, size: int) -> bytes:
        """Engine.IO measures a message only once it holds all of it, so this does on the way."""
        data = self._inner.recv(size)
        self._unmeasured += data
        most = self._length + MOST_INFLATION * len(self._unmeasured)
        if most > MAX_MESSAGE_LENGTH and not self._measure():
            return b""  # as if the client had gone
        return data

    def hang_up(self) -> None:
        with suppress(OSError):
            self._inner.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._lock:  # or a send could reach whichever connection next gets this file number
            self._inner.close()

    def _take_backlog(self) -> bytes:
        with self._lock:
            unsent, self._backlog = b"".join(self._backlog), []
            self._behind = bool(unsent)
            return unsent

    def _measure(self) -> bool:
        """Whether every message so far is within the limit."""
        self._incoming.receive_data(bytes(self._unmeasured))
        self._unmeasured.clear()
        for event in self._incoming.events():
            if isinstance(event, Message):
                self._length += len(event.data)
                if self._length > MAX_MESSAGE_LENGTH:
                    return False
                if event.message_finished:
                    self._length = 0
        return True


class _Deflate(PerMessageDeflate):
    """Agrees to what the library's handshake does. ISA-L takes a fifth of zlib's time."""

    def __init__(self, offers: str) -> None:
        super().__init__()
        self._packer: isal_zlib.Compress | None = None
        for offer in offers.split(","):
            if offer.partition(";")[0].strip() == self.name:
                self.accept(offer)

    def frame_outbound(
        self, _proto: object, _opcode: object, _rsv: RsvBits, data: bytes, _fin: bool
    ) -> tuple[RsvBits, bytes]:
        """A line's frames are all whole text messages."""
        if self._packer is None or self.server_no_context_takeover:
            # The default memory level reserves 260 kB more, which frames are too short to use.
            self._packer = isal_zlib.compressobj(1, wbits=-self.server_max_window_bits, memLevel=1)
        packed = self._packer.compress(data) + self._packer.flush(isal_zlib.Z_SYNC_FLUSH)
        return _COMPRESSED, packed[:-4]  # RFC 7692 leaves out the flush's mark
