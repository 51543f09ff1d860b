"""The figures, as SVG or PDF. The same results always give the same bytes."""

import io
import textwrap
from collections.abc import Callable, Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from webapp.analysis.cohort import WARNINGS
from webapp.analysis.findings import Analysis, Estimate, Measure, Results
from webapp.analysis.wording import counted, executor_title, in_conditions

# Okabe and Ito's palette, which stays distinct under colour blindness.
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#f0e442", "#999999")
_INK = "#1d2733"
_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw(analysis: Analysis, results: Results, name: str, file_format: str) -> bytes:
    """`results` is one of the analysis's sets, and `name` one of its figures."""
    # Type 42 embeds TrueType fonts: many publishers refuse the default, Type 3.
    with mpl.rc_context({"font.size": 9, "pdf.fonttype": 42, "svg.hashsalt": "grounded"}):
        scale = max(1, len(results.executors) / 4)
        figure = Figure(figsize=(4.6 * scale, 3 * scale**0.5), layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e4e4e4")
        axes.set_axisbelow(True)
        _DRAWINGS[name](axes, results)
        if len(analysis.sets) > 1:
            figure.supxlabel(f"Participants {in_conditions(results.conditions)}", fontsize=9)
        if warning := WARNINGS.get(analysis.kind):
            figure.suptitle(warning, color="#b02a22", fontsize=9, fontweight="bold")
        file = io.BytesIO()
        figure.savefig(file, format=file_format, metadata=_METADATA[file_format])
    return file.getvalue()


def _rank_shares(axes: Axes, results: Results) -> None:
    if _say_if_empty(axes, results.rank_shares[0], "No ranking yet"):
        return
    size = len(results.executors)
    width = 0.8 / size
    for column, executor in enumerate(results.executors):
        shares = [measure.estimates[column] for measure in results.rank_shares]
        places = (np.arange(size) + (column - (size - 1) / 2) * width).tolist()
        heights = [share.value or 0 for share in shares]
        axes.bar(places, heights, width, color=_COLOURS[column], label=_label(executor))
        _whiskers(axes, places, shares)
    axes.axhline(1 / size, color=_INK, linestyle=":", linewidth=0.8)
    axes.set_xticks(range(size), [str(rank + 1) for rank in range(size)])
    people = results.rank_shares[0].estimates[0].participants
    axes.set(xlabel="Rank by obedience (1 is best)", ylabel=f"Participants (n = {people})")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(ncols=4, frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1))


def _share_bars(axes: Axes, results: Results, key: str, unit: str) -> None:
    measure = results.outcome(key)
    if _say_if_empty(axes, measure, f"Nobody has {unit} for every executor yet"):
        return
    places = range(len(results.executors))
    heights = [estimate.value or 0 for estimate in measure.estimates]
    axes.bar(places, heights, 0.6, color=_COLOURS[: len(places)])
    _whiskers(axes, places, measure.estimates)
    labels = [
        f"{_label(executor)}\n{estimate.observations:,}"
        for executor, estimate in zip(results.executors, measure.estimates, strict=True)
    ]
    axes.set_xticks(places, labels)
    axes.set_xlabel(f"Executor, with its number of {unit}")
    axes.set(ylabel=f"{measure.title} ({counted(measure.participants, 'participant')})")
    axes.set_ylim(0, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _position(axes: Axes, results: Results) -> None:
    ranks = results.by_position[0]
    if _say_if_empty(axes, ranks, "No ranking yet"):
        return
    size = len(results.executors)
    places = range(1, size + 1)
    axes.axhline((size + 1) / 2, color=_INK, linestyle=":", linewidth=0.8)
    axes.plot(places, [estimate.value or np.nan for estimate in ranks.estimates], "o", color=_INK)
    _whiskers(axes, places, ranks.estimates)
    axes.set(xticks=places, yticks=places, xlim=(0.5, size + 0.5), ylim=(size + 0.1, 0.9))
    axes.set_xlabel(f"Position in the participant's order (n = {ranks.participants})")
    axes.set_ylabel("Mean rank (1 is best)")


def _label(executor: str) -> str:
    return textwrap.fill(executor_title(executor), 11)


def _whiskers(axes: Axes, places: Sequence[float], estimates: Sequence[Estimate]) -> None:
    for place, estimate in zip(places, estimates, strict=True):
        if estimate.interval:
            axes.plot([place] * 2, estimate.interval, "_-", color=_INK, linewidth=0.9, markersize=4)


def _say_if_empty(axes: Axes, measure: Measure, message: str) -> bool:
    empty = all(estimate.value is None for estimate in measure.estimates)
    if empty:
        axes.set_axis_off()
        axes.text(0.5, 0.5, message, ha="center", va="center", fontsize=11)
    return empty


_DRAWINGS: dict[str, Callable[[Axes, Results], None]] = {
    "rank_shares": _rank_shares,
    "win_rates": lambda axes, results: _share_bars(axes, results, "win_rate", "scored games"),
    "vote_shares": lambda axes, results: _share_bars(axes, results, "vote_share", "votes"),
    "position": _position,
}
