"""A process of their own for the networks.

Torch gives up Python's lock at each of a decision's hundreds of operations. Among a full server's
threads, winning it back each time makes a decision of 5 ms take a second.
"""

import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import numpy as np

from game_server.live.protocols import Executor
from game_server.minirts.observation import OBSERVATION
from game_server.minirts.orders import ORDER
from game_server.minirts.state import Records
from webapp.core.cpu_affinity import move_to_spare_cores

log = logging.getLogger(__name__)

Loader = Callable[[str], Executor]
Commands = Sequence[str | None]


class NetworkProcess:
    """With no child process, it decides in this one."""

    def __init__(self, load: Loader) -> None:
        self._load = load
        self._turn = threading.Lock()
        self._child: Connection | None = None

    def start(self) -> None:
        """Call it before any thread starts, since it forks."""
        if sys.platform == "linux":  # elsewhere, torch is not safe to use after a fork
            self._child, theirs = Pipe()
            self._pid = os.fork()
            if not self._pid:
                _serve(theirs, self._load)
            theirs.close()

    def decide(self, name: str, observations: Records, commands: Commands) -> Records:
        with self._turn:
            if child := self._child:
                try:
                    child.send_bytes(json.dumps([name, commands]).encode())
                    child.send_bytes(observations.tobytes())
                    if answer := child.recv_bytes():
                        return np.frombuffer(bytearray(answer), ORDER)
                except (OSError, EOFError):
                    log.error("The networks' process is gone, so decisions will be slower")
                    self._child = None
        return self._load(name).decide(observations, commands)

    def stop(self) -> None:
        with self._turn:
            if self._child:
                self._child.close()
                os.waitpid(self._pid, 0)
                self._child = None


@dataclass(frozen=True)
class RemoteExecutor:
    networks: NetworkProcess
    name: str

    def decide(self, observations: Records, commands: Commands) -> Records:
        return self.networks.decide(self.name, observations, commands)


def _serve(parent: Connection, load: Loader) -> None:
    """Ends when the parent does, however that ends. It holds none of its sockets or locks."""
    try:
        os.closerange(3, parent.fileno())
        os.closerange(parent.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        move_to_spare_cores()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        while True:
            name, commands = json.loads(parent.recv_bytes())
            observations = np.frombuffer(bytearray(parent.recv_bytes()), OBSERVATION)
            try:
                answer = load(name).decide(observations, commands).tobytes()
            except Exception:
                answer = b""  # the parent tries for itself, and logs the cause
            parent.send_bytes(answer)
    finally:
        os._exit(0)
