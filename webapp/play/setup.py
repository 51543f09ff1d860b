"""From a game's row to what its room needs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agent.policy.registry import LoadedExecutor, carrier_path, is_executor_file, is_plugin
from game_server.live import protocols
from webapp.core.executor_copies import copy_in
from webapp.core.settings import Settings
from webapp.games.registry import game_spec
from webapp.games.spec import GameSpec, Match
from webapp.play.calls import CallLog
from webapp.play.executor_cache import ExecutorCache
from webapp.play.slow_executors import start_stateful, without_notices
from webapp.storage.models import Game
from webapp.storage.states import GameKind

TICKS_PER_SECOND = 50
GRACE_SECONDS = 7.0  # for which a game waits for a late decision


@dataclass(frozen=True)
class Setup:
    match: Match
    executor: protocols.Executor | None  # None where the player gives the orders
    timing: protocols.Timing
    provenance: dict[str, Any]  # columns of the game's row
    listener: protocols.Listener | None = None


def load_executor(world: str, executor: str) -> LoadedExecutor:
    return game_spec(world).load_executor(executor)


class Setups:
    """Loads each checkpoint once, so that all its games share a batch."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._calls = CallLog(settings)
        self._executors = ExecutorCache(load_executor)

    def warm_up(self, spec: GameSpec) -> None:
        """Raises ExecutorError. What it has not loaded is loaded when a game needs it."""
        spec.warm_up(partial(self._executors.current, spec.name))

    def prepare(self, row: Game, study_hashes: Collection[str] = ()) -> Setup:
        """`study_hashes` are those of the checkpoints that the row's study opened with."""
        spec = game_spec(row.world)
        if row.kind in (GameKind.TUTORIAL, GameKind.DEMONSTRATION):
            match = spec.new_match(row)
            return Setup(match, match.partner, self._timing(row, match), self._provenance(match))
        name = row.checkpoint or row.executor
        loaded = self._executors.current(row.world, name)
        match, executor = spec.match_for(row, loaded, self._peers(row, study_hashes))
        timing, listener = self._timing(row, match), None
        if row.any_words or (isinstance(loaded, protocols.Stateful) and not row.participant_id):
            match = without_notices(match)
        if isinstance(loaded, protocols.Stateful):
            listener, executor, timing = start_stateful(loaded, row, match, timing, self._calls)
        if timing.patient:  # it has said how long it needs
            timing = replace(timing, grace_seconds=0.0)
        if is_plugin(name) and not row.participant_id:  # its author may want to see it play on
            timing = replace(timing, grace_seconds=0.0, max_missed=protocols.Timing.max_missed)
        provenance = self._provenance(match) | {"checkpoint_sha256": loaded.sha256}
        return Setup(match, executor, timing, provenance, listener)

    def _peers(self, row: Game, study_hashes: Collection[str]) -> Iterator[LoadedExecutor]:
        """The study's networks. A chat model counts as its carrier, and a plug-in has no copy."""
        for sha256 in sorted(study_hashes):
            copy = copy_in(self._settings.checkpoints, sha256)
            if copy.exists():
                weights = carrier_path(copy) if is_executor_file(copy) else copy
                yield self._executors.current(row.world, str(weights))

    def _timing(self, row: Game, match: Match) -> protocols.Timing:
        return protocols.Timing(
            ticks_per_second=TICKS_PER_SECOND * self._settings.speed,
            decision_ticks=match.decision_ticks,
            hurry_ticks=match.hurry_ticks,
            grace_seconds=GRACE_SECONDS,
            max_missed=1,  # a lost decision would be rated as disobedience
            abandon_seconds=self._settings.abandon_seconds,
            reaction_seconds=row.reaction_seconds or 0.0,
        )

    def _provenance(self, match: Match) -> dict[str, Any]:
        return {
            "server": self._settings.name,
            "speed": self._settings.speed,
            "rules_version": match.rules_version,
        }
