"""How hypotheses and their results read, the same before a study and after it."""

from collections.abc import Iterable

from webapp.analysis.findings import Finding, Method, OddsRatio, Tested, Withheld
from webapp.analysis.wording import (
    P_METHODS,
    executor_title,
    in_conditions,
    listed,
    number,
    p_phrase,
    sentences,
)
from webapp.study.analysis_plan import Hypothesis, Outcome

MINUS = "\N{MINUS SIGN}"
METHODS = {
    Method.PAIRED_T: "paired t test",
    Method.WELCH_T: "Welch's t test",
    Method.SIGN: "exact sign test",
    Method.FISHER: "Fisher's exact test",
    Method.FRIEDMAN: "Friedman's test",
    Method.WELCH_ANOVA: "Welch's ANOVA",
    Method.PILLAI: "MANOVA with Pillai's trace",
}
EFFECTS = {
    "cohens_dz": "Cohen's dz",
    "hedges_g": "Hedges's g",
    "kendalls_w": "Kendall's W",
    "eta_squared": "η²",
    "partial_eta_squared": "Partial η²",
}
AVERAGED = "Conditions are compared on the mean over a participant's executors."
EXPLORATORY = "The results below are exploratory, except where they repeat a planned test."
WIN_MODEL = (
    "The model of wins is a logistic regression on every finished scored game, fitted by "
    "generalised estimating equations. Its standard errors treat each participant's games as one "
    "cluster, with Mancl and DeRouen's correction for small samples."
)
RELIABILITY = (
    "Reliability is Cronbach's alpha with Feldt's 95% interval, from each participant's first "
    "complete answer about each executor, or their only one."
)


def amount(value: float, outcome: Outcome) -> str:
    """A difference in the outcome's units."""
    return number(value, outcome.share) + " points" * outcome.share


def claim(hypothesis: Hypothesis) -> str:
    names = [executor_title(name) for name in hypothesis.executors]
    conditions, pair = hypothesis.conditions, f" {MINUS} ".join(names)
    if hypothesis.kind == "executors":
        what = f"any difference between {listed(names)}" if hypothesis.overall else pair
        what = sentences([what, in_conditions(conditions)])
    elif not hypothesis.is_difference:
        groups = f"conditions {listed([str(each) for each in conditions])}"
        what = f"any difference between {groups}"
        if hypothesis.kind == "interaction":
            what = f"interaction of {listed(names)} with {groups}"
    elif hypothesis.kind == "conditions":
        what = f"condition {conditions[0]} {MINUS} condition {conditions[1]}"
        what += f", with {pair}" if names else ""
    else:
        what = f" {MINUS} ".join(f"({pair}) in condition {each}" for each in conditions)
    if hypothesis.margin:
        outcome = hypothesis.outcome
        margin = hypothesis.margin * (100 if outcome.share else 1)
        what += f", equivalent within ±{margin:g}{' points' * outcome.share}"
    return f"{hypothesis.outcome.title}: {what}"


def procedure(hypothesis: Hypothesis) -> str:
    """The test that will be run, whatever the data."""
    paired = hypothesis.kind == "executors"
    if hypothesis.margin:
        return f"Two one-sided {'paired' if paired else 'Welch'} t tests, with a 90% interval."
    if hypothesis.is_difference:
        if paired:
            return (
                "A two-sided paired t test, with a 95% interval. If every difference that is not "
                "zero has the same size, p is that of the exact sign test."
            )
        return (
            "Welch's two-sided t test, with a 95% interval. If only two values occur, p is that "
            "of Fisher's exact test."
        )
    several = len(hypothesis.executors) > 2
    if paired:
        return "Friedman's test, corrected for ties." if several else "An exact sign test."
    if several:
        return "A MANOVA of the differences between executors, with Pillai's trace."
    return "Welch's ANOVA."


def correction(tests: int) -> str:
    if tests == 1:
        return "One test is planned, at the 5% level."
    return f"Holm's correction covers the {tests} planned tests together, at the 5% level."


def procedures(tests: Iterable[Tested]) -> str:
    """Names what was done in the tests that could be run, and nothing else."""
    run = [test.hypothesis for test in tests if isinstance(test.found, Finding)]
    averaged = any(each.outcome.by_executor and not each.executors for each in run)
    return sentences(
        [
            "Tests use each participant's own means, so repeated games count once. Each takes "
            "those who have the outcome for every executor that it is about."
            if run
            else None,
            AVERAGED if averaged else None,
            "A difference has a 95% t interval."
            if any(each.is_difference and not each.margin for each in run)
            else None,
            "Equivalence is tested by two one-sided t tests, and has a 90% interval."
            if any(each.margin for each in run)
            else None,
        ]
    )


def effect_name(hypothesis: Hypothesis) -> str:
    """A key of `EFFECTS`."""
    if hypothesis.kind == "executors":
        return "kendalls_w" if hypothesis.overall else "cohens_dz"
    if hypothesis.is_difference:
        return "hedges_g"
    return "partial_eta_squared" if len(hypothesis.executors) > 2 else "eta_squared"


def difference(hypothesis: Hypothesis, found: Finding) -> str:
    if found.difference is None:
        return ""
    outcome = hypothesis.outcome
    if found.interval is None:
        return amount(found.difference, outcome)
    low, high = (number(end, outcome.share) for end in found.interval)
    level = 90 if hypothesis.margin else 95
    return f"{amount(found.difference, outcome)}, {level}% interval [{low}, {high}]"


def effect(hypothesis: Hypothesis, found: Finding) -> str:
    if found.effect is None:
        return ""
    return f"{EFFECTS[effect_name(hypothesis)]} = {found.effect:.2f}"


def statistic(hypothesis: Hypothesis, found: Finding) -> str:
    name = METHODS[found.method]
    parts = [name[0].upper() + name[1:] + " for equivalence" * bool(hypothesis.margin)]
    if found.statistic is not None:
        letter = "χ²" if found.method == Method.FRIEDMAN else "tF"[len(found.degrees) - 1]
        degrees = ", ".join(f"{round(each, 1):g}" for each in found.degrees)
        parts.append(f"{letter}({degrees}) = {found.statistic:.2f}")
    how = f" ({P_METHODS[found.p_method]})" if found.p_method else ""
    return ", ".join([*parts, p_phrase(found.p) + how])


def verdict(test: Tested) -> str:
    """Of a planned test."""
    if isinstance(test.found, Withheld):
        return "not tested"
    if test.hypothesis.margin:
        return "equivalent" if test.holds else "equivalence not shown"
    return "significant" if test.holds else "not significant"


def result(test: Tested, *, corrected: bool = False) -> str:
    hypothesis, found = test.hypothesis, test.found
    if isinstance(found, Withheld):
        return found.reason
    size = difference(hypothesis, found)
    parts = [
        size and f"Difference {size}",
        effect(hypothesis, found),
        f"{statistic(hypothesis, found)}, {found.participants:,} participants",
        f"Holm-corrected {p_phrase(test.holm_p)}" if corrected and test.holm_p is not None else "",
    ]
    return " ".join(f"{part}." for part in parts if part)


def odds_term(ratio: OddsRatio) -> str:
    if ratio.factor == "executor":
        return f"{executor_title(ratio.level)} against {executor_title(ratio.reference)}"
    return f"Condition {ratio.level} against condition {ratio.reference}"


def with_interval(value: float, interval: tuple[float, float]) -> str:
    return f"{value:.2f} [{interval[0]:.2f}, {interval[1]:.2f}]"
