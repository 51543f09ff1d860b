"""Plackett-Luce strengths: the chance, under that model, of each executor being ranked first."""

from collections.abc import Sequence

import choix
import numpy as np
from scipy import sparse, special, stats

from webapp.analysis.findings import (
    CONFIDENCE,
    MIN_PARTICIPANTS,
    Estimate,
    IntervalMethod,
    Measure,
    Withheld,
    too_few,
)
from webapp.analysis.tally import Floats

# A fit is too slow to repeat thousands of times, so the interval is a jackknife, which leaves
# out each of this many groups of participants in turn.
JACKKNIFE_GROUPS = 20

Ordering = Sequence[int]  # executors' indices, best first


def strengths(orderings: Sequence[Ordering], executors: int) -> Measure | Withheld:
    people = len(orderings)
    if people < MIN_PARTICIPANTS:
        return too_few(people)
    fitted = log_strengths(orderings, executors)
    if fitted is None:
        return Withheld(
            "Everyone ranks some executors above all the others, so strengths have no finite "
            "estimate."
        )
    intervals = _jackknife(orderings, fitted)
    estimates = tuple(
        Estimate(float(value), interval, interval and IntervalMethod.JACKKNIFE, people, people)
        for value, interval in zip(special.softmax(fitted), intervals, strict=True)
    )
    return Measure("strength", "Plackett\N{EN DASH}Luce strength", True, estimates)


def log_strengths(
    orderings: Sequence[Ordering], executors: int, start: Floats | None = None
) -> Floats | None:
    """The maximum-likelihood fit, which exists only if a chain of wins joins every two."""
    beats = np.zeros((executors, executors))
    for ordering in set(map(tuple, orderings)):
        beats[ordering[:-1], ordering[1:]] = 1
    if sparse.csgraph.connected_components(beats, connection="strong")[0] > 1:
        return None
    rankings = [tuple(ordering) for ordering in orderings]
    # For speed, a refit stops once its error is small next to the effect of leaving out a group.
    tolerance = 1e-6 if start is None else 1e-3 / len(rankings) ** 0.5 * executors
    return choix.ilsr_rankings(
        executors, rankings, initial_params=start, max_iter=10_000, tol=tolerance
    )


def _jackknife(orderings: Sequence[Ordering], fitted: Floats) -> list[tuple[float, float] | None]:
    groups = min(len(orderings), JACKKNIFE_GROUPS)
    ordered = sorted(map(tuple, orderings))
    group_of = np.random.default_rng(0).permutation(len(ordered)) % groups
    refits = []
    for left_out in range(groups):
        kept = [ordered[i] for i in np.flatnonzero(group_of != left_out)]
        refit = log_strengths(kept, len(fitted), fitted)
        if refit is None:
            return [None] * len(fitted)
        refits.append(_log_odds(refit))
    error = np.sqrt((groups - 1) * np.var(refits, axis=0))
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, groups - 1) * error
    low, high = special.expit([_log_odds(fitted) - margin, _log_odds(fitted) + margin])
    return list(zip(low.tolist(), high.tolist(), strict=True))


def _log_odds(fitted: Floats) -> Floats:
    odds: Floats = special.logit(special.softmax(fitted))
    return odds
