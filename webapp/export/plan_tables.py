"""Tidy tables of the planned tests, the tests between groups, the model of wins and reliability."""

from collections.abc import Iterator
from dataclasses import replace

from webapp.analysis import plan_wording
from webapp.analysis.findings import Alpha, Analysis, Finding, Tested, WinModel
from webapp.export.result_tables import CONDITIONS, KIND_ANALYSED, Row, joined
from webapp.export.schema import Column, FieldType, Table


def _if_run(name: str, field_type: FieldType, description: str, also: str = "") -> Column:
    return Column(name, field_type, description, empty=f"not tested{also and ', or '}{also}")


_TEST = (
    KIND_ANALYSED,
    Column("number", "integer", "Its place among these tests, from 1."),
    Column("measure", "string", "The outcome, as in estimates.csv."),
    Column(
        "compares",
        "string",
        "What is compared.",
        values={
            "executors": "executors within participants, with the conditions pooled",
            "conditions": "groups of participants",
            "interaction": "the differences between executors, from one condition to another",
        },
    ),
    Column("executors", "string", "Joined by spaces.", empty="all that a participant had, if any"),
    replace(CONDITIONS, description="Joined by spaces."),
    Column("margin", "number", "Of equivalence, in the outcome's units.", empty="not equivalence"),
    _if_run("participants", "integer", "How many it rests on."),
    replace(_if_run("method", "string", "What gave p."), values=dict(plan_wording.METHODS.items())),
    _if_run("difference", "number", "First minus second. Shares run from 0 to 1.", "overall"),
    _if_run("low", "number", "Of its 95% t interval, or 90% with a margin.", "no interval"),
    _if_run("high", "number", "The upper end.", "no interval"),
    Column("effect_name", "string", "The kind of effect size.", values=plan_wording.EFFECTS),
    _if_run("effect", "number", "The standardised effect size.", "no variation"),
    _if_run("statistic", "number", "t, F or chi-square. With a margin, the weaker t.", "exact"),
    _if_run("df", "number", "Degrees of freedom; of F, the numerator's.", "exact"),
    _if_run("df2", "number", "The denominator's.", "not F"),
    _if_run("p", "number", "Uncorrected. With a margin, the larger of the two one-sided values."),
    Column("not_tested", "string", "Why the test could not be run.", empty="it was"),
)

PLANNED = Table(
    "planned",
    "One row for each test in preregistration.md.",
    key=("participant_kind", "number"),
    columns=(
        *_TEST,
        _if_run("holm_p", "number", "Corrected over all planned tests."),
        Column("supported", "boolean", "Whether holm_p is below 0.05: different, or equivalent."),
    ),
)

BETWEEN_GROUPS = Table(
    "between_groups",
    "One row for each exploratory test of conditions, or of their interaction with executors.",
    key=("participant_kind", "number"),
    columns=_TEST,
)

WIN_MODEL = Table(
    "win_model",
    f"One row for each term of the exploratory model of wins. {plan_wording.WIN_MODEL}",
    key=(),
    columns=(
        KIND_ANALYSED,
        CONDITIONS,
        Column("factor", "string", "executor or condition."),
        Column("level", "string", "An executor or a condition."),
        Column("reference", "string", "The one that it is compared with."),
        Column("odds_ratio", "number", "Above 1, the level wins more than the reference."),
        Column("low", "number", "The 95% interval's lower end."),
        Column("high", "number", "The 95% interval's upper end."),
        Column("p", "number", "Two-sided and uncorrected."),
        Column("participants", "integer", "How many are in the model."),
        Column("games", "integer", "Their finished scored games."),
    ),
)

RELIABILITY = Table(
    "reliability",
    f"One row for each scale of several items, and each executor. {plan_wording.RELIABILITY}",
    key=(),
    columns=(
        KIND_ANALYSED,
        Column("scale", "string", "The scale's id."),
        Column("executor", "string", "Whom it was asked about.", empty="asked once"),
        Column("items", "integer", "How many the scale has."),
        Column("participants", "integer", "How many answered every item."),
        Column("alpha", "number", "Cronbach's alpha.", empty="too few, or all alike"),
        Column("low", "number", "The 95% interval's lower end.", empty="no alpha"),
        Column("high", "number", "The 95% interval's upper end.", empty="no alpha"),
    ),
)


def planned_rows(analysis: Analysis) -> Iterator[Row]:
    for number, test in enumerate(analysis.planned, 1):
        yield (analysis.kind, number, *_cells(test), test.holm_p, test.holds)


def between_group_rows(analysis: Analysis) -> Iterator[Row]:
    for number, test in enumerate(analysis.between_groups, 1):
        yield (analysis.kind, number, *_cells(test))


def win_model_rows(analysis: Analysis) -> Iterator[Row]:
    for conditions, model in analysis.win_models.items():
        if not isinstance(model, WinModel):
            continue
        for ratio in model.ratios:
            term = (joined(conditions), ratio.factor, ratio.level, ratio.reference)
            found = (ratio.value, *ratio.interval, ratio.p, model.participants, model.games)
            yield (analysis.kind, *term, *found)


def reliability_rows(analysis: Analysis) -> Iterator[Row]:
    for each in analysis.reliabilities:
        alpha = each.alpha
        found = (alpha.value, *alpha.interval) if isinstance(alpha, Alpha) else (None,) * 3
        yield (analysis.kind, each.scale, each.executor, each.items, each.participants, *found)


def _cells(test: Tested) -> Row:
    asked, found = test.hypothesis, test.found
    names = (joined(asked.executors), joined(asked.conditions))
    about = (asked.outcome.key, asked.kind, *names, asked.margin)
    effect_name = plan_wording.effect_name(asked)
    if not isinstance(found, Finding):
        return (*about, *[None] * 5, effect_name, *[None] * 5, found.reason)
    size = (found.difference, *(found.interval or (None, None)), effect_name, found.effect)
    degrees = (*found.degrees, None, None)[:2]
    result = (found.statistic, *degrees, found.p, None)
    return (*about, found.participants, found.method, *size, *result)
