"""The decisions that plain PPO plays and learns from in a CPU-second, going on from the shipped RL.

Run it in each checkout in turn to compare them: `PYTHONPATH=. python path/to/bench_ppo.py`.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from agent.policy.registry import load_executor
from agent.training import rollouts
from agent.training.ppo import PPO, PPOOptions
from game_server.minirts.state import GAME

WARM_UP, TIMED = 3, 5  # iterations

if __name__ == "__main__":
    options, rng = PPOOptions(), np.random.default_rng(0)
    collector = getattr(rollouts, "RolloutCollector", None) or rollouts.Arena  # the first release's
    games = collector(load_executor("rl"), options.games, np.zeros(0, GAME))
    with tempfile.TemporaryDirectory() as folder:
        ppo = PPO(games, None, options, Path(folder), "rl", 0)
        ppo.rate = 0.1
        for iterations in (WARM_UP, TIMED):
            started = time.process_time()
            for _ in range(iterations):
                ppo.improve(ppo.play(rng), rng)
    speed = TIMED * options.games * options.decisions / (time.process_time() - started)
    print(f"{speed:.0f} decisions a CPU-second")
