"""Which units a directing part is about, and whether just those did as it says."""

from collections.abc import Sequence

import numpy as np

from agent.evaluation.obedience.making import STREAM
from agent.evaluation.obedience.plans import directions, miners
from agent.evaluation.obedience.plans.course import SETTLED, Course
from agent.evaluation.obedience.plans.timeline import NEVER, Flags, PerUnit, Timeline
from agent.language.meaning import Clause, Meaning, Verb, When, Who
from game_server.minirts.rules import MAX_PARTS, OrderKind


def named(timeline: Timeline, clause: Clause, earlier: Sequence[Course]) -> Flags:
    """The units among which the clause's group is to be found, whenever they exist."""
    units: Flags = timeline.own & timeline.mobile
    if clause.who == Who.THEM:
        return units & (earlier[-1].units if earlier else False)
    anybody = clause.who in (Who.ALL, Who.NEW) or clause.verb in (Verb.SCOUT, Verb.NO_ATTACK)
    if clause.who_type is not None or not anybody:
        units &= timeline.of_type(clause.who_type)
    if clause.spared is not None and not clause.spared_count:
        units &= timeline.type != clause.spared
    if clause.who == Who.NEW:
        units &= timeline.new
    for other in earlier if clause.who == Who.REST else ():
        if other.sent is not None:
            units &= ~other.sent
    return units


def direct(
    timeline: Timeline,
    plan: Meaning,
    course: Course,
    earlier: Sequence[Course],
    rivals: Sequence[Course],
) -> None:
    """Note how the part went. `rivals` are the other parts that may take its units."""
    clause, opens = course.clause, course.opens
    pool = named(timeline, clause, earlier)
    course.fitting = {
        at
        for at, order in enumerate(timeline.orders)
        if (order.units & pool).any() and directions.fits(timeline, order, clause, pool)
    }
    course.units = pool
    if opens > timeline.last:
        return
    ordered = _first_orders(timeline, course.fitting, opens)
    moment = int(ordered.min()) if ordered.min() < NEVER else opens
    there = directions.in_position(timeline, clause, moment)
    builders = (timeline.order[opens:] == OrderKind.BUILD).any(0)
    if clause.verb == Verb.MINE:
        complying = miners.at_right_mine(timeline, plan, course, pool, earlier)
    else:
        complying = (ordered < NEVER) | _stays_put(timeline, course, there)
    reserved = np.zeros_like(pool)  # by parts that take a set number
    for other in (*earlier, *rivals) if clause.who != Who.THEM else ():
        reserved |= other.units & other.is_share
    left = np.minimum(timeline.gone, _taken_over(timeline, course, rivals))
    soon = opens + (SETTLED if clause.start.kind == When.AFTER else MAX_PARTS)
    prevented = ~complying & (directions.unable(timeline, course) | (left < soon))
    builders &= ~complying

    group = _first_available(timeline, pool, reserved | builders, opens)
    enough = True
    if share := _share(timeline, clause, pool, reserved | builders, moment):
        choice, least, most = share
        chosen = _likeliest(timeline, plan, course, choice & complying, reserved, most)
        enough = (chosen | (group & choice & prevented)).sum() >= least
        group = chosen | (group & ~choice)
        course.units, course.is_share = chosen | (pool & ~choice), True
    course.sent = course.units & complying
    group &= ~prevented
    if clause.verb == Verb.MINE or not group.any():
        course.obeyed = course.done = opens
    else:
        course.obeyed, course.done = directions.outcome(timeline, course, group, there, left)
    if clause.verb == Verb.MINE:
        enough &= miners.moved_no_more(timeline, course, pool & complying, earlier)
    if not enough or (clause.verb not in directions.FORMATIONS and (group & ~complying).any()):
        course.obeyed = NEVER


def _first_available(timeline: Timeline, pool: Flags, busy: Flags, opens: int) -> Flags:
    """The units that are free when the part opens; with none, the first few to be made."""
    free = pool & ~busy & (timeline.gone > opens)
    present: Flags = free & timeline.present[opens]
    return present if present.any() else free & (free.cumsum() <= STREAM)


def _stays_put(timeline: Timeline, course: Course, there: Flags) -> Flags:
    """Units that need no order, being in position already and not marched off."""
    marches = {at for at, order in enumerate(timeline.orders) if order.kind == OrderKind.MOVE}
    leaves = _first_orders(timeline, marches - course.fitting, course.opens)
    placed = there[np.maximum(course.opens, timeline.born), np.arange(len(leaves))]
    return np.asarray(placed & (leaves >= course.opens + SETTLED))


def _first_orders(timeline: Timeline, which: set[int], since: int) -> PerUnit:
    steps = np.full(len(timeline.ids), NEVER)
    for at in sorted(which, reverse=True):
        if (order := timeline.orders[at]).step >= since:
            steps[order.units] = order.step
    return steps


def _taken_over(timeline: Timeline, course: Course, rivals: Sequence[Course]) -> PerUnit:
    steps = np.full(len(timeline.ids), NEVER)
    for rival in rivals:
        wanted = rival.fitting - (set() if directions.roams(course.clause) else course.fitting)
        taken = _first_orders(timeline, wanted, max(course.opens, rival.opens))
        steps = np.minimum(steps, np.where(rival.units, taken, NEVER))
    return steps


def _share(
    timeline: Timeline, clause: Clause, pool: Flags, busy: Flags, step: int
) -> tuple[Flags, int, int] | None:
    """The units to choose from, and the least and most to take. Half may be rounded either way."""
    choice = pool & timeline.of_type(clause.spared) if clause.spared is not None else pool
    present = choice & timeline.present[step]
    size, free = int(present.sum()), int((present & ~busy).sum())
    if clause.spared_count:
        return choice, free - clause.spared_count, max(size - clause.spared_count, 0)
    if clause.who == Who.HALF:
        return choice, max(free // 2, 1), (size + 1) // 2
    if clause.who == Who.COUNT or (clause.verb == Verb.SCOUT and clause.who == Who.ANY):
        count = max(clause.count, 1)
        return choice, max(min(count, free), 1), count
    return None


def _likeliest(
    timeline: Timeline,
    plan: Meaning,
    course: Course,
    candidates: Flags,
    reserved: Flags,
    count: int,
) -> Flags:
    """`count` of the candidates, preferring units whose order fits no other part."""
    doubt = np.full(len(candidates), 4.0 * NEVER)
    pointed = [c for c in plan if c.verb in (Verb.MOVE, Verb.SCOUT) and not directions.roams(c)]
    for at in course.fitting:
        if (order := timeline.orders[at]).step >= course.opens:
            others = (c for c in pointed if c is not course.clause)
            contested = any(directions.fits(timeline, order, c, candidates) for c in others)
            cost = order.step + NEVER * (2 * (order.units.sum() > count) + contested)
            doubt[order.units] = np.minimum(doubt[order.units], cost)
    doubt += 5 * NEVER * reserved
    columns = np.flatnonzero(candidates)
    chosen = np.zeros_like(candidates)
    chosen[columns[np.argsort(doubt[columns], kind="stable")[:count]]] = True
    return chosen
