"""BabyAI as a live game: one room, in which each decision of the executor is one action."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from game_server.babyai import rooms
from game_server.babyai.rooms import FLOOR, HEADINGS, MAX_STEPS, NOTHING, OBJECTS, Action, Rooms
from game_server.babyai.tasks import KINDS, WANTED
from game_server.live.protocols import Frame

RULES_VERSION = 1
DECISION_TICKS = 15


class Objection(IntEnum):
    """Why an executor will not act on an instruction."""

    NONE = 0
    UNPARSED = 1
    UNSATISFIED = 2
    UNREADABLE = 3  # some of its words name what the game lacks


# What a BabyAI executor is shown: a room, and whether the player waits for its values.
OBSERVATION = np.dtype([*rooms.ROOM.descr, ("explain", "?")])
# What it answers, for each room.
DECISION = np.dtype(
    [
        ("action", np.int8),  # an Action, or NOTHING
        ("objection", np.int8),
        ("reading", "U200"),  # the instruction as understood, in words; empty if there are none
        ("unreadable", "U80"),  # the words behind an UNREADABLE objection
        ("values", np.float32, (FLOOR, FLOOR)),  # [y - 1, x - 1]: the value of standing there
    ]
)

_OBJECTIONS = {
    Objection.UNPARSED: "stays put: it cannot work out what this asks for",
    Objection.UNSATISFIED: "stays put: it finds nothing in the room that fits",
    Objection.UNREADABLE: "stays put: it cannot read \u201c{}\u201d",
}
_LOOPED = "is getting nowhere, so the episode ends"
_ACTIONS = {
    Action.LEFT: "turns left",
    Action.RIGHT: "turns right",
    Action.FORWARD: "steps forward",
    Action.PICK_UP: "reaches for nothing",
}


def new_decisions(count: int) -> Rooms:
    """Decisions to do nothing."""
    decisions = np.zeros(count, DECISION)
    decisions["action"], decisions["values"] = NOTHING, np.nan
    return decisions


class Ending(NamedTuple):
    outcome: str
    reason: str


@dataclass(frozen=True)
class GivenAction:
    kind: str  # an Action's or an Objection's name in lower case, "reading" or "loop"
    words: str

    def describe(self) -> str:
        return self.words


class PickUp:
    """A study's game has a target, and is one episode. Free play has none, and many episodes.

    Only free play shows the executor's reading, values and objections. In a study they would
    tell which executor it is, so there an objection is only a step spent standing still. The
    exception is UNREADABLE, which a study must raise alike for all its executors.

    Executors see only the room and the words, so one that is back in a pose under the same words
    would go round for ever. With `ends_loops`, that ends the episode.
    """

    def __init__(self, seed: int, targeted: bool, ends_loops: bool = True) -> None:
        self.tick = 0
        self._ends_loops = ends_loops
        rng = np.random.default_rng(seed)
        wanted = WANTED[rng.integers(len(WANTED), size=1)]
        self._start = rooms.deal(rng, wanted)
        self._target: int | None = None
        if targeted:
            self._target = int(wanted[0, self._start["kinds"][0]].argmax())
        else:  # a task's distractors may all be alike, which leaves little to ask for
            self._start["kinds"] = rng.choice(len(KINDS), OBJECTS, replace=False)
        self._room = self._start.copy()
        self._instructed = False
        self._rests_from = 0
        self._objection = Objection.NONE
        self._unreadable = ""
        self._poses: set[tuple[int, ...]] = set()  # visited under the present instruction
        self._looped = False
        self._reading = ""
        self._values: list[list[float | None]] | None = None

    @property
    def ending(self) -> Ending | None:
        if self._target is None or not self._episode_over:
            return None
        if (picked := self._room["picked"][0]) == NOTHING:
            return Ending("loss", "loop" if self._looped else "time")
        return Ending("win" if picked == self._target else "loss", "pickup")

    def needs_command(self) -> bool:
        """Whether nothing more can happen without a new instruction.

        A moment passes first, or a replay would jump from the last step to the next instruction.
        """
        return self.ending is None and self._stopped and self.tick >= self._rests_from

    def advance(self, ticks: int) -> None:
        self.tick += ticks

    def set_command(self, active: bool) -> None:
        if self.ending:
            return
        if self._episode_over:
            self._room = self._start.copy()
        self._instructed, self._objection = active, Objection.NONE
        self._reading, self._unreadable, self._values = "", "", None
        self._poses, self._looped = set(), False

    def observe(self) -> Rooms:
        explain = self._target is None and self._values is None
        return np.array([(*self._room[0].tolist(), explain)], OBSERVATION)

    def give(self, order: np.void) -> GivenAction | None:
        if self._stopped:
            return None
        self._rests_from = self.tick + DECISION_TICKS
        newly_read = self._target is None and self._explain(order)
        objection = Objection(int(order["objection"]))
        if self._target is not None and objection not in (Objection.NONE, Objection.UNREADABLE):
            self._step(NOTHING)
            return GivenAction("loop", _LOOPED) if self._looped else None
        if objection:
            self._instructed, self._objection, self._values = False, objection, None
            self._unreadable = str(order["unreadable"])
            words = _OBJECTIONS[objection].format(self._unreadable)
            return GivenAction(objection.name.lower(), words)
        if newly_read:  # it stands for a moment, so that the player sees the values from the start
            return GivenAction("reading", f"reads it as: {self._reading}")
        if order["action"] == NOTHING:
            return None
        action, before = Action(int(order["action"])), self._room[["x", "y"]].tolist()
        self._step(action)
        if self._looped:
            return GivenAction("loop", _LOOPED)
        words = _ACTIONS[action]
        if (kind := rooms.picked_kinds(self._room)[0]) != NOTHING:
            words = f"picks up the {' '.join(KINDS[kind])}"
        elif action == Action.FORWARD and self._room[["x", "y"]].tolist() == before:
            words = "bumps into something"
        return GivenAction(action.name.lower(), words)

    def frame(self, fog: bool = True) -> Frame:
        """Nothing is hidden from the player, so `fog` makes no difference."""
        room = self._room[0]
        placed = zip(room["kinds"], room["xs"].tolist(), room["ys"].tolist(), strict=True)
        return {
            "tick": self.tick,
            "steps_left": MAX_STEPS - int(room["steps"]),
            "robot": {"x": int(room["x"]), "y": int(room["y"]), "faces": HEADINGS[room["heading"]]},
            "objects": [
                {"colour": KINDS[kind][0], "type": KINDS[kind][1], "x": x, "y": y}
                for kind, x, y in placed
            ],
            "picked": None if room["picked"] == NOTHING else int(room["picked"]),
            "target": self._target,
            "objection": self._objection.name.lower() if self._objection else None,
            "unreadable": self._unreadable or None,
            "looped": self._looped,
            "reading": self._reading or None,
            "values": self._values,
        }

    @property
    def _stopped(self) -> bool:
        return not self._instructed or self._episode_over

    @property
    def _episode_over(self) -> bool:
        return self._looped or bool(rooms.over(self._room)[0])

    @property
    def _pose(self) -> tuple[int, ...]:
        return tuple(self._room[["x", "y", "heading"]].tolist()[0])

    def _step(self, action: int) -> None:
        self._poses.add(self._pose)
        rooms.step(self._room, np.array([action]))
        self._looped = self._ends_loops and not self._episode_over and self._pose in self._poses

    def _explain(self, decision: np.void) -> bool:
        """Keep the reading and the values. Returns whether the reading is news."""
        if self._values is None and not np.isnan(decision["values"]).all():
            self._values = [
                [None if np.isnan(value) else round(value, 3) for value in row]
                for row in decision["values"].tolist()
            ]
        news = not self._reading and bool(decision["reading"])
        self._reading = self._reading or str(decision["reading"])
        return news
