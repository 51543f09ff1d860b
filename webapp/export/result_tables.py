"""The statistics as tidy tables, for redrawing a figure or quoting more digits."""

from collections.abc import Iterator
from dataclasses import replace

from webapp.analysis.baseline import Baselines, NoCommand
from webapp.analysis.findings import Analysis, Comparison, FirstMet, IntervalMethod, PValueMethod
from webapp.analysis.wording import P_METHODS
from webapp.export.participant_tables import KIND
from webapp.export.schema import Column, Table

Row = tuple[object, ...]

_KIND = replace(KIND, description="Each kind of participant is analysed apart.", source=None)
_MEASURE = Column(
    "measure",
    "string",
    "rank, win_rate, vote_share, rating, rank_N_share, strength, typed_vote_share, "
    "picked_vote_share, autopilot_share (scored games), practice_autopilot_share or "
    "no_command_win_rate, by executor; position_rank, "
    "position_first_share or position_win_rate, by position.",
)

ESTIMATES = Table(
    "estimates",
    "One row for each measure of each executor or position.",
    key=("participant_kind", "measure", "group"),
    columns=(
        _KIND,
        _MEASURE,
        Column("group", "string", "An executor, or a position in the participant's order."),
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
    ),
)

TESTS = Table(
    "tests",
    "One row for each significance test that the data allow.",
    key=(),
    columns=(
        _KIND,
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
    ),
)


def estimate_rows(analysis: Analysis, baselines: Baselines) -> Iterator[Row]:
    results = analysis.results
    positions = [f"position {place + 1}" for place in range(len(results.executors))]
    for measure in results.measures:
        groups = positions if measure in results.by_position else results.executors
        for group, found in zip(groups, measure.estimates, strict=True):
            bounds = found.interval or (None, None)
            sizes = (found.participants, found.observations)
            yield (analysis.kind, measure.key, group, found.value, *bounds, *sizes, found.method)
    for executor, alone in baselines.items():
        if isinstance(alone, NoCommand):
            figures = (alone.win_rate, None, None, None, alone.scenarios, None)
            yield (analysis.kind, "no_command_win_rate", executor, *figures)


def significance_rows(analysis: Analysis) -> Iterator[Row]:
    for measure in analysis.results.measures:
        test = measure.comparison
        if not isinstance(test, Comparison):
            continue
        about = (analysis.kind, measure.key)
        found = (test.kendalls_w, test.chi_square, test.p, None, test.method)
        yield (*about, "friedman", None, None, test.participants, *found)
        for pair in test.pairs:
            compared = (pair.first, pair.second, test.participants)
            yield (
                *about,
                "wilcoxon",
                *compared,
                pair.difference,
                pair.statistic,
                pair.p,
                pair.holm_p,
                pair.method,
            )
    first = analysis.results.first_met
    if isinstance(first, FirstMet):
        about = (analysis.kind, "position_first_share")
        binomial = (first.ranked_first / first.participants, first.ranked_first, first.p, None)
        yield (*about, "binomial", None, None, first.participants, *binomial, PValueMethod.EXACT)
