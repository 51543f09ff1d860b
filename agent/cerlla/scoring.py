"""Success on fresh episodes, and whether an expression means what its instruction does."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.cerlla.baseline import LanguageDQN
from agent.cerlla.composition import Skills
from agent.cerlla.examples import Examples
from agent.cerlla.expressions import Expression, parse
from agent.cerlla.proposers import Proposer
from agent.cerlla.worded_baseline import WordedDQN
from game_server.babyai.rooms import Policy, Rooms, deal, play, succeeded
from game_server.babyai.tasks import TASKS, WANTED

SOLVED = 0.92
CURVE_EPISODES = 25  # of each task, at each point of a learning curve
TASKS_AT_ONCE = 9

Rates = NDArray[np.float64]  # of success, for each task


class Evaluation(NamedTuple):
    """Fresh episodes of some tasks, dealt from a random stream that training never uses."""

    tasks: Sequence[int]
    episodes: int  # for each task
    seed: int
    play: Callable[[Rooms, Policy], Rooms] = play

    def of_expressions(self, skills: Skills, expressions: Sequence[Expression | None]) -> Rates:
        """A task with no expression fails every episode."""
        known = {t: e for t, e in zip(self.tasks, expressions, strict=True) if e is not None}
        rates = self._rates(list(known), lambda tasks: skills.policy([known[t] for t in tasks]))
        return np.array([rates.get(task, 0.0) for task in self.tasks])

    def of_oracle(self, skills: Skills) -> Rates:
        return self.of_expressions(skills, [skills.true_expression(TASKS[t]) for t in self.tasks])

    def of_baseline(self, network: LanguageDQN | WordedDQN) -> Rates:
        rates = self._rates(
            self.tasks, lambda tasks: network.follow([TASKS[t].instruction for t in tasks])
        )
        return np.array(list(rates.values()))

    def _rates(
        self, tasks: Sequence[int], policy_for: Callable[[list[int]], Policy]
    ) -> dict[int, float]:
        rates: dict[int, float] = {}
        for first in range(0, len(tasks), TASKS_AT_ONCE):
            some = tasks[first : first + TASKS_AT_ONCE]
            each = np.repeat(some, self.episodes)
            rooms = np.concatenate([self._rooms(task) for task in some])
            won = succeeded(self.play(rooms, policy_for(each.tolist())), WANTED[each])
            rates |= zip(some, won.reshape(len(some), -1).mean(axis=1).tolist(), strict=True)
        return rates

    def _rooms(self, task: int) -> Rooms:
        rng = np.random.default_rng([self.seed, 2, task])
        return deal(rng, WANTED[[task] * self.episodes])


def readings(
    proposer: Proposer, examples: Examples, tasks: Sequence[int]
) -> list[Expression | None]:
    """For each task its accepted expression, or else the first proposal, with no roll-out."""
    accepted = dict(examples.all)

    def read(instruction: str) -> Expression | None:
        if instruction in accepted:
            return accepted[instruction]
        return next(map(parse, proposer.propose(instruction, examples)), None)

    return [read(TASKS[task].instruction) for task in tasks]


def equivalent(
    skills: Skills, expressions: Sequence[Expression | None], tasks: Sequence[int]
) -> float:
    """The share that cover exactly the objects that their task wants."""
    pairs = zip(expressions, tasks, strict=True)
    same = [e is not None and (skills.covers(e) == WANTED[task]).all() for e, task in pairs]
    return float(np.mean(same))
