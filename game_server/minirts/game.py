"""One game of MiniRTS in plain Python terms, with an executor as player 0."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from game_server.minirts.batch import Games, new_game
from game_server.minirts.frames import ORDER_NAMES, TYPE_NAMES, frame_json, make_frame
from game_server.minirts.orders import ORDER, new_orders
from game_server.minirts.players import parse_player
from game_server.minirts.rules import NOTHING, TICK_LIMIT, OrderKind
from game_server.minirts.state import Reason, Record, Records

Outcome = Literal["win", "loss", "draw"]
OUTCOMES: dict[int, Outcome] = {0: "win", 1: "loss", NOTHING: "draw"}  # by winner

_RUNNING = Reason.RUNNING.value
_PLURALS = {"spearman": "spearmen", "swordman": "swordmen", "cavalry": "cavalry"}


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: str  # "hall" destroyed, "army" and gold gone, or "time"


@dataclass(frozen=True)
class GivenOrder:
    """An order as the game took it."""

    kind: str
    units: tuple[int, ...]
    unit_types: tuple[str, ...]
    target: int | None = None
    what: str | None = None  # the type being made, or the target's
    cell: tuple[int, int] | None = None

    def describe(self) -> str:
        """For example, "2 archers attack a dragon"."""
        groups = [_counted(name, count) for name, count in Counter(self.unit_types).items()]
        subject = " and ".join(filter(None, (", ".join(groups[:-1]), groups[-1])))
        s = "s" if len(self.units) == 1 else ""
        what = _counted(self.what or "", len(self.units) if self.kind == "train" else 1)
        predicate = {
            "gather": f"mine{s} gold",
            "attack": f"attack{s} {what}",
            "build": f"build{s} {what}",
            "train": f"train{s} {what}",
            "move": f"move{s} to the {_region(*self.cell or (0, 0))}",
            "stop": f"stop{s}",
        }[self.kind]
        return f"{subject} {predicate}"

    def as_order(self) -> Record:
        """The order that repeats this one, for replaying a game from its seed."""
        order = new_orders(1)[0]
        order["kind"] = OrderKind.IDLE if self.kind == "stop" else OrderKind[self.kind.upper()]
        order["count"], order["units"][: len(self.units)] = len(self.units), self.units
        order["x"], order["y"] = self.cell or (0, 0)
        order["target"] = NOTHING if self.target is None else self.target
        order["what"] = TYPE_NAMES.index(self.what) if self.what else NOTHING
        return order


def _counted(type_name: str, count: int) -> str:
    name = type_name.replace("_", " ")
    if count > 1:
        return f"{count} {_PLURALS.get(name, name + 's')}"
    return f"an {name}" if name == "archer" else f"a {name}"


def _region(x: int, y: int) -> str:
    parts = ("north", "", "south")[y // 11], ("west", "", "east")[x // 11]
    return "-".join(filter(None, parts)) or "centre"


class MiniRTS:
    """A game is reproduced by its seed, its opponent and the tick of each given order."""

    def __init__(
        self, seed: int, opponent: str = "medium:random", tick_limit: int = TICK_LIMIT
    ) -> None:
        self.games = Games(new_game(seed, parse_player(opponent), tick_limit=tick_limit))
        self._game: Record = self.games.state[0]
        # A live game reads these many times a turn, and a view is ten times as quick as a field.
        self._tick, self._reason = self.games.state["tick"], self.games.state["reason"]

    @property
    def tick(self) -> int:
        tick: int = self._tick.item()
        return tick

    @property
    def ending(self) -> Ending | None:
        if (reason := self._reason.item()) == _RUNNING:
            return None
        return Ending(OUTCOMES[int(self._game["winner"])], Reason(reason).name.lower())

    def advance(self, ticks: int) -> None:
        self.games.advance(ticks)

    def set_command(self, active: bool) -> None:
        """Note a new command, or the hand-over to autopilot."""
        self.games.set_commands(True, active)

    def observe(self) -> Records:
        return self.games.observe()

    def give(self, order: Record) -> GivenOrder | None:
        """Make one decision. None if it continues, or if no unit could take the order."""
        taken = self.games.give(np.array([order], ORDER))[0]
        if taken["count"] == 0:
            return None
        units = self._game["units"][: self._game["unit_count"]]
        types = dict(zip(units["id"].tolist(), units["type"].tolist(), strict=True))
        ids = tuple(taken["units"][: taken["count"]].tolist())
        code = int(taken["kind"])  # NumPy is very slow to compare its integers with an enum's
        kind = "stop" if code == OrderKind.IDLE else ORDER_NAMES[code]
        target = int(taken["target"]) if kind in ("gather", "attack") else None
        made = TYPE_NAMES[taken["what"]] if kind in ("build", "train") else None
        return GivenOrder(
            kind,
            ids,
            tuple(TYPE_NAMES[types[id_]] for id_ in ids),
            target,
            made if target is None else TYPE_NAMES[types[target]],
            (int(taken["x"]), int(taken["y"])) if kind in ("build", "move") else None,
        )

    def frame(self, fog: bool = True) -> dict[str, Any]:
        return make_frame(self.games.state, fog)

    def frame_json(self, fog: bool = True) -> bytes:
        return frame_json(self.games.state, fog)


def warm_up() -> None:
    """Compile the engine, or load it from the cache, so that no game has to wait for that."""
    game = MiniRTS(0, "raid")  # which needs more compiled than any other opponent
    game.set_command(True)
    game.observe()
    game.give(new_orders(1)[0])
    game.advance(1)
    game.frame()
