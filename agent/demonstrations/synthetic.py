"""Generates the synthetic demonstrations from a seed."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from agent.demonstrations.commander import ScriptedCommander, owned_types
from agent.demonstrations.dataset import FIRST_DECISIONS, KEPT_WAITS, LABEL
from agent.demonstrations.executor import demonstrate
from agent.demonstrations.habits import HABIT
from agent.demonstrations.latitude import Latitude
from agent.demonstrations.writer import Writer
from agent.language.grammar import phrase
from agent.language.meaning import Clause, Meaning, Verb, When
from agent.language.random_plans import random_meaning
from agent.policy.parts import to_clauses
from game_server.minirts.batch import Games, new_game
from game_server.minirts.orders import new_orders
from game_server.minirts.players import Player
from game_server.minirts.rules import (
    CHORES,
    DECISION_TICKS,
    MAX_DECISIONS,
    NOTHING,
    SOLDIERS,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records, Script, join

SEED_OFFSET = 2**40  # keeps training maps apart from any seed that a person would type
GAMES_AT_ONCE = 500
SCRIPTS = (Script.SIMPLE, Script.SIMPLE, Script.MEDIUM, Script.MEDIUM_TOWERS, Script.IDLE)
HESITATION = 0.04  # share of orders that come a decision late
BRANCHES = 3  # commands demonstrated from each branching state
PLAN_BRANCHES = 0.55  # share of those that are more than one plain clause
LONGEST_BRANCH = 70  # decisions
LULL = 14  # decisions without an order, after which a branch may be dropped


class Pair:
    """The scripted commander and executor, playing a batch of games."""

    def __init__(
        self, state: Records, numbers: NDArray[np.int64], rng: Random, latitude: Latitude
    ) -> None:
        self.games, self.rng, self.latitude = Games(state), rng, latitude
        self.habits = np.zeros(len(state), HABIT)
        unopposed = state["players"]["script"][:, 1] == Script.IDLE
        self.commanders = [ScriptedCommander(rng, lavish=lavish) for lavish in unopposed]
        self.plans = to_clauses([()] * len(state))
        self.patience = np.zeros(len(state), np.int64)
        self.labels = np.zeros(len(state), LABEL)
        self.labels["game"] = numbers

    def instruct(
        self, rows: Sequence[int], meanings: Sequence[Meaning], said: list[Meaning]
    ) -> None:
        """`said` grows by the meanings, and the labels point into it."""
        self.games.set_commands(np.isin(np.arange(len(self.games)), rows), True)
        self.plans[rows] = to_clauses(meanings)
        self.habits[rows] = self.latitude.draw(len(rows))
        self.labels["command"][rows] = np.arange(len(rows)) + len(said)
        said.extend(meanings)

    def listen(self, said: list[Meaning]) -> None:
        """Let each commander whose last command has run its course give another."""
        rows = np.flatnonzero((self.patience <= 0) & ~self.games.ended).tolist()
        if not rows:
            return
        observations = Games(self.games.state.take(rows)).observe()
        given = [self.commanders[row].speak(observations[i]) for i, row in enumerate(rows)]
        self.patience[rows] = [instruction.decisions for instruction in given]
        self.labels["planned"][rows] = [instruction.planned for instruction in given]
        self.instruct(rows, [instruction.meaning for instruction in given], said)

    def step(self) -> tuple[Records, Records]:
        """Play one decision. Returns the observations and labels worth keeping."""
        observations, labels = self.games.observe(), self.labels
        orders, opened = demonstrate(observations, self.plans, self.habits)
        thinned = (orders["kind"] == OrderKind.CONTINUE) & (opened == labels["open"])
        thinned &= observations["progress"]["decisions"] >= FIRST_DECISIONS
        labels["order"], labels["open"], labels["thinned"] = orders, opened, thinned
        late, kept = np.random.default_rng(self.rng.getrandbits(64)).random((2, len(orders)))
        keep = (~thinned | (kept < KEPT_WAITS)) & ~self.games.ended & (self.patience > 0)
        orders[late < HESITATION] = new_orders(1)
        self.games.give(orders)
        self.games.advance()
        self.patience -= 1
        return observations.compress(keep), labels.compress(keep)

    def branch(
        self, rows: NDArray[np.int64], said: list[Meaning]
    ) -> Iterator[tuple[Records, Records]]:
        """Demonstrate several arbitrary commands from each of these games' present states."""
        rows = rows.repeat(BRANCHES)
        fork = Pair(self.games.state.take(rows), self.labels["game"][rows], self.rng, self.latitude)
        meanings = [_arbitrary(seen, self.rng) for seen in fork.games.observe()]
        fork.instruct(range(len(rows)), meanings, said)
        fork.patience[:] = [_length(meaning, self.rng) for meaning in meanings]
        while len(fork.games):
            yield fork.step()
            state = fork.games.state
            lull = state["tick"] - state["parts"]["busy"][:, :CHORES].max(1)
            bored = (lull > LULL * DECISION_TICKS) & [self.rng.random() < 0.1 for _ in lull]
            going = (fork.patience > 0) & ~fork.games.ended & ~bored
            if not going.all():
                fork.games, fork.plans = Games(state.compress(going)), fork.plans[going]
                fork.patience, fork.labels = fork.patience[going], fork.labels.compress(going)
                fork.habits = fork.habits[going]


def _arbitrary(seen: Record, rng: Random) -> Meaning:
    """Calling something off needs it to be under way, which chance alone seldom arranges."""
    units = seen["units"][: seen["unit_count"]]
    building = units["making"][(units["order"] == OrderKind.BUILD) & (units["making"] != NOTHING)]
    if len(building) and rng.random() < 0.04:
        return (rng.choice((Clause(Verb.NO_MAKE, UnitType(building[0])), Clause(Verb.CANCEL))),)
    if OrderKind.MOVE in units["order"] and rng.random() < 0.04:
        return (Clause(rng.choice((Verb.CANCEL, Verb.NO_ATTACK))),)
    return random_meaning(rng, owned_types(seen), PLAN_BRANCHES)


def _length(meaning: Meaning, rng: Random) -> int:
    """Decisions to demonstrate: most are short, but a plan's later parts need time to start."""
    if any(clause.start.kind != When.NOW or clause.until.kind != When.NOW for clause in meaning):
        return rng.choice((25, 45, LONGEST_BRANCH))
    return min(rng.choices((2, 5, 12, 40), (5, 3, 2, 1.5))[0] * len(meaning), 40)


def pair_win_rate(opponent: Player, games: int, seed: int, latitude: str) -> float:
    state = join([new_game(seed + number, opponent) for number in range(games)])
    pair = Pair(state, np.arange(games), Random(seed), Latitude(latitude, seed))
    while not pair.games.ended.all():
        pair.listen([])
        pair.step()
    return float(pair.games.won.mean())


def generate(writer: Writer, games: int, seed: int, latitude: str) -> Iterator[int]:
    """Write the demonstrations, yielding each game's number once it is done."""
    rng, wording = Random(seed), Random(f"wording {seed}")
    habits = Latitude(latitude, seed)
    writer.details |= {"games": games, "seed": seed, "latitude": latitude}
    said: list[Meaning] = []
    for first in range(0, games, GAMES_AT_ONCE):
        numbers = np.arange(first, min(first + GAMES_AT_ONCE, games))
        players = [Player(rng.choice(SCRIPTS), rng.choice(SOLDIERS)) for _ in numbers]
        state = join([new_game(SEED_OFFSET + rng.getrandbits(40), p) for p in players])
        pair = Pair(state, numbers, rng, habits)
        for decision in range(MAX_DECISIONS):
            running = np.flatnonzero(~pair.games.ended)
            if not len(running):
                break
            # Every player types into the opening, so it branches most.
            chance = 1.0 if decision == 0 else 0.1 if decision < 12 else 0.06
            chance /= 1 + (decision // 120) * 1.5
            forks = running[[rng.random() < chance for _ in running]]
            batches = list(pair.branch(forks, said)) if len(forks) else []
            writer.add_states(state.take(running[[rng.random() < 0.02 for _ in running]]))
            pair.listen(said)
            for observations, labels in (*batches, pair.step()):
                writer.add(observations, labels)
        meanings = said[len(writer.texts) :]
        writer.add_plans([phrase(meaning, wording) for meaning in meanings], to_clauses(meanings))
        yield from numbers.tolist()
