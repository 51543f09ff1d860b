"""Seeded simulations of whole studies, in which the truth is known."""

import numpy as np
import pytest
from scipy import special, stats

from tests.webapp.analysis import error_rates
from webapp.analysis.comparisons import compare
from webapp.analysis.findings import Withheld
from webapp.analysis.intervals import estimate
from webapp.analysis.power import rejection_rate, simulated_power
from webapp.analysis.results import Observations, analyse
from webapp.analysis.strengths import strengths
from webapp.analysis.tally import Tally
from webapp.study.counterbalancing import williams_square

NAMES = ("a", "b", "c", "d")


def draw_ranks(rng, utilities):
    """Plackett-Luce rankings, as each executor's rank."""
    return np.argsort(np.argsort(-rng.gumbel(utilities), axis=-1), axis=-1) + 1.0


def study(people, best=0.0, first_met=0.0, **changes):
    rng = np.random.default_rng(1)
    orders = np.resize(williams_square(4), (people, 4))
    utilities = np.tile([best, 0, 0, 0], (people, 1)) + first_met * (orders[:, :1] == range(4))
    chance = special.expit(np.tile([best, 0, 0, 0], (people, 1)))

    def tally(trials):
        return Tally(rng.binomial(trials, chance) * 1.0, np.full((people, 4), float(trials)))

    fields = {
        "ranks": Tally.of(draw_ranks(rng, utilities)),
        "wins": tally(2),
        "typed_votes": tally(6),
        "picked_votes": tally(3),
        "ratings": Tally.of(1 + tally(4).totals),
        "autopilot": tally(100),
        "practice_autopilot": tally(100),
        "hand_overs": tally(9),
    }
    return analyse(Observations(NAMES, orders, **fields | changes))


def coverage(estimates, truth):
    return np.mean([found.interval[0] <= truth <= found.interval[1] for found in estimates])


def test_a_planted_effect_is_found_in_every_outcome_and_only_in_its_pairs():
    results = study(48, best=1.6)
    for measure in results.outcomes:
        assert measure.comparison.p < 0.001
        found = {
            (pair.first, pair.second) for pair in measure.comparison.pairs if pair.holm_p < 0.05
        }
        assert found == {("a", "b"), ("a", "c"), ("a", "d")}
    low, high = results.strengths.estimates[0].interval
    assert 0.25 < low < special.softmax([1.6, 0, 0, 0])[0] < high
    assert results.first_met.p > 0.05


def test_a_planted_bias_to_the_first_executor_shows_by_position_and_not_by_executor():
    results = study(48, first_met=1.6)
    assert results.first_met.p < 0.001
    assert results.by_position[0].comparison.p < 0.001
    assert results.by_position[1].estimates[0].interval[0] > 0.25
    assert results.outcome("rank").comparison.p > 0.05


@pytest.mark.parametrize("people", [8, 30])
def test_intervals_cover_about_95_percent(people):
    rates = error_rates.coverage(people, 1000)
    assert rates.pop("ranked first") > 0.95  # exact, and so conservative
    assert all(0.925 < rate < 0.985 for rate in rates.values()), rates


@pytest.mark.parametrize(("people", "executors"), [(8, 2), (14, 2), (8, 3)])
def test_with_no_effect_at_most_6_percent_of_studies_find_one(people, executors):
    rates = error_rates.false_positives(people, executors, 1000)
    assert len(rates) == 7 and 0 < max(rates.values()) <= 0.06, rates


def test_the_sign_and_signed_rank_tests_hold_their_level_on_either_side_of_the_exact_limit():
    for people in (*range(8, 41), *range(295, 340)):
        # With differences of one size, the chance of a false positive is a binomial sum.
        first = int(people / 2 + people**0.5 / 2)
        for above in range(first, people + 1):
            values = np.c_[np.where(np.arange(people) < above, 1.0, -1), np.zeros(people)]
            found = compare(values, "ab")
            if min(found.p, found.pairs[0].p) < 0.05:
                break
        assert 2 * stats.binom.sf(above - 1, people, 0.5) <= 0.06


def test_a_pairs_difference_is_that_of_the_two_estimates():
    # Pooling votes would favour b, for which one person cast most; so would the incomplete row.
    followed = np.array([[1, 0, 0, 0]] * 5 + [[0, 90, 0, 0], [0, 9, 0, 0]], float)
    votes = np.array([[1, 1, 1, 1]] * 5 + [[90, 90, 1, 1], [0, 9, 1, 1]], float)
    none = Tally(np.zeros((7, 4)), np.zeros((7, 4)))
    measure = study(7, typed_votes=Tally(followed, votes), picked_votes=none).outcome("vote_share")
    a, b, *_ = measure.estimates
    assert (a.value, b.value, measure.comparison.pairs[0].difference) == pytest.approx(
        (5 / 6, 1 / 6, 4 / 6)
    )
    assert a.participants == b.participants == measure.comparison.participants == 6


def test_strength_intervals_cover_about_95_percent():
    rng = np.random.default_rng(4)
    utilities = np.array([0.8, 0.4, 0, -0.4])
    studies = np.argsort(-rng.gumbel(utilities, size=(50, 30, 4)), axis=-1).tolist()
    fits = [strengths(orderings, 4).estimates for orderings in studies]
    covered = [
        coverage([fit[executor] for fit in fits], truth)
        for executor, truth in enumerate(special.softmax(utilities))
    ]
    assert 0.91 < np.mean(covered) < 0.99


@pytest.mark.parametrize("outcome", ["rank", "win_rate", "vote_share", "rating"])
@pytest.mark.parametrize("executors", [2, 5])
def test_simulated_power_with_no_effect_is_about_5_percent(outcome, executors):
    assert 0.01 < rejection_rate(40, executors, outcome, gain=0, games=2) < 0.08


def test_power_for_two_executors_is_that_of_the_sign_test():
    # Of 30 people, 21 or more must agree; with a chance of 0.7 each, that has probability 0.589.
    assert simulated_power(30, 2)[1].power == pytest.approx(0.589, abs=0.05)


def test_power_grows_with_the_effect_and_the_sample_and_is_nil_where_no_test_is_run():
    small, medium, large = (row.power for row in simulated_power(30, 4, outcome="win_rate"))
    assert small < medium < large
    assert simulated_power(120, 4, outcome="win_rate")[0].power > 2 * small
    assert [row.power for row in simulated_power(4, 4)] == [0, 0, 0]


def test_no_participants_give_no_numbers():
    results = study(0)
    for measure in results.outcomes:
        assert {(found.value, found.interval) for found in measure.estimates} == {(None, None)}
        assert measure.comparison == Withheld("No participant has complete data yet.")
    assert results.strengths == results.first_met == results.outcomes[0].comparison


def test_one_participant_gives_values_but_no_interval_or_test():
    results = study(1)
    ranks = results.outcome("rank")
    assert sorted(found.value for found in ranks.estimates) == [1, 2, 3, 4]
    assert {found.interval for m in results.outcomes for found in m.estimates} == {None}
    assert ranks.comparison.reason.startswith("Only 1 participant has complete data")
    assert isinstance(results.strengths, Withheld)


def test_all_ties_are_said_so_and_claim_no_certainty():
    lost = Tally(np.zeros((10, 4)), np.full((10, 4), 2.0))
    results = study(10, wins=lost, ratings=Tally.of(np.full((10, 4), 3.0)))
    for key in ("win_rate", "rating"):
        assert "all tied" in results.outcome(key).comparison.reason
    assert results.outcome("rating").estimates[0].interval is None
    assert results.outcome("win_rate").estimates[0].interval == pytest.approx((0, 1 - 0.025**0.1))


def test_a_unanimous_ranking_has_full_concordance_and_no_finite_strengths():
    results = study(8, ranks=Tally.of(np.tile([1.0, 2, 3, 4], (8, 1))))
    assert results.outcome("rank").comparison.kendalls_w == pytest.approx(1)
    assert "no finite estimate" in results.strengths.reason


def test_tests_use_complete_participants_and_keep_a_tied_pair_in_holms_family():
    values = np.array([[n, 0, 0] for n in range(1, 7)] + [[9, np.nan, 0]])
    found = compare(values, "abc")
    assert found.participants == 6
    assert [(pair.p, pair.holm_p) for pair in found.pairs] == [
        (2 / 64, 6 / 64),
        (2 / 64, 6 / 64),
        (None, None),
    ]


def test_an_interval_does_not_depend_on_the_order_of_participants():
    values = np.random.default_rng(5).random((20, 2))
    first, second = (estimate(Tally.of(rows))[0] for rows in (values, values[::-1]))
    assert first.interval == pytest.approx(second.interval)
