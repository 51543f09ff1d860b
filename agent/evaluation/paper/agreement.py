"""Figure 4: how often executors would give the order that a demonstration gives."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agent.evaluation.obedience.trials import Trial, play, scripted
from game_server.live.protocols import Executor
from game_server.minirts.state import Records


def agreement(executors: Sequence[Executor], trials: Sequence[Trial]) -> NDArray[np.float64]:
    """[executor, trial]: the share of decisions with the demonstration's kind and unit type.

    The scripted executor plays the trials, so these are fresh synthetic demonstrations.
    """
    script = scripted([trial.meaning for trial in trials])
    agreed, decisions = np.zeros((len(executors), len(trials))), np.zeros(len(trials))

    def demonstrate(seen: Records, rows: list[int]) -> Records:
        shown = script(seen, rows)
        for number, executor in enumerate(executors):
            given = executor.decide(seen, [trials[row].text for row in rows])
            same = (given["kind"] == shown["kind"]) & (given["what"] == shown["what"])
            agreed[number, rows] += same
        decisions[rows] += 1
        return shown

    play(trials, demonstrate)
    return agreed / decisions
