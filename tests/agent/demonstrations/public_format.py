"""Synthetic games written in the three forms of the public dataset."""

import copy
from random import Random

import numpy as np

from agent.demonstrations.executor import carry_out
from agent.demonstrations.latitude import Latitude
from agent.demonstrations.public.views import TYPES
from agent.demonstrations.synthetic import Pair
from agent.gym.spaces import cells
from agent.language.grammar import plain
from game_server.minirts.game import MiniRTS
from game_server.minirts.rules import MAX_HP, OrderKind

CODES = {ours: code for code, ours in TYPES.items()}
LISTS = ("my_units", "enemy_units", "resource_units")


def order(kind, unit_id, target_id=0, made=-1, x=0, y=0):
    fields = (kind, unit_id, target_id, CODES.get(made, 0), x, y)
    names = ("cmd_type", "unit_id", "target_id", "target_type", "target_x", "target_y")
    return dict(zip(names, map(int, fields), strict=True))


def played(seed, decisions=40):
    """Raw frames, and the observation and order behind each."""
    state = MiniRTS(seed, "simple").games.state
    pair, said = Pair(state, np.arange(1), Random(seed), Latitude("none", seed)), []
    frames, truth = [], []
    for step in range(decisions):
        pair.listen(said)
        (seen,) = observations = pair.games.observe()
        (given,) = pair.games.give(carry_out(observations, pair.plans))
        frames.append(_frame(seen, given, 50 * step + 49, plain(said[-1])))
        truth.append((seen, given))
        pair.games.advance()
        pair.patience -= 1
    return frames, truth


def _frame(seen, given, tick, text):
    visibility = 2 - cells(seen["explored"]) - cells(seen["visible"])
    terrain = np.where(visibility == 2, 5, 2 + 2 * cells(seen["water"]))
    frame = {"tick": f"tick{tick}", "instruction": text, "resource": int(seen["gold"])}
    frame |= {
        "map": {"terrain": terrain.ravel().tolist(), "visibility": visibility.ravel().tolist()}
    }
    frame |= {name: [] for name in LISTS}
    units = seen["units"][: seen["unit_count"]]
    for unit in units:
        target = units["id"][unit["target"]] if unit["target"] >= 0 else 0
        goal = unit["goal_x"], unit["goal_y"]
        full = int(MAX_HP[unit["type"]])
        frame[LISTS[unit["side"]]].append(
            {"unit_id": int(unit["id"]), "unit_type": CODES[unit["type"]]}
            | {
                "x": float(unit["x"]),
                "y": float(unit["y"]),
                "hp": int(unit["hp"]) * full // 255 / full,
            }
            | {"current_cmd": order(unit["order"], unit["id"], target, unit["making"], *goal)}
        )
    for name in LISTS[:2]:
        frame[name].sort(key=lambda unit: (unit["unit_type"], unit["unit_id"]))
    if given["count"]:
        aim = max(given["target"], 0), given["what"], given["x"], given["y"]
        ids = given["units"][: given["count"]]
        frame["targets"] = [order(given["kind"], each, *aim) | {"tick": tick} for each in ids]
    return frame


def raw_dump(frames):
    return [entry for frame in frames for entry in (*[None] * 49, frame)] + [1.0]


def processed(frames, name):
    frames = copy.deepcopy(frames)
    for frame in frames:
        given = {each["unit_id"]: each for each in frame.pop("targets", ())}
        frame["unique_id"] = f"{name}-{frame['tick']}"
        for unit in frame["my_units"]:
            waits = order(OrderKind.CONTINUE, unit["unit_id"])
            unit["target_cmd"] = given.get(unit["unit_id"], waits)
    return frames


def training_set(games):
    """From processed games."""
    kept, text, base = [], None, None
    for frame in (frame for frames in games for frame in frames):
        if frame["instruction"] != text:
            text, base = frame["instruction"], None
        acts = any(unit["target_cmd"]["cmd_type"] not in (0, 6) for unit in frame["my_units"])
        if base is None and acts:
            base = len(kept)
        if base is not None:
            kept.append(frame | {"executor_base_frame_idx": base, "glob_cont": int(not acts)})
    return kept
