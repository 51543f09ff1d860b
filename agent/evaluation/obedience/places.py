"""How much of the map a place's name covers."""

from itertools import product
from typing import Any, TypeAlias

import numpy as np

from agent.evaluation.obedience.trace import Point, Trace, where
from agent.language.meaning import Clause, Place
from game_server.minirts.rules import IS_MOBILE, MAP_SIZE, UnitType

Coordinates: TypeAlias = Any  # a number, or an array of them
MIDDLE = (MAP_SIZE - 1) / 2
OUTER = 8  # cells from the middle at which a side of the map begins
CENTRE, AT_HOME, NEAR_HOME, NEAR, MIDWAY = 6, 7, 10, 4.5, 3  # radii in cells
ANCHORED = (Place.NEAR, Place.BETWEEN)


def heading(place: Place) -> tuple[int, int]:
    """Steps east and south."""
    name = place.name
    return ("EAST" in name) - ("WEST" in name), ("SOUTH" in name) - ("NORTH" in name)


def within(x: Coordinates, y: Coordinates, point: Point, radius: float) -> Any:  # noqa: ANN401
    return np.hypot(x - point[0], y - point[1]) <= radius


def in_region(x: Coordinates, y: Coordinates, place: Place) -> Any:  # noqa: ANN401
    """For the centre, a side or a corner."""
    if place == Place.CENTRE:
        return within(x, y, (MIDDLE, MIDDLE), CENTRE)
    east, south = heading(place)
    across, down = east * (x - MIDDLE) >= OUTER, south * (y - MIDDLE) >= OUTER
    return (across | (east == 0)) & (down | (south == 0))


def near_anchors(
    trace: Trace, step: int, clause: Clause, x: Coordinates, y: Coordinates, slack: float = 0
) -> Any:  # noqa: ANN401
    """For a mine, NEAR and BETWEEN. Where we have several such things, any of them will do."""
    spots = _spots(trace, step, UnitType.MINE if clause.place == Place.MINE else clause.anchor)
    radius = NEAR
    if clause.place == Place.BETWEEN:
        pairs = product(spots, _spots(trace, step, clause.other_anchor))
        spots, radius = [((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in pairs], MIDWAY
    near = np.zeros(np.shape(x), bool)
    for spot in spots:
        near |= within(x, y, spot, radius + slack)
    return near


def _spots(trace: Trace, step: int, anchor: UnitType | None) -> list[Point]:
    units = trace.at(trace.units, step)
    units = where(
        units, (units.type == anchor) & (units.owner != 1) & (units.known | (units.owner == 0))
    )
    spots = list(zip(units.x.tolist(), units.y.tolist(), strict=True))
    if spots and IS_MOBILE[anchor]:
        spots.append((float(units.x.mean()), float(units.y.mean())))
    return spots
