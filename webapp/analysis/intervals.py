"""Means over participants, with 95% intervals that treat the participant as the unit."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from webapp.analysis.findings import (
    CONFIDENCE,
    MIN_PARTICIPANTS,
    RESAMPLES,
    Estimate,
    IntervalMethod,
)
from webapp.analysis.tally import Floats, Tally

_BATCH = 200  # resamples held in memory at once


def estimate(tally: Tally, *, share: bool = False) -> tuple[Estimate, ...]:
    """For each column, the mean of participants' own means. A `share` lies between 0 and 1."""
    columns = [means[~np.isnan(means)] for means in tally.means().T]
    methods = [_method(values, share) for values in columns]
    intervals: dict[int, tuple[float, float]] = {}
    resampled = defaultdict(list)  # columns of one length share their draws, for speed
    for column, (values, method) in enumerate(zip(columns, methods, strict=True)):
        if method == IntervalMethod.EXACT:
            exact = stats.binomtest(int(values.sum()), len(values)).proportion_ci(CONFIDENCE)
            intervals[column] = (float(exact.low), float(exact.high))
        elif method == IntervalMethod.BOOTSTRAP:
            resampled[len(values)].append(column)
    for people, group in resampled.items():
        bounds = bootstrap(np.column_stack([columns[c] for c in group]), _expanded_level(people))
        intervals.update(zip(group, map(tuple, bounds.tolist()), strict=True))
    return tuple(
        Estimate(
            value=float(values.mean()) if len(values) else None,
            interval=intervals.get(column),
            method=methods[column],
            participants=len(values),
            observations=int(tally.counts[:, column].sum()),
        )
        for column, values in enumerate(columns)
    )


def _method(values: Floats, share: bool) -> IntervalMethod | None:
    if len(values) < MIN_PARTICIPANTS:
        return None
    if share and ((values == 0) | (values == 1)).all():
        return IntervalMethod.EXACT
    # Resampling identical values would claim certainty.
    return IntervalMethod.BOOTSTRAP if np.ptp(values) > 1e-12 else None


def bootstrap(values: Floats, level: float) -> Floats:
    """Percentile bounds of the means of [participant, column], as [column, (low, high)]."""
    values = np.sort(values, axis=0)  # the same data in another order gives the same interval
    people = len(values)

    def means(drawn: NDArray[np.intp], axis: int) -> Floats:
        # Weighting rows by how often each was drawn is much faster than copying them.
        weights = np.array([np.bincount(row, minlength=people) for row in np.atleast_2d(drawn)])
        found: Floats = weights @ values / people
        return found.T if drawn.ndim > 1 else found[0]

    result = stats.bootstrap(
        (np.arange(people),),
        means,
        n_resamples=RESAMPLES,
        batch=_BATCH,
        confidence_level=level,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return np.column_stack(result.confidence_interval)


def _expanded_level(people: int) -> float:
    """Hesterberg's expanded percentiles: plain ones are too narrow in small samples."""
    t = stats.t.ppf((1 + CONFIDENCE) / 2, people - 1)
    return float(2 * stats.norm.cdf(t * np.sqrt(people / (people - 1))) - 1)
