"""The power of a test of wins, if the executors win as often as they did in the rehearsal."""

from functools import lru_cache

import numpy as np

from webapp.analysis.findings import MIN_PARTICIPANTS
from webapp.analysis.power import (
    LARGEST_SIMULATED,
    SIMULATIONS,
    PowerEstimate,
    overall_p_values,
    share_supported,
)
from webapp.analysis.rehearsal.result import Rehearsal
from webapp.analysis.tally import Floats, rounded
from webapp.study.analysis_plan import Hypothesis
from webapp.study.design import Design

# For each condition and each of its executors: the win rates under the novice and the expert.
Ranges = tuple[tuple[tuple[float, float], ...], ...]


def rehearsed_power(
    rehearsal: Rehearsal, design: Design, hypothesis: Hypothesis, alpha: float
) -> PowerEstimate | None:
    """None where the rehearsal says nothing about the test."""
    if hypothesis.outcome.key != "win_rate":
        return None
    ranges = []
    for condition in hypothesis.conditions:
        names = hypothesis.executors or design.under(condition).executors
        ranges.append(tuple(filter(None, (rehearsal.win_range(condition, name) for name in names))))
        if len(ranges[-1]) < len(names):
            return None
    # Scripts read no instructions and keep no pace, so such conditions would look the same.
    comparable = hypothesis.is_difference and len({tuple(sorted(each)) for each in ranges}) > 1
    if hypothesis.kind != "executors" and not comparable:
        return None
    people = design.target_size // len(design.groups)
    power = _power(hypothesis, tuple(ranges), people, design.scored_games, alpha)
    description = "Wins as in the rehearsal, with players spread between the novice and the expert"
    return PowerEstimate("rehearsed", description, power)


@lru_cache(maxsize=256)
def _power(hypothesis: Hypothesis, ranges: Ranges, people: int, games: int, alpha: float) -> float:
    """`people` are in each condition."""
    rng, pooled = np.random.default_rng(0), len(ranges) if hypothesis.kind == "executors" else 1
    if people * pooled < MIN_PARTICIPANTS:
        return 0.0
    groups = [_wins(rng, each, min(people, LARGEST_SIMULATED // pooled), games) for each in ranges]
    if pooled > 1:
        groups = [np.concatenate(groups)]
    if not hypothesis.is_difference:
        return float(np.mean(overall_p_values(rng, groups[0].swapaxes(0, 1)) < alpha))
    paired = len(hypothesis.executors) == 2
    tested = [rounded(g[..., 0] - g[..., 1] if paired else g.mean(axis=-1)) for g in groups]
    return share_supported(tested, hypothesis.margin, alpha)


def _wins(
    rng: np.random.Generator, ranges: tuple[tuple[float, float], ...], people: int, games: int
) -> Floats:
    """Each one's share of games won, as [participant, study, executor]."""
    novice, expert = np.array(ranges).T
    skill = rng.uniform(size=(people, SIMULATIONS, 1))
    return np.asarray(rng.binomial(games, novice + skill * (expert - novice)) / games)
