"""How well the items of each scale agree: Cronbach's alpha, with Feldt's interval."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import stats

from webapp.analysis.findings import (
    CONFIDENCE,
    MIN_PARTICIPANTS,
    Alpha,
    Reliability,
    Withheld,
    too_few,
)
from webapp.analysis.tally import Floats, rounded
from webapp.study.analysis_plan import outcomes
from webapp.study.design import Design
from webapp.study.scale_scores import Score


def reliabilities(design: Design, scores: Sequence[Score]) -> Iterator[Reliability]:
    """Apart for each executor, from first complete answers, so that nobody counts twice."""
    sizes = {scale.id: len(scale.items) for scale in design.scales}
    answers: defaultdict[tuple[str, str | None], dict[str, object]] = defaultdict(dict)
    for score in scores:
        if None not in score.items and len(score.items) == sizes.get(score.scale):
            answers[score.scale, score.executor].setdefault(score.participant_id, score.items)
    measured = outcomes(design)
    for scale, size in sizes.items():
        if size == 1:
            continue
        for executor in design.executors if measured[scale].by_executor else (None,):
            items = np.array(list(answers[scale, executor].values()), float).reshape(-1, size)
            yield Reliability(scale, executor, size, len(items), cronbachs_alpha(items))


def cronbachs_alpha(items: Floats) -> Alpha | Withheld:
    """Of [participant, item], with reversed items turned round."""
    people, size = items.shape
    if people < MIN_PARTICIPANTS:
        return too_few(people)
    totals = rounded(items.sum(axis=1))
    if not np.ptp(totals):
        return Withheld("Everyone has the same score.")
    alpha = float(size / (size - 1) * (1 - items.var(axis=0).sum() / totals.var()))
    tails = ((1 + CONFIDENCE) / 2, (1 - CONFIDENCE) / 2)
    low, high = 1 - (1 - alpha) * stats.f.ppf(tails, people - 1, (people - 1) * (size - 1))
    return Alpha(alpha, (float(low), float(high)))
