"""Figure 4: how often executors would give the order that a demonstration gives."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agent.demonstrations.executor import carry_out
from agent.evaluation.obedience.checks import steps_allowed
from agent.evaluation.obedience.trace import follow
from agent.evaluation.obedience.trials import Trial
from agent.policy.parts import to_clauses
from game_server.live.protocols import Executor
from game_server.minirts.state import Records, join


def agreement(executors: Sequence[Executor], trials: Sequence[Trial]) -> NDArray[np.float64]:
    """[executor, trial]: the share of decisions with the demonstration's kind and unit type.

    The scripted executor plays the trials, so these are fresh synthetic demonstrations.
    """
    clauses = to_clauses([trial.meaning for trial in trials])
    agreed, decisions = np.zeros((len(executors), len(trials))), np.zeros(len(trials))

    def demonstrate(seen: Records, rows: list[int]) -> Records:
        shown = carry_out(seen, np.take(clauses, rows, axis=0))
        for number, executor in enumerate(executors):
            given = executor.decide(seen, [trials[row].text for row in rows])
            same = (given["kind"] == shown["kind"]) & (given["what"] == shown["what"])
            agreed[number, rows] += same
        decisions[rows] += 1
        return shown

    steps = [steps_allowed(trial.meaning) for trial in trials]
    follow(join([trial.state for trial in trials]), steps, demonstrate)
    return agreed / decisions
