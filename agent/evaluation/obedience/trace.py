"""What happened after a command: every unit at every decision, with no fog, and what units took.

Nothing here says which part of a command an order served, since an executor need not say.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from game_server.minirts.batch import Games
from game_server.minirts.rules import IS_MOBILE, MAP_SIZE, NOTHING, UnitType
from game_server.minirts.state import MAX_UNITS, Record, Records, join, record

Sightings: TypeAlias = np.recarray[Any, Any]  # one row for a unit at a step
Point = tuple[float, float]
Decide = Callable[[Records, list[int]], Records]
Interruption = Callable[[Record, int], None]  # changes a game before the decision of this step

_BYTES = ("type", "owner", "order", "ordered", "making", "fresh", "recent")
_COPIED = dict.fromkeys(_BYTES, "i1") | {
    "id": "i2",
    "hp": "i2",
    "x": "f4",
    "y": "f4",
    "finished": "?",
}
SIGHTING = record(
    **_COPIED,
    step="i2",
    target="i2",  # an id
    target_type="i1",
    known="?",  # to the executor, now or earlier
    in_sight="?",
)
_MOMENT = record(gold="i4", explored="i4", won="?")


class Taken(NamedTuple):
    """An order, with the units that took it."""

    step: int
    kind: int
    what: int
    point: Point
    target: int
    ids: list[int]


@dataclass(frozen=True)
class Trace:
    """Step 0 is the state in which the command was given."""

    units: Sightings
    moments: Records  # one for each step
    orders: Sequence[Taken] = ()

    @classmethod
    def at_start(cls, state: Records) -> "Trace":
        """From a state array of one game."""
        return cls(_sightings(state, 0).view(np.recarray), _moments(state))

    def up_to(self, step: int) -> "Trace":
        orders = [order for order in self.orders if order.step < step]
        return Trace(where(self.units, self.units.step <= step), self.moments[: step + 1], orders)

    @property
    def last(self) -> int:
        return len(self.moments) - 1

    @cached_property
    def own(self) -> Sightings:
        return where(self.units, self.units.owner == 0)

    @cached_property
    def mobile(self) -> Sightings:
        return where(self.own, IS_MOBILE[self.own.type])

    @cached_property
    def enemies(self) -> Sightings:
        return where(self.units, self.units.owner == 1)

    @cached_property
    def home(self) -> Point:
        hall = where(self.own, self.own.type == UnitType.TOWN_HALL)[0]
        return float(hall.x), float(hall.y)

    def at(self, rows: Sightings, step: int) -> Sightings:
        """The rows of this step, or of the last if the trace ends sooner."""
        return where(rows, rows.step == min(step, self.last))


def where(rows: Sightings, mask: Any) -> Sightings:  # noqa: ANN401
    return rows.compress(mask).view(np.recarray)


def firsts(rows: Sightings) -> Sightings:
    """The first row of each unit."""
    return rows.take(np.unique(rows.id, return_index=True)[1]).view(np.recarray)


def gap(rows: Sightings, point: Point) -> Any:  # noqa: ANN401
    return np.hypot(rows.x - point[0], rows.y - point[1])


def follow(
    states: Records,
    steps: Sequence[int],
    decide: Decide,
    interruptions: Sequence[Sequence[Interruption]] = (),
) -> list[Trace]:
    """Give each state a new command and play it for its number of decisions.

    `decide` gets the observations of the games still running, and their positions in `states`.
    """
    games, running, limits = Games(join([states])), np.arange(len(states)), np.array(steps)
    games.set_commands(True, True)
    units, owners = [], []
    moments = np.zeros((len(states), limits.max() + 1), _MOMENT)
    orders: list[list[Taken]] = [[] for _ in steps]
    for step in range(limits.max() + 1):
        for at, row in enumerate(running.tolist() if any(interruptions) else ()):
            for interrupt in interruptions[row]:
                interrupt(games.state[at], step)
        units.append(_sightings(games.state, step))
        owners.append(running.repeat(games.state["unit_count"]))
        moments[running, step] = _moments(games.state)
        if (over := games.ended | (limits[running] == step)).any():
            limits[running[over]] = step
            games, running = Games(games.state.compress(~over)), running[~over]
        if not len(running):
            break
        taken = games.give(decide(games.observe(), running.tolist()))
        for at in np.flatnonzero(taken["count"]).tolist():
            orders[running[at]].append(_taken(taken[at], step))
        games.advance()
    owner = np.concatenate(owners)
    by_game = join(units).take(np.argsort(owner, kind="stable")).view(np.recarray)
    split: list[Any] = np.split(by_game, np.bincount(owner).cumsum()[:-1])
    return [
        Trace(rows, moments[row, : limits[row] + 1], orders[row]) for row, rows in enumerate(split)
    ]


def _taken(order: Record, step: int) -> Taken:
    point, ids = (float(order["x"]), float(order["y"])), order["units"][: order["count"]].tolist()
    return Taken(step, int(order["kind"]), int(order["what"]), point, int(order["target"]), ids)


def _moments(states: Records) -> Records:
    moments, player = np.zeros(len(states), _MOMENT), states["players"][:, 0]
    moments["gold"], moments["won"] = player["gold"], states["winner"] == 0
    moments["explored"] = np.bitwise_count(player["explored"]).sum(1)
    return moments


def _sightings(states: Records, step: int) -> Records:
    units = states["units"]
    games, slots = np.nonzero(np.arange(MAX_UNITS) < states["unit_count"][:, None])
    rows = np.zeros(len(games), SIGHTING)
    for field in _COPIED:
        rows[field] = units[field][games, slots]
    rows["step"], rows["known"] = step, units["seen"][games, slots, 0]
    targets = units["target"][games, slots]
    for field, source in (("target", "id"), ("target_type", "type")):
        rows[field] = np.where(targets != NOTHING, units[source][games, targets], NOTHING)
    x, y = ((units[axis][games, slots] + 0.5).astype(int).clip(0, MAP_SIZE - 1) for axis in "xy")
    rows["in_sight"] = states["players"]["visible"][games, 0, y] >> x & 1
    return rows
