"""Each outcome's means within each condition."""

from collections.abc import Iterator

from webapp.analysis.dataset import Dataset
from webapp.analysis.findings import GroupMeans
from webapp.analysis.intervals import estimate
from webapp.analysis.tally import Tally
from webapp.study.analysis_plan import outcomes


def group_means(data: Dataset) -> Iterator[GroupMeans]:
    """A study without conditions has them only for the scales that it asks once."""
    for outcome in outcomes(data.design).values():
        if outcome.by_executor and not data.design.conditions:
            continue
        for condition in outcome.conditions:
            tally = data.tally(outcome, condition)
            by_executor = {}
            if outcome.by_executor:
                estimates = estimate(tally, share=outcome.share)
                by_executor = dict(zip(data.executors_of(condition), estimates, strict=True))
            overall = None
            if outcome.key != "rank":  # everyone's mean rank is the same
                counts = tally.counts.sum(axis=1, keepdims=True)
                own = Tally(tally.means().mean(axis=1, keepdims=True) * counts, counts)
                (overall,) = estimate(own, share=outcome.share)
            yield GroupMeans(outcome, condition, by_executor, overall)
