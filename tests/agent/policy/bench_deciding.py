"""RED's CPU time for a decision under a one-part command.

It uses only what the first release also has, so run it in each checkout to compare them:
`PYTHONPATH=. python path/to/bench_deciding.py`.
"""

import time

import numpy as np
import torch

from agent.policy.registry import load_executor
from game_server.minirts.game import MiniRTS

TEXTS = ("build peasants", "train 3 spearmen", "scout the map", "attack")
GAMES, DECISIONS_A_COMMAND = 32, 10


def played(red):
    """Each decision's observations and commands, from games that RED plays."""
    games, steps = [MiniRTS(seed, "idle") for seed in range(GAMES)], []
    for step in range(len(TEXTS) * DECISIONS_A_COMMAND):
        if step % DECISIONS_A_COMMAND == 0:
            for game in games:
                game.set_command(True)
        seen = np.concatenate([game.observe() for game in games])
        steps.append((seen, [TEXTS[step // DECISIONS_A_COMMAND]] * GAMES))
        for game, order in zip(games, red.decide(*steps[-1]), strict=True):
            game.give(order)
            game.advance(50)
    return steps


def microseconds(red, steps, batch):
    started = time.process_time()
    for seen, texts in steps:
        red.decide(seen[:batch], texts[:batch])
    return 1e6 * (time.process_time() - started) / len(steps) / batch


if __name__ == "__main__":
    torch.set_num_threads(1)
    red = load_executor("red")
    steps = played(red)
    for batch in (1, 8, GAMES):
        median = np.median([microseconds(red, steps, batch) for _ in range(9)])
        print(f"{batch} at once: {median:.0f} CPU-microseconds a decision")
