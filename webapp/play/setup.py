"""From a game's row to what its room needs. The one place where live play meets the games."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from agent.cerlla import executors as cerlla
from agent.demonstrations.human import HumanGame
from agent.demonstrations.practice import PracticePartner
from agent.language.vocabulary import recognises
from agent.policy.executor import NeuralExecutor
from game_server.babyai import game as babyai
from game_server.live import protocols
from game_server.minirts.game import MiniRTS
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import DECISION_TICKS, RULES_VERSION
from webapp.core.settings import Settings
from webapp.games.worlds import executor_names, load_executor
from webapp.play import tutorial
from webapp.play.executor_cache import ExecutorCache
from webapp.play.network_process import NetworkProcess, RemoteExecutor
from webapp.storage.models import Game
from webapp.storage.states import GameKind, World

TICKS_PER_SECOND = 50


@dataclass(frozen=True)
class Setup:
    game: protocols.Game
    executor: protocols.Executor | None  # None where the player gives the orders
    timing: protocols.Timing
    no_order: np.void
    recognises: Callable[[str], bool]
    provenance: dict[str, Any]  # columns of the game's row
    needs_command: Callable[[], bool] = field(default=lambda: False)


class Setups:
    """Loads each checkpoint once, so that all its games share a batch."""

    def __init__(self, settings: Settings) -> None:
        self._speed = settings.speed
        self._timing = protocols.Timing(
            ticks_per_second=TICKS_PER_SECOND * settings.speed,
            decision_ticks=DECISION_TICKS,
            hurry_ticks=DECISION_TICKS // 2,
            abandon_seconds=settings.abandon_seconds,
        )
        executors = ExecutorCache(load_executor)
        self._load = executors.current
        # A first call is slow, and would cost the first player a decision.
        seen, words = MiniRTS(0, opponent="idle").observe(), [tutorial.LESSONS[0].command]
        PracticePartner(tutorial.MEANINGS).decide(seen, words)
        for name in executor_names(World.MINIRTS):
            self._load(World.MINIRTS, name).decide(seen, words)
        self.networks = NetworkProcess(partial(executors.pinned, World.MINIRTS))
        self._remote = cache(partial(RemoteExecutor, self.networks))

    def prepare(self, row: Game) -> Setup:
        if row.world == World.BABYAI:
            return self._pick_up(row)
        no_order = new_orders(1)[0]
        provenance: dict[str, Any] = {"speed": self._speed, "rules_version": RULES_VERSION}
        if row.kind == GameKind.TUTORIAL:
            partner = PracticePartner(tutorial.MEANINGS)
            guided = tutorial.Tutorial(MiniRTS(row.seed, row.opponent, tutorial.TICK_LIMIT))
            return Setup(guided, partner, self._timing, no_order, partner.knows, provenance)
        if row.kind == GameKind.DEMONSTRATION:
            played = HumanGame(row.seed, row.opponent)
            return Setup(played, None, self._timing, no_order, recognises, provenance)
        executor = self._load(row.world, row.checkpoint or row.executor)
        provenance["checkpoint_sha256"] = executor.sha256
        # A plug-in might hang, so it stays here, on a thread of its own.
        remote = isinstance(executor, NeuralExecutor)
        key = f"{executor.sha256} {row.checkpoint or row.executor}"
        decider = self._remote(key) if remote else executor
        game = MiniRTS(row.seed, row.opponent)
        return Setup(game, decider, self._timing, no_order, recognises, provenance)

    def _pick_up(self, row: Game) -> Setup:
        executor = self._load(row.world, row.checkpoint or row.executor)
        game = babyai.PickUp(row.seed, targeted=row.kind != GameKind.FREE)
        ticks = babyai.DECISION_TICKS
        timing = replace(self._timing, decision_ticks=ticks, hurry_ticks=ticks)
        provenance = {
            "speed": self._speed,
            "rules_version": babyai.RULES_VERSION,
            "checkpoint_sha256": executor.sha256,
        }
        no_order = babyai.new_decisions(1)[0]
        return Setup(
            game, executor, timing, no_order, cerlla.recognises, provenance, game.needs_command
        )
