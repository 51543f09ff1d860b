"""Tests on one value a participant: a mean against zero, or one group's mean against another's."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import stats
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from webapp.analysis.findings import ALPHA, Finding, Method, Withheld
from webapp.analysis.tally import Floats, rounded


def difference_test(groups: Sequence[Floats], margin: float | None) -> Finding | Withheld:
    """One group holds each participant's own difference. A margin makes it a test of equivalence.

    The interval is 95%, or for equivalence the 90% that two one-sided tests at 5% imply.
    """
    groups = [rounded(group) for group in groups]
    paired, people = len(groups) == 1, sum(map(len, groups))
    difference = float(groups[0].mean() - (0 if paired else groups[1].mean()))
    exact = None if margin else exact_test(groups)
    if not any(np.ptp(group) for group in groups):
        if exact:
            return Finding(people, *exact, difference=difference)
        return Withheld("Participants' values do not vary, so their error cannot be estimated.")
    statistic, p, degrees = map(float, t_test(groups, margin))
    alpha = 2 * ALPHA if margin else ALPHA
    if paired:
        low, high = DescrStatsW(groups[0]).tconfint_mean(alpha)
    else:
        low, high = CompareMeans.from_data(*groups).tconfint_diff(alpha, usevar="unequal")
    effect = difference / pooled_deviation(groups)
    if not paired:
        effect *= 1 - 3 / (4 * people - 9)  # Hedges's correction
    method, p = exact or (Method.PAIRED_T if paired else Method.WELCH_T, p)
    return Finding(
        people,
        method,
        p,
        statistic=None if exact else statistic,
        degrees=() if exact else (degrees,),
        effect=effect,
        difference=difference,
        interval=(float(low), float(high)),
    )


def t_test(groups: Sequence[Floats], margin: float | None) -> tuple[Floats, Floats, Floats]:
    """The statistic, p and degrees of freedom, of [participant] or of [participant, study].

    Of the two one-sided tests of equivalence, the weaker is given.
    """

    def against(value: float, alternative: str) -> tuple[Floats, Floats, Floats]:
        if len(groups) == 1:
            statistic, p, degrees = DescrStatsW(groups[0]).ttest_mean(value, alternative)
        else:
            pair = CompareMeans.from_data(*groups)
            statistic, p, degrees = pair.ttest_ind(alternative, usevar="unequal", value=value)
        return statistic, p, degrees

    if not margin:
        return against(0, "two-sided")
    above, above_p, degrees = against(-margin, "larger")
    below, below_p, _ = against(margin, "smaller")
    return np.where(above_p > below_p, above, below), np.maximum(above_p, below_p), degrees


def exact_test(groups: Sequence[Floats]) -> tuple[Method, float] | None:
    """For values of only two kinds, on which a t test finds too many effects in small samples."""
    if len(groups) == 1:
        untied = groups[0][groups[0] != 0]
        if len(np.unique(np.abs(untied))) != 1:
            return None
        return Method.SIGN, _sign_p(int((untied > 0).sum()), len(untied))
    values = np.unique(np.concatenate(groups))
    if len(values) != 2:
        return None
    table = tuple(tuple(int((group == value).sum()) for value in values) for group in groups)
    return Method.FISHER, _fisher_p(table)


def pooled_deviation(groups: Sequence[Floats]) -> float:
    squares = sum(group.var() * group.size for group in groups)
    return float(np.sqrt(squares / sum(group.size - 1 for group in groups)))


@lru_cache(maxsize=4096)
def _sign_p(above: int, untied: int) -> float:
    return min(1.0, float(2 * stats.binom.cdf(min(above, untied - above), untied, 0.5)))


@lru_cache(maxsize=4096)
def _fisher_p(table: tuple[tuple[int, ...], ...]) -> float:
    return float(stats.fisher_exact(table).pvalue)
