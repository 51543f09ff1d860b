"""Simulated false positives and coverage: `python -m tests.webapp.analysis.error_rates`."""

from collections import Counter

import numpy as np

from tests.webapp.analysis.references import draw_study
from webapp.analysis.comparisons import compare, first_met
from webapp.analysis.findings import Comparison
from webapp.analysis.intervals import estimate
from webapp.analysis.tally import Tally


def false_positives(people, executors, studies):
    """The share of studies with no effect in which each test gives p < 0.05."""
    rng = np.random.default_rng([people, executors])
    rejected = Counter()
    for _ in range(studies):
        ranks = rng.permuted(np.tile(np.arange(1.0, executors + 1), (people, 1)), axis=1)
        wins = Tally(*draw_study(rng, people, executors)).means()
        rejected["first executor"] += first_met(ranks).p < 0.05
        for name, values in (("ranks", ranks), ("wins", wins)):
            found = compare(values, "abcdefgh"[:executors])
            if isinstance(found, Comparison):
                rejected[f"Friedman, {name}"] += found.p < 0.05
                rejected[f"one pair, {name}"] += (found.pairs[0].p or 1) < 0.05
                rejected[f"any pair, {name}"] += any((p.holm_p or 1) < 0.05 for p in found.pairs)
    return {test: count / studies for test, count in rejected.items()}


def coverage(people, studies):
    """The share of studies whose interval holds the truth, among those that give one."""
    rng = np.random.default_rng(people)
    shape = (people, studies)
    votes = 1.0 + rng.poisson(rng.gamma(4, 5, shape))
    followed = rng.binomial(votes.astype(int), rng.beta(3, 2, shape)) * 1.0
    wins = rng.binomial(2, rng.uniform(0.4, 1, shape)) * 1.0
    ranks = rng.integers(1, 5, shape) * 1.0
    cases = {
        "vote share": (estimate(Tally(followed, votes), share=True), 0.6),
        "win rate": (estimate(Tally(wins, np.full(shape, 2.0)), share=True), 0.7),
        "mean rank": (estimate(Tally.of(ranks)), 2.5),
        "ranked first": (estimate(Tally.of((ranks == 1) * 1.0), share=True), 0.25),
    }
    return {
        name: np.mean([e.interval[0] <= truth <= e.interval[1] for e in found if e.interval])
        for name, (found, truth) in cases.items()
    }


def show(title, rates):
    print(title, *(f"{name}: {rate:.3f}" for name, rate in rates.items()), sep=" | ", flush=True)


if __name__ == "__main__":
    for people in (8, 12, 30):
        show(f"coverage, {people} people", coverage(people, 2000))
    for people, executors in ((8, 2), (8, 4), (8, 8), (20, 3), (40, 2), (40, 4)):
        show(f"{people} people, {executors} executors", false_positives(people, executors, 2000))
