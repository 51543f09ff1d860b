"""P-values of the rank tests: exact where that is quick, approximate only in large samples.

Ties carry no evidence, so each method is chosen by how many participants show a difference.
"""

from functools import lru_cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from webapp.analysis.findings import PERMUTATIONS, PValueMethod
from webapp.analysis.tally import Floats

Integers = NDArray[np.int64]
# Each participant's doubled, centred ranks in ascending order. They fix the null distribution.
_TiePatterns = tuple[tuple[int, ...], ...]

# Above these numbers of untied participants, the large-sample approximations hold their level.
LARGEST_PERMUTED_FRIEDMAN = 100
LARGEST_EXACT_WILCOXON = 300
_ENUMERATION_BUDGET = 300_000  # vectors of rank sums; about a tenth of a second


def centred_ranks(values: Floats) -> Integers:
    """Ranks along the last axis, doubled and centred so that ties stay whole numbers."""
    ranks: Integers = (2 * stats.rankdata(values, axis=-1) - values.shape[-1] - 1).astype(np.int64)
    return ranks


def friedman_statistic(ranks: Integers) -> Floats:
    """Tie-corrected chi-square of centred ranks [..., participant, column]; 0 if all tie."""
    between = (ranks.sum(axis=-2) ** 2).sum(axis=-1)
    total = (ranks**2).sum(axis=(-2, -1))
    statistic: Floats = (ranks.shape[-1] - 1) * between / np.maximum(total, 1)
    return statistic


def sign_test(ranks: Integers) -> Floats:
    """Exact two-sided p of centred ranks [..., participant, 2]."""
    above, below = (ranks[..., 0] > 0).sum(axis=-1), (ranks[..., 0] < 0).sum(axis=-1)
    p: Floats = np.minimum(1, 2 * stats.binom.cdf(np.minimum(above, below), above + below, 0.5))
    return p


def friedman_p(ranks: Integers) -> tuple[float, PValueMethod]:
    """Of centred ranks [participant, column], against shuffling within each participant."""
    ranks = ranks[ranks.any(axis=1)]
    people, columns = ranks.shape
    if columns == 2:
        return float(sign_test(ranks)), PValueMethod.EXACT
    if people > LARGEST_PERMUTED_FRIEDMAN:
        p = stats.chi2.sf(friedman_statistic(ranks), columns - 1)
        return float(p), PValueMethod.ASYMPTOTIC
    observed = (ranks.sum(axis=0) ** 2).sum()
    patterns = tuple(sorted(map(tuple, np.sort(ranks, axis=1).tolist())))
    if enumerated := _enumerated_null(patterns):
        squares, chances = enumerated
        return min(1.0, float(chances[squares >= observed].sum())), PValueMethod.EXACT
    # The observed arrangement counts as one more draw, which keeps the test's level.
    as_extreme = int((_sampled_null(patterns) >= observed).sum())
    return (as_extreme + 1) / (PERMUTATIONS + 1), PValueMethod.PERMUTATION


@lru_cache(maxsize=16)
def _enumerated_null(patterns: _TiePatterns) -> tuple[Integers, Floats] | None:
    """Every possible sum of squared rank sums with its chance, or None if there are too many."""
    columns = len(patterns[0])
    sums, chances = np.array(patterns[:1]), np.ones(1)
    budget = _ENUMERATION_BUDGET
    remaining = sum(len(_arrangements(pattern)) for pattern in patterns[1:])
    for pattern in patterns[1:]:
        if len(sums) * remaining > budget:  # the sums only grow in number, so give up early
            return None
        arrangements = _arrangements(pattern)
        remaining -= len(arrangements)
        budget -= len(sums) * len(arrangements)
        # The statistic ignores the order of the columns, so sorted vectors can be merged.
        reached = np.sort((sums[:, None] + arrangements).reshape(-1, columns), axis=1)
        order = np.lexsort(reached.T)
        reached = reached[order]
        starts = np.flatnonzero(np.r_[True, (reached[1:] != reached[:-1]).any(axis=1)])
        shares = np.repeat(chances / len(arrangements), len(arrangements))
        sums, chances = reached[starts], np.add.reduceat(shares[order], starts)
    return (sums**2).sum(axis=1), chances


@lru_cache(maxsize=256)
def _arrangements(pattern: tuple[int, ...]) -> NDArray[np.int8]:
    return np.array(sorted(set(permutations(pattern))), dtype=np.int8)


@lru_cache(maxsize=16)
def _sampled_null(patterns: _TiePatterns) -> Integers:
    rng = np.random.default_rng(0)
    sums = np.zeros((PERMUTATIONS, len(patterns[0])), dtype=np.int16)
    for pattern in patterns:
        arrangements = _arrangements(pattern)
        sums += arrangements.take(rng.integers(len(arrangements), size=PERMUTATIONS), axis=0)
    squares: Integers = (sums.astype(np.int64) ** 2).sum(axis=1)
    return squares


def signed_rank_test(differences: Floats) -> tuple[float, float, PValueMethod]:
    """Wilcoxon's statistic and two-sided p. Zeros are dropped, and ties share their ranks."""
    differences = differences[differences != 0]
    if len(differences) > LARGEST_EXACT_WILCOXON:
        result = stats.wilcoxon(differences, method="asymptotic")
        return float(result.statistic), float(result.pvalue), PValueMethod.ASYMPTOTIC
    # SciPy's exact method does not allow for ties, so count the patterns of signs here.
    doubled = (2 * stats.rankdata(np.abs(differences))).astype(np.int64)
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    ways = np.zeros(smaller + 1)  # to reach each doubled rank sum
    ways[0] = 1
    for rank in doubled:
        ways[rank:] += ways[:-rank].copy()
    p = 2 * ways.sum() / 2.0 ** len(doubled)
    return float(smaller / 2), min(1.0, float(p)), PValueMethod.EXACT
