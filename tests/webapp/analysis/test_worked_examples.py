"""Each statistic against figures that others have published."""

import numpy as np
import pytest
from scipy import stats

from webapp.analysis.comparisons import compare, first_met, holm
from webapp.analysis.intervals import bootstrap, estimate
from webapp.analysis.strengths import log_strengths
from webapp.analysis.tally import Tally

# Hollander and Wolfe's times to first base, the example of R's friedman.test, in hundredths.
ROUNDING_TIMES = [
    "540 585 520 555 590 545 540 545 525 585 525 565 560 505 550 545 555 545 550 565 570 630",
    "550 570 560 550 585 555 540 550 515 580 520 555 535 500 550 555 555 550 545 560 565 630",
    "555 575 550 540 570 560 535 535 500 570 510 545 545 495 540 550 535 555 525 540 555 625",
]
# Hours between failures, the `aircondit` data of R's boot package.
AIR_CONDITIONING = np.array([[3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487]], float).T


def test_friedman_and_kendalls_w_match_r_on_the_rounding_times():
    times = np.array([row.split() for row in ROUNDING_TIMES], float).T
    found = compare(times, ["round", "narrow", "wide"])
    assert (round(found.chi_square, 3), found.degrees) == (11.143, 2)
    assert found.p == pytest.approx(0.003805, abs=0.001)  # R's is the chi-square approximation
    assert found.kendalls_w == pytest.approx(0.2532468)


def test_friedman_matches_pingouins_manual_on_tied_wine_scores():
    white = [10, 8, 7, 9, 7, 4, 5, 6, 5, 10, 4, 7]
    red = [7, 5, 8, 6, 5, 7, 9, 6, 4, 6, 7, 3]
    rose = [8, 5, 6, 4, 7, 5, 3, 7, 6, 4, 4, 3]
    found = compare(np.array([white, red, rose], float).T, ["white", "red", "rose"])
    assert (found.chi_square, found.kendalls_w) == pytest.approx((2.0, 0.083333), abs=1e-6)


def test_a_pair_matches_scipys_manual_on_the_corn_plants():
    gaps = [6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75]
    found = compare(np.column_stack([gaps, np.zeros(15)]), ["cross", "self"])
    (pair,) = found.pairs
    assert (pair.statistic, pair.p, pair.holm_p) == (24, 0.041259765625, 0.041259765625)
    assert found.chi_square == pytest.approx((13 - 2) ** 2 / 15)  # 13 signs one way, 2 the other


@pytest.mark.parametrize("gaps", [[1, 1, -1, 2, 0, 3, 2], [1, 2, 3, 4, 5], [1, -1, 0, 0, 2, -2]])
def test_a_small_pair_with_ties_gets_scipys_exact_p(gaps):
    (pair,) = compare(np.column_stack([gaps, np.zeros(len(gaps))]), ["a", "b"]).pairs
    assert (pair.statistic, pair.p) == pytest.approx(tuple(stats.wilcoxon(gaps)))


def test_holm_matches_pingouins_manual():
    adjusted = holm([0.50, 0.003, 0.32, 0.054, 0.0003])
    assert adjusted == pytest.approx([0.64, 0.012, 0.64, 0.162, 0.0015])


def test_strengths_match_the_toy_rankings_of_rs_plackettluce():
    a, b, c, d = range(4)
    fitted = log_strengths([(a, b), (c, a), (b, a), (b, c)], 3)
    assert fitted - fitted[a] == pytest.approx([0, 0.8392, 0.4196], abs=1e-4)
    # Its vignette notes that no estimate exists once D, which only loses, is added.
    assert log_strengths([(a, b), (c, a), (a, d), (b, a), (b, c)], 4) is None


def test_the_bootstrap_matches_rs_percentile_interval_on_the_air_conditioning_data():
    (bounds,) = bootstrap(AIR_CONDITIONING, level=0.95)
    assert bounds == pytest.approx([46.8, 189.1], rel=0.05)  # both are random draws
    (widened,) = estimate(Tally.of(AIR_CONDITIONING))
    assert widened.value == pytest.approx(108.083, abs=1e-3)
    assert widened.interval[0] < bounds[0] and widened.interval[1] > bounds[1]


def test_the_first_executor_test_matches_r_on_mendels_peas():
    # 243 dwarfs among 925 plants, where one in four is expected: R prints p = 0.4.
    ranks = np.array([[1, 2, 3, 4]] * 243 + [[4, 3, 2, 1]] * 682, float)
    found = first_met(ranks)
    assert (found.ranked_first, found.chance, round(found.p, 1)) == (243, 0.25, 0.4)
