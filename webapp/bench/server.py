"""A benchmark's own server, on loopback."""

import re
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from webapp.core.refusal import Refusal
from webapp.core.settings import Settings


class BenchServer:
    """`checkout` is the folder of another version, to run in place of this one."""

    def __init__(
        self, data: Path, capacity: int, speed: float = 1, checkout: Path | None = None
    ) -> None:
        self._command = [sys.executable, "-m", "webapp", "serve", "--data", str(data)]
        # Named, so that GROUNDED_DATABASE cannot lead the bots into a real study's database.
        self._command += ["--database", Settings(data=data).database_url]
        self._command += ["--capacity", str(capacity), "--speed", str(speed)]
        self._checkout = checkout
        self._port = 0

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        self._process.wait()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._port}"

    @property
    def web_process(self) -> psutil.Process:
        """On Windows it is the server's first process, and elsewhere that one's child."""
        first = psutil.Process(self._process.pid)
        return first if sys.platform == "win32" else next(iter(first.children()), first)

    def start(self) -> None:
        """A second start reuses the port."""
        command = [*self._command, "--port", str(self._port)]
        self._process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=self._checkout
        )
        lines = self._process.stdout or ()
        for line in lines:
            if listening := re.search(r"Listening +\S+:(\d+)", line):
                self._port = int(listening[1])
                threading.Thread(target=deque, args=(lines, 0), daemon=True).start()
                return
        self._process.wait()
        raise Refusal("the server did not start")

    def kill(self) -> None:
        """Every process at once, as a power cut would."""
        first = psutil.Process(self._process.pid)
        for process in (first, *first.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()
