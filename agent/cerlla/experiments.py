"""Learning the parser from no examples, and testing it in Minigrid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from agent.cerlla.composition import Skills
from agent.cerlla.parsing import PARSER_STEPS, PASSES, ParserLearner
from agent.cerlla.proposers import Proposer
from agent.cerlla.scoring import CURVE_EPISODES, SOLVED, Evaluation, Rates, equivalent, readings
from agent.cerlla.values import WorldValues
from game_server.babyai.reference import play_in_minigrid
from game_server.babyai.tasks import EVERY_TASK, TASKS

CURVE_STEPS = 10_000  # between the points of a curve


@dataclass(frozen=True)
class Score:
    tasks: int
    tasks_solved: int
    success_rate: float
    equivalent: float | None  # share of tasks; the baseline has no expressions

    @classmethod
    def of(cls, rates: Rates, same: float | None = None) -> "Score":
        return cls(len(rates), int((rates >= SOLVED).sum()), float(rates.mean()), same)


@dataclass
class Curve:
    steps: list[int] = field(default_factory=list)
    rates: list[list[float]] = field(default_factory=list)  # [point][task]


class Experiment:
    """`seed` shuffles the symbols and deals every room."""

    def __init__(
        self, values: WorldValues, proposer: Proposer, training: Sequence[int], seed: int
    ) -> None:
        self.skills = Skills.shuffled(values, seed)
        self.learner = ParserLearner(self.skills, proposer, [TASKS[t] for t in training], seed)
        self._proposer, self._seed = proposer, seed

    def learn(self, after_visit: Callable[[], None], passes: int = PASSES) -> None:
        for _ in self.learner.visits(PARSER_STEPS, passes):
            after_visit()

    def learn_with_curve(self, reader: Proposer) -> Curve:
        """`reader` is a second proposer, so that looking does not disturb the first's draws."""
        curve, evaluation = Curve(), Evaluation(EVERY_TASK, CURVE_EPISODES, self._seed)

        def look(at_once: bool = False) -> None:
            if at_once or self.learner.env_steps >= curve.steps[-1] + CURVE_STEPS:
                read = readings(reader, self.learner.examples, EVERY_TASK)
                curve.steps.append(self.learner.env_steps)
                curve.rates.append(evaluation.of_expressions(self.skills, read).tolist())

        look(at_once=True)
        self.learn(after_visit=look)
        look(at_once=True)
        return curve

    def score(self, tasks: Sequence[int], episodes: int) -> Score:
        read = readings(self._proposer, self.learner.examples, tasks)
        rates = self.evaluation(tasks, episodes).of_expressions(self.skills, read)
        return Score.of(rates, equivalent(self.skills, read, tasks))

    def oracle(self, episodes: int) -> float:
        return float(np.mean(self.evaluation(EVERY_TASK, episodes).of_oracle(self.skills)))

    def evaluation(self, tasks: Sequence[int], episodes: int) -> Evaluation:
        return Evaluation(tasks, episodes, self._seed + 1, play_in_minigrid)
