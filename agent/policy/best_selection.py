"""The likeliest size of a `Selection`, filled with the highest-scoring units.

It is compiled because every live decision needs it, and torch would take three calls for each unit.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.policy import selection
from agent.policy.selection import SCORE_LIMIT, SIZE_SCORES
from game_server.compiler import Compiler
from game_server.minirts import rules
from game_server.minirts.rules import UNIT_CAP

compiled = Compiler(Path(__file__), Path(selection.__file__), Path(rules.__file__))

Floats = NDArray[np.float32]


@compiled
def best_selection(
    scores: Floats,
    able: NDArray[np.bool_],
    sizes: tuple[Floats, Floats, Floats],
    most: NDArray[np.int64],
) -> NDArray[np.bool_]:
    """`scores` has one for each true entry of `able`, row by row. `sizes` is a `SizeScores`."""
    plain, wanted, pulls = sizes
    selected = np.zeros(able.shape, np.bool_)
    units, bounded = np.zeros(able.shape[1], np.int64), np.zeros(able.shape[1], np.float64)
    taken = 0
    for row in range(len(able)):
        totals = np.zeros(able.shape[1] + 1, np.float64)  # the weight of all sets of each size
        totals[0], count = 1, 0
        for unit in range(able.shape[1]):
            if able[row, unit]:
                units[count] = unit
                bounded[count] = SCORE_LIMIT * np.tanh(np.float64(scores[taken]) / SCORE_LIMIT)
                weight = np.exp(bounded[count])
                count, taken = count + 1, taken + 1
                for size in range(count, 0, -1):
                    totals[size] += totals[size - 1] * weight

        best_size, best_logit = 1, -np.inf
        for size in range(1, min(most[row], count) + 1):
            logit = plain[row, min(size, SIZE_SCORES) - 1] + np.log(totals[size])
            for guess in range(wanted.shape[1]):
                logit -= pulls[row, guess] * abs(size - min(max(wanted[row, guess], 1), UNIT_CAP))
            if logit > best_logit:
                best_size, best_logit = size, logit

        for place in range(count):
            rank = 0
            for other in range(count):
                tied = bounded[other] == bounded[place]
                rank += other < place if tied else bounded[other] > bounded[place]
            selected[row, units[place]] = rank < best_size
    return selected
