"""Games played against scripted opponents, for PPO to learn from."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from agent.commanders.base import Commander, instruct
from agent.demonstrations.synthetic import SEED_OFFSET
from agent.policy.actions import to_orders
from agent.policy.distribution import Decisions, Decoding, choose
from agent.policy.executor import NeuralExecutor
from agent.policy.gate import acting_rows
from agent.training.critic import describe, lead
from agent.training.demo_sampler import Examples
from game_server.minirts.batch import Games, new_game
from game_server.minirts.players import Player
from game_server.minirts.rules import SOLDIERS
from game_server.minirts.state import GAME, Records, Script, join, raw

MID_GAME_SHARE = 0.25  # of episodes, since players hand over in the middle of a game
# Shares of new games. Against Medium alone, nearly every game is soon won and teaches little.
OPPONENTS = {Script.MEDIUM: 0.5, Script.STRONG: 0.4, Script.MEDIUM_TOWERS: 0.1}


class Rollout(NamedTuple):
    """Arrays are (decisions, games), or that flattened for the first three."""

    examples: Examples
    log_probs: torch.Tensor
    action_log_probs: torch.Tensor
    states: NDArray[np.float32]  # the critic's view, with one more row for the state left behind
    leads: NDArray[np.float32]  # likewise
    ended: NDArray[np.bool_]
    won: NDArray[np.bool_]


CommanderFactory = Callable[[np.random.Generator], Commander]


class RolloutCollector:
    """A batch of games, each replaced as it ends. Without a new_commander they have no commands."""

    def __init__(
        self,
        executor: NeuralExecutor,
        size: int,
        mid_game_states: Records,
        new_commander: CommanderFactory | None = None,
    ) -> None:
        self.executor, self.network = executor, executor.network
        self.new_commander = new_commander
        self.games = Games(np.zeros(size, GAME))
        self.texts: list[str | None] = [None] * size
        against_medium = mid_game_states["players"]["script"][:, 1] == Script.MEDIUM
        self.mid_game_states = mid_game_states.compress(against_medium)
        self.from_start = np.zeros(size, bool)
        self.results: deque[bool] = deque(maxlen=500)  # of games played from the start
        self._started = False

    def play(self, decisions: int, rng: np.random.Generator) -> Rollout:
        games = self.games
        if not self._started:
            self._restart(np.arange(len(games)), rng)
            self._started = True
        commander = self.new_commander(rng) if self.new_commander else None
        played, log_probs, action_log_probs, ended, won = [], [], [], [], []
        states, leads = [describe(games.state)], [lead(games.state)]
        for _ in range(decisions):
            if commander:
                self.texts = list(instruct(games, commander, range(len(games)), self.texts))
            examples, made = self._decide()
            played.append(examples)
            log_probs.append(made.log_prob)
            action_log_probs.append(made.action_log_prob)
            games.advance()
            ended.append(games.ended)
            won.append(games.won)
            self.results.extend(won[-1][ended[-1] & self.from_start].tolist())
            self._restart(np.flatnonzero(ended[-1]), rng)
            states.append(describe(games.state))
            leads.append(lead(games.state))
        return Rollout(
            Examples(
                join([each.observations for each in played]),
                np.concatenate([each.contexts for each in played]),
                join([each.choices for each in played]),
            ),
            torch.cat(log_probs),
            torch.cat(action_log_probs),
            np.stack(states),
            np.stack(leads),
            np.stack(ended),
            np.stack(won),
        )

    @torch.no_grad()
    def _decide(self) -> tuple[Examples, Decisions]:
        """Give an order in each game. Of a command's open parts, the one that acts is learned."""
        seen, vectors = self.games.observe(), self.executor.reader.embed(self.texts)
        rows = self.executor.gate.open_parts(seen, vectors.numpy(force=True))
        made = choose(self.network, seen.take(rows.games), rows.contexts, Decoding.SAMPLE)
        acting = acting_rows(rows, made.choices)
        choices = made.choices.take(acting)
        self.games.give(to_orders(seen, choices, rows.parts[acting]))
        kept = Decisions(choices, *(values[acting] for values in made[1:]))
        return Examples(seen, rows.contexts[acting], choices), kept

    def _restart(self, rows: NDArray[np.int64], rng: np.random.Generator) -> None:
        for row in rows:
            self.from_start[row] = rng.random() >= MID_GAME_SHARE or not len(self.mid_game_states)
            if self.from_start[row]:
                state = new_game(SEED_OFFSET + int(rng.integers(2**40)), _opponent(rng))
            else:
                state = self.mid_game_states.take([rng.integers(len(self.mid_game_states))])
                Games(state).set_commands(True, False)
            raw(self.games.state)[row] = raw(state)[0]
            self.texts[row] = None


def _opponent(rng: np.random.Generator) -> Player:
    script = Script(rng.choice(list(OPPONENTS), p=list(OPPONENTS.values())))
    return Player(script) if script == Script.STRONG else Player(script, int(rng.choice(SOLDIERS)))
