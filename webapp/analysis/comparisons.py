"""Repeated-measures tests. Each takes one value a participant and column, with NaN for none."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import stats

from webapp.analysis.findings import (
    MIN_PARTICIPANTS,
    Comparison,
    FirstMet,
    Pair,
    Withheld,
    too_few,
)
from webapp.analysis.significance import (
    centred_ranks,
    friedman_p,
    friedman_statistic,
    signed_rank_test,
)
from webapp.analysis.tally import Floats, rounded


def complete_rows(values: Floats) -> Floats:
    rows: Floats = values[~np.isnan(values).any(axis=1)]
    return rows


def compare(values: Floats, names: Sequence[str]) -> Comparison | Withheld:
    """Friedman's test with Kendall's W, and Holm-corrected tests of every pair."""
    values = complete_rows(values)
    people, columns = values.shape
    if people < MIN_PARTICIPANTS:
        return too_few(people)
    ranks = centred_ranks(rounded(values))
    if not ranks.any():
        return Withheld("Every participant's values are all tied, so there is nothing to test.")
    chi_square = float(friedman_statistic(ranks))
    p, method = friedman_p(ranks)
    return Comparison(
        participants=people,
        chi_square=chi_square,
        degrees=columns - 1,
        p=p,
        method=method,
        kendalls_w=chi_square / (people * (columns - 1)),
        pairs=_pairs(values, names),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, which SciPy lacks."""
    order = np.argsort(p_values)
    stepped = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(stepped))
    return [float(p) for p in adjusted]


def _pairs(values: Floats, names: Sequence[str]) -> tuple[Pair, ...]:
    differences = {
        (names[a], names[b]): values[:, a] - values[:, b]
        for a, b in combinations(range(len(names)), 2)
    }
    tidy = {pair: rounded(gaps) for pair, gaps in differences.items()}
    tests = {pair: signed_rank_test(gaps) for pair, gaps in tidy.items() if gaps.any()}
    # A pair that always ties stays in the family, with p = 1.
    adjusted = holm([tests[pair][1] if pair in tests else 1.0 for pair in differences])
    return tuple(
        Pair(pair[0], pair[1], float(gaps.mean()), *tests[pair], holm_p)
        if pair in tests
        else Pair(*pair, 0.0, None, None, None, None)
        for (pair, gaps), holm_p in zip(differences.items(), adjusted, strict=True)
    )


def first_met(ranks_by_position: Floats) -> FirstMet | Withheld:
    """Balanced orders put each executor first equally often, so chance is one in k."""
    ranks = complete_rows(ranks_by_position)
    people, executors = ranks.shape
    if people < MIN_PARTICIPANTS:
        return too_few(people)
    ranked_first = int((ranks[:, 0] == 1).sum())
    p = stats.binomtest(ranked_first, people, 1 / executors).pvalue
    return FirstMet(ranked_first, people, 1 / executors, float(p))
