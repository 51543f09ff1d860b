"""`grounded bench live`, with bots that compress their sockets as Chromium does.

Run `python -m tests.webapp.bench.bench_compressed GAMES SECONDS`.
"""

import sys
import zlib
from collections import Counter
from functools import partial
from unittest.mock import patch

import websocket

from webapp.bench.live import measure

OFFER = "Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits"
FLUSH_MARK = b"\x00\x00\xff\xff"

received = Counter()


class Compressing(websocket.WebSocket):
    def __init__(self, **options):
        super().__init__(**options)
        self.packer = zlib.compressobj(wbits=-15)
        self.unpacker = zlib.decompressobj(wbits=-15)

    def recv_frame(self):
        frame = super().recv_frame()
        received["bytes"] += len(frame.data)
        if frame.rsv1:
            frame.data = self.unpacker.decompress(frame.data + FLUSH_MARK)
        received["inflated bytes"] += len(frame.data)
        return frame

    def send_frame(self, frame):
        if frame.opcode == websocket.ABNF.OPCODE_TEXT:
            packed = self.packer.compress(frame.data) + self.packer.flush(zlib.Z_SYNC_FLUSH)
            frame.data, frame.rsv1 = packed.removesuffix(FLUSH_MARK), 1
        return super().send_frame(frame)


if __name__ == "__main__":
    connect = partial(websocket.create_connection, class_=Compressing, header=[OFFER])
    with (
        patch.object(websocket, "create_connection", connect),
        patch.object(websocket.ABNF, "validate", lambda *_: None),  # it refuses compressed frames
    ):
        print(measure(int(sys.argv[1]), int(sys.argv[2]), print), dict(received), sep="\n")
