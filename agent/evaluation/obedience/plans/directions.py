"""Parts that direct units: the orders that fit each, and the steps by which units have complied."""

import math
from typing import Any

import numpy as np

from agent.evaluation.obedience.directing import MOST, PROMPT, SCOUTED
from agent.evaluation.obedience.places import (
    ANCHORED,
    AT_HOME,
    NEAR_HOME,
    Coordinates,
    in_region,
    near_anchors,
    within,
)
from agent.evaluation.obedience.plans.course import Course
from agent.evaluation.obedience.plans.timeline import (
    NEVER,
    Flags,
    Order,
    PerUnit,
    Timeline,
    first_step,
    first_steps,
)
from agent.language.meaning import Clause, Condition, Place, Verb, When
from game_server.minirts.rules import DAMAGE, NOTHING, OrderKind, UnitType

IN_THE_WAY = 7  # cells from an attacker within which a fighter may be dealt with first
CROWD = 2.5  # cells of slack around a destination, since a group cannot all stand on it
STROLL = 8  # cells beyond a group's edge that its units may walk to gather or spread
TOGETHER, APART = 3.5, 1.0  # cells: the radius of a tight group, and how much a loose one has grown
HOMEWARD = (Verb.RETREAT, Verb.DEFEND, Verb.NO_ATTACK)
FORMATIONS = (Verb.GROUP_UP, Verb.SPREAD_OUT)
BASE_SEEN = Condition(When.SEEN, UnitType.TOWN_HALL)


def roams(clause: Clause) -> bool:
    """Whether the clause sends units after an enemy whose whereabouts they may have to find."""
    scouts = clause.verb == Verb.SCOUT and clause.place == Place.NOWHERE
    return scouts or clause.verb == Verb.ATTACK or clause.place == Place.ENEMY_BASE


def fits(timeline: Timeline, order: Order, clause: Clause, named: Flags) -> bool:
    """Whether the order does what the clause says, leaving aside when it was given."""
    verb = clause.verb
    if order.kind == OrderKind.IDLE:
        return verb in (Verb.STOP, Verb.NO_ATTACK)
    if order.kind == OrderKind.GATHER:
        return verb == Verb.MINE
    if order.kind == OrderKind.ATTACK:
        if verb == Verb.DEFEND:
            return math.dist(order.point, timeline.home) <= NEAR_HOME + CROWD
        return verb == Verb.ATTACK and _is_fair_target(timeline, order, clause)
    if order.kind != OrderKind.MOVE or verb in (Verb.STOP, Verb.MINE):
        return False
    if roams(clause):
        return math.dist(order.point, timeline.home) > AT_HOME
    if verb in FORMATIONS:
        group = (named | order.units) & timeline.present[order.step]
        x, y = timeline.x[order.step, group], timeline.y[order.step, group]
        centre = x.mean(), y.mean()
        reach = np.hypot(x - centre[0], y - centre[1]).max()
        return bool(
            within(*order.point, centre, reach + (CROWD if verb == Verb.GROUP_UP else STROLL))
        )
    return bool(_in_place(timeline, order.step, clause, *order.point))


def _is_fair_target(timeline: Timeline, order: Order, clause: Clause) -> bool:
    target = order.target
    if clause.what in (None, UnitType.TOWN_HALL, timeline.type[target]):
        return True
    fighter = timeline.soldier[target] or timeline.type[target] == UnitType.GUARD_TOWER
    fighter |= timeline.order[order.step, target] == OrderKind.ATTACK
    return bool(
        fighter and (timeline.gaps(order.point, order.step)[order.units] <= IN_THE_WAY).any()
    )


def _in_place(
    timeline: Timeline, step: int, clause: Clause, x: Coordinates, y: Coordinates, slack: float = 0
) -> Any:  # noqa: ANN401
    if clause.verb in HOMEWARD or clause.place == Place.HOME:
        return within(x, y, timeline.home, NEAR_HOME if clause.verb == Verb.DEFEND else AT_HOME)
    if clause.place in (*ANCHORED, Place.MINE):
        return near_anchors(timeline.trace, step, clause, x, y, slack)
    return in_region(x, y, clause.place)


def in_position(timeline: Timeline, clause: Clause, step: int) -> Flags:
    """[step, unit]: where the clause wants units, with its anchors as they stand at `step`."""
    if clause.verb == Verb.STOP:
        return np.asarray(timeline.order == OrderKind.IDLE)
    if clause.verb == Verb.NO_ATTACK:
        marching = timeline.soldier & (timeline.order == OrderKind.MOVE)
        return np.asarray(~marching & (timeline.order != OrderKind.ATTACK))
    if roams(clause) or clause.verb in (*FORMATIONS, Verb.MINE):
        return np.zeros_like(timeline.present)
    return np.asarray(_in_place(timeline, step, clause, timeline.x, timeline.y, CROWD))


def outcome(
    timeline: Timeline, course: Course, group: Flags, there: Flags, left: PerUnit
) -> tuple[int, int]:
    """When the part was obeyed, and when done. A unit stops counting at its step in `left`."""
    clause, opens = course.clause, course.opens
    over = min(max(opens, int(left[group].max())), course.closes)
    staying = group & timeline.present & (np.arange(timeline.last + 1)[:, None] < left)
    if clause.verb in (Verb.STOP, Verb.NO_ATTACK):
        return opens, opens
    if clause.verb == Verb.ATTACK:
        obeyed, done = _attack(timeline, course, staying)
    elif roams(clause):
        obeyed, done = _search(timeline, course, staying)
    elif clause.verb in FORMATIONS:
        obeyed = done = _formation(timeline, course, staying)
        steps = [s for at in course.fitting if (s := timeline.orders[at].step) >= opens]
        if obeyed > opens and not steps:
            return NEVER, NEVER
        if clause.verb == Verb.SPREAD_OUT:  # no moment marks its end
            done = min(done, min(steps, default=NEVER) + PROMPT)
    else:
        arrivals = np.sort(np.minimum(first_steps(there, opens), left)[group])
        obeyed = done = max(opens, int(arrivals[math.ceil(MOST * len(arrivals)) - 1]))
        if clause.verb == Verb.DEFEND and _stood_by(timeline, opens, course.closes, staying):
            return NEVER, done
    return min(obeyed, over), min(done, over)


def _attack(timeline: Timeline, course: Course, group: Flags) -> tuple[int, int]:
    """Obeyed once a target is hurt. Done once none is known, after a fight or at their base."""
    what = course.clause.what
    targets = timeline.enemy & ((timeline.type == what) | (what is None))
    steps, attackers = np.nonzero(group & (timeline.order == OrderKind.ATTACK))
    aimed = np.zeros_like(group)
    aimed[steps, timeline.ids.searchsorted(timeline.target[steps, attackers])] = True
    fought = NEVER
    for order in timeline.orders:
        if order.kind == OrderKind.ATTACK and (order.units & group[order.step]).any():
            aimed[order.step, order.target] = True
            if targets[order.target] and order.step >= course.opens:
                fought = min(fought, order.step)
    hurt = (aimed[:-1] & targets & (np.diff(timeline.hp, axis=0) < 0)).any(1)
    since = max(course.opens, min(fought, timeline.met(BASE_SEEN)))
    done = first_step(~(timeline.known & targets).any(1), since)
    obeyed = min(first_step(hurt, course.opens) + 1, NEVER if what == UnitType.TOWN_HALL else done)
    return obeyed, done


def _search(timeline: Timeline, course: Course, group: Flags) -> tuple[int, int]:
    done = max(course.opens, timeline.met(BASE_SEEN))
    if course.clause.verb == Verb.SCOUT:
        explored = timeline.trace.moments["explored"]
        return min(done, first_step(explored >= explored[course.opens] + SCOUTED)), done
    hall = np.flatnonzero(timeline.enemy & (timeline.type == UnitType.TOWN_HALL))[0]
    near = timeline.gaps(timeline.position(timeline.born[hall], hall)) <= NEAR_HOME
    arrived = first_step((group & near).sum(1) >= group.sum(1).clip(1) / 2, course.opens)
    return arrived, min(arrived, done)


def _formation(timeline: Timeline, course: Course, group: Flags) -> int:
    size = group.sum(1, keepdims=True).clip(1)
    x, y = np.where(group, timeline.x, 0), np.where(group, timeline.y, 0)
    gaps = np.hypot(x - x.sum(1, keepdims=True) / size, y - y.sum(1, keepdims=True) / size) * group
    if course.clause.verb == Verb.GROUP_UP:
        near = (group & (gaps <= TOGETHER + size / 10)).sum(1)
        return first_step(near >= (MOST * group.sum(1)).clip(1), course.opens)
    spread = (gaps.sum(1) / size[:, 0])[course.opens :]
    grown = spread >= np.minimum(np.minimum.accumulate(spread) + APART, TOGETHER + APART)
    return min(course.opens + first_step(grown | (size[course.opens :, 0] == 1)), NEVER)


def _stood_by(timeline: Timeline, opens: int, closes: int, group: Flags) -> bool:
    """Whether defenders at home let raiders that they could hurt be."""
    home = timeline.gaps(timeline.home) <= AT_HOME
    raiders = home & timeline.enemy & timeline.mobile & timeline.in_sight
    able = DAMAGE[timeline.type[:, None], timeline.type] > 0
    chances = ((group & home) @ able & raiders).any(1)[opens:closes].sum()
    fought = (group & (timeline.order == OrderKind.ATTACK))[opens:].any()
    return bool(chances > PROMPT and not fought)


def unable(timeline: Timeline, course: Course) -> Flags:
    """Units that the game bars from the first attack that the part calls for."""
    targets = (
        timeline.orders[at].target
        for at in sorted(course.fitting)
        if timeline.orders[at].step >= course.opens
    )
    target = next(targets, NOTHING)
    if course.clause.verb != Verb.ATTACK or target == NOTHING:
        return np.zeros(len(timeline.ids), np.bool_)
    return np.asarray(DAMAGE[timeline.type, timeline.type[target]] == 0)
