"""Every test and interval against `references`, for 2 to 8 executors and 1 to 40 people."""

import numpy as np
import pytest
from scipy import special, stats

from tests.webapp.analysis import references
from webapp.analysis.comparisons import compare, first_met
from webapp.analysis.findings import Withheld
from webapp.analysis.intervals import estimate
from webapp.analysis.strengths import strengths
from webapp.analysis.tally import Tally

EXECUTORS = range(2, 9)
NAMES = "abcdefgh"


def studies(executors):
    """Each size from 1 to 40, with ties and missing games. Yields the complete rows too."""
    rng = np.random.default_rng(executors)
    for people in range(1, 41):
        wins, games = references.draw_study(rng, people, executors)
        wins[:, 0] = np.minimum(games[:, 0], wins[:, 0] + (rng.random(people) < 0.4))
        whole = games.all(axis=1)
        yield Tally(wins, games), wins[whole] / games[whole]


@pytest.mark.parametrize("executors", EXECUTORS)
def test_friedman_wilcoxon_and_holm(executors):
    for tally, values in studies(executors):
        found = compare(tally.means(), NAMES[:executors])
        people = len(values)
        if people < 5:
            assert isinstance(found, Withheld)
            continue
        assert found.participants == people
        if executors > 2:
            assert found.chi_square == pytest.approx(stats.friedmanchisquare(*values.T).statistic)
        if executors == 2 or (executors, people) < (3, 21) or (executors == 4 and people < 8):
            assert found.method == "exact"
            assert found.p == pytest.approx(references.friedman_by_enumeration(values))
        else:
            p = references.friedman_by_shuffling(values, 4000)
            assert found.p == pytest.approx(p, abs=0.001 + 4.5 * np.sqrt(p * (1 - p) / 4000))

        expected = []
        for pair in found.pairs:
            first, second = values[:, NAMES.index(pair.first)], values[:, NAMES.index(pair.second)]
            assert pair.difference == pytest.approx(first.mean() - second.mean())
            expected.append(references.wilcoxon_by_enumeration(np.round(6 * (first - second))))
        assert [pair.p or 1 for pair in found.pairs] == pytest.approx(expected)
        assert [pair.holm_p or 1 for pair in found.pairs] == pytest.approx(
            references.holm(expected)
        )


@pytest.mark.parametrize("executors", EXECUTORS)
def test_means_and_their_intervals(executors):
    for tally, values in studies(executors):
        people = len(values)
        for column, found in zip(values.T, estimate(tally.complete(), share=True), strict=True):
            assert found.participants == people
            assert found.value == (pytest.approx(column.mean()) if people else None)
            if people < 5:
                assert (found.interval, found.method) == (None, None)
            elif set(column) <= {0, 1}:
                assert found.method == "exact"
                expected = references.clopper_pearson(column.sum(), people)
                assert found.interval == pytest.approx(expected)
            else:
                assert found.method == "bootstrap"
                chances = references.bootstrap_chances(np.round(6 * column).astype(int))
                t = stats.t.ppf(0.975, people - 1)
                tail = stats.norm.sf(t * np.sqrt(people / (people - 1)))
                error = 0.001 + 4.5 * np.sqrt(tail / 2000)  # of a quantile of 2,000 resamples
                for bound, level in zip(found.interval, (tail, 1 - tail), strict=True):
                    low, high = np.searchsorted(chances, [level - error, level + error])
                    assert low - 1e-6 <= 6 * people * bound <= high + 1e-6


@pytest.mark.parametrize("executors", EXECUTORS)
def test_the_first_executor_test(executors):
    rng = np.random.default_rng(executors)
    for people in range(5, 41):
        ranks = rng.permuted(np.tile(np.arange(1.0, executors + 1), (people, 1)), axis=1)
        chances = stats.binom.pmf(range(people + 1), people, 1 / executors)
        as_rare = chances <= chances[(ranks[:, 0] == 1).sum()] * (1 + 1e-9)
        assert first_met(ranks).p == pytest.approx(chances[as_rare].sum())


@pytest.mark.parametrize("executors", EXECUTORS)
def test_strengths_and_their_jackknife(executors):
    rng = np.random.default_rng(executors)
    for people in (12, 20, 40):
        utilities = rng.gumbel(np.linspace(0.6, 0, executors), size=(people, executors))
        orderings = np.argsort(-utilities)
        found = strengths(orderings.tolist(), executors).estimates
        fit = references.plackett_luce(orderings)
        assert [each.value for each in found] == pytest.approx(fit, abs=1e-4)
        refits = [references.plackett_luce(np.delete(orderings, i, axis=0)) for i in range(people)]
        error = np.sqrt((people - 1) * np.var(special.logit(refits), axis=0))
        margins = np.diff(special.logit([each.interval for each in found])).ravel() / 2
        # Above 20 people the product leaves out groups, which only estimates the same error.
        closeness = 0.02 if people <= 20 else 0.4
        assert margins == pytest.approx(stats.t.ppf(0.975, people - 1) * error, rel=closeness)


def test_seven_of_eight_preferring_one_of_two_executors_is_not_significant():
    found = compare(np.array([[1.0, 2]] * 7 + [[2, 1]]), "ab")
    assert (found.p, found.method) == (pytest.approx(18 / 256), "exact")


@pytest.mark.parametrize("people", [14, 40, 1000])
def test_ties_do_not_make_a_sample_large(people):
    values = np.zeros((people, 3))
    values[:4, 0] = 1
    found = compare(values, "abc")
    assert (found.p, found.method) == (pytest.approx(3 / 3**4), "exact")
    assert (found.pairs[0].p, found.pairs[0].method) == (0.125, "exact")


def test_large_samples_get_scipys_approximations():
    values = np.random.default_rng(0).integers(0, 30, (400, 3)) * 1.0
    found = compare(values, "abc")
    assert (found.method, found.pairs[0].method) == ("asymptotic", "asymptotic")
    assert found.p == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)
    assert found.pairs[0].p == pytest.approx(stats.wilcoxon(values[:, 0], values[:, 1]).pvalue)


def test_a_sampled_p_value_does_not_depend_on_the_order_of_participants():
    values = np.random.default_rng(0).integers(0, 3, (20, 6)) * 1.0
    found = compare(values, "abcdef")
    assert found.method == "permutation"
    assert compare(values[::-1], "abcdef").p == found.p
