"""What holds in every game, whatever orders are given."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from game_server.minirts.batch import Games, new_game
from game_server.minirts.frames import make_frame
from game_server.minirts.game import MiniRTS
from game_server.minirts.orders import new_orders
from game_server.minirts.players import parse_player
from game_server.minirts.rules import COST, IS_MOBILE, MINING_LOAD, UNIT_CAP, UnitType
from game_server.minirts.state import join, raw

OPPONENTS = ["idle", "simple", "medium:dragon", "medium:catapult", "medium_towers", "strong"]
seeds, opponents = st.integers(0, 2**63), st.sampled_from(OPPONENTS)
seeded = settings(max_examples=15, derandomize=True, deadline=None, database=None)


def wild_order(game, rng):
    """Mostly own units and real targets, with nonsense mixed in."""
    units = game["units"][: game["unit_count"]]
    orders = new_orders(1)
    order = orders[0]
    own = units["id"][(units["owner"] == 0) & (rng.random(len(units)) < 0.4)]
    chosen = [*own, *rng.integers(-2, game["next_id"] + 2, 2)][:UNIT_CAP]
    order["count"], order["units"][: len(chosen)] = len(chosen), chosen
    order["kind"], order["what"] = (
        rng.choice([0, 1, 1, 1, 2, 3, 4, 4, 5, 6, 9]),
        rng.integers(-2, 16),
    )
    order["target"] = rng.choice(units["id"])
    order["x"], order["y"] = rng.integers(-2, 34, 2)
    return orders


def wild_game(seed, opponent, decisions=120):
    """Yields the state after each decision."""
    games, rng = Games(new_game(seed, parse_player(opponent))), np.random.default_rng(seed)
    for _ in range(decisions):
        games.give(wild_order(games.state[0], rng))
        games.advance(int(rng.integers(1, 80)))
        yield games.state


def all_gold(game):
    units = game["units"][: game["unit_count"]]
    return (
        game["players"]["gold"].sum()
        + game["players"]["wasted"].sum()
        + units["hp"][units["type"] == UnitType.MINE].sum()
        + MINING_LOAD * units["carrying"].sum()
        + COST[units["type"][units["finished"]]].sum()
        + COST[units["making"][units["making"] >= 0]].sum()
    )


@seeded
@given(seeds, opponents)
def test_gold_is_conserved(seed, opponent):
    at_start = all_gold(new_game(seed, parse_player(opponent))[0])
    for state in wild_game(seed, opponent):
        assert all_gold(state[0]) == at_start
        assert state["players"]["gold"].min() >= 0


@seeded
@given(seeds, opponents)
def test_no_ground_unit_stands_on_water_and_no_bodies_overlap(seed, opponent):
    for (game,) in wild_game(seed, opponent):
        units = game["units"][: game["unit_count"]]
        x, y = (np.floor(units[axis] + 0.5).astype(int) for axis in "xy")
        assert min(x.min(), y.min()) >= 0
        assert max(x.max(), y.max()) < 32
        assert not ((game["water"][y] >> x) & 1)[units["type"] != UnitType.DRAGON].any()
        gaps = np.hypot(*(units[axis][:, None] - units[axis] for axis in "xy"))
        assert (gaps + np.eye(len(units))).min() >= 0.72


@seeded
@given(seeds, opponents)
def test_nothing_under_fog_reaches_the_observation_or_the_frame(seed, opponent):
    scrambled_units = 0
    for state in wild_game(seed, opponent, decisions=80):
        other = join([state])
        game = other[0]
        me, units = game["players"][0], game["units"][: game["unit_count"]]
        x, y = (np.floor(units[axis] + 0.5).astype(int) for axis in "xy")
        fogged = ((me["visible"][y] >> x) & 1 == 0) & (units["owner"] != 0)
        unknown = fogged & (IS_MOBILE[units["type"]] | (units["seen"][:, 0] == 0))
        for field in ("x", "y"):
            units[field][unknown] = np.roll(units[field][unknown], 1)
        units["hp"][unknown] = 1
        units["order"][fogged], units["target"][fogged] = 2, 0
        for field in ("goal_x", "goal_y", "making"):
            units[field][units["owner"] == 1] = 3
        game["water"] ^= ~me["explored"]
        game["players"][1]["gold"] += 70
        game["players"][1]["soldier"] = UnitType.ARCHER
        scrambled_units += unknown.sum()
        assert Games(other).observe().tobytes() == Games(state).observe().tobytes()
        assert make_frame(other, fog=True) == make_frame(state, fog=True)
    assert scrambled_units > 0


@settings(seeded, max_examples=5)
@given(st.lists(st.tuples(seeds, opponents), min_size=2, max_size=4))
def test_a_seed_and_its_orders_replay_exactly_alone_or_in_a_batch(scenarios):
    def start(seed, opponent):
        return new_game(seed, parse_player(opponent))

    batch, rng = Games(join([start(*scenario) for scenario in scenarios])), np.random.default_rng(0)
    history = []
    for _ in range(80):
        history.append(join([wild_order(game, rng) for game in batch.state]))
        batch.give(history[-1])
        batch.advance(50)
    for row, scenario in enumerate(scenarios):
        alone = Games(start(*scenario))
        for orders in history:
            alone.give(orders[row : row + 1])
            alone.advance(13)
            alone.advance(37)
        assert raw(alone.state)[0] == raw(batch.state)[row]


@settings(seeded, max_examples=8)
@given(seeds, opponents)
def test_the_orders_that_a_game_took_reproduce_it(seed, opponent):
    game, replay = MiniRTS(seed, opponent), MiniRTS(seed, opponent)
    rng = np.random.default_rng(seed)
    for _ in range(80):
        if taken := game.give(wild_order(game.games.state[0], rng)[0]):
            assert replay.give(taken.as_order()) == taken
        game.advance(50)
        replay.advance(50)
    assert replay.frame(fog=False) == game.frame(fog=False)


@settings(seeded, max_examples=60)
@given(seeds)
def test_a_map_has_rivers_and_opposed_bases(seed):
    frame = MiniRTS(seed).frame(fog=False)
    halls = [(unit["x"], unit["y"]) for unit in frame["units"] if unit["type"] == "town_hall"]
    assert any(min(pair) <= 4 and max(pair) >= 27 for pair in zip(*halls, strict=True))
    assert 40 < sum(row.bit_count() for row in frame["water"]) < 130
    assert 8 <= sum(unit["type"] == "mine" for unit in frame["units"]) <= 12
    assert [unit["owner"] for unit in frame["units"] if unit["type"] == "peasant"] == [0] * 3 + [
        1
    ] * 3
