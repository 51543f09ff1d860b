"""The statistics as tidy tables, for redrawing a figure or quoting more digits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from webapp.analysis.baseline import Baselines, NoCommand
from webapp.analysis.findings import (
    Analysis,
    Comparison,
    Estimate,
    FirstMet,
    IntervalMethod,
    PValueMethod,
    Results,
)
from webapp.analysis.wording import P_METHODS
from webapp.export.participant_tables import KIND
from webapp.export.schema import Column, Table

Row = tuple[object, ...]

KIND_ANALYSED = replace(
    KIND, description="Each kind of participant is analysed apart.", source=None
)
CONDITIONS = Column(
    "conditions",
    "string",
    "Whose participants are counted, joined by spaces.",
    empty="the study has none",
)
_MEASURE = Column(
    "measure",
    "string",
    "rank, win_rate, vote_share, rating, scale:ID, rank_N_share, strength, typed_vote_share, "
    "picked_vote_share, autopilot_share (scored games), practice_autopilot_share, "
    "hand_over_share (of commands) or no_command_win_rate, by executor; position_rank, "
    "position_first_share or position_win_rate, by position.",
)

ESTIMATES = Table(
    "estimates",
    "One row for each measure of each executor or position, with conditions pooled and apart.",
    key=(),
    columns=(
        KIND_ANALYSED,
        _MEASURE,
        Column(
            "group",
            "string",
            "An executor, or a position in the participant's order.",
            empty="each participant's mean over their executors, or a scale that is asked once",
        ),
        Column(
            "estimate",
            "number",
            "The mean of participants' own means, except strength. Shares run from 0 to 1.",
            empty="no data",
        ),
        Column("low", "number", "The 95% interval's lower end.", empty="no interval"),
        Column("high", "number", "The 95% interval's upper end.", empty="no interval"),
        Column("participants", "integer", "How many it rests on.", empty="played by no one"),
        Column("observations", "integer", "Rankings, games, votes, ratings, ticks or scenarios."),
        Column(
            "interval_method",
            "string",
            "How the interval was found.",
            values={
                IntervalMethod.BOOTSTRAP: "expanded percentile bootstrap over participants",
                IntervalMethod.EXACT: "Clopper and Pearson's binomial interval over participants",
                IntervalMethod.JACKKNIFE: "jackknife over participants, on the log-odds scale",
            },
            empty="no interval",
        ),
        CONDITIONS,
    ),
)

TESTS = Table(
    "tests",
    "One row for each test of executors or positions that the data allow. They are exploratory, "
    "unless planned.csv has them too.",
    key=(),
    columns=(
        KIND_ANALYSED,
        replace(_MEASURE, description="As in estimates.csv."),
        Column(
            "test",
            "string",
            "Which test.",
            values={
                "friedman": "all groups at once; of two groups, the sign test",
                "wilcoxon": "one pair",
                "binomial": "the executor met first is ranked first more or less than by chance",
            },
        ),
        Column("first", "string", "One group of the pair.", empty="not a pair"),
        Column("second", "string", "The other.", empty="not a pair"),
        Column("participants", "integer", "How many have data for every group."),
        Column(
            "effect",
            "number",
            "Kendall's W; or the mean of first minus second; or the share ranked first.",
        ),
        Column(
            "statistic",
            "number",
            "Chi-square; or the smaller sum of signed ranks; or the number ranked first.",
            empty="all tied",
        ),
        Column("p", "number", "Two-sided and uncorrected.", empty="all tied"),
        Column("holm_p", "number", "Corrected over the measure's pairs.", empty="no pair tested"),
        Column(
            "p_method",
            "string",
            "How p was found.",
            values={method: P_METHODS[method] for method in PValueMethod},
            empty="all tied",
        ),
        CONDITIONS,
    ),
)


def joined(names: Sequence[str | None]) -> str | None:
    return " ".join(filter(None, names)) or None


def estimate_rows(
    analysis: Analysis, baselines: Mapping[tuple[str, ...], Baselines]
) -> Iterator[Row]:
    def row(key: str, group: str | None, found: Estimate, conditions: str | None) -> Row:
        bounds = found.interval or (None, None)
        sizes = (found.participants, found.observations)
        return (analysis.kind, key, group, found.value, *bounds, *sizes, found.method, conditions)

    for results in analysis.sets:
        pooled = joined(results.conditions)
        positions = [f"position {place + 1}" for place in range(len(results.executors))]
        for measure in results.measures:
            groups = positions if measure in results.by_position else results.executors
            for group, found in zip(groups, measure.estimates, strict=True):
                yield row(measure.key, group, found, pooled)
        for executor, alone in baselines[results.executors].items():
            if isinstance(alone, NoCommand):
                figures = (alone.win_rate, None, None, None, alone.scenarios, None)
                yield (analysis.kind, "no_command_win_rate", executor, *figures, pooled)
    already = {results.conditions for results in analysis.sets}
    for means in analysis.group_means:
        if means.overall:
            yield row(means.outcome.key, None, means.overall, means.condition)
        if (means.condition,) not in already:
            for executor, found in means.by_executor.items():
                yield row(means.outcome.key, executor, found, means.condition)


def significance_rows(analysis: Analysis) -> Iterator[Row]:
    for results in analysis.sets:
        for test in _tests(results):
            yield (analysis.kind, *test, joined(results.conditions))


def _tests(results: Results) -> Iterator[Row]:
    for measure in results.measures:
        test = measure.comparison
        if not isinstance(test, Comparison):
            continue
        found = (test.kendalls_w, test.chi_square, test.p, None, test.method)
        yield (measure.key, "friedman", None, None, test.participants, *found)
        for pair in test.pairs:
            compared = (pair.first, pair.second, test.participants)
            yield (
                measure.key,
                "wilcoxon",
                *compared,
                pair.difference,
                pair.statistic,
                pair.p,
                pair.holm_p,
                pair.method,
            )
    first = results.first_met
    if isinstance(first, FirstMet):
        binomial = (first.ranked_first / first.participants, first.ranked_first, first.p, None)
        yield (
            "position_first_share",
            "binomial",
            None,
            None,
            first.participants,
            *binomial,
            PValueMethod.EXACT,
        )
