"""How findings read, the same on the dashboard, in the LaTeX table and in the methods summary."""

from collections.abc import Iterable, Sequence

from game_server.minirts.rules import DECISION_TICKS
from webapp.analysis.findings import (
    MIN_PARTICIPANTS,
    PERMUTATIONS,
    RESAMPLES,
    Comparison,
    Counts,
    Estimate,
    FirstMet,
    GroupMeans,
    IntervalMethod,
    Measure,
    PValueMethod,
    Results,
    Withheld,
)
from webapp.games.registry import executor_title as executor_title
from webapp.study.analysis_plan import Conditions

ESTIMAND = (
    "Each value is the mean of participants' own means, so everyone weighs the same. An outcome "
    "counts the participants who have it for every executor."
)
BY_SOURCE = (
    "Votes split by typed and picked commands count everyone who gave such a vote to that executor."
    " Pasted commands count as typed."
)
HAND_OVERS = (
    "Time on autopilot includes time under a command that was read as handing over in words, such "
    'as "you decide". Such commands are counted over practice and scored games.'
)
STRENGTHS = (
    "A Plackett\N{EN DASH}Luce strength is the fitted chance of being ranked first, by maximum "
    "likelihood."
)
EXACT_MARK = "\N{DAGGER}"

_INTERVALS = {
    IntervalMethod.BOOTSTRAP: (
        f"expanded percentile bootstraps over participants ({RESAMPLES:,} resamples)"
    ),
    IntervalMethod.EXACT: (
        "exact binomial (Clopper\N{EN DASH}Pearson) where each participant's value is 0% or 100%"
    ),
    IntervalMethod.JACKKNIFE: "jackknives over participants for strengths",
}
P_METHODS = {
    PValueMethod.EXACT: "exact",
    PValueMethod.PERMUTATION: f"{PERMUTATIONS:,} random permutations",
    PValueMethod.ASYMPTOTIC: "large-sample approximation",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentences(parts: Iterable[str | None]) -> str:
    return " ".join(filter(None, parts))


def in_conditions(conditions: Conditions) -> str:
    """Empty in a study without any."""
    named = [name for name in conditions if name]
    return f"in condition{'s' * (len(named) > 1)} {listed(named)}" if named else ""


def game_clock(tick: int) -> str:
    """Minutes and seconds at normal speed, which is one decision a second."""
    minutes, seconds = divmod(tick // DECISION_TICKS, 60)
    return f"{minutes}:{seconds:02}"


def number(value: float, share: bool) -> str:
    value = round(value, 9)  # the order of summing must not decide how a final 5 rounds
    return f"{100 * value:.1f}" if share else f"{value:.2f}"


def point(estimate: Estimate, share: bool) -> str:
    if estimate.value is None:
        return "no data"
    return number(estimate.value, share) + "%" * share


def interval(estimate: Estimate, share: bool) -> str:
    if estimate.interval is None:
        return "" if estimate.value is None else "no interval"
    low, high = estimate.interval
    mark = EXACT_MARK * (estimate.method == IntervalMethod.EXACT)
    return f"[{number(low, share)}, {number(high, share)}]{mark}"


def interval_note(measures: Iterable[Measure], groups: Iterable[GroupMeans] = ()) -> str:
    """Names the kinds of interval that these measures have, and no others."""
    estimates = [each for measure in measures for each in measure.estimates]
    estimates += [each for means in groups for each in means.estimates]
    estimates = [each for each in estimates if each.participants]
    used = {estimate.method for estimate in estimates}
    kinds = [
        name + f" ({EXACT_MARK})" * (method == IntervalMethod.EXACT)
        for method, name in _INTERVALS.items()
        if method in used
    ]
    sizes = [estimate.participants for estimate in estimates if estimate.interval is None]
    return sentences(
        [
            f"95% intervals are {'; or '.join(kinds)}." if kinds else None,
            f"A value from fewer than {MIN_PARTICIPANTS} participants has no interval."
            if any(size < MIN_PARTICIPANTS for size in sizes)
            else None,
            "A value has no interval where participants are too alike to give one."
            if any(size >= MIN_PARTICIPANTS for size in sizes)
            else None,
        ]
    )


def significance_note(*sets: Results) -> str:
    """Names the tests that were run, and no others."""
    comparisons = (measure.comparison for results in sets for measure in results.measures)
    tests = [test for test in comparisons if isinstance(test, Comparison)]
    if not tests:
        return ""
    several = any(test.degrees > 1 for test in tests)
    used = {pair.method for test in tests for pair in test.pairs}
    pair_methods = " or by ".join(
        "exact enumeration" if method == PValueMethod.EXACT else name
        for method, name in P_METHODS.items()
        if method in used
    )
    return sentences(
        [
            "Friedman's test, corrected for ties, compares participants' own means."
            if several
            else None,
            "A two-sided sign test compares participants' own means, leaving out ties."
            if any(test.degrees == 1 for test in tests)
            else None,
            "Pairs get two-sided Wilcoxon signed-rank tests, leaving out zero differences, with "
            f"p-values by {pair_methods}.",
            "Holm's correction covers the pairs of one outcome." if several else None,
            "These tests are not corrected across outcomes." if len(tests) > 1 else None,
        ]
    )


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def comparison_sentence(comparison: Comparison | Withheld) -> str:
    if isinstance(comparison, Withheld):
        return comparison.reason
    test = f"Friedman χ²({comparison.degrees}) = {comparison.chi_square:.2f}"
    return (
        f"{test if comparison.degrees > 1 else 'Sign test'}, "
        f"{p_phrase(comparison.p)} ({P_METHODS[comparison.method]}), "
        f"Kendall's W = {comparison.kendalls_w:.2f}, {comparison.participants} participants."
    )


def first_met_sentence(test: FirstMet | Withheld) -> str:
    if isinstance(test, Withheld):
        return test.reason
    return (
        f"{test.ranked_first} of {test.participants} participants gave first place to the "
        f"executor they met first, where chance is {test.chance:.0%} "
        f"(exact binomial test, {p_phrase(test.p)})."
    )


def counting_rules(counts: Counts) -> str:
    """How the games that were played count. An ending that no game had is not mentioned."""
    endings = counts.scored_endings
    rules = {
        "resigned": "Resigned games ({}) count as losses.",
        "abandoned": "Abandoned games ({}) count as losses.",
        "time": "Games that reached the time limit ({}) count as not won.",
        "interrupted": "Interrupted scored games ({}) are left out of win rates.",
    }
    sources = {"Votes": counts.voted_in, "Ratings": counts.rated_in}
    return sentences(
        [
            "Win rates are over finished scored games." if set(endings) - {"interrupted"} else None,
            *(rule.format(endings[ending]) for ending, rule in rules.items() if ending in endings),
            *(
                f"{what} come from {listed(kinds)} games."
                for what, kinds in sources.items()
                if kinds
            ),
            f"No condition counts the {counted(counts.ungrouped, 'participant')} whose version of "
            "the design had other conditions."
            if counts.ungrouped
            else None,
        ]
    )


def speed_warning(counts: Counts) -> str | None:
    if set(counts.speeds) <= {1.0}:
        return None
    speeds = ", ".join(f"{speed:g}" for speed in counts.speeds)
    return f"Not every game ran at normal speed. The server's --speed was: {speeds}."
