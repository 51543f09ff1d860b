"""Parts that train or build: which purchases each accounts for, and when it is done."""

from typing import NamedTuple

import numpy as np

from agent.evaluation.obedience.making import STREAM, sited, types_of
from agent.evaluation.obedience.places import ANCHORED, near_anchors
from agent.evaluation.obedience.plans.course import Course
from agent.evaluation.obedience.plans.timeline import NEVER, Order, Timeline, first_step
from agent.language.meaning import Clause, Verb
from game_server.minirts.rules import COST, IS_SOLDIER, MADE_BY, NOTHING, OrderKind

SPAWN_GAP = 2.5  # cells from its maker within which a unit appears
STALL = 5  # decisions with gold to spare and nothing being made


class Purchase(NamedTuple):
    order: Order
    rank: int  # among those of one order
    column: int  # of what it became, or NOTHING
    finished: int


def purchases(timeline: Timeline) -> list[Purchase]:
    """In the order in which they were made. Work that was called off is left out."""
    found: list[Purchase] = []
    for order in timeline.orders:
        if order.kind not in (OrderKind.TRAIN, OrderKind.BUILD):
            continue
        for rank, maker in enumerate(np.flatnonzero(order.units).tolist()):
            finished = first_step(timeline.making[:, maker] != order.what, order.step + 1)
            if finished == NEVER:
                found.append(Purchase(order, rank, NOTHING, NEVER))
                continue
            fresh = timeline.present[finished] & ~timeline.present[finished - 1]
            fresh &= timeline.own & (timeline.type == order.what)
            fresh[[each.column for each in found if each.column != NOTHING]] = False
            site = (
                order.point
                if order.kind == OrderKind.BUILD
                else timeline.position(order.step, maker)
            )
            gaps = np.where(fresh, timeline.gaps(site, finished), np.inf)
            if gaps.min() <= SPAWN_GAP:
                found.append(Purchase(order, rank, int(gaps.argmin()), finished))
    return found


def fits(timeline: Timeline, purchase: Purchase, clause: Clause) -> bool:
    """Whether it is of the type that the clause asks for, and in the right place."""
    order = purchase.order
    if order.what not in types_of(clause):
        return False
    if clause.place in ANCHORED:
        return bool(near_anchors(timeline.trace, order.step, clause, *order.point))
    return clause.verb != Verb.BUILD or sited(timeline.trace, order.point, clause.place)


def account(timeline: Timeline, course: Course, unclaimed: list[Purchase]) -> None:
    """Take the part's purchases out of `unclaimed`, and note how it went."""
    clause = course.clause
    mine = [
        each
        for each in unclaimed
        if course.opens <= each.order.step <= course.closes and fits(timeline, each, clause)
    ]
    if clause.total:
        coming = np.isin(timeline.making[:, timeline.own], types_of(clause)).sum(1)
        owned = timeline.owned(clause.what)
        mine = [
            each for each in mine if (owned + coming)[each.order.step] + each.rank < clause.count
        ]
        course.done = first_step(owned >= clause.count, course.opens)
    else:
        mine = mine[: clause.count or None]
        needed = clause.count or STREAM
        course.done = sorted([each.finished for each in mine] + [NEVER] * needed)[needed - 1]
    course.obeyed = course.done
    if clause.until.kind:
        course.obeyed = NEVER if _stalled(timeline, course) else course.opens
    course.units[[each.column for each in mine if each.column != NOTHING]] = True
    unclaimed[:] = [each for each in unclaimed if not any(each is taken for taken in mine)]


def _stalled(timeline: Timeline, course: Course) -> bool:
    """Whether production stood still before its end had come."""
    idle = ~(timeline.making[:, timeline.own] != NOTHING).any(1)
    idle &= timeline.trace.moments["gold"] >= COST[list(types_of(course.clause))].max() + COST.max()
    waited = 0
    for still in idle[course.opens : course.closes]:
        waited = waited + 1 if still else 0
        if waited >= STALL:
            return True
    return False


def allow_factory(timeline: Timeline, course: Course, unclaimed: list[Purchase]) -> None:
    """A part that trains soldiers may also build one factory for them, if we have none such."""
    factories = {MADE_BY[what] for what in types_of(course.clause) if IS_SOLDIER[what]}
    for at, each in enumerate(unclaimed):
        step, what = each.order.step, each.order.what
        there = timeline.own & (timeline.type == what) & (timeline.hp[step] > 0)
        if what in factories and course.opens <= step <= course.closes and not there.any():
            del unclaimed[at]
            return
