"""Where the scripted executor sends units and puts buildings."""

import math

import numpy as np

from agent.demonstrations.groups import compiled
from agent.demonstrations.habits import liking
from agent.language.meaning import Place
from agent.policy.landmarks import (
    MIDDLE,
    Mask,
    Point,
    anchor_point,
    centre_of,
    distance,
    gap_to_others,
    gap_to_structure,
    home,
    leads,
    position,
)
from game_server.minirts.grid import cell, has, is_land
from game_server.minirts.observation import Side
from game_server.minirts.rules import MAP_SIZE, NOTHING, TYPE_COUNT, UnitType
from game_server.minirts.state import Record

# [place]: steps east and south.
HEADINGS = np.zeros((len(Place), 2), np.int64)
for _place in Place:
    HEADINGS[_place] = (
        ("EAST" in _place.name) - ("WEST" in _place.name),
        ("SOUTH" in _place.name) - ("NORTH" in _place.name),
    )
EDGE = 13.5  # from the middle to a place at the side of the map
SIDE_OF_BASE = 5
EXPANSION_DISTANCE = 7
MINE_CROWDING = 0.7  # cells of extra walk that one more miner at a mine is worth
SPREAD = 4  # cells that a unit walks to spread out


@compiled
def nearest_mine(seen: Record, beyond: float) -> int:
    """The mine nearest home of those farther than `beyond`."""
    best, best_gap = NOTHING, np.inf
    for index in range(seen.unit_count):
        gap = distance(position(seen.units[index]), home(seen))
        if seen.units[index].side == Side.MINE and beyond < gap < best_gap:
            best, best_gap = index, gap
    return best


@compiled
def mine_to_work(seen: Record, habit: Record, but: int) -> int:
    """One near home that has few miners."""
    best, best_cost = NOTHING, np.inf
    for index in range(seen.unit_count):
        mine = seen.units[index]
        if mine.side == Side.MINE and index != but:
            cost = distance(position(mine), home(seen)) + habit.mine_slack * liking(habit, mine.id)
            for other in range(seen.unit_count):
                cost += MINE_CROWDING * (seen.units[other].target == index)
            if cost < best_cost:
                best, best_cost = index, cost
    return best


@compiled
def nearest_lead(seen: Record, start: Point) -> Point:
    rows = leads(seen)
    best, best_gap = (MIDDLE, MIDDLE), np.inf
    for y in range(MAP_SIZE):
        for x in range(MAP_SIZE):
            if has(rows, x, y) and distance(start, (float(x), float(y))) < best_gap:
                best = (float(x), float(y))
                best_gap = distance(start, best)
    return best


@compiled
def destination(seen: Record, place: int, start: Point) -> Point:
    """For any place but the enemy base. Going north keeps a group's x."""
    east, south = HEADINGS[place, 0], HEADINGS[place, 1]
    if east or south:
        return (
            MIDDLE + EDGE * east if east else start[0],
            MIDDLE + EDGE * south if south else start[1],
        )
    if place == Place.CENTRE:
        return MIDDLE, MIDDLE
    mine = nearest_mine(seen, 0.0)
    if place == Place.MINE and mine != NOTHING:
        return position(seen.units[mine])
    x, y = home(seen)
    return x + math.copysign(2, MIDDLE - x), y + math.copysign(2, MIDDLE - y)


@compiled
def named_point(seen: Record, clause: Record) -> Point:
    """Where a clause with a place of NEAR or BETWEEN points."""
    anchors = np.zeros(TYPE_COUNT, np.bool_)
    for anchor in (clause.anchor, clause.other_anchor):
        anchors[anchor] |= anchor != NOTHING
    return anchor_point(seen, anchors)


@compiled
def open_ground(seen: Record, group: Mask) -> Point:
    """A cell a short walk from the group, as far as can be from the other units."""
    start = centre_of(seen, group)
    best, best_cost = start, np.inf
    for row in range(cell(start[1]) - SPREAD - 1, cell(start[1]) + SPREAD + 2):
        for column in range(cell(start[0]) - SPREAD - 1, cell(start[0]) + SPREAD + 2):
            if is_land(seen.water, column, row):
                spot = (float(column), float(row))
                cost = 2 * abs(distance(spot, start) - SPREAD)
                cost -= min(gap_to_others(seen, group, spot), 6.0)
                if cost < best_cost:
                    best, best_cost = spot, cost
    return best


@compiled
def building_site(seen: Record, what: int, clause: Record, habit: Record) -> Point:
    """A roomy cell on a ring round the clause's place, towards the middle of the map."""
    place = int(clause.place)
    anchor, radius = home(seen), 3.0
    east, south = HEADINGS[place, 0], HEADINGS[place, 1]
    expanding = what == UnitType.TOWN_HALL and place in (Place.NOWHERE.value, Place.MINE.value)
    mine = nearest_mine(seen, float(EXPANSION_DISTANCE) if expanding else 0.0)
    if place == Place.NEAR or place == Place.BETWEEN:
        anchor, radius = named_point(seen, clause), 2.0 * (place == Place.NEAR)
    elif (east and south) or place == Place.CENTRE:
        anchor, radius = destination(seen, place, anchor), 0.0
    elif east or south:
        x, y = anchor[0] + SIDE_OF_BASE * east, anchor[1] + SIDE_OF_BASE * south
        anchor, radius = (min(max(x, 0.0), MAP_SIZE - 1), min(max(y, 0.0), MAP_SIZE - 1)), 0.0
    elif mine != NOTHING and (expanding or place == Place.MINE):
        anchor, radius = position(seen.units[mine]), 2.0

    slack = habit.site_slack * (place == Place.NOWHERE and not expanding)
    best, best_cost = anchor, np.inf
    for row in range(cell(anchor[1]) - 4, cell(anchor[1]) + 5):
        for column in range(cell(anchor[0]) - 4, cell(anchor[0]) + 5):
            if is_land(seen.water, column, row):
                site = (float(column), float(row))
                cost = abs(distance(site, anchor) - radius) + 0.3 * distance(site, (MIDDLE, MIDDLE))
                cost += 3 * max(0.0, 2 - gap_to_structure(seen, site))
                cost += slack * liking(habit, row * MAP_SIZE + column)
                if cost < best_cost:
                    best, best_cost = site, cost
    return best
