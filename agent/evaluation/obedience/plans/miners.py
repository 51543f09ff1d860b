"""Parts that send peasants to mine, judged by where they end up: those at work need no order."""

from collections.abc import Sequence

import numpy as np

from agent.evaluation.obedience.plans.course import SETTLED, Course
from agent.evaluation.obedience.plans.timeline import Flags, PerUnit, Timeline
from agent.language.meaning import Meaning, Place, Verb
from game_server.minirts.rules import NOTHING, OrderKind, UnitType


def _mines(timeline: Timeline, step: int) -> PerUnit:
    """The id of each unit's mine, or NOTHING."""
    step = min(step, timeline.last)
    mining = timeline.own & (timeline.order[step] == OrderKind.GATHER)
    return np.where(mining, timeline.target[step], NOTHING)


def _settled_mines(timeline: Timeline, course: Course) -> PerUnit:
    """A peasant who is called away to build counts at the mine that it left."""
    settled = min(course.opens + SETTLED, course.closes)
    mines = _mines(timeline, settled)
    for order in reversed(timeline.orders):
        if order.kind == OrderKind.BUILD and course.opens <= order.step < settled:
            mines[order.units] = _mines(timeline, order.step)[order.units]
    return mines


def _crews(mines: PerUnit) -> dict[int, int]:
    ids, sizes = np.unique(mines[mines != NOTHING], return_counts=True)
    return dict(zip(ids.tolist(), sizes.tolist(), strict=True))


def at_right_mine(
    timeline: Timeline, plan: Meaning, course: Course, pool: Flags, earlier: Sequence[Course]
) -> Flags:
    """The peasants that end up at a mine of the kind that the part asks for."""
    clause = course.clause
    mines = _settled_mines(timeline, course)
    mining: Flags = pool & (timeline.type == UnitType.PEASANT) & (mines != NOTHING)
    if clause.place == Place.OTHER_MINE:
        manned = [c.sent for c in earlier if c.clause.verb == Verb.MINE and c.sent is not None]
        crews = _crews(mines[manned[-1]] if manned else _mines(timeline, course.opens))
        mining &= mines != max(crews, key=crews.__getitem__, default=NOTHING)
    elif any(later.place == Place.OTHER_MINE for later in plan[len(earlier) :]) and mining.any():
        size = clause.count or (pool & timeline.present[course.opens]).sum() / 2
        crews = _crews(mines[mining])
        big_enough = {mine: crew for mine, crew in crews.items() if crew >= int(size)} or crews
        mining &= mines == min(big_enough, key=big_enough.__getitem__)
    return mining


def moved_no_more(
    timeline: Timeline, course: Course, miners: Flags, earlier: Sequence[Course]
) -> bool:
    """Sending a share to another mine leaves the others where they were."""
    alone = not any(other.clause.verb == Verb.MINE for other in earlier)
    if not (alone and course.is_share and course.clause.place == Place.OTHER_MINE):
        return True
    before = _mines(timeline, course.opens)
    moved = miners & (before != NOTHING) & (before != _settled_mines(timeline, course))
    return bool(moved.sum() <= course.units.sum())
