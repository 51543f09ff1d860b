"""Models of each outcome, and how often the overall test of executors finds a planted effect."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from webapp.analysis.findings import ALPHA, MIN_PARTICIPANTS
from webapp.analysis.significance import (
    LARGEST_PERMUTED_FRIEDMAN,
    centred_ranks,
    friedman_statistic,
    sign_test,
)
from webapp.analysis.tally import Floats

SIMULATIONS = 500
# Larger studies are simulated at this size, which can only understate their power.
LARGEST_SIMULATED = 400
VOTES_PER_EXECUTOR = 10
_SHUFFLES = 10  # of each simulated study
EFFECT_SIZES = ("small", "medium", "large")


class Model(NamedTuple):
    # (generator, each cell's planted gain as [..., executor], games) -> participants' own means
    draw: Callable[[np.random.Generator, Floats, int], Floats]
    gains: tuple[float, ...]  # for each of EFFECT_SIZES
    describe: Callable[[float], str]


@dataclass(frozen=True)
class PowerEstimate:
    effect: str
    description: str
    power: float  # the share of simulated studies in which the test was significant


def _ranks(rng: np.random.Generator, gain: Floats, _games: int) -> Floats:
    # Sorting Gumbel utilities draws a Plackett-Luce ranking, and the test sorts them itself.
    return rng.gumbel(np.log((0.5 + gain) / (0.5 - gain)), size=gain.shape)


def _wins(rng: np.random.Generator, gain: Floats, games: int) -> Floats:
    skill = rng.uniform(0.3, 0.7, (*gain.shape[:-1], 1))
    return rng.binomial(games, skill + gain) / games


def _votes(rng: np.random.Generator, gain: Floats, _games: int) -> Floats:
    leniency = rng.uniform(0.45, 0.75, (*gain.shape[:-1], 1))
    taste = rng.uniform(-0.1, 0.1, gain.shape)
    return rng.binomial(VOTES_PER_EXECUTOR, leniency + taste + gain) / VOTES_PER_EXECUTOR


def _ratings(rng: np.random.Generator, gain: Floats, _games: int) -> Floats:
    leniency = rng.normal(3, 0.5, (*gain.shape[:-1], 1))
    return np.clip(np.round(rng.normal(leniency + gain, 0.8)), 1, 5)


def _scores(rng: np.random.Generator, gain: Floats, _games: int) -> Floats:
    """With a standard deviation of 1, and a correlation of 0.5 within a participant."""
    return rng.normal(rng.normal(0, 0.5**0.5, (*gain.shape[:-1], 1)) + gain, 0.5**0.5)


MODELS = {
    "rank": Model(
        _ranks,
        (0.1, 0.2, 0.3),
        lambda gain: f"One executor is ranked above any other by {0.5 + gain:.0%} of people",
    ),
    "win_rate": Model(
        _wins,
        (0.1, 0.2, 0.3),
        lambda gain: f"One executor wins {0.5 + gain:.0%} of games and the others 50%",
    ),
    "vote_share": Model(
        _votes,
        (0.05, 0.1, 0.15),
        lambda gain: (
            f"One executor is voted followed {0.6 + gain:.0%} of the time and the others 60%, "
            f"on {VOTES_PER_EXECUTOR} votes each"
        ),
    ),
    "rating": Model(
        _ratings,
        (0.25, 0.5, 0.75),
        lambda gain: f"One executor is rated about {gain} points above the others",
    ),
    "scale": Model(
        _scores,
        (0.2, 0.5, 0.8),
        lambda gain: f"One executor scores {gain} standard deviations above the others",
    ),
}


@lru_cache(maxsize=256)
def simulated_power(
    participants: int,
    executors: int,
    *,
    outcome: str = "rank",
    games: int = 2,
    alpha: float = ALPHA,
) -> tuple[PowerEstimate, ...]:
    """Power for a small, a medium and a large effect. `games` is scored games an executor."""
    _, gains, describe = MODELS[outcome]
    return tuple(
        PowerEstimate(
            effect,
            describe(gain),
            rejection_rate(participants, executors, outcome, gain, games, alpha),
        )
        for effect, gain in zip(EFFECT_SIZES, gains, strict=True)
    )


def rejection_rate(
    participants: int, executors: int, outcome: str, gain: float, games: int, alpha: float = ALPHA
) -> float:
    if participants < MIN_PARTICIPANTS:
        return 0.0  # the analysis would run no test
    gains = np.zeros((SIMULATIONS, min(participants, LARGEST_SIMULATED), executors))
    gains[..., 0] = gain
    model = MODELS[outcome].draw
    rng = np.random.default_rng(0)
    return float(np.mean(overall_p_values(rng, model(rng, gains, games)) < alpha))


def share_supported(groups: list[Floats], margin: float | None, alpha: float) -> float:
    """Of studies that test one difference. Each group's values are [participant, study]."""
    # statsmodels brings pandas with it, which a server that plans no contrast can do without.
    from webapp.analysis.differences import exact_test, t_test

    with np.errstate(divide="ignore", invalid="ignore"):
        _, p, _ = t_test(groups, margin)
    p[~np.any([np.ptp(group, axis=0) for group in groups], axis=0)] = 1
    for study in range(0 if margin else SIMULATIONS):
        if exact := exact_test([group[:, study] for group in groups]):
            p[study] = exact[1]
    return float(np.mean(p < alpha))


def overall_p_values(rng: np.random.Generator, studies: Floats) -> Floats:
    """Of [study, participant, executor].

    A permutation test of each study would take a minute, so they share one null distribution.
    """
    _, people, executors = studies.shape
    ranks = centred_ranks(studies)
    if executors == 2:
        return sign_test(ranks)
    observed = friedman_statistic(ranks)
    if people > LARGEST_PERMUTED_FRIEDMAN:
        return np.asarray(stats.chi2.sf(observed, executors - 1))
    shuffled = [friedman_statistic(rng.permuted(ranks, axis=-1)) for _ in range(_SHUFFLES)]
    null = np.sort(shuffled, axis=None)
    return 1 - np.searchsorted(null, observed) / len(null)
