import json
import zlib

import numpy as np
import pytest

from agent.demonstrations.dataset import (
    LABEL,
    MANIFEST,
    Demonstrations,
    DemonstrationsError,
    layout_name,
)
from agent.demonstrations.format_1 import layout_1, widened
from game_server.minirts.observation import OBSERVATION
from game_server.minirts.state import GAME
from tests.agent.demonstrations.learning import log_likelihoods

# `layout_name` of each record type at commit c0097f7.
RELEASED = [
    (OBSERVATION, "fe5c4cb78d862ec5"),
    (LABEL, "ab8252f7d456c036"),
    (GAME, "a49c5c469eb1e9b6"),
]


@pytest.mark.parametrize(("layout", "name"), RELEASED)
def test_the_old_layouts_are_those_that_were_released(layout, name):
    assert layout_name(layout_1(layout)) == name


def write_format_1(demonstrations, folder, **changes):
    contents = {
        "observations.bin": widened(demonstrations.observations, layout_1(OBSERVATION)).tobytes(),
        "labels.bin": widened(demonstrations.labels, layout_1(LABEL)).tobytes(),
        "states.bin": widened(demonstrations.states, layout_1(GAME)).tobytes(),
        "texts.json": json.dumps(demonstrations.texts).encode(),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    manifest = {
        "format_version": 1,
        "rules_version": 1,
        "state_layout": RELEASED[-1][1],
        "source": "synthetic",
        "details": {},
        "held_out_games": [0],
        "files": {n: {"size": len(c), "crc32": zlib.crc32(c)} for n, c in contents.items()},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest | changes))


def test_a_format_1_folder_opens_whole_and_can_be_learned_from(demonstrations, tmp_path):
    write_format_1(demonstrations, tmp_path)
    old = Demonstrations.read(tmp_path)
    rows = np.arange(len(demonstrations.labels))
    seen, original = old.take(rows), demonstrations.observations
    assert old.texts == demonstrations.texts
    assert (seen["units"]["x"] == original["units"]["x"]).all()
    assert (seen["parts"]["made"][:, 0] == original["progress"]["made"]).all()
    assert (old.labels["order"]["units"] == demonstrations.labels["order"]["units"]).all()
    assert old.states["random"].tolist() == demonstrations.states["random"].tolist() != []
    assert log_likelihoods(old).min() > -100


def test_demonstrations_of_other_rules_are_refused(demonstrations, tmp_path):
    write_format_1(demonstrations, tmp_path, rules_version=7)
    with pytest.raises(DemonstrationsError, match="played under rules version 7"):
        Demonstrations.read(tmp_path)
