"""How often a planned study would find a planted effect, by simulating it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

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

# (generator, each cell's planted gain as [study, participant, executor], games) -> values
_Model = Callable[[np.random.Generator, Floats, int], Floats]


@dataclass(frozen=True)
class PowerEstimate:
    effect: str
    description: str
    power: float  # the share of simulated studies in which Friedman's test gave p < ALPHA


def _ranks(rng: np.random.Generator, gain: Floats, _games: int) -> Floats:
    # Sorting Gumbel utilities draws a Plackett-Luce ranking, and the test sorts them itself.
    return rng.gumbel(np.log((0.5 + gain) / (0.5 - gain)), size=gain.shape)


def _wins(rng: np.random.Generator, gain: Floats, games: int) -> Floats:
    skill = rng.uniform(0.3, 0.7, (*gain.shape[:-1], 1))
    return rng.binomial(games, skill + gain).astype(float)


def _votes(rng: np.random.Generator, gain: Floats, _games: int) -> Floats:
    leniency = rng.uniform(0.45, 0.75, (*gain.shape[:-1], 1))
    taste = rng.uniform(-0.1, 0.1, gain.shape)
    return rng.binomial(VOTES_PER_EXECUTOR, leniency + taste + gain).astype(float)


def _ratings(rng: np.random.Generator, gain: Floats, _games: int) -> Floats:
    leniency = rng.normal(3, 0.5, (*gain.shape[:-1], 1))
    return np.clip(np.round(rng.normal(leniency + gain, 0.8)), 1, 5)


_OUTCOMES: dict[str, tuple[_Model, tuple[float, ...], Callable[[float], str]]] = {
    "rank": (
        _ranks,
        (0.1, 0.2, 0.3),
        lambda gain: f"One executor is ranked above any other by {0.5 + gain:.0%} of people",
    ),
    "win_rate": (
        _wins,
        (0.1, 0.2, 0.3),
        lambda gain: f"One executor wins {0.5 + gain:.0%} of games and the others 50%",
    ),
    "vote_share": (
        _votes,
        (0.05, 0.1, 0.15),
        lambda gain: (
            f"One executor is voted followed {0.6 + gain:.0%} of the time and the others 60%, "
            f"on {VOTES_PER_EXECUTOR} votes each"
        ),
    ),
    "rating": (
        _ratings,
        (0.25, 0.5, 0.75),
        lambda gain: f"One executor is rated about {gain} points above the others",
    ),
}


@lru_cache(maxsize=256)
def simulated_power(
    participants: int, executors: int, *, outcome: str = "rank", games: int = 2
) -> tuple[PowerEstimate, ...]:
    """Power for a small, a medium and a large effect. `games` is scored games an executor."""
    _, gains, describe = _OUTCOMES[outcome]
    return tuple(
        PowerEstimate(
            effect, describe(gain), rejection_rate(participants, executors, outcome, gain, games)
        )
        for effect, gain in zip(("small", "medium", "large"), gains, strict=True)
    )


def rejection_rate(
    participants: int, executors: int, outcome: str, gain: float, games: int
) -> float:
    if participants < MIN_PARTICIPANTS:
        return 0.0  # the analysis would run no test
    gains = np.zeros((SIMULATIONS, min(participants, LARGEST_SIMULATED), executors))
    gains[..., 0] = gain
    model = _OUTCOMES[outcome][0]
    rng = np.random.default_rng(0)
    return float(np.mean(_p_values(rng, model(rng, gains, games)) < ALPHA))


def _p_values(rng: np.random.Generator, studies: Floats) -> Floats:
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
