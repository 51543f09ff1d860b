"""States in which to give commands, taken from games of the scripted pair against Medium."""

from random import Random

import numpy as np

from agent.commanders.paper import enemy_of
from agent.demonstrations.latitude import Latitude
from agent.demonstrations.synthetic import Pair
from game_server.minirts.batch import new_game
from game_server.minirts.observation import Side
from game_server.minirts.players import Player
from game_server.minirts.rules import IS_SOLDIER
from game_server.minirts.state import Records, Script, join

OPENING_ENDS, LATE_BEGINS, LATE_ENDS = 16, 80, 200  # decisions
KEPT = 0.1  # of the states that qualify


def situations(games: int, seed: int) -> dict[str, Records]:
    """States by phase. In a fight, the executor has soldiers and can see the enemy's."""
    state = join([new_game(seed + n, Player(Script.MEDIUM, enemy_of(n))) for n in range(games)])
    pair = Pair(state, np.arange(games), Random(seed), Latitude("none", seed))
    rng = np.random.default_rng(seed % 2**64)
    found: dict[str, list[Records]] = {"opening": [], "fight": [], "late": []}
    for decision in range(LATE_ENDS):
        units = pair.games.observe()["units"]
        soldiers = IS_SOLDIER[units["type"]] & units["visible"]
        own, enemy = (soldiers & (units["side"] == side) for side in (Side.OWN, Side.ENEMY))
        fight = own.any(1) & enemy.any(1)
        kept = ~pair.games.ended & (rng.random(games) < (KEPT if decision else 0.5))
        found["opening"].append(state.compress(kept & (decision < OPENING_ENDS)))
        found["fight"].append(state.compress(kept & fight))
        found["late"].append(state.compress(kept & ~fight & (decision >= LATE_BEGINS)))
        pair.listen([])
        pair.step()
    return {phase: join(batches) for phase, batches in found.items()}
