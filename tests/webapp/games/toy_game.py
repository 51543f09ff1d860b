"""`grounded`, with a third game that lives in this file alone: a race to the tenth cell."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import ClassVar

import numpy as np

from webapp.cli import main
from webapp.games.registry import GAME_SPECS
from webapp.games.spec import Choice, GameSpec, Match
from webapp.storage.states import Pace

RECORD = np.dtype([("cells", "i8")])


@dataclass(frozen=True)
class Stride:
    cells: int
    kind: str = "stride"

    def describe(self):
        return f"goes {self.cells}"


class Race:
    tick = cell = 0

    @property
    def ending(self):
        return SimpleNamespace(outcome="win", reason="completed") if self.cell >= 10 else None

    def advance(self, ticks):
        self.tick += ticks

    def set_command(self, active):
        pass

    def observe(self):
        return np.array([(self.cell,)], RECORD)

    def give(self, order):
        self.cell += int(order["cells"])
        return Stride(int(order["cells"])) if order["cells"] else None

    def frame(self, fog=True):
        return {"tick": self.tick, "cell": self.cell}


class Racer:
    def __init__(self, path):
        self.stride, self.sha256 = (
            int(path.read_text()),
            hashlib.sha256(path.read_bytes()).hexdigest(),
        )

    def decide(self, observations, commands):
        return np.array([(self.stride * (text == "go"),) for text in commands], RECORD)


class RaceSpec(GameSpec):
    name, title = "race", "The Race"
    pitch = introduction = "Say go, and see who runs."
    executors: ClassVar = {"runner": Choice("Runner", "Fast."), "walker": Choice("Walker", "Slow.")}
    examples = ("go",)
    minutes: ClassVar = dict.fromkeys(Pace, 0.1)

    def checkpoint_path(self, executor):
        return Path(__file__).with_name("toy_weights") / executor

    def load_executor(self, executor):
        return Racer(self.checkpoint_path(executor))

    def new_match(self, row):
        return Match(Race(), np.zeros(1, RECORD)[0], 5, 5, 1, lambda text: text == "go")


GAME_SPECS[RaceSpec.name] = RaceSpec()  # in helper processes too, which import this file

if __name__ == "__main__":
    main()
