import json

import numpy as np
import pytest

from agent.commanders.registry import commander_named
from agent.evaluation.comparison import Comparison, paired_difference, same_orders
from agent.evaluation.obedience.measure import DoNothing
from agent.evaluation.protocol import Opponent
from agent.policy.registry import load_executor
from game_server.minirts.game import MiniRTS
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import SOLDIERS, OrderKind, UnitType
from tests.webapp.visitors import run


@pytest.mark.parametrize(
    ("table", "interval"), [((36, 12, 2, 0), (0.0569, 0.3404)), ((20, 12, 2, 16), (0.0562, 0.3292))]
)
def test_the_paired_interval_matches_newcombes_examples(table, interval):
    first, second = (np.repeat(wins, table).astype(bool) for wins in ([1, 1, 0, 0], [1, 0, 1, 0]))
    difference, found = paired_difference(first, second)
    assert (difference, *found) == pytest.approx((0.2, *interval), abs=1e-4)


def test_orders_are_the_same_by_what_the_game_reads_of_them():
    first = new_orders(5)
    first["kind"], first["count"], first["units"][:, :2], first["x"] = OrderKind.MOVE, 2, (4, 7), 9
    second = first.copy()
    second["units"][0, :3], second["part"][0], second["target"][0] = (7, 4, 8), 2, 5
    second["x"][1], second["count"][2], second["units"][3, 1] = 10, 1, 8
    second["kind"][4] = OrderKind.IDLE
    assert same_orders(first, second).tolist() == [True, False, False, False, False]


def test_twins_agree_on_every_order_and_an_idler_on_none():
    red = load_executor("red")
    comparison = Comparison({"red": red, "twin": red, "idle": DoNothing()})
    assert len(list(comparison.play(lambda: commander_named("oracle", 0), 4, 0))) == 12
    twins, idler, _ = comparison.pairs()
    assert (twins.difference, twins.same_orders) == (0, 1)
    assert twins.ci95[0] < 0 < twins.ci95[1]
    assert (idler.a, idler.b, idler.same_orders) == ("red", "idle", 0)
    assert idler.difference == comparison.win_rates["red"] > 0


def test_compare_gives_each_executor_the_games_of_eval():
    options = [
        "--commander",
        "novice",
        "--opponent",
        "simple:archer",
        "--games",
        "3",
        "--seed",
        "7",
        "--json",
    ]
    compared = json.loads(run("compare", "red", "rl", *options).stdout)
    alone = json.loads(run("eval", "--executor", "rl", *options).stdout)
    assert compared["win_rates"]["rl"] == alone["win_rate"]
    assert list(alone["by_enemy"]) == ["archer"]
    (pair,) = compared["pairs"]
    assert pair.keys() == {"a", "b", "difference", "ci95", "same_orders"}
    assert 0 < pair["same_orders"] < 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare red", "at least two"),
        ("compare red red", "each once"),
        ("compare red rl --opponent hard", "unknown player 'hard'"),
        ("eval --executor red --opponent strong:archer", "takes no soldier type"),
    ],
)
def test_bad_input_is_named_in_one_line(arguments, cause):
    (line,) = run(*arguments.split(), status=1).stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize("name", ["medium", "Simple:Dragon", "medium_towers:random"])
def test_the_oracle_is_told_the_type_that_the_opponent_has(name):
    opponent, seen = Opponent.named(name), MiniRTS(0).observe()[0]
    types = [opponent.game(3, number)["players"]["soldier"][0, 1] for number in range(6)]
    assert types == [opponent.insight(3)(seen, number) for number in range(6)]
    expected = {"medium": list(SOLDIERS), "Simple:Dragon": [UnitType.DRAGON] * 6}
    assert types == expected[name] if name in expected else len(set(types)) > 1
