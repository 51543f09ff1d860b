"""A bad network on loopback: a TCP proxy in front of a test's own server."""

import asyncio
import threading
from contextlib import suppress

# What a browser logs when the line fails under it.
ERRORS = [r"WebSocket connection to .* failed", r"Failed to load resource.*socket\.io"]


class Line:
    """`websockets` is "pass", "refuse" (with 403) or "ignore" (no answer ever comes).

    While `up` is false the game's sockets fail, and while `replies` is false nothing comes back on
    them. Pages still load, so that a test can reload one in the middle of an outage.
    """

    def __init__(self, server, delay=0.0, websockets="pass"):
        """`delay` is added to each round trip, in seconds."""
        self.delay, self.websockets = delay, websockets
        self.up = self.replies = True
        self._port, self._sockets = server.port, set()
        started = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._run(started)], daemon=True)
        self._thread.start()
        started.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()

    def drop(self):
        """Break every socket that is open."""
        for transport in list(self._sockets):
            self._loop.call_soon_threadsafe(transport.abort)

    def cut(self):
        self.up = False
        self.drop()

    def mend(self):
        self.up = self.replies = True

    async def _run(self, started):
        self._loop, self._stopped = asyncio.get_running_loop(), asyncio.Event()
        listener = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        started.set()
        await self._stopped.wait()
        listener.close()

    async def _serve(self, from_browser, to_browser):
        browser, request = to_browser.transport, b""

        def outward(data):
            nonlocal request
            if not data.startswith((b"GET /", b"POST /")):
                return data
            request = data.partition(b"\r\n")[0]
            (self._sockets.add if b"/socket.io/?" in request else self._sockets.discard)(browser)
            if browser in self._sockets and not self.up:
                raise ConnectionError
            if b"transport=websocket" not in request or self.websockets == "pass":
                return data
            if self.websockets == "refuse":
                to_browser.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            return b""

        def inward(data):
            is_news = browser in self._sockets and request.startswith(b"GET")
            return b"" if is_news and not self.replies else data

        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(
                self._carry(from_browser, to_server, outward),
                self._carry(from_server, to_browser, inward),
            )
        self._sockets.discard(browser)
        to_browser.close()

    async def _carry(self, reader, writer, screen):
        """What is on its way when the line breaks still arrives."""
        try:
            with suppress(OSError):
                while data := await reader.read(65536):
                    self._loop.call_later(self.delay / 2, _write, writer, screen(data))
            await asyncio.sleep(self.delay / 2 + 0.001)
        finally:
            writer.close()


def _write(writer, data):
    if not writer.is_closing():
        writer.write(data)
