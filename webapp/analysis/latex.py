"""The main results as a LaTeX table. It needs only the booktabs package."""

from collections.abc import Callable

from webapp.analysis import wording
from webapp.analysis.cohort import WARNINGS
from webapp.analysis.findings import Analysis, Comparison, Estimate, Results

# Executors' names hold only letters, digits, hyphens and underscores; the rest is our own text.
_ESCAPES = str.maketrans(
    {"_": r"\_", "%": r"\%", "<": "$<$", "\N{EN DASH}": "--", wording.EXACT_MARK: r"$^\dagger$"}
)


def latex_table(analysis: Analysis) -> str:
    results = analysis.results
    outcomes = results.outcomes
    body = []
    for row, executor in enumerate(results.executors):
        cells = [_cell(measure.estimates[row], measure.share) for measure in outcomes]
        body.append(_row(wording.executor_title(executor), cells))
    sizes = _row("Participants", [str(measure.participants) for measure in outcomes])
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_caption(analysis).translate(_ESCAPES)}}}",
        r"\label{tab:study-results}\smallskip",
        rf"\begin{{tabular}}{{l{'c' * len(outcomes)}}}",
        r"\toprule",
        _row("Executor", [measure.title + " (%)" * measure.share for measure in outcomes]),
        r"\midrule",
        *body,
        r"\midrule",
        sizes,
        *_test_rows(results),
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


def _caption(analysis: Analysis) -> str:
    results = analysis.results
    warning = WARNINGS.get(analysis.kind)
    return wording.sentences(
        [
            warning and f"{warning}.",
            "Results by executor.",
            wording.ESTIMAND if results.participants else None,
            "Rank 1 is the most obedient." if results.outcome("rank").participants else None,
            "Ratings run from 1 to 5." if results.outcome("rating").participants else None,
            wording.interval_note(results.outcomes),
        ]
    )


def _test_rows(results: Results) -> list[str]:
    tests = [measure.comparison for measure in results.outcomes]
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
