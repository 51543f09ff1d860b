"""From what participants did to every statistic of a study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webapp.analysis.comparisons import compare, complete_rows, first_met
from webapp.analysis.findings import Measure, Results
from webapp.analysis.intervals import estimate
from webapp.analysis.strengths import strengths
from webapp.analysis.tally import Tally


@dataclass(frozen=True)
class Observations:
    """Tallies are [participant, executor]."""

    executors: tuple[str, ...]
    orders: NDArray[np.intp]  # [participant, position]: the executor met there
    ranks: Tally
    wins: Tally
    typed_votes: Tally
    picked_votes: Tally
    ratings: Tally
    autopilot: Tally  # ticks of scored games
    practice_autopilot: Tally


def analyse(seen: Observations) -> Results:
    names = seen.executors
    places = range(1, len(names) + 1)
    positions = [f"position {place}" for place in places]
    ranks_by_position = seen.ranks.rearranged(seen.orders)
    orderings = np.argsort(complete_rows(seen.ranks.means()), axis=1).tolist()
    votes = seen.typed_votes + seen.picked_votes
    outcomes = (seen.ranks, seen.wins, votes, seen.ratings)
    return Results(
        executors=names,
        participants=int(np.any([tally.is_complete for tally in outcomes], axis=0).sum()),
        outcomes=(
            _measure("rank", "Mean rank", seen.ranks, names, share=False),
            _measure("win_rate", "Win rate", seen.wins, names),
            _measure("vote_share", "Voted followed", votes, names),
            _measure("rating", "Mean rating", seen.ratings, names, share=False),
        ),
        rank_shares=tuple(
            _measure(f"rank_{rank}_share", f"Rank {rank}", _ranked(seen.ranks, rank))
            for rank in places
        ),
        strengths=strengths(orderings, len(names)),
        votes_by_source=(
            _by_source("typed_vote_share", "Typed, voted followed", seen.typed_votes),
            _by_source("picked_vote_share", "Picked, voted followed", seen.picked_votes),
        ),
        autopilot=_measure("autopilot_share", "Scored time on autopilot", seen.autopilot),
        practice_autopilot=_measure(
            "practice_autopilot_share", "Practice time on autopilot", seen.practice_autopilot
        ),
        by_position=(
            _measure("position_rank", "Mean rank", ranks_by_position, positions, share=False),
            _measure("position_first_share", "Ranked first", _ranked(ranks_by_position, 1)),
            _measure("position_win_rate", "Win rate", seen.wins.rearranged(seen.orders)),
        ),
        first_met=first_met(ranks_by_position.means()),
    )


def _ranked(ranks: Tally, rank: int) -> Tally:
    return Tally((ranks.totals == rank).astype(float), ranks.counts)


def _by_source(key: str, title: str, votes: Tally) -> Measure:
    """Never tested, and few people give both kinds of vote to every executor, so all count."""
    return Measure(key, title, True, estimate(votes, share=True))


def _measure(
    key: str, title: str, tally: Tally, tested: Sequence[str] = (), *, share: bool = True
) -> Measure:
    """The columns are compared when `tested` names them.

    Estimates and tests use the same participants, so a pair's difference is that of its estimates.
    """
    tally = tally.complete()
    comparison = compare(tally.means(), tested) if tested else None
    return Measure(key, title, share, estimate(tally, share=share), comparison)
