"""The tests of hypotheses, reliability and power, against worked examples and known rates."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower, TTestPower

from tests.webapp.analysis import planned_error_rates
from webapp.analysis.differences import difference_test
from webapp.analysis.findings import Method, Withheld
from webapp.analysis.hypotheses import evaluate
from webapp.analysis.planned_power import planned_power
from webapp.analysis.reliability import cronbachs_alpha
from webapp.study.analysis_plan import Hypothesis
from webapp.study.design import Design

# Student's data on two soporifics, which R ships as `sleep`.
FIRST = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
SECOND = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])


def test_students_sleep_data_give_the_known_paired_and_welch_results():
    paired, welch = difference_test([FIRST - SECOND], None), difference_test([FIRST, SECOND], None)
    assert (paired.statistic, paired.p) == pytest.approx((-4.0621, 0.002833), rel=1e-3)
    assert paired.interval == pytest.approx((-2.4599, -0.7001), abs=1e-4)
    assert paired.effect == pytest.approx(-4.0621 / 10**0.5, rel=1e-4)
    assert (*welch.degrees, welch.p) == pytest.approx((17.776, 0.07939), rel=1e-3)


@pytest.mark.parametrize("groups", [[FIRST - SECOND], [FIRST, SECOND], [SECOND, FIRST]])
def test_equivalence_holds_just_when_the_90_percent_interval_is_within_the_margin(groups):
    reach = max(map(abs, difference_test(groups, 1).interval))
    assert difference_test(groups, reach).p == pytest.approx(0.05)
    assert difference_test(groups, 1.01 * reach).p < 0.05 < difference_test(groups, 0.99 * reach).p


def test_values_of_two_kinds_get_an_exact_test_where_the_t_test_would_mislead():
    seven_of_eight = np.array([1.0] * 7 + [-1])
    assert stats.ttest_1samp(seven_of_eight, 0).pvalue < 0.05
    found = difference_test([seven_of_eight], None)
    assert (found.method, found.p) == (Method.SIGN, pytest.approx(18 / 256))
    apart = difference_test([np.ones(5), np.zeros(5)], None)
    assert (apart.method, apart.p, apart.interval) == (Method.FISHER, pytest.approx(2 / 252), None)


@pytest.mark.parametrize("margin", [None, 0.1])
def test_values_that_do_not_vary_prove_nothing(margin):
    assert isinstance(difference_test([np.zeros(9)], margin), Withheld)
    assert isinstance(difference_test([np.ones(9), np.ones(9)], margin), Withheld)


def test_an_interaction_copes_with_identical_groups_and_identical_executors():
    outcome = planned_error_rates.OUTCOME
    hypothesis = Hypothesis(outcome, "interaction", ("x", "y", "z"), ("a", "b"), overall=True)
    values = np.random.default_rng(0).random((6, 3))
    assert evaluate(hypothesis, [values, values[::-1]]).p == 1
    twins = values[:, [0, 1, 1]]
    assert isinstance(evaluate(hypothesis, [twins, 2 * twins]), Withheld)


@pytest.mark.parametrize("test", planned_error_rates.TESTS)
def test_false_hypotheses_are_supported_in_about_5_percent_of_studies(test):
    assert 0.01 < planned_error_rates.false_positives(test, "win_rate", 30, 200) < 0.1


def test_the_model_of_wins_does_not_take_one_persons_games_for_independent_evidence():
    # Treating the games as independent would find an effect in about three studies in ten.
    assert planned_error_rates.win_model_false_positives(8, 60) < 0.13


def test_alpha_is_that_of_shrout_and_fleisss_example():
    # Their ICC(3,4) is alpha. Its interval is the F interval that Feldt gave.
    judged = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    alpha = cronbachs_alpha(np.array(judged, float))
    assert (alpha.value, *alpha.interval) == pytest.approx((0.91, 0.68, 0.99), abs=0.005)


def power(*contrasts, when="after_executor", **changes):
    page = {"id": "p", "when": when, "questions": [{"id": "q", "text": "?", "points": 6}]}
    fields = {"title": "T", "pages": [page], "scales": [{"id": "s", "items": ["q"]}]}
    fields |= {"conditions": [{"id": "a"}, {"id": "b"}], "target_size": 40, "primary_outcome": "s"}
    tests = planned_power(Design(**fields | changes, contrasts=contrasts))
    return [[estimate.power for estimate in test.estimates] for test in tests]


WITHIN, BETWEEN = {"executors": ["red", "rl"]}, {"conditions": ["a", "b"]}


def test_the_power_of_a_contrast_is_that_of_its_t_test_at_the_corrected_level():
    sizes = (0.2, 0.5, 0.8)
    within, _ = power(WITHIN, BETWEEN)
    assert within == pytest.approx([TTestPower().power(d, 40, 0.025) for d in sizes], abs=0.06)
    (once,) = power(BETWEEN, when="end")
    assert once == pytest.approx([TTestIndPower().power(d, 20, 0.05) for d in sizes], abs=0.06)


def test_the_power_of_equivalence_follows_from_its_margin():
    # A fifth of the scale's range is 1, so differences have a standard deviation of 1.
    expected = 2 * stats.nct.sf(stats.t.ppf(0.95, 39), 39, 0.45 * 40**0.5) - 1
    assert power(WITHIN | {"margin": 0.45}) == [[pytest.approx(expected, abs=0.06)]]
    assert power(WITHIN | {"margin": 0.45}, target_size=4) == [[0]]


@pytest.mark.parametrize("outcome", ["rank", "win_rate", "vote_share", "rating"])
def test_power_grows_with_the_effect_for_every_outcome(outcome):
    for small, medium, large in power(WITHIN, WITHIN | BETWEEN, primary_outcome=outcome):
        assert small < medium < large
