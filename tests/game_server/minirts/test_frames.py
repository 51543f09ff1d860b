"""The JSON that compiled code writes by itself."""

import json

import numpy as np

from game_server.minirts.frames import frame_json, make_frame
from game_server.minirts.json_text import TEXT
from game_server.minirts.rules import OrderKind, UnitType
from game_server.minirts.state import MAX_BULLETS, MAX_UNITS
from tests.game_server.minirts.arena import Arena


def test_numbers_are_written_as_python_rounds_and_spells_them():
    arena, rng = Arena(gold=0), np.random.default_rng(0)
    arena.add(0, "peasant", 1, 1)
    unit = arena.units[0]
    places = [0, 0.004, 0.05, 0.1, 0.996, 9.999, 10, 30.5, *rng.uniform(0, 31, 200).tolist()]
    for x, hp in zip(places, [0, -1, 9, 10, -100, 999, 1000, 2**31 - 1] * 26, strict=True):
        unit["x"], unit["hp"] = x, hp
        text = frame_json(arena.games.state, fog=False)
        shown = json.loads(text)
        assert (shown["units"][0]["x"], shown["units"][0]["hp"]) == (round(x, 2), hp)
        assert text.decode() == json.dumps(shown, separators=(",", ":"))


def test_the_longest_frame_fits_its_buffer():
    state = Arena(gold=2**31 - 1).games.state
    game = state[0]
    game["unit_count"], game["bullet_count"] = MAX_UNITS, MAX_BULLETS
    game["water"] = game["players"]["visible"] = game["players"]["explored"] = 2**32 - 1
    units, bullets = game["units"], game["bullets"]
    for things in (units, bullets):
        things["id"], things["type"] = 2**31 - 1, UnitType.GUARD_TOWER
        things["x"] = things["y"] = 30.25
    units["goal_x"] = units["goal_y"] = 30.25
    units["hp"], units["work"] = -(2**31), 1
    units["order"], units["making"] = OrderKind.BUILD, UnitType.GUARD_TOWER
    frame = make_frame(state, fog=False)
    assert (len(frame["units"]), len(frame["bullets"])) == (MAX_UNITS, MAX_BULLETS)
    assert len(frame_json(state, fog=False)) < 0.8 * TEXT["letters"].itemsize
