"""Tests a design's hypotheses, on each participant's own means."""

from collections.abc import Sequence

import numpy as np
from statsmodels.multivariate.manova import MANOVA
from statsmodels.stats.oneway import anova_oneway

from webapp.analysis.comparisons import compare, holm
from webapp.analysis.dataset import Dataset
from webapp.analysis.differences import difference_test
from webapp.analysis.findings import MIN_PARTICIPANTS, Finding, Method, Tested, Withheld, too_few
from webapp.analysis.tally import Floats, rounded
from webapp.study.analysis_plan import Hypothesis, outcomes, overall_tests, planned_tests

_TOO_ALIKE = Withheld("Values vary too little within the conditions to compare them.")


def planned(data: Dataset) -> tuple[Tested, ...]:
    """Holm's correction covers every planned test. One that cannot be run counts with p = 1."""
    hypotheses = planned_tests(data.design)
    found = [evaluate(each, own_means(data, each)) for each in hypotheses]
    adjusted = holm([each.p if isinstance(each, Finding) else 1.0 for each in found])
    return tuple(
        Tested(hypothesis, each, holm_p if isinstance(each, Finding) else None)
        for hypothesis, each, holm_p in zip(hypotheses, found, adjusted, strict=True)
    )


def between_groups(data: Dataset) -> tuple[Tested, ...]:
    """The tests of conditions and of interactions that were not planned. None is corrected."""
    already = planned_tests(data.design)
    return tuple(
        Tested(hypothesis, evaluate(hypothesis, own_means(data, hypothesis)))
        for outcome in outcomes(data.design).values()
        for hypothesis in overall_tests(data.design, outcome)
        if hypothesis.kind != "executors" and not any(map(hypothesis.repeats, already))
    )


def own_means(data: Dataset, hypothesis: Hypothesis) -> list[Floats]:
    """For each of its conditions, [participant, executor]."""
    return [
        data.tally(hypothesis.outcome, condition, hypothesis.executors).means()
        for condition in hypothesis.conditions
    ]


def evaluate(hypothesis: Hypothesis, groups: Sequence[Floats]) -> Finding | Withheld:
    """`groups` is as `own_means` gives it."""
    if hypothesis.kind == "executors":
        pooled = np.concatenate(groups)
        if len(pooled) < MIN_PARTICIPANTS:
            return too_few(len(pooled))
        if hypothesis.overall:
            return _friedman(pooled, hypothesis.executors)
        return difference_test([pooled[:, 0] - pooled[:, 1]], hypothesis.margin)
    for condition, group in zip(hypothesis.conditions, groups, strict=True):
        if len(group) < MIN_PARTICIPANTS:
            return Withheld(f"Condition {condition}: {too_few(len(group)).reason}")
    if hypothesis.kind == "conditions":
        values = [group.mean(axis=1) for group in groups]
    elif len(hypothesis.executors) == 2:
        values = [group[:, 0] - group[:, 1] for group in groups]
    else:
        return _pillai([rounded(group[:, :1] - group[:, 1:]) for group in groups])
    if len(values) == 2:
        return difference_test(values, hypothesis.margin)
    return _welch_anova([rounded(group) for group in values])


def _friedman(values: Floats, executors: Sequence[str]) -> Finding | Withheld:
    test = compare(values, executors)
    if isinstance(test, Withheld):
        return test
    several = test.degrees > 1
    return Finding(
        test.participants,
        Method.FRIEDMAN if several else Method.SIGN,
        test.p,
        statistic=test.chi_square if several else None,
        degrees=(test.degrees,) if several else (),
        effect=test.kendalls_w,
        p_method=test.method if several else None,
    )


def _welch_anova(groups: Sequence[Floats]) -> Finding | Withheld:
    if not all(np.ptp(group) for group in groups):
        return _TOO_ALIKE
    test = anova_oneway(groups, use_var="unequal")
    everyone = np.concatenate(groups)
    within = sum(group.var() * len(group) for group in groups)
    return Finding(
        len(everyone),
        Method.WELCH_ANOVA,
        float(test.pvalue),
        statistic=float(test.statistic),
        degrees=(float(test.df_num), float(test.df_denom)),
        effect=float(1 - within / (everyone.var() * len(everyone))),
    )


def _pillai(groups: Sequence[Floats]) -> Finding | Withheld:
    """Of [participant, difference]. Unlike a mixed ANOVA, it does not assume sphericity."""
    residuals = rounded(np.concatenate([group - group.mean(axis=0) for group in groups]))
    if np.linalg.matrix_rank(residuals, tol=1e-6) < residuals.shape[1]:
        return _TOO_ALIKE
    means = [group.mean(axis=0) for group in groups]
    if np.allclose(means, means[0], rtol=0, atol=1e-9):  # statsmodels fails on a trace of zero
        return Finding(len(residuals), Method.PILLAI, 1.0, effect=0.0)
    member = np.repeat(np.eye(len(groups)), [len(group) for group in groups], axis=0)
    same_means = np.diff(np.eye(len(groups)), axis=0)
    tests = MANOVA(np.concatenate(groups), member).mv_test([("conditions", same_means)])
    row = tests["conditions"]["stat"].loc["Pillai's trace"]
    return Finding(
        len(residuals),
        Method.PILLAI,
        float(row["Pr > F"]),
        statistic=float(row["F Value"]),
        degrees=(float(row["Num DF"]), float(row["Den DF"])),
        effect=float(row["Value"]) / min(residuals.shape[1], len(groups) - 1),
    )
