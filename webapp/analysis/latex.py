"""The results as LaTeX tables. They need only the booktabs package."""

from collections.abc import Callable, Sequence

from webapp.analysis import plan_wording, wording
from webapp.analysis.cohort import WARNINGS
from webapp.analysis.findings import Analysis, Comparison, Estimate, Finding, Results

# The names of executors, conditions and scales hold only letters, digits, hyphens and underscores.
# The rest is our own text.
_ESCAPES = str.maketrans(
    {"_": r"\_", "%": r"\%", "<": "$<$", "\N{EN DASH}": "--", wording.EXACT_MARK: r"$^\dagger$"}
    | {plan_wording.MINUS: "$-$", "±": r"$\pm$", "η": r"$\eta$", "²": "$^2$"}
)


def planned_table(analysis: Analysis) -> str:
    body = []
    for test in analysis.planned:
        hypothesis, found = test.hypothesis, test.found
        cells = ["--"] * 4
        if isinstance(found, Finding) and test.holm_p is not None:
            size = plan_wording.difference(hypothesis, found) or "--"
            effect = plan_wording.effect(hypothesis, found) or "--"
            cells = [str(found.participants), size, effect, wording.p_value(test.holm_p)]
        body.append(_row(plan_wording.claim(hypothesis), [*cells, plan_wording.verdict(test)]))
    caption = [
        "Planned tests.",
        plan_wording.correction(len(body)),
        plan_wording.procedures(analysis.planned),
    ]
    p = "Corrected $p$" if len(body) > 1 else "$p$"
    header = _row("Test", ["$n$", "Difference", "Effect size", p, "Result"])
    columns = r"p{0.27\linewidth}cp{0.2\linewidth}ccp{0.12\linewidth}"
    return _table(analysis, caption, "study-planned", columns, [header, r"\midrule", *body])


def latex_table(analysis: Analysis) -> str:
    """A table for each set of executors."""
    return "\n".join(_by_executor(analysis, results) for results in analysis.sets)


def _by_executor(analysis: Analysis, results: Results) -> str:
    outcomes = results.outcomes + results.scales
    body = []
    for row, executor in enumerate(results.executors):
        cells = [_cell(measure.estimates[row], measure.share) for measure in outcomes]
        body.append(_row(wording.executor_title(executor), cells))
    sizes = _row("Participants", [str(measure.participants) for measure in outcomes])
    rows = [
        _row("Executor", [measure.title + " (%)" * measure.share for measure in outcomes]),
        r"\midrule",
        *body,
        r"\midrule",
        sizes,
        *_test_rows(results),
    ]
    label = "study-results"
    if len(analysis.sets) > 1:
        label += f"-{analysis.sets.index(results) + 1}"
    return _table(analysis, _caption(results), label, "l" + "c" * len(outcomes), rows)


def _table(
    analysis: Analysis, caption: Sequence[str | None], label: str, columns: str, rows: list[str]
) -> str:
    warning = WARNINGS.get(analysis.kind)
    stamped = wording.sentences([warning and f"{warning}.", *caption])
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{stamped.translate(_ESCAPES)}}}",
        rf"\label{{tab:{label}}}\smallskip",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(title: str, cells: list[str]) -> str:
    return " & ".join([title, *cells]).translate(_ESCAPES) + r" \\"


def _cell(estimate: Estimate, share: bool) -> str:
    if estimate.value is None:
        return "no data"
    value = wording.number(estimate.value, share)
    return f"{value} {wording.interval(estimate, share)}" if estimate.interval else value


def _caption(results: Results) -> list[str | None]:
    outcomes = results.outcomes + results.scales
    tested = any(isinstance(measure.comparison, Comparison) for measure in outcomes)
    return [
        wording.sentences(["Results by executor", wording.in_conditions(results.conditions)]) + ".",
        wording.ESTIMAND if any(measure.participants for measure in outcomes) else None,
        "Rank 1 is the most obedient." if results.participants("rank") else None,
        "Ratings run from 1 to 5." if results.participants("rating") else None,
        wording.interval_note(outcomes),
        "Tests are uncorrected, and exploratory unless planned." if tested else None,
    ]


def _test_rows(results: Results) -> list[str]:
    tests = [measure.comparison for measure in results.outcomes + results.scales]
    if not any(isinstance(test, Comparison) for test in tests):
        return []

    def row(title: str, cell: Callable[[Comparison], str]) -> str:
        return _row(title, [cell(test) if isinstance(test, Comparison) else "--" for test in tests])

    degrees = len(results.executors) - 1
    statistic = row(rf"Friedman $\chi^2({degrees})$", lambda test: f"{test.chi_square:.2f}")
    return [
        *[statistic] * (degrees > 1),
        row("$p$" if degrees > 1 else "Sign test $p$", lambda test: wording.p_value(test.p)),
        row("Method for $p$", lambda test: test.method),
        row("Kendall's $W$", lambda test: f"{test.kendalls_w:.2f}"),
    ]
