"""Features that set a part's words against the game: matches of type, and counts less counters.

They spare the network from learning each comparison again for every type and number. What to do
about them is learned.
"""

import numpy as np
from numpy.typing import NDArray

from agent.language.meaning import Verb, When, Who
from agent.policy.landmarks import compiled, distance, holder, manned_mine, position
from agent.policy.parts import COUNT_SCALE, GOLD_SCALE, SECONDS_SCALE
from agent.policy.writers import Floats, value
from game_server.minirts.observation import Side
from game_server.minirts.progress import ARRIVED
from game_server.minirts.rules import (
    CHORES,
    COST,
    IS_MOBILE,
    IS_SOLDIER,
    MADE_BY,
    MOBILE_TYPES,
    NOTHING,
    TICKS_PER_SECOND,
    TYPE_COUNT,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import Record, Records

PART_FEATURES = 45
UNIT_PART_FEATURES = 18
WANTED_SIZES = 6
STREAM = 3  # units of an open-ended order that show it under way

Types = NDArray[np.bool_]  # a flag for each unit type


@compiled
def index_of(context: Record) -> int:
    """The part that a context is for, or NOTHING for no command."""
    for index in range(CHORES + 1):
        if context.index[index]:
            return index
    return NOTHING


@compiled
def encode_parts(observations: Records, games: NDArray[np.int64], contexts: Records) -> Floats:
    """(contexts, PART_FEATURES), where `games` gives each context's observation."""
    out = np.zeros((len(contexts), PART_FEATURES), np.float32)
    for row in range(len(contexts)):
        describe_part(observations[games[row]], contexts[row], out[row])
    return out


@compiled
def describe_part(seen: Record, context: Record, out: Floats) -> None:
    part, index = context.part, index_of(context)
    progress, now = seen.parts[index], seen.tick
    since_command = now - seen.events.began
    since_start = (now - progress.began) * (progress.given > 0)
    running = since_command if part.start.kind[When.NOW.value] else since_start
    quiet = now - seen.parts[max(index - 1, 0)].busy
    waited = quiet >= part.start.seconds * SECONDS_SCALE * TICKS_PER_SECOND

    at = _condition(seen, part.start, since_command, out, 0)
    at = _condition(seen, part.until, running, out, at)
    at = value(out, at, waited)
    at = value(out, at, progress.given > 0)
    at = value(out, at, min(progress.given, 8) / 4)
    at = _making(seen, part, index, out, at)
    at = _directing(seen, part, index, out, at)
    assert at == PART_FEATURES


@compiled
def _condition(seen: Record, condition: Record, ticks: int, out: Floats, at: int) -> int:
    """For each kind of condition, whether this is one and its amount has been reached."""
    events, typed = seen.events, condition.what.any()
    most = 0.0 if typed else float(events.most_soldiers)
    sighted = False
    for unit_type in range(TYPE_COUNT):
        most += condition.what[unit_type] * events.most[unit_type]
        sighted |= events.sighted[unit_type] and (condition.what[unit_type] > 0 or not typed)
    due = ticks >= condition.seconds * SECONDS_SCALE * TICKS_PER_SECOND
    rich = events.most_gold >= condition.gold * GOLD_SCALE
    kind = condition.kind
    at = value(out, at, kind[When.TIME.value] * due)
    at = value(out, at, kind[When.HAVE.value] * (most >= condition.count * COUNT_SCALE))
    at = value(out, at, kind[When.GOLD.value] * rich)
    at = value(out, at, kind[When.ATTACKED.value] * events.attacked)
    return value(out, at, kind[When.SEEN.value] * sighted)


@compiled
def _products(seen: Record, part: Record) -> Types:
    """The types that a part could be asking to have made."""
    types: Types = part.what > 0
    if part.verb[Verb.AGAIN.value] and seen.last_made != NOTHING:
        types[seen.last_made] = True
    elif part.verb[Verb.TRAIN_OTHER.value] or not types.any():
        for unit_type in range(TYPE_COUNT):
            types[unit_type] = IS_SOLDIER[unit_type] and not types[unit_type]
    return types


@compiled
def count_products(seen: Record, types: Types, index: int) -> tuple[int, int, int, int]:
    """Of these types: ordered by the part, of those still in the making, owned, and coming."""
    made = unfinished = owned = coming = 0
    for unit_type in range(TYPE_COUNT):
        made += types[unit_type] * seen.parts[index].made[unit_type]
    for slot in range(seen.unit_count):
        unit = seen.units[slot]
        owned += unit.side == Side.OWN and types[unit.type]
        if unit.making != NOTHING and types[unit.making]:
            coming += 1
            unfinished += unit.part == index and unit.ordered != OrderKind.CONTINUE
    return made, unfinished, owned, coming


@compiled
def _making(seen: Record, part: Record, index: int, out: Floats, at: int) -> int:
    types, count = _products(seen, part), part.count * COUNT_SCALE
    made, unfinished, owned, coming = count_products(seen, types, index)
    makers, affordable, factory_affordable = np.zeros(TYPE_COUNT, np.bool_), False, False
    for unit_type in range(TYPE_COUNT):
        if types[unit_type] and MADE_BY[unit_type] != NOTHING:
            makers[MADE_BY[unit_type]] = True
            affordable |= seen.gold >= COST[unit_type]
            factory_affordable |= seen.gold >= COST[MADE_BY[unit_type]]
    free = standing = False
    for slot in range(seen.unit_count):
        unit = seen.units[slot]
        if unit.side == Side.OWN:
            free |= makers[unit.type] and unit.making == NOTHING
            standing |= makers[unit.type] or (unit.making != NOTHING and makers[unit.making])
    left = count - (owned + coming if part.total else made)
    at = value(out, at, count > 0)
    at = value(out, at, left > 0)
    at = value(out, at, min(max(left, 0.0), 4.0) / 2)
    at = value(out, at, made > 0)
    at = value(out, at, unfinished > 0)
    at = value(out, at, made - unfinished >= STREAM)
    at = value(out, at, part.total * (owned >= count))
    at = value(out, at, free)
    at = value(out, at, standing)
    at = value(out, at, affordable)
    at = value(out, at, factory_affordable)
    return value(out, at, made > 0 and seen.events.last_buyer == index)


@compiled
def _directing(seen: Record, part: Record, index: int, out: Floats, at: int) -> int:
    held = marching = fighting = idle_peasants = free_soldiers = soldiers = 0
    targets = intruders = 0
    typed = part.what.any()
    for slot in range(seen.unit_count):
        unit = seen.units[slot]
        if unit.side == Side.ENEMY:
            targets += part.what[unit.type] > 0 or not typed
            intruders += IS_MOBILE[unit.type]
        elif unit.side == Side.OWN:
            soldiers += IS_SOLDIER[unit.type]
            if holder(unit) == index:
                far = distance(position(unit), (float(unit.goal_x), float(unit.goal_y))) > ARRIVED
                held += 1
                marching += unit.order == OrderKind.MOVE and far
                fighting += unit.order == OrderKind.ATTACK
            elif holder(unit) == NOTHING:
                idle_peasants += unit.type == UnitType.PEASANT and unit.order == OrderKind.IDLE
                free_soldiers += IS_SOLDIER[unit.type]
    soldiers_directed = False
    for other in range(CHORES):
        soldiers_directed |= seen.parts[other].orders[:, 1:].any()
    at = value(out, at, held > 0)
    at = value(out, at, 5 * marching > held)
    at = value(out, at, fighting > 0)
    at = value(out, at, seen.parts[index].orders[OrderKind.ATTACK.value].any())
    at = value(out, at, targets > 0)
    at = value(out, at, not typed or (part.what * seen.events.sighted).any())
    at = value(out, at, seen.events.sighted[UnitType.TOWN_HALL.value])
    at = value(out, at, idle_peasants > 0)
    at = value(out, at, free_soldiers > 0)
    at = value(out, at, intruders > 0)
    at = value(out, at, soldiers > 0)
    at = value(out, at, soldiers_directed)
    for flag in (part.who_type.any(), part.spared.any(), part.spared_count > 0, typed):
        at = value(out, at, flag)
    for size in range(1, 5):
        at = value(out, at, part.count * COUNT_SCALE >= size + 1)
    return at


@compiled
def _named(seen: Record, part: Record) -> Types:
    """The types of the group, before any is spared."""
    types = np.zeros(TYPE_COUNT, np.bool_)
    if part.who_type.any():
        types[:MOBILE_TYPES] = part.who_type > 0
    elif part.who[Who.ALL.value] or part.who[Who.THEM.value] or part.who[Who.NEW.value]:
        types[:MOBILE_TYPES] = True
    else:
        armed = False
        for slot in range(seen.unit_count):
            armed |= seen.units[slot].side == Side.OWN and IS_SOLDIER[seen.units[slot].type]
        types[0], types[1:MOBILE_TYPES] = not armed, armed
    return types


@compiled
def describe_units(seen: Record, context: Record, out: Floats, sizes: Floats) -> None:
    """Fill (units, UNIT_PART_FEATURES), and the sizes that a selection might be meant to have."""
    part, index = context.part, index_of(context)
    named, products, manned = _named(seen, part), _products(seen, part), manned_mine(seen, index)
    makers = np.zeros(TYPE_COUNT, np.bool_)
    for unit_type in range(TYPE_COUNT - 1):
        makers[MADE_BY[unit_type]] |= products[unit_type]
    pool = of_spared_type = 0
    for slot in range(seen.unit_count):
        unit, row = seen.units[slot], out[slot]
        own, held_by = unit.side == Side.OWN, holder(unit)
        spared = own and IS_MOBILE[unit.type] and part.spared[unit.type] > 0
        other = held_by != NOTHING and held_by != index
        if own and named[unit.type] and unit.order != OrderKind.BUILD:
            pool += 1
            of_spared_type += spared
        at = value(row, 0, own and named[unit.type])
        at = value(row, at, spared)
        at = value(row, at, own and makers[unit.type])
        at = value(row, at, unit.side == Side.ENEMY and part.what[unit.type] > 0)
        at = value(row, at, unit.target != NOTHING and part.what[seen.units[unit.target].type] > 0)
        at = value(row, at, slot == manned)
        at = value(row, at, held_by == index)
        at = value(row, at, other)
        at = value(row, at, other and context.grips[held_by] > 0)
        at = value(row, at, other and context.grips[held_by] < 0)
        at = value(row, at, other and held_by == index - 1)
        at = value(row, at, unit.parts >> index & 1)
        at = value(row, at, index > 0 and unit.parts >> max(index - 1, 0) & 1)
        at = value(row, at, unit.fresh > 0)
        at = value(row, at, unit.fresh > 1)
        at = value(row, at, unit.recent == 1)
        at = value(row, at, unit.ordered == OrderKind.BUILD)
        at = value(row, at, own and named[unit.type] and not spared and held_by == NOTHING)
        assert at == UNIT_PART_FEATURES

    count, spared_count = part.count * COUNT_SCALE, part.spared_count * COUNT_SCALE
    made, _, owned, coming = count_products(seen, products, index)
    sizes[0] = count
    sizes[1] = count - (owned + coming if part.total else made)
    sizes[2] = 1
    sizes[3] = (pool + 1) // 2
    sizes[4] = (pool + 4) // 5
    sizes[5] = pool - (min(spared_count, of_spared_type) if part.spared.any() else spared_count)
