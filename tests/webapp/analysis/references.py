"""Slow, plain versions of the statistics, which share no code with the product's."""

import itertools
from collections import Counter

import numpy as np
from scipy import optimize, special, stats


def draw_study(rng, people, executors, missing=0.1):
    """Wins and games under no effect. Few games make ties, and some cells have none."""
    games = rng.integers(1, 4, (people, executors))
    lacking = rng.random(people) < missing
    games[lacking, rng.integers(executors, size=lacking.sum())] = 0
    return rng.binomial(games, rng.uniform(0.2, 0.8, (people, 1))) * 1.0, games * 1.0


def friedman_by_enumeration(values):
    """Counts every rearrangement of every participant's ranks."""
    ranks = stats.rankdata(values, axis=1)
    ways = Counter({(0.0,) * ranks.shape[1]: 1})
    for row in ranks.tolist():
        before, ways = ways, Counter()
        for arrangement in set(itertools.permutations(row)):
            for sums, count in before.items():
                ways[tuple(a + b for a, b in zip(sums, arrangement, strict=True))] += count
    observed = (ranks.sum(axis=0) ** 2).sum()
    return sum(n for sums, n in ways.items() if sum(s * s for s in sums) >= observed) / ways.total()


def friedman_by_shuffling(values, shuffles=20_000):
    ranks = stats.rankdata(values, axis=1)
    shuffled = np.random.default_rng(99).permuted(np.tile(ranks, (shuffles, 1, 1)), axis=2)
    return np.mean((shuffled.sum(axis=1) ** 2).sum(axis=1) >= (ranks.sum(axis=0) ** 2).sum())


def wilcoxon_by_enumeration(differences):
    """Counts every pattern of signs, in whole numbers."""
    differences = differences[differences != 0]
    ranks = stats.rankdata(abs(differences))
    ways = Counter({0.0: 1})
    for rank in ranks.tolist():
        ways = Counter({total + rank: n for total, n in ways.items()}) + Counter(
            {total - rank: n for total, n in ways.items()}
        )
    observed = abs((np.sign(differences) * ranks).sum())
    return sum(n for total, n in ways.items() if abs(total) >= observed) / ways.total()


def holm(p_values):
    ascending = sorted(p_values)
    steps = [(len(ascending) - place) * p for place, p in enumerate(ascending)]
    return [min(1, max(steps[: ascending.index(p) + 1])) for p in p_values]


def clopper_pearson(successes, trials):
    low = stats.beta.ppf(0.025, successes, trials - successes + 1) if successes else 0
    high = stats.beta.ppf(0.975, successes + 1, trials - successes) if successes < trials else 1
    return low, high


def bootstrap_chances(sixths):
    """The exact bootstrap distribution of a sum of whole numbers, as cumulative chances."""
    one_draw = np.bincount(sixths) / len(sixths)
    chances = np.ones(1)
    for _ in sixths:
        chances = np.convolve(chances, one_draw)
    return np.cumsum(chances)


def plackett_luce(orderings):
    """Strengths that sum to one, by maximising the likelihood directly."""
    orderings = np.array(orderings)

    def cost(free):
        utilities = np.r_[0, free][orderings]
        return (np.logaddexp.accumulate(utilities[:, ::-1], axis=1)[:, ::-1] - utilities).sum()

    fit = optimize.minimize(cost, np.zeros(orderings.shape[1] - 1))
    return special.softmax(np.r_[0, fit.x])
