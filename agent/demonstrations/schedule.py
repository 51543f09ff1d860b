"""When the scripted executor acts on each part of a plan. The part gate learns from this."""

import numpy as np

from agent.demonstrations import production
from agent.demonstrations.groups import compiled, is_or_any
from agent.language.meaning import DIRECTING_VERBS, Place, Verb, When, Who
from agent.policy.landmarks import Mask, distance, holder, position
from agent.policy.part_features import STREAM
from game_server.minirts.observation import Side
from game_server.minirts.progress import ARRIVED
from game_server.minirts.rules import (
    CHORES,
    IS_MOBILE,
    IS_SOLDIER,
    MAX_PARTS,
    NOTHING,
    TICKS_PER_SECOND,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records

_DEPENDENT = (Who.THEM.value, Who.REST.value)  # on the part before
_LEGS = tuple(int(verb) for verb in DIRECTING_VERBS if verb not in (Verb.MINE, Verb.SCOUT))
_AT_ONCE = tuple(map(int, (Verb.MINE, Verb.STOP, Verb.NO_ATTACK, Verb.NO_MAKE, Verb.CANCEL)))


@compiled
def open_parts(seen: Record, plan: Records) -> int:
    """A bit for each part that has started and is not over, and one for chores."""
    running = np.zeros(MAX_PARTS, np.bool_)
    started = done = False  # the part before
    for part in range(MAX_PARTS):
        clause = plan[part]
        if clause.verb == NOTHING:
            break
        started = _has_started(seen, plan, part, started, done)
        ended = _has_ended(seen, clause, part)
        done = started and (ended if clause.until.kind else _is_done(seen, clause, part))
        used_up = production.makes(clause) and production.wanted(seen, clause, part)[0] == NOTHING
        over = ended or used_up or _is_succeeded(seen, plan, part)
        running[part] = started and not over and clause.verb != Verb.CHAT
    opened, handed_over = 0, False
    for part in range(MAX_PARTS):
        handed_over |= running[part] and plan[part].verb == Verb.HAND_OVER
        opened |= (running[part] and not _gives_way(seen, plan, running, part)) << part
    return opened | (_has_chores(seen) and not handed_over) << CHORES


@compiled
def _has_started(seen: Record, plan: Records, part: int, started: bool, done: bool) -> bool:
    """`started` and `done` are those of the part before."""
    clause = plan[part]
    if clause.verb == Verb.UNKNOWN:
        return False
    if seen.parts[part].given:
        return True
    if part and plan[part - 1].verb == Verb.UNKNOWN and clause.who in _DEPENDENT:
        return False
    if clause.start.kind == When.AFTER:
        quiet = seen.tick - seen.parts[max(part - 1, 0)].busy
        return bool(done and quiet >= clause.start.amount * TICKS_PER_SECOND)
    if clause.start.kind == When.WITH:
        return started
    return clause.start.kind == When.NOW or _holds(
        seen, clause.start, seen.tick - seen.events.began
    )


@compiled
def _has_ended(seen: Record, clause: Record, part: int) -> bool:
    ticks = seen.tick - seen.events.began
    if clause.start.kind != When.NOW:
        ticks = (seen.tick - seen.parts[part].began) * (seen.parts[part].given > 0)
    return _holds(seen, clause.until, ticks)


@compiled
def _is_succeeded(seen: Record, plan: Records, part: int) -> bool:
    """Whether the part's group has gone on to the next leg, so that newcomers must not start it."""
    if part + 1 == MAX_PARTS or not seen.parts[part + 1].given:
        return False
    leg, following = plan[part], plan[part + 1]
    same = following.who == Who.THEM or (following.who == Who.ANY and leg.who == Who.ANY)
    return bool(
        same
        and leg.verb in _LEGS
        and following.verb in _LEGS
        and following.start.kind == When.AFTER
    )


@compiled
def _holds(seen: Record, condition: Record, ticks: int) -> bool:
    events, what = seen.events, condition.what
    if condition.kind == When.TIME:
        return bool(ticks >= condition.amount * TICKS_PER_SECOND)
    if condition.kind == When.HAVE:
        most = events.most_soldiers if what == NOTHING else events.most[what]
        return bool(most >= condition.amount)
    if condition.kind == When.GOLD:
        return bool(events.most_gold >= condition.amount)
    if condition.kind == When.SEEN:
        return bool(events.sighted.any() if what == NOTHING else events.sighted[what] > 0)
    return bool(condition.kind == When.ATTACKED and events.attacked)


@compiled
def _is_done(seen: Record, clause: Record, part: int) -> bool:
    if production.makes(clause):
        return _is_made(seen, clause, part)
    if clause.verb in _AT_ONCE:
        return True
    held = marching = fighting = targets = 0
    for index in range(seen.unit_count):
        unit = seen.units[index]
        targets += unit.side == Side.ENEMY and is_or_any(clause.what, unit.type)
        if holder(unit) == part:
            far = distance(position(unit), (float(unit.goal_x), float(unit.goal_y))) > ARRIVED
            held += 1
            marching += unit.order == OrderKind.MOVE and far
            fighting += unit.order == OrderKind.ATTACK
    progress, at_base = seen.parts[part], seen.events.sighted[UnitType.TOWN_HALL.value] > 0
    if not progress.given or not held:
        return bool(progress.given > 0)
    if clause.verb == Verb.ATTACK:
        found = clause.what == NOTHING or seen.events.sighted[clause.what] > 0
        fought = found and progress.orders[OrderKind.ATTACK.value].any()
        return bool(not targets and (at_base or fought))
    if clause.verb == Verb.SCOUT and clause.place == Place.NOWHERE:
        return bool(at_base)
    arrived = 5 * marching <= held and not (fighting and clause.verb == Verb.DEFEND)
    return bool(arrived and (at_base or clause.place != Place.ENEMY_BASE))


@compiled
def _is_made(seen: Record, clause: Record, part: int) -> bool:
    made, unfinished, owned, _ = production.tally(seen, clause, part)
    if clause.total:
        return bool(owned >= clause.count)
    if clause.count or clause.verb == Verb.AGAIN:
        return bool(made >= clause.count and made > 0 and not unfinished)
    return made - unfinished >= STREAM


@compiled
def _gives_way(seen: Record, plan: Records, running: Mask, part: int) -> bool:
    """Whether a part leaves the gold to another that could spend it as soon as there is enough.

    Counted parts come first, in the plan's order. Open-ended ones take turns.
    """
    clause = plan[part]
    if not production.makes(clause):
        return False
    bought_last = seen.events.last_buyer == part and production.tally(seen, clause, part)[0] > 0
    for other in range(MAX_PARTS):
        if other != part and running[other] and production.makes(plan[other]):
            if plan[other].count:
                ahead = other < part or not clause.count
            else:
                ahead = not clause.count and bought_last
            if ahead and production.can_start(seen, plan[other], other):
                return True
    return False


@compiled
def _has_chores(seen: Record) -> bool:
    idle = guards = intruders = False
    for index in range(seen.unit_count):
        unit = seen.units[index]
        free = unit.side == Side.OWN and holder(unit) == NOTHING
        idle |= free and unit.type == UnitType.PEASANT and unit.order == OrderKind.IDLE
        guards |= free and IS_SOLDIER[unit.type]
        intruders |= unit.side == Side.ENEMY and IS_MOBILE[unit.type]
    return idle or (guards and intruders)
