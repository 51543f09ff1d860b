"""The same game in Minigrid itself, which checks the vectorised copy and gives final figures."""

from functools import cache
from typing import Any

import numpy as np
from minigrid.core.grid import Grid
from minigrid.core.mission import MissionSpace
from minigrid.core.world_object import Ball, Box, Key
from minigrid.minigrid_env import MiniGridEnv

from game_server.babyai.rooms import MAX_STEPS, NOTHING, ROOM, SIZE, Policy, Rooms
from game_server.babyai.tasks import KINDS

_CLASSES = {"key": Key, "ball": Ball, "box": Box}


class MinigridRoom(MiniGridEnv):
    """Minigrid's own `step`, in a room that `deal` laid out. A pick-up ends the episode."""

    def __init__(self) -> None:
        super().__init__(MissionSpace(lambda: "pick up"), grid_size=SIZE, max_steps=MAX_STEPS)

    def start(self, room: np.void) -> None:
        self._dealt: list[Any] = [np.asarray(value).tolist() for value in room.tolist()]
        self.reset()

    def act(self, action: int) -> bool:
        """Returns whether the episode is over."""
        *_, out_of_steps, _ = self.step(action)
        return bool(out_of_steps or self.carrying)

    def read(self) -> tuple[Any, ...]:
        """Minigrid's state, as the fields of a ROOM."""
        things = self._things
        return (
            *np.ravel(self.agent_pos),
            self.agent_dir,
            self.step_count,
            things.index(self.carrying) if self.carrying else NOTHING,
            [KINDS.index((thing.color, thing.type)) for thing in things],
            *zip(*(thing.init_pos for thing in things), strict=True),
        )

    def gen_obs(self) -> None:
        """Skip Minigrid's partial view: it takes most of a step's time, and no agent uses it."""

    def _gen_grid(self, width: int, height: int) -> None:
        x, y, self.agent_dir, _, _, kinds, xs, ys = self._dealt
        self.agent_pos = (x, y)
        self.grid = Grid(width, height)
        self.grid.wall_rect(0, 0, width, height)
        self._things = [_CLASSES[KINDS[kind][1]](KINDS[kind][0]) for kind in kinds]
        for thing, x, y in zip(self._things, xs, ys, strict=True):
            self.put_obj(thing, x, y)


@cache
def _environment(row: int) -> MinigridRoom:
    """Cached, since making an environment takes far longer than playing an episode."""
    return MinigridRoom()


def play_in_minigrid(rooms: Rooms, policy: Policy) -> Rooms:
    """The rooms as their episodes end."""
    environments = [_environment(row) for row in range(len(rooms))]
    for environment, room in zip(environments, rooms, strict=True):
        environment.start(room)
    rows = list(range(len(rooms)))
    while rows:
        seen = np.array([environments[row].read() for row in rows], ROOM)
        actions = policy(seen, np.array(rows)).tolist()
        rows = [row for row, a in zip(rows, actions, strict=True) if not environments[row].act(a)]
    return np.array([environment.read() for environment in environments], ROOM)
