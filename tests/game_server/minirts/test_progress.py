import pytest

from game_server.minirts.game import MiniRTS
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import OrderKind, UnitType


def own(game, unit_type):
    units = game.observe()[0]["units"]
    return units[(units["side"] == 0) & (units["type"] == unit_type) & (units["hp"] > 0)]


def train_peasant(game, part):
    order = new_orders(1)[0]
    order["kind"], order["what"], order["part"] = OrderKind.TRAIN, UnitType.PEASANT, part
    order["count"], order["units"][0] = 1, own(game, UnitType.TOWN_HALL)["id"][0]
    assert game.give(order)
    game.advance(100)


@pytest.fixture
def game():
    game = MiniRTS(0, "idle")
    game.set_command(True)
    return game


def test_each_part_has_its_own_progress_beside_the_totals(game):
    for part in (2, 0, 2):
        train_peasant(game, part)
    seen = game.observe()[0]
    assert seen["progress"]["made"][UnitType.PEASANT] == 3
    assert seen["parts"]["made"][:, UnitType.PEASANT].tolist() == [1, 0, 2, 0, 0, 0]
    assert seen["parts"]["began"][:3].tolist() == [100, 0, 0]
    assert own(game, UnitType.PEASANT)["parts"].tolist() == [0, 0, 0, 0b100, 0b1, 0b100]


@pytest.mark.parametrize("part", [-1, 6, 127])
def test_an_order_for_no_such_part_counts_for_the_first(game, part):
    train_peasant(game, part)
    assert game.observe()[0]["parts"]["given"].tolist() == [1, 0, 0, 0, 0, 0]


def test_a_peak_is_remembered_until_the_next_command(game):
    train_peasant(game, 0)
    assert (game.observe()[0]["gold"], game.observe()[0]["events"]["most_gold"]) == (450, 500)
    game.set_command(True)
    assert game.observe()[0]["events"]["most_gold"] == 450


def test_a_unit_is_fresh_under_its_own_command_and_the_next(game):
    train_peasant(game, 0)
    for fresh in (2, 1, 0, 0):
        assert own(game, UnitType.PEASANT)["fresh"].tolist() == [0, 0, 0, fresh]
        game.set_command(True)
