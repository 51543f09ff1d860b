"""Generates the synthetic demonstrations from a seed."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from agent.demonstrations.commander import ScriptedCommander, owned_types
from agent.demonstrations.dataset import LABEL
from agent.demonstrations.executor import carry_out
from agent.demonstrations.groups import to_clauses
from agent.demonstrations.writer import Writer
from agent.language.grammar import phrase
from agent.language.meaning import Meaning
from agent.language.random_plans import random_meaning
from game_server.minirts.batch import Games, new_game
from game_server.minirts.orders import new_orders
from game_server.minirts.players import Player
from game_server.minirts.rules import MAX_DECISIONS, SOLDIERS, OrderKind
from game_server.minirts.state import Records, Script, join

SEED_OFFSET = 2**40  # keeps training maps apart from any seed that a person would type
GAMES_AT_ONCE = 500
SCRIPTS = (Script.SIMPLE, Script.SIMPLE, Script.MEDIUM, Script.MEDIUM_TOWERS, Script.IDLE)
HESITATION = 0.04  # share of orders that come a decision late
BRANCHES = 3  # commands demonstrated from each branching state
TWO_PART_BRANCHES = 0.5  # they are the hardest to learn, having the most combinations
FIRST_DECISIONS = 2  # always kept, as the counters do not yet give the command away
KEPT_WAITS = 0.25  # share kept of the later decisions that continue


class Pair:
    """The scripted commander and executor, playing a batch of games."""

    def __init__(self, state: Records, numbers: NDArray[np.int64], rng: Random) -> None:
        self.games, self.rng = Games(state), rng
        self.commanders = [ScriptedCommander(rng) for _ in state]
        self.clauses = to_clauses([()] * len(state))
        self.patience = np.zeros(len(state), np.int64)
        self.labels = np.zeros(len(state), LABEL)
        self.labels["game"] = numbers

    def instruct(self, rows: Sequence[int], meanings: Sequence[Meaning], texts: list[str]) -> None:
        self.games.set_commands(np.isin(np.arange(len(self.games)), rows), True)
        self.clauses[rows] = to_clauses(meanings)
        self.labels["command"][rows] = np.arange(len(rows)) + len(texts)
        texts.extend(phrase(meaning, self.rng) for meaning in meanings)

    def listen(self, texts: list[str]) -> None:
        """Let each commander whose last command has run its course give another."""
        rows = np.flatnonzero((self.patience <= 0) & ~self.games.ended).tolist()
        if not rows:
            return
        observations = Games(self.games.state.take(rows)).observe()
        said = [self.commanders[row].speak(observations[i]) for i, row in enumerate(rows)]
        self.patience[rows] = [instruction.decisions for instruction in said]
        self.labels["planned"][rows] = [instruction.planned for instruction in said]
        self.instruct(rows, [instruction.meaning for instruction in said], texts)

    def step(self) -> tuple[Records, Records]:
        """Play one decision. Returns the observations and labels worth keeping."""
        observations = self.games.observe()
        orders = self.labels["order"] = carry_out(observations, self.clauses)
        late, kept = np.random.default_rng(self.rng.getrandbits(64)).random((2, len(orders)))
        keep = (orders["kind"] != OrderKind.CONTINUE) | (kept < KEPT_WAITS)
        keep |= observations["progress"]["decisions"] < FIRST_DECISIONS
        keep &= ~self.games.ended & (self.patience > 0)
        orders[late < HESITATION] = new_orders(1)
        self.games.give(orders)
        self.games.advance()
        self.patience -= 1
        return observations.compress(keep), self.labels.compress(keep)

    def branch(
        self, rows: NDArray[np.int64], texts: list[str]
    ) -> Iterator[tuple[Records, Records]]:
        """Demonstrate several arbitrary commands from each of these games' present states."""
        rows = rows.repeat(BRANCHES)
        fork = Pair(self.games.state.take(rows), self.labels["game"][rows], self.rng)
        meanings = [
            random_meaning(self.rng, owned_types(seen), TWO_PART_BRANCHES)
            for seen in fork.games.observe()
        ]
        fork.instruct(range(len(rows)), meanings, texts)
        fork.patience[:] = self.rng.choices((2, 5, 12, 40), (4, 3, 2, 2), k=len(rows))
        fork.patience[:] *= [len(meaning) for meaning in meanings]
        fork.patience[:] = fork.patience.clip(max=40)
        while len(fork.games):
            yield fork.step()
            going = (fork.patience > 0) & ~fork.games.ended
            fork.games, fork.clauses = Games(fork.games.state.compress(going)), fork.clauses[going]
            fork.patience, fork.labels = fork.patience[going], fork.labels[going]


def pair_win_rate(opponent: Player, games: int, seed: int) -> float:
    state = join([new_game(seed + number, opponent) for number in range(games)])
    pair = Pair(state, np.arange(games), Random(seed))
    while not pair.games.ended.all():
        pair.listen([])
        pair.step()
    return float(pair.games.won.mean())


def generate(writer: Writer, games: int, seed: int) -> Iterator[int]:
    """Write the demonstrations, yielding each game's number once it is done."""
    rng = Random(seed)
    writer.details |= {"games": games, "seed": seed}
    for first in range(0, games, GAMES_AT_ONCE):
        numbers = np.arange(first, min(first + GAMES_AT_ONCE, games))
        players = [Player(rng.choice(SCRIPTS), rng.choice(SOLDIERS)) for _ in numbers]
        state = join([new_game(SEED_OFFSET + rng.getrandbits(40), p) for p in players])
        pair = Pair(state, numbers, rng)
        for decision in range(MAX_DECISIONS):
            running = np.flatnonzero(~pair.games.ended)
            if not len(running):
                break
            # Every player types into the opening, so it branches most.
            chance = 1.0 if decision == 0 else 0.2 if decision < 12 else 0.08
            chance /= 1 + (decision // 100) * 3
            forks = running[[rng.random() < chance for _ in running]]
            batches = list(pair.branch(forks, writer.texts)) if len(forks) else []
            writer.add_states(state.take(running[[rng.random() < 0.02 for _ in running]]))
            pair.listen(writer.texts)
            for observations, labels in (*batches, pair.step()):
                writer.add(observations, labels)
        yield from numbers.tolist()
