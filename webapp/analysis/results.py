"""From what participants did to the statistics that compare one set of executors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from webapp.analysis.comparisons import compare, complete_rows, first_met
from webapp.analysis.findings import Measure, Results
from webapp.analysis.intervals import estimate
from webapp.analysis.strengths import strengths
from webapp.analysis.tally import Tally
from webapp.study.analysis_plan import Conditions, Outcome


@dataclass(frozen=True)
class Observations:
    """Tallies are [participant, executor]."""

    executors: tuple[str, ...]
    orders: NDArray[np.intp]  # [participant, position]: the executor met there
    ranks: Tally | None  # None, like `ratings`, in a study that does not ask
    wins: Tally
    typed_votes: Tally
    picked_votes: Tally
    ratings: Tally | None
    autopilot: Tally  # ticks of scored games
    practice_autopilot: Tally
    hand_overs: Tally  # commands of practice and scored games
    scales: dict[Outcome, Tally] = field(default_factory=dict)
    conditions: Conditions = (None,)


def analyse(seen: Observations) -> Results:
    names = seen.executors
    outcomes = [
        _measure("win_rate", "Win rate", seen.wins, names),
        _measure("vote_share", "Voted followed", seen.typed_votes + seen.picked_votes, names),
    ]
    if seen.ratings:
        outcomes.append(_measure("rating", "Mean rating", seen.ratings, names, share=False))
    results = Results(
        executors=names,
        conditions=seen.conditions,
        outcomes=tuple(outcomes),
        scales=tuple(
            _measure(scale.key, scale.title, scores, names, share=False)
            for scale, scores in seen.scales.items()
        ),
        rank_shares=(),
        strengths=None,
        votes_by_source=(
            _by_source("typed_vote_share", "Typed, voted followed", seen.typed_votes),
            _by_source("picked_vote_share", "Picked, voted followed", seen.picked_votes),
        ),
        autopilot=_measure("autopilot_share", "Scored time on autopilot", seen.autopilot),
        practice_autopilot=_measure(
            "practice_autopilot_share", "Practice time on autopilot", seen.practice_autopilot
        ),
        hand_overs=_measure("hand_over_share", "Commands that hand over", seen.hand_overs),
        by_position=(_measure("position_win_rate", "Win rate", seen.wins.rearranged(seen.orders)),),
        first_met=None,
    )
    return _with_ranks(results, seen.ranks, seen.orders) if seen.ranks else results


def _with_ranks(results: Results, ranks: Tally, orders: NDArray[np.intp]) -> Results:
    names = results.executors
    places = range(1, len(names) + 1)
    positions = [f"position {place}" for place in places]
    by_position = ranks.rearranged(orders)
    orderings = np.argsort(complete_rows(ranks.means()), axis=1).tolist()
    return replace(
        results,
        outcomes=(_measure("rank", "Mean rank", ranks, names, share=False), *results.outcomes),
        rank_shares=tuple(
            _measure(f"rank_{rank}_share", f"Rank {rank}", _ranked(ranks, rank)) for rank in places
        ),
        strengths=strengths(orderings, len(names)),
        by_position=(
            _measure("position_rank", "Mean rank", by_position, positions, share=False),
            _measure("position_first_share", "Ranked first", _ranked(by_position, 1)),
            *results.by_position,
        ),
        first_met=first_met(by_position.means()),
    )


def _ranked(ranks: Tally, rank: int) -> Tally:
    return Tally((ranks.totals == rank).astype(float), ranks.counts)


def _by_source(key: str, title: str, votes: Tally) -> Measure:
    """Never tested, and few people give both kinds of vote to every executor, so all count."""
    return Measure(key, title, True, estimate(votes, share=True))


def _measure(
    key: str, title: str, tally: Tally, tested: Sequence[str] = (), *, share: bool = True
) -> Measure:
    """The columns are compared when `tested` names two or more.

    Estimates and tests use the same participants, so a pair's difference is that of its estimates.
    """
    tally = tally.complete()
    comparison = compare(tally.means(), tested) if len(tested) > 1 else None
    return Measure(key, title, share, estimate(tally, share=share), comparison)
