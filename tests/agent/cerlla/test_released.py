"""Checkpoints of the first release, which know only the words of the 162 tasks."""

from pathlib import Path

import numpy as np
import pytest

from agent.cerlla.checkpoints import load_babyai
from game_server.babyai.game import PickUp

RELEASED = Path(__file__).with_name("released")


# Recorded by that release: the first action in each of 24 rooms, and the reading.
@pytest.mark.parametrize(
    ("name", "text", "actions", "reading"),
    [
        (
            "cerlla",
            "anything but a ball",
            "llrfflrlllrrlflrfffflfrr",
            "ball (passing over: anything, but)",
        ),
        ("cerlla", "gray keys or boxes", "llffff-ffrlfflfrrf-frffr", "(grey and key) or box"),
        ("cerlla", "dance", "-" * 24, ""),
        ("dqn", "anything but a ball", "llrfflfllllrfflrfflflfrr", ""),
        ("dqn", "a red thing, note the door", "lfffffrllllpfffrfflffllr", ""),
        ("dqn", "dance", "-" * 24, ""),
    ],
)
def test_a_released_checkpoint_decides_as_it_did(name, text, actions, reading):
    seen = np.concatenate([PickUp(seed, targeted=False).observe() for seed in range(24)])
    decisions = load_babyai(RELEASED / f"{name}.safetensors").decide(seen, [text] * 24)
    assert "".join("lrfp-"[action] for action in decisions["action"]) == actions
    assert decisions["reading"][0] == reading
