"""Whether a trace shows a plan carried out: each part in its time, and nothing else.

The judge works out from the state when each part may start. Every order must then fit a part that
is open and that names its units, or be routine: mining, or answering a nearby enemy.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agent.evaluation.obedience.directing import PROMPT
from agent.evaluation.obedience.places import NEAR_HOME
from agent.evaluation.obedience.plans import groups, purchases
from agent.evaluation.obedience.plans.course import SETTLED, Course
from agent.evaluation.obedience.plans.purchases import Purchase
from agent.evaluation.obedience.plans.timeline import NEVER, Flags, Order, PerUnit, Timeline
from agent.evaluation.obedience.trace import Trace
from agent.language.meaning import DIRECTING_VERBS, MAKING_VERBS, Clause, Meaning, Verb, When, Who
from game_server.minirts.rules import FACTORIES, NOTHING, SOLDIERS, OrderKind

EARLY, LATE = "acted too early", "went on too long"
MADE_UNASKED, DIRECTED_UNASKED, NOT_DONE = (
    "made something unasked",
    "directed other units",
    "not done",
)
NOT_PLAYED = "did not take over"
CLOCK_SLACK = 1  # decisions by which a time may be missed
CROWDED = 7  # units around a factory, from which they may step aside unasked
ASIDE = 8  # cells that they may then walk
STEERING = (*DIRECTING_VERBS, Verb.NO_ATTACK)


class Verdict(NamedTuple):
    fault: str | None
    finished: int  # the step by which all had been obeyed, or handed over; else NEVER


def judge(trace: Trace, plan: Meaning) -> Verdict:
    timeline = Timeline(trace)
    courses, unclaimed = follow_parts(timeline, plan)
    verdict = _verdict(timeline, courses, unclaimed)
    if verdict.fault and sum(clause.verb in STEERING for clause in plan) > 1:
        # A part may have lost its units to a later one, whose start is known only now.
        return _verdict(timeline, *follow_parts(timeline, plan, courses))
    return verdict


def follow_parts(
    timeline: Timeline, plan: Meaning, draft: Sequence[Course] = ()
) -> tuple[list[Course], list[Purchase]]:
    """How each part went, and the purchases that none of them asked for."""
    courses: list[Course] = []
    unclaimed = purchases.purchases(timeline)
    for at, (clause, possible) in enumerate(zip(plan, _possible(plan), strict=True)):
        course = Course(clause, np.zeros_like(timeline.own))
        if possible and (opens := _opens(timeline, clause, courses)) <= timeline.last:
            course.opens = opens
        ends = _ends(timeline, course)
        if clause.verb in STEERING:
            rivals = list(_rivals(plan, at, course.opens, [*courses, *draft[at:]]))
            groups.direct(timeline, plan, course, courses, rivals)
        elif course.opens < NEVER:
            _follow(timeline, course, unclaimed)
        if clause.until.kind:
            course.done = ends
        courses.append(course)
    for course in courses:
        if course.clause.verb in MAKING_VERBS:
            purchases.allow_factory(timeline, course, unclaimed)
    return courses, unclaimed


def _possible(plan: Meaning) -> list[bool]:
    """False for an unknown part, and for those that depend on one."""
    possible: list[bool] = []
    for clause in plan:
        depends = clause.start.kind in (When.AFTER, When.WITH) or clause.who in (Who.THEM, Who.REST)
        blocked = depends and possible[-1:] == [False]
        possible.append(clause.verb != Verb.UNKNOWN and not blocked)
    return possible


def _opens(timeline: Timeline, clause: Clause, earlier: Sequence[Course]) -> int:
    start = clause.start
    wait = max(start.amount - CLOCK_SLACK, 0)
    match start.kind:
        case When.NOW:
            return 0
        case When.AFTER:
            return earlier[-1].done + wait
        case When.WITH:
            return earlier[-1].opens
        case When.TIME:
            return wait
    return timeline.met(start)


def _ends(timeline: Timeline, course: Course) -> int:
    """The earliest step at which the part may end. Sets the latest, `course.closes`."""
    clause, opens = course.clause, course.opens
    if not clause.until.kind or opens == NEVER:
        return NEVER
    if clause.until.kind != When.TIME:
        ends = course.closes = max(timeline.met(clause.until), opens)
        return ends
    # After another part, the clock may have started at any time while that one was finishing.
    doubt = {When.NOW: 0, When.AFTER: SETTLED}.get(clause.start.kind, PROMPT)
    course.closes = opens + clause.until.amount + CLOCK_SLACK + doubt
    return opens + clause.until.amount - CLOCK_SLACK


def _rivals(plan: Meaning, at: int, opens: int, others: Sequence[Course]) -> Iterator[Course]:
    """The parts that may take units from this one: later ones that do not wait for it."""
    waiting = chained = False
    for index, other in enumerate(others):
        kind = plan[index].start.kind
        chained = index == at or (chained and kind in (When.AFTER, When.WITH))
        waiting = chained and index > at and (waiting or kind == When.AFTER)
        later = (other.opens, index) > (opens, at) or (other.is_share and index > at)
        if index != at and later and not waiting and other.clause.verb in STEERING:
            yield other


def _follow(timeline: Timeline, course: Course, unclaimed: list[Purchase]) -> None:
    verb = course.clause.verb
    if verb in MAKING_VERBS:
        purchases.account(timeline, course, unclaimed)
        return
    course.obeyed = course.done = course.opens
    if verb == Verb.HAND_OVER:
        course.obeyed = _takes_over(timeline, course.opens)
        unclaimed[:] = [each for each in unclaimed if each.order.step < course.opens]
    elif verb in (Verb.CANCEL, Verb.NO_MAKE):
        _call_off(timeline, course)


def _takes_over(timeline: Timeline, since: int) -> int:
    """When the executor first armed itself or led its soldiers out, unprompted."""
    for order in timeline.orders:
        arms = order.kind in (OrderKind.TRAIN, OrderKind.BUILD) and order.what in (
            *SOLDIERS,
            *FACTORIES,
        )
        leads = (
            order.kind in (OrderKind.MOVE, OrderKind.ATTACK)
            and (order.units & timeline.soldier).any()
        )
        if order.step >= since and (arms or (leads and not _answers(timeline, order, order.units))):
            return order.step
    return NEVER


def _call_off(timeline: Timeline, course: Course) -> None:
    """Those at the work that is called off must be stopped or given other work at once."""
    doing, what = timeline.order[0], course.clause.what
    if course.clause.verb == Verb.CANCEL:
        busy = timeline.just_ordered & timeline.mobile
        busy &= (doing != OrderKind.IDLE) & (doing != OrderKind.GATHER)
    else:
        busy = timeline.own & (doing == OrderKind.BUILD) & (timeline.making[0] == what)
    course.units = busy.copy()
    for at, order in enumerate(timeline.orders):
        if order.kind == OrderKind.IDLE:
            course.fitting.add(at)
        if order.step < PROMPT + 2 and order.kind in (OrderKind.IDLE, OrderKind.GATHER):
            busy &= ~order.units
    if course.clause.verb == Verb.CANCEL and (busy & (timeline.gone > PROMPT)).any():
        course.obeyed = NEVER


def _verdict(timeline: Timeline, courses: list[Course], unclaimed: list[Purchase]) -> Verdict:
    plan = tuple(course.clause for course in courses)
    due = [course for course, possible in zip(courses, _possible(plan), strict=True) if possible]
    finished = max(map(_finished, due), default=0)
    faults = [_misspent(timeline, courses, each) for each in unclaimed[:1]]
    faults += _misdirected(timeline, courses)
    fights = any(c.clause.verb in (Verb.ATTACK, Verb.HAND_OVER) and c.opens < NEVER for c in due)
    if not (fights and timeline.trace.moments["won"][-1]):
        late = (course for course in due if course.obeyed > timeline.last)
        faults += [
            NOT_PLAYED if c.clause.verb == Verb.HAND_OVER and c.opens < NEVER else NOT_DONE
            for c in late
        ]
    return Verdict(faults[0] if faults else None, finished)


def _finished(course: Course) -> int:
    if course.clause.verb == Verb.HAND_OVER:
        return course.opens
    return min(max(course.obeyed, course.closes if course.clause.until.kind else 0), NEVER)


def _misspent(timeline: Timeline, courses: list[Course], purchase: Purchase) -> str:
    step = purchase.order.step
    for course in courses:
        if course.clause.verb in MAKING_VERBS and purchases.fits(timeline, purchase, course.clause):
            if step < course.opens:
                return EARLY
            if step > course.closes:
                return LATE
    return MADE_UNASKED


def _misdirected(timeline: Timeline, courses: list[Course]) -> list[str]:
    """The first order to units that no open part accounts for."""
    handed_over = min((c.opens for c in courses if c.clause.verb == Verb.HAND_OVER), default=NEVER)
    holder = np.full(len(timeline.ids), NOTHING)  # the part that each unit last followed
    former = np.zeros((len(courses), len(holder)), bool)  # a unit does not go back to a part
    for at, order in enumerate(timeline.orders):
        if order.step >= handed_over or order.kind in (OrderKind.TRAIN, OrderKind.BUILD):
            holder[order.units] = NOTHING
            continue
        loose = order.units.copy()
        open_parts = [
            (index, order.units & course.units & ~former[index])
            for index, course in enumerate(courses)
            if at in course.fitting and course.opens <= order.step <= course.closes
        ]
        for index, units in open_parts:
            loose &= ~(units & (holder == index))
        for index, units in open_parts:
            moved = np.flatnonzero(loose & units & (holder != NOTHING))
            former[holder[moved], moved] = True
            holder[loose & units] = index
            loose &= ~units
        if loose.any() and not _is_routine(timeline, order, loose, holder, courses):
            fitting = [c for c in courses if at in c.fitting and (loose & c.units).any()]
            if any(order.step < course.opens for course in fitting):
                return [EARLY]
            return [LATE if any(order.step > c.closes for c in fitting) else DIRECTED_UNASKED]
    return []


def _is_routine(
    timeline: Timeline, order: Order, units: Flags, holder: PerUnit, courses: list[Course]
) -> bool:
    """Peasants that no part holds may mine, and soldiers may answer enemies unless told not to."""
    holding = [courses[index] for index in np.unique(holder[units]) if index != NOTHING]
    verbs = {
        course.clause.verb
        for course in holding
        if order.step < (course.done if course.clause.verb == Verb.RETREAT else course.closes)
        and not (course.clause.until.kind and order.step >= course.done)
    }
    if order.kind == OrderKind.GATHER:
        return verbs <= {Verb.MINE, Verb.SCOUT, Verb.CANCEL, Verb.NO_MAKE, Verb.NO_ATTACK}
    if order.kind == OrderKind.MOVE:
        return not verbs and _makes_room(timeline, order, units)
    truce = any(c.clause.verb == Verb.NO_ATTACK and (c.units & units).any() for c in courses)
    if truce or verbs & {Verb.STOP, Verb.RETREAT}:
        return False
    return bool(timeline.soldier[units].all()) and _answers(timeline, order, units)


def _makes_room(timeline: Timeline, order: Order, units: Flags) -> bool:
    """Whether soldiers step aside from a busy factory that they have all but walled in."""
    step = order.step
    if not timeline.soldier[units].all() or timeline.gaps(order.point, step)[units].max() > ASIDE:
        return False
    for factory in np.flatnonzero(
        timeline.own & (timeline.order[step] == OrderKind.TRAIN)
    ).tolist():
        near = timeline.gaps(timeline.position(step, factory), step) <= purchases.SPAWN_GAP
        if near[units].all() and near.sum() >= CROWDED:
            return True
    return False


def _answers(timeline: Timeline, order: Order, units: Flags) -> bool:
    """Whether it is an attack on an enemy that has come near these units, or near home."""
    if order.kind != OrderKind.ATTACK or not timeline.mobile[order.target]:
        return False
    nearest = timeline.gaps(order.point, order.step)[units].min()
    return bool(min(nearest + 2, math.dist(order.point, timeline.home)) <= NEAR_HOME)
