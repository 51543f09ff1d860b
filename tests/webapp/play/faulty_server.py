"""`grounded`, except that when told to misbehave `rl` raises and `joint` never answers."""

import threading

from webapp.cli import main
from webapp.play import setup


class Faulty:
    def __init__(self, world, name):
        self.name = name
        self.real = load_executor(world, name)
        self.sha256 = self.real.sha256

    def decide(self, observations, commands):
        if "misbehave" in commands and self.name == "rl":
            raise RuntimeError("rl has failed")
        if "misbehave" in commands and self.name == "joint":
            threading.Event().wait()
        return self.real.decide(observations, commands)


load_executor, setup.load_executor = setup.load_executor, Faulty  # game workers import this file

if __name__ == "__main__":
    main()
