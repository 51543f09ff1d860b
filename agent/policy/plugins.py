"""Executors that other packages supply through an entry point."""

import hashlib
import inspect
import logging
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

import numpy as np

from agent.policy.errors import ExecutorError
from game_server.live.listening import (
    MAX_DEADLINE_SECONDS,
    MAX_REPLY_LENGTH,
    plain_text,
)
from game_server.live.protocols import Answer, Executor, Listener
from game_server.minirts.game import MiniRTS
from game_server.minirts.orders import ORDER, new_orders
from game_server.minirts.state import Records, join

log = logging.getLogger(__name__)


def open_plugin(entry: EntryPoint) -> "Plugin":
    """Make the executor and try it once, which also spares a player its slow start."""
    try:
        executor = entry.load()()
        # A class with `decide` may have a `start` of its own, which means something else.
        stateful = hasattr(executor, "start") and not hasattr(executor, "decide")
        plugin = (StatefulPlugin if stateful else Plugin)(entry, executor)
        plugin.try_out()
    except ExecutorError:
        raise
    except (Exception, SystemExit) as error:
        raise _fault(entry, _explain(error)) from error
    return plugin


class Plugin:
    """Holds a plug-in to the protocol, since compiled code must never be given a stray array."""

    free_play = True

    def __init__(self, entry: EntryPoint, executor: Any) -> None:  # noqa: ANN401
        self._entry, self._executor = entry, executor
        self.sha256 = _fingerprint(entry, map(Path, getattr(executor, "files", ())))
        self.summary = inspect.cleandoc(type(executor).__doc__ or "").partition("\n")[0]

    def try_out(self) -> None:
        if not callable(getattr(self._executor, "decide", None)):
            raise _fault(self._entry, "it has no method `decide` or `start`")
        game = MiniRTS(0)
        alone = game.observe()
        game.set_command(True)
        try:
            self.decide(join([alone, game.observe()]), [None, "mine"])
        except OSError as error:  # an outage must not keep a server with its study from starting
            log.warning("%s", _fault(self._entry, f"its trial failed: {_explain(error)}"))

    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        # It gets copies, so that what it changes or keeps cannot reach a game or a measurement.
        orders = self._executor.decide(join([observations]), list(commands))
        return _checked(self._entry, orders, len(observations))


class StatefulPlugin(Plugin):
    """A plug-in whose `start` makes an object for each game."""

    def __init__(self, entry: EntryPoint, executor: Any) -> None:  # noqa: ANN401
        super().__init__(entry, executor)
        self.deadline_seconds: float = getattr(executor, "deadline_seconds", 10.0)
        self.replies = bool(getattr(executor, "replies", False))
        self.free_play = bool(getattr(executor, "free_play", False))

    def try_out(self) -> None:
        """No game is started: it may depend on a service, and a server must start without."""
        seconds = self.deadline_seconds
        if not isinstance(seconds, int | float) or not 0 < seconds <= MAX_DEADLINE_SECONDS:
            limits = f"above 0 and at most {MAX_DEADLINE_SECONDS}"
            raise _fault(self._entry, f"`deadline_seconds` must be a number {limits}")

    def start(self, game_id: str) -> tuple[Listener, Executor]:
        game = _PluginGame(self._entry, partial(self._executor.start, game_id))
        return game, game

    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        raise _fault(self._entry, "it keeps state, so its games must be started")


class _PluginGame:
    """Makes the plug-in's calls for one game one at a time, the first of them being `start`."""

    def __init__(self, entry: EntryPoint, start: Callable[[], Any]) -> None:
        self._entry, self._start = entry, start
        self._game: Any = None
        self._over = False
        self._turn = threading.Lock()

    def hear(self, observation: Records, command: str, number: int) -> Answer:
        with self._started() as game:
            say = game.hear(join([observation])[0], command) if hasattr(game, "hear") else None
        if not isinstance(say, str | None):
            raise _fault(self._entry, f"`hear` must return text or None, not {type(say)}")
        return Answer(command, plain_text(say or "", MAX_REPLY_LENGTH))

    def decide(self, observations: Records, commands: Sequence[str | None]) -> Records:
        with self._started() as game:
            # After a late answer, two of its decisions can be waiting.
            seen = join([observations])
            orders = [game.decide(*each) for each in zip(seen, commands, strict=True)]
        filled = [new_orders(1) if order is None else np.atleast_1d(order) for order in orders]
        return join([_checked(self._entry, order, 1) for order in filled])

    def end(self, outcome: str | None) -> None:
        with self._turn:
            self._over = True
            if hasattr(self._game, "end"):
                self._game.end(outcome)

    @contextmanager
    def _started(self) -> Iterator[Any]:
        with self._turn:
            if self._over:
                raise _fault(self._entry, "the game is over")
            try:
                if self._game is None:
                    self._game = self._start()
                yield self._game
            except Exception as error:
                raise _fault(self._entry, _explain(error)) from error


def _checked(entry: EntryPoint, orders: object, games: int) -> Records:
    if not isinstance(orders, np.ndarray) or orders.dtype != ORDER:
        got = f"an array of {orders.dtype}" if isinstance(orders, np.ndarray) else type(orders)
        raise _fault(entry, f"`decide` must return an array made by `new_orders`, not {got}")
    if orders.shape != (games,):
        raise _fault(entry, f"`decide` returned orders of shape {orders.shape} for {games} games")
    return orders.copy()


def _fault(entry: EntryPoint, cause: str) -> ExecutorError:
    package = f" from {entry.dist.name} {entry.dist.version}" if entry.dist else ""
    return ExecutorError(f"executor {entry.name} ({entry.value}{package}): {cause}")


def _fingerprint(entry: EntryPoint, declared: Iterable[Path]) -> str:
    """Covers the class's name, the source of its top-level package and the files that it lists."""
    package = sys.modules[entry.module.partition(".")[0]]
    folders = map(Path, getattr(package, "__path__", ()))
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    digest = hashlib.sha256(entry.value.encode())
    for path in (*(sources or [Path(inspect.getfile(package))]), *declared):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _explain(error: BaseException) -> str:
    """The error in one line, with the last place that it passed in someone else's code."""
    places = [
        f" ({frame.filename}, line {frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__ and "importlib" not in frame.filename
    ]
    return f"{type(error).__name__}: {error}{places[-1] if places else ''}"
