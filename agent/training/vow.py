"""VOW, for verified obedience and winning. It is this project's own method, not the paper's.

It is PPO under commands. Each decision is checked against what its command means, and the BC loss
holds the policy near the demonstrations.
"""

from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np
from numpy.typing import NDArray

from agent.commanders.base import Commander
from agent.commanders.novice import Novice
from agent.commanders.speakers import Speaker
from agent.demonstrations.commander import ScriptedCommander
from agent.language.meaning import Meaning
from agent.policy.contexts import are_commanded
from agent.policy.executor import NeuralExecutor
from agent.policy.parts import Vectors, to_clauses, to_vectors
from agent.training.joint import bc_loss
from agent.training.ppo import PPO, Floats
from agent.training.rollouts import RolloutCollector
from agent.training.verifier import disobeyed
from game_server.minirts.rules import TICKS_PER_SECOND
from game_server.minirts.state import Record, Records

PENALTY = 0.1  # for a decision that disobeys; a game's result is 1 or -1
# Shares of games. Those with no command teach it to play alone.
COMMANDERS = {"novice": 0.55, "demonstrations": 0.1, "none": 0.35}


class _Demonstrator:
    """The demonstrations' commander, whose whims cover the rarer commands."""

    def __init__(self, rng: Random) -> None:
        self._commander, self._speaks_at = ScriptedCommander(rng), 0

    def speak(self, second: int, seen: Record) -> Meaning | None:
        if second < self._speaks_at:
            return None
        instruction = self._commander.speak(seen)
        self._speaks_at = second + instruction.decisions
        return instruction.meaning


_SPEAKERS: dict[str, Callable[[Random], Speaker]] = {
    "novice": Novice,
    "demonstrations": _Demonstrator,
}


class VerifiedGames(RolloutCollector):
    """The policy gets each command's true meaning, so no misreading is held against it."""

    def __init__(self, executor: NeuralExecutor, size: int, mid_game_states: Records) -> None:
        super().__init__(executor, size, mid_game_states)
        self.faults: list[NDArray[np.bool_]] = []  # for each decision since they were cleared
        self._speakers: list[Speaker | None] = [None] * size
        self._plans = to_clauses([()] * size)
        self._vectors = to_vectors(self._plans)

    def _listen(self, commander: Commander | None) -> Vectors:
        said = {}
        for row, (speaker, seen) in enumerate(
            zip(self._speakers, self.games.observe(), strict=True)
        ):
            if speaker and (meaning := speaker.speak(int(seen["tick"]) // TICKS_PER_SECOND, seen)):
                said[row] = meaning
        if rows := list(said):
            self._plans[rows] = plans = to_clauses(list(said.values()))
            self._vectors[rows] = to_vectors(plans)
            self.games.set_commands(np.isin(np.arange(len(self.games)), rows), True)
        return self._vectors

    def _give(self, seen: Records, orders: Records) -> None:
        self.faults.append(disobeyed(seen, self._plans, orders))
        super()._give(seen, orders)

    def _restart(self, rows: NDArray[np.int64], rng: np.random.Generator) -> None:
        super()._restart(rows, rng)
        self._vectors[rows] = 0
        for row in rows:
            name = rng.choice(list(COMMANDERS), p=list(COMMANDERS.values()))
            speaker = _SPEAKERS.get(name)
            self._speakers[row] = speaker(Random(int(rng.integers(2**63)))) if speaker else None


def obedience_reward(faults: NDArray[np.bool_], commanded: NDArray[np.bool_]) -> Floats:
    """Centred, or the policy would be paid for ending games early."""
    mean = faults[commanded].mean() if commanded.any() else 0.0
    return np.asarray(PENALTY * commanded * (mean - faults), np.float32)


def train_vow(ppo: PPO, games: VerifiedGames, decisions: int, beta: float) -> None:
    for rng in ppo.iterations(decisions):
        games.faults.clear()
        rollout, faults = ppo.play(rng), np.stack(games.faults)
        commanded = are_commanded(rollout.examples.contexts).reshape(faults.shape)
        ppo.metrics["disobeyed"] = float((faults & commanded).sum() / max(commanded.sum(), 1))
        ppo.improve(
            rollout, rng, partial(bc_loss, ppo, rng, beta), obedience_reward(faults, commanded)
        )
