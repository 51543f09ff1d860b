"""The commanders by name."""

from functools import partial

import numpy as np

from agent.commanders.base import Commander, by_rule, no_command
from agent.commanders.expert import Expert
from agent.commanders.model import CommanderModel
from agent.commanders.novice import Novice
from agent.commanders.paper import NOISES, Insight, adversary, in_turn, noisy_oracle, oracle
from agent.commanders.speakers import SpeakingCommander


def commander_named(
    name: str, seed: int, chance: float = 1.0, insight: Insight = in_turn, briefed: bool = False
) -> Commander:
    """`chance` is how often Random speaks, and `insight` tells an Oracle the enemy's soldier type.

    When `briefed`, the expert is told that type too. The novice never reads a briefing.
    A name in `NOISES` is the Oracle, garbled that way.
    """
    rng = np.random.default_rng(seed % 2**64)
    match name.strip().lower():
        case "na":
            return no_command
        case "oracle":
            return by_rule(partial(oracle, insight=insight))
        case "adversarial":
            return by_rule(partial(adversary, insight=insight))
        case "random":
            return CommanderModel.load().random(rng, chance)
        case "proxy":
            return CommanderModel.load().proxy(rng)
        case "novice":
            return SpeakingCommander(lambda rng, _seen, _game: Novice(rng), seed)
        case "expert":
            told = insight if briefed else lambda _seen, _game: None
            return SpeakingCommander(lambda rng, seen, game: Expert(rng, told(seen, game)), seed)
        case noise if noise in NOISES:
            return by_rule(noisy_oracle(noise, seed))
    raise ValueError(f"unknown commander {name!r}: `grounded eval --help` lists them")
