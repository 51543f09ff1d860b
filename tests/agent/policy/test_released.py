"""Switch as released at commit c0097f7, in checkpoint format 1, and the orders that it gave."""

import hashlib
import json
from pathlib import Path

import pytest

from agent.policy.checkpoint import load_checkpoint, save_checkpoint
from game_server.minirts.game import MiniRTS

RELEASED = Path(__file__).with_name("released") / "switch.safetensors"
SAID = {
    0: "make 3 peasants",
    8: "build a stable and 2 cavalry",
    30: "send a peasant to scout",
    40: None,
    70: "attack with everyone",
    85: "retreat, then defend",
    95: None,
}
# By seed: how many orders it gave at that commit, and their digest.
GAVE = {0: (49, "b96a0eada7aa3c1b"), 1: (48, "a7892312cd3f63c3"), 2: (60, "6c46044ae0693201")}


def orders_of(executor, seed):
    game, text, log = MiniRTS(seed), None, []
    for step in range(110):
        if step in SAID:
            text = SAID[step]
            game.set_command(text is not None)
        if given := game.give(executor.decide(game.observe(), [text])[0]):
            log.append([step, given.kind, given.units, given.target, given.what, given.cell])
        game.advance(50)
    return len(log), hashlib.sha256(json.dumps(log).encode()).hexdigest()[:16]


@pytest.mark.parametrize("seed", GAVE)
def test_a_format_1_checkpoint_gives_the_orders_that_it_gave(seed):
    assert orders_of(load_checkpoint(RELEASED), seed) == GAVE[seed]


def test_it_still_does_when_saved_again(tmp_path):
    save_checkpoint(load_checkpoint(RELEASED), path := tmp_path / "again.safetensors", {})
    assert orders_of(load_checkpoint(path), 0) == GAVE[0]
