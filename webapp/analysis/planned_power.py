"""The power of each test that a design plans, by simulating the study."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from webapp.analysis import plan_wording
from webapp.analysis.findings import ALPHA, MIN_PARTICIPANTS
from webapp.analysis.power import (
    EFFECT_SIZES,
    LARGEST_SIMULATED,
    MODELS,
    SIMULATIONS,
    PowerEstimate,
    share_supported,
    simulated_power,
)
from webapp.analysis.rehearsal.power import rehearsed_power
from webapp.analysis.rehearsal.result import Rehearsal
from webapp.analysis.tally import Floats, rounded
from webapp.study.analysis_plan import Hypothesis, outcomes, overall_tests, planned_tests
from webapp.study.design import Design

SCALE_DEVIATION = 0.2  # of a scale's range: the assumed standard deviation of a score


@dataclass(frozen=True)
class PlannedPower:
    claim: str
    estimates: tuple[PowerEstimate, ...]  # none for an overall test of several groups
    planned: bool = True


def planned_power(design: Design, rehearsal: Rehearsal | None = None) -> list[PlannedPower]:
    """Each test is held to 5% over their number: the strictest that Holm's correction can be.

    A rehearsal adds an estimate to each test of wins. If none is planned, it adds the overall ones.
    """
    hypotheses = planned_tests(design)
    alpha, each = ALPHA / len(hypotheses), design.target_size // len(design.groups)
    games = design.scored_games

    def estimates(hypothesis: Hypothesis) -> tuple[PowerEstimate, ...]:
        pooled = hypothesis.kind == "executors"
        people = each * len(hypothesis.conditions) if pooled else each
        if hypothesis.is_difference:
            met = tuple(len(design.under(name).executors) for name in hypothesis.conditions)
            return _difference_power(hypothesis, people, met[:1] if pooled else met, games, alpha)
        if not pooled:
            return ()
        executors, model = len(hypothesis.executors), _model_name(hypothesis)
        return simulated_power(people, executors, outcome=model, games=games, alpha=alpha)

    def rehearsed(hypothesis: Hypothesis, level: float) -> tuple[PowerEstimate, ...]:
        estimate = rehearsed_power(rehearsal, design, hypothesis, level) if rehearsal else None
        return (estimate,) if estimate else ()

    found = [
        PlannedPower(plan_wording.claim(test), (*estimates(test), *rehearsed(test, alpha)))
        for test in hypotheses
    ]
    wins = outcomes(design).get("win_rate")
    if wins and all(test.outcome != wins for test in hypotheses):
        found += [
            PlannedPower(plan_wording.claim(test), estimate, planned=False)
            for test in overall_tests(design, wins)
            if (estimate := rehearsed(test, ALPHA))
        ]
    return found


def _model_name(hypothesis: Hypothesis) -> str:
    return hypothesis.outcome.key.partition(":")[0]


@lru_cache(maxsize=256)
def _difference_power(
    hypothesis: Hypothesis, people: int, met: tuple[int, ...], games: int, alpha: float
) -> tuple[PowerEstimate, ...]:
    """`people` are in each group, and `met` is each group's number of executors."""
    # statsmodels brings pandas with it, which a server that plans no contrast can do without.
    from webapp.analysis.differences import pooled_deviation

    outcome, margin = hypothesis.outcome, hypothesis.margin
    gains = dict(zip(EFFECT_SIZES, MODELS[_model_name(hypothesis)].gains, strict=True))
    size = max(MIN_PARTICIPANTS, min(people, LARGEST_SIMULATED))
    found = []
    for effect, gain in ({"none": 0.0} if margin else gains).items():
        rng = np.random.default_rng(0)
        groups = [
            _simulate(rng, hypothesis, size, executors, 0 if place else gain, games)
            for place, executors in enumerate(met)
        ]
        difference = groups[0].mean() - sum(group.mean() for group in groups[1:])
        truth = f"A difference of about {plan_wording.amount(difference, outcome)}"
        spread = plan_wording.amount(pooled_deviation(groups), outcome)
        description = (
            f"{'No true difference' if margin else truth}, with a standard deviation of {spread} "
            "between participants"
        )
        power = share_supported(groups, margin, alpha) if people >= MIN_PARTICIPANTS else 0.0
        found.append(PowerEstimate(effect, description, power))
    return tuple(found)


def _simulate(
    rng: np.random.Generator, hypothesis: Hypothesis, people: int, met: int, gain: float, games: int
) -> Floats:
    """The value that is tested, as [participant, study]. The first named executor has the gain."""
    outcome, named, model = hypothesis.outcome, len(hypothesis.executors), _model_name(hypothesis)
    columns = met if model == "rank" else (named or met) if outcome.by_executor else 1
    gains = np.zeros((people, SIMULATIONS, columns))
    gains[..., : 1 if named else columns] = gain
    values = MODELS[model].draw(rng, gains, games)
    if model == "rank":  # of utilities: count those at least as high as each named executor's
        values = (values[..., None, :] >= values[..., :named, None]).sum(axis=-1).astype(float)
    elif model == "scale":
        values *= SCALE_DEVIATION * outcome.span
    return rounded(values[..., 0] - values[..., 1] if named == 2 else values.mean(axis=-1))
