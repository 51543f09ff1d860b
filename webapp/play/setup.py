"""From a game's row to what its room needs."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from agent.policy.executor import NeuralExecutor
from agent.policy.registry import LoadedExecutor
from game_server.live import protocols
from webapp.core.settings import Settings
from webapp.games.registry import GAME_SPECS, game_spec
from webapp.games.spec import Match
from webapp.play.executor_cache import ExecutorCache
from webapp.play.network_process import NetworkProcess, RemoteExecutor
from webapp.storage.models import Game
from webapp.storage.states import GameKind

TICKS_PER_SECOND = 50


@dataclass(frozen=True)
class Setup:
    match: Match
    executor: protocols.Executor | None  # None where the player gives the orders
    timing: protocols.Timing
    provenance: dict[str, Any]  # columns of the game's row


def load_executor(world: str, executor: str) -> LoadedExecutor:
    return game_spec(world).load_executor(executor)


class Setups:
    """Loads each checkpoint once, so that all its games share a batch."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        executors = self._executors = ExecutorCache(load_executor)
        for world, spec in GAME_SPECS.items():
            spec.warm_up(partial(executors.current, world))
        self.networks = NetworkProcess(lambda key: executors.pinned(*key.split(" ", 1)))
        self._remote = cache(partial(RemoteExecutor, self.networks))

    def prepare(self, row: Game, study_hashes: Collection[str] = ()) -> Setup:
        """`study_hashes` are those of the checkpoints that the row's study opened with."""
        spec, speed = game_spec(row.world), self._settings.speed
        provenance: dict[str, Any] = {"speed": speed}
        if row.kind in (GameKind.TUTORIAL, GameKind.DEMONSTRATION):
            match = spec.new_match(row)
            executor = match.partner
        else:
            name = row.checkpoint or row.executor
            loaded = self._executors.current(row.world, name)
            provenance["checkpoint_sha256"] = loaded.sha256
            copies = (self._settings.checkpoints / f"{h}.safetensors" for h in sorted(study_hashes))
            peers = (self._executors.current(row.world, str(copy)) for copy in copies)
            match, executor = spec.match_for(row, loaded, peers)
            # A plug-in might hang, so it stays here, on a thread of its own.
            if isinstance(executor, NeuralExecutor):
                executor = self._remote(f"{row.world} {loaded.sha256} {name}")
        timing = protocols.Timing(
            ticks_per_second=TICKS_PER_SECOND * speed,
            decision_ticks=match.decision_ticks,
            hurry_ticks=match.hurry_ticks,
            abandon_seconds=self._settings.abandon_seconds,
        )
        return Setup(match, executor, timing, provenance | {"rules_version": match.rules_version})
