"""One game's frames, turned into decisions with the counters that the engine would have kept."""

import hashlib
from collections import Counter
from enum import StrEnum, auto

import numpy as np

from agent.demonstrations.format_1 import as_one_part
from agent.demonstrations.legality import within_masks
from agent.demonstrations.public.frames import Frame
from agent.demonstrations.public.orders import Dropped, Groups, commonest, given_orders
from agent.demonstrations.public.views import MAKING, TYPES, View
from game_server.minirts.observation import OBSERVATION
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import DECISION_TICKS, NOTHING, TYPE_COUNT, OrderKind
from game_server.minirts.state import PROGRESS, Records, join

COUNTER_LIMIT = 2**15 - 1


class Skipped(StrEnum):
    """Why a frame is not in the output."""

    NO_COMMAND = auto()
    BEFORE_FIRST_ORDER = auto()
    FORBIDDEN = auto()
    OUTSIDE_RULES = auto()


class Game:
    def __init__(self) -> None:
        self.frames = 0
        self.dropped: Counter[Dropped] = Counter()
        self.skipped: Counter[Skipped] = Counter()
        self.signature = hashlib.sha256()  # of its orders, which are the same in every form

        self._observations: list[Records] = []
        self._orders: list[Records] = []
        self._commands: list[str] = []

        self._seen_types = np.zeros(TYPE_COUNT, np.uint8)
        self._last_made = NOTHING
        self._run: tuple[str, int | None] | None = None  # the frames under one command
        self._forget_command()

    def add(self, frame: Frame) -> None:
        self.frames += 1
        view = View(frame)
        groups = given_orders(view, self.dropped)
        run = frame.instruction, frame.executor_base_frame_idx
        if run != self._run:
            self._run = run
            self._forget_command()
        if not view.fits:
            self._skip(Skipped.OUTSIDE_RULES, Dropped.OUTSIDE_RULES, groups)
            return
        for enemy in frame.enemy_units or ():
            self._seen_types[TYPES[enemy.unit_type]] = True
        if not frame.instruction.strip():
            self._skip(Skipped.NO_COMMAND, Dropped.NO_COMMAND, groups)
        elif groups or self._began is not None:
            self._decide(view, groups)
        else:
            # The person is still reading. The dataset's own training set leaves these out too.
            self.skipped[Skipped.BEFORE_FIRST_ORDER] += 1
        self._note(groups)

    def finish(self) -> tuple[Records, Records, list[str]]:
        """The observations, orders and commands of the decisions that the network could make."""
        if not self._orders:
            return np.zeros(0, OBSERVATION), new_orders(0), []
        observations, wanted = as_one_part(join(self._observations)), join(self._orders)
        orders, possible = within_masks(observations, wanted)
        self.dropped[Dropped.FORBIDDEN] += int(wanted["count"].sum() - orders["count"].sum())
        self.skipped[Skipped.FORBIDDEN] += int((~possible).sum())
        commands = [text for text, kept in zip(self._commands, possible, strict=True) if kept]
        return observations.compress(possible), orders.compress(possible), commands

    def _forget_command(self) -> None:
        self._began: int | None = None  # the tick of the first order under the command
        self._ordered: dict[int, int] = {}
        self._made = np.zeros(PROGRESS["made"].shape, np.int64)
        self._given = np.zeros(PROGRESS["orders"].shape, np.int64)

    def _skip(self, frame_reason: Skipped, order_reason: Dropped, groups: Groups) -> None:
        self.skipped[frame_reason] += 1
        self.dropped[order_reason] += sum(map(len, groups.values()))

    def _decide(self, view: View, groups: Groups) -> None:
        frame = view.frame
        self._began = frame.time if self._began is None else self._began
        observation, order = np.zeros(1, OBSERVATION), new_orders(1)
        seen = observation[0]
        view.describe(seen, self._ordered)
        seen["seen_types"], seen["last_made"] = self._seen_types, self._last_made
        seen["progress"] = (
            True,
            min((frame.time - self._began) // DECISION_TICKS, COUNTER_LIMIT),
            np.minimum(self._made, COUNTER_LIMIT),
            np.minimum(self._given, COUNTER_LIMIT),
        )
        if groups:
            aim = commonest(groups, self.dropped)
            units = [view.index_of[unit.unit_id] for unit in groups[aim]]
            order[0] = (*aim, len(units), 0, 0)
            order["units"][0, : len(units)] = units
            places = [(unit.x, unit.y) for unit in groups[aim]]
            self.signature.update(repr((frame.time, frame.resource, aim, places)).encode())
        self._observations.append(observation)
        self._orders.append(order)
        self._commands.append(frame.instruction.strip())

    def _note(self, groups: Groups) -> None:
        """Every order counts here, kept or not, since later frames show what each one did."""
        for aim, units in groups.items():
            for unit in units:
                self._ordered[unit.unit_id] = aim.kind
                self._given[aim.kind, TYPES[unit.unit_type]] += 1
            if aim.kind in MAKING:
                self._last_made = aim.what
                self._made[aim.what] += 1 if aim.kind == OrderKind.BUILD else len(units)
