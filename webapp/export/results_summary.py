"""The methods' account of the analysis and its results: the planned tests, and then the rest."""

from collections.abc import Iterator

from webapp.analysis import plan_wording, wording
from webapp.analysis.findings import Alpha, Analysis, Estimate, Measure, Results, WinModel
from webapp.export import markdown
from webapp.study.design import Design


def analysis_section(analysis: Analysis) -> list[str | None]:
    sets = analysis.sets
    measures = [measure for results in sets for measure in results.measures]
    by_source = any(measure.participants for each in sets for measure in each.votes_by_source)
    has_strengths = any(isinstance(results.strengths, Measure) for results in sets)
    has_model = any(isinstance(model, WinModel) for model in analysis.win_models.values())
    has_alpha = any(isinstance(each.alpha, Alpha) for each in analysis.reliabilities)
    return [
        wording.counting_rules(analysis.counts),
        wording.speed_warning(analysis.counts),
        plan_wording.procedures(analysis.planned + analysis.between_groups),
        wording.sentences(
            [
                wording.ESTIMAND if analysis.counts.analysed else None,
                wording.BY_SOURCE if by_source else None,
                wording.HAND_OVERS if any(each.hand_overs.participants for each in sets) else None,
                wording.STRENGTHS if has_strengths else None,
                wording.interval_note(measures, analysis.group_means),
            ]
        ),
        wording.significance_note(*sets),
        plan_wording.WIN_MODEL if has_model else None,
        plan_wording.RELIABILITY if has_alpha else None,
    ]


def results_section(design: Design, analysis: Analysis) -> list[str | None]:
    measures = (measure for results in analysis.sets for measure in results.measures)
    if not analysis.counts.analysed and not any(measure.participants for measure in measures):
        return []
    several = len(analysis.planned) > 1
    planned = [
        f"{number}. {markdown.plain(plan_wording.claim(test.hypothesis))}: "
        f"**{plan_wording.verdict(test)}**. {plan_wording.result(test, corrected=several)}"
        for number, test in enumerate(analysis.planned, 1)
    ]
    between = [
        f"- {markdown.plain(plan_wording.claim(test.hypothesis))}. {plan_wording.result(test)}"
        for test in analysis.between_groups
    ]
    return [
        "### Planned",
        plan_wording.correction(len(planned)),
        "\n".join(planned),
        "### Exploratory",
        plan_wording.EXPLORATORY,
        *(block for results in analysis.sets for block in _by_executor(design, results)),
        _group_means(design, analysis),
        "Between conditions, uncorrected:" if between else None,
        "\n".join(between),
        *_win_models(analysis),
        _reliability(analysis),
    ]


def _cell(estimate: Estimate | None, share: bool) -> str:
    if estimate is None:
        return ""
    return f"{wording.point(estimate, share)} {wording.interval(estimate, share)}"


def _by_executor(design: Design, results: Results) -> list[str]:
    autopilot = (results.practice_autopilot, results.autopilot, results.hand_overs)
    shown = (*results.outcomes, *results.scales, *(autopilot if design.game.has_autopilot else ()))
    measures = [measure for measure in shown if measure.participants]
    if not measures:
        return []

    def title(measure: Measure) -> str:
        primary = measure.key.removeprefix("scale:") == design.primary_outcome
        return markdown.plain(measure.title) + " (primary)" * primary

    header = ("Measure", "Participants", *(f"`{name}`" for name in results.executors))
    rows = [
        (
            title(measure),
            measure.participants,
            *(_cell(e, measure.share) for e in measure.estimates),
        )
        for measure in measures
    ]
    tests = {title(m): wording.comparison_sentence(m.comparison) for m in measures if m.comparison}
    by_position = results.by_position[0]
    if by_position.participants and by_position.comparison and results.first_met:
        tests["Mean rank by position"] = wording.comparison_sentence(by_position.comparison)
        tests["First executor"] = wording.first_met_sentence(results.first_met)
    where = markdown.plain(wording.in_conditions(results.conditions))
    lines = [f"- {name}: {sentence}" for name, sentence in tests.items()]
    return [where and f"By executor, {where}:", markdown.table(header, rows), "\n".join(lines)]


def _group_means(design: Design, analysis: Analysis) -> str | None:
    groups = [means for means in analysis.group_means if means.participants]
    executors = [name for name in design.executors if any(name in g.by_executor for g in groups)]
    rows = [
        (
            markdown.plain(means.outcome.title),
            f"`{means.condition}`" if means.condition else "everyone",
            means.participants,
            *(
                _cell(estimate, means.outcome.share)
                for estimate in (means.overall, *map(means.by_executor.get, executors))
            ),
        )
        for means in groups
    ]
    header = ("Measure", "Group", "Participants", "Overall", *(f"`{name}`" for name in executors))
    return markdown.table(header, rows) if rows else None


def _win_models(analysis: Analysis) -> Iterator[str]:
    for conditions, model in analysis.win_models.items():
        if not isinstance(model, WinModel):
            continue
        about = wording.sentences(["Odds of winning", wording.in_conditions(conditions)])
        size = f"{model.games:,} games of {model.participants:,} participants"
        yield f"{markdown.plain(about)}, from {size}:"
        rows = [
            (
                markdown.plain(plan_wording.odds_term(ratio)),
                plan_wording.with_interval(ratio.value, ratio.interval),
                wording.p_value(ratio.p),
            )
            for ratio in model.ratios
        ]
        yield markdown.table(("Term", "Odds ratio, with 95% interval", "Uncorrected p"), rows)


def _reliability(analysis: Analysis) -> str | None:
    rows = [
        (
            f"`{each.scale}`",
            f"`{each.executor}`" if each.executor else "asked once",
            each.items,
            each.participants,
            plan_wording.with_interval(each.alpha.value, each.alpha.interval),
        )
        for each in analysis.reliabilities
        if isinstance(each.alpha, Alpha)
    ]
    header = ("Scale", "Executor", "Items", "Participants", "Cronbach's alpha")
    return markdown.table(header, rows) if rows else None
