import csv
import json
from random import Random

import numpy as np
import pytest

from agent.commanders.paper import MINE, adversary, enemy_of, garble, oracle
from agent.commanders.registry import commander_named
from agent.evaluation.protocol import build_success, play, wilson, win_rate
from agent.policy.registry import load_executor
from game_server.minirts.game import MiniRTS
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import NOTHING, SOLDIERS, UnitType
from game_server.minirts.state import join
from tests.webapp.visitors import run


def owning(*names, tick=500):
    seen = MiniRTS(0).observe()[0]
    seen["units"], seen["unit_count"], seen["tick"] = 0, len(names), tick
    seen["units"]["type"][: len(names)] = [UnitType[name.upper()] for name in names]
    seen["units"]["making"] = NOTHING
    return seen


def against(enemy):
    return next(game for game in range(6) if enemy_of(game) == UnitType[enemy.upper()])


def test_the_oracle_goes_through_its_five_rules_and_counts_work_in_progress():
    game, base = against("dragon"), ("town_hall", *["peasant"] * 6)
    assert oracle(owning(*base, tick=100), game) == MINE
    assert oracle(owning(*base[:4]), game) == "build peasants"
    assert oracle(owning(*base), game) == "build a workshop"
    nearly = owning(*base, "workshop", *["archer"] * 4)
    assert oracle(nearly, game) == "build archers"
    nearly["units"]["making"][7] = UnitType.ARCHER
    assert oracle(nearly, game) is None
    assert oracle(owning(*base), against("catapult")) is None
    assert adversary(owning(*base), game) == "build a stable"


@pytest.mark.parametrize(("noise", "words"), [("drop", 2), ("replace", 4), ("insert", 8)])
def test_noise_touches_half_the_words(noise, words):
    garbled = garble("a b c d", noise, ["z"], Random(0)).split()
    assert (len(garbled), len(set(garbled) - {"z"})) == (words, 4 if noise == "insert" else 2)


def test_a_shuffle_changes_the_order_of_even_two_words():
    assert {garble("a b", "shuffle", [], Random(seed)) for seed in range(9)} == {"b a"}
    assert garble("mine", "shuffle", [], Random(0)) == "mine"


def test_random_speaks_by_its_chance_and_the_proxy_mostly_keeps_its_command():
    seen, games = join([MiniRTS(0).observe()] * 400), range(400)
    texts = commander_named("random", 0, 0.25)(seen, games, [None] * 400)
    assert 70 < sum(text is not None for text in texts) < 130
    proxy = commander_named("proxy", 0)
    first = proxy(seen, games, [None] * 400)
    assert None not in first
    assert 0.5 < np.mean(np.array(first) == proxy(seen, games, first)) < 1


def test_wilsons_interval_matches_newcombes_example():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_an_executor_that_does_nothing_wins_and_builds_nothing():
    class Idle:
        def decide(self, observations, commands):
            return new_orders(len(observations))

    assert win_rate(play(Idle(), commander_named("oracle", 0), 6, 0)).wins == 0
    assert build_success(Idle(), UnitType.SPEARMAN, 6, 0) == 0


@pytest.mark.parametrize("name", ["bc", "red"])
def test_shipped_executors_build_each_soldier_when_asked(name):
    executor = load_executor(name)
    assert min(build_success(executor, soldier, 30, 5000) for soldier in SOLDIERS) >= 0.85


def test_red_wins_under_the_oracle_and_obeys_the_adversary_to_its_cost():
    oracle, adversary = (
        json.loads(run(*f"eval --executor red --commander {name} --games 60 --json".split()).stdout)
        for name in ("oracle", "adversarial")
    )
    assert oracle["ci95"][0] < oracle["win_rate"] == oracle["wins"] / 60 >= 0.6
    assert adversary["win_rate"] < oracle["win_rate"] - 0.3
    assert adversary["soldiers_as_told"] >= 0.95


def test_reproduce_writes_tables_and_figures_and_measures_nothing_twice(tmp_path):
    arguments = ("reproduce", "table2", "figure4", "--games", 2, "--out", tmp_path)
    assert run(*arguments).stderr.count("%") == 6 * 5 + 7
    assert run(*arguments).stderr == ""
    rows = list(csv.DictReader((tmp_path / "table2.csv").open()))
    assert all(float(r["low"]) <= float(r["value"]) <= float(r["high"]) for r in rows)
    assert "| Unit type | RL | IRL | Switch | Joint | RED |" in (tmp_path / "table2.md").read_text()
    assert "<svg" in (tmp_path / "figure4.svg").read_text()
