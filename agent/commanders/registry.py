"""The commanders by name."""

import numpy as np

from agent.commanders.base import Commander, by_rule, no_command
from agent.commanders.model import CommanderModel
from agent.commanders.paper import NOISES, adversary, noisy_oracle, oracle


def commander_named(name: str, seed: int, chance: float = 1.0) -> Commander:
    """`chance` is how often Random speaks. A name in `NOISES` is the Oracle, garbled that way."""
    rng = np.random.default_rng(seed % 2**64)
    if name == "random":
        return CommanderModel.load().random(rng, chance)
    if name == "proxy":
        return CommanderModel.load().proxy(rng)
    if name in NOISES:
        return by_rule(noisy_oracle(name, seed))
    return {"na": no_command, "oracle": by_rule(oracle), "adversarial": by_rule(adversary)}[name]
