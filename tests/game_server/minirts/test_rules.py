"""Single rules, each on a small position."""

import pytest

from game_server.minirts.frames import make_frame, rules_summary
from game_server.minirts.game import GivenOrder
from game_server.minirts.players import Player, parse_player
from game_server.minirts.rules import OrderKind, UnitType
from game_server.minirts.state import Reason, Script
from tests.game_server.minirts.arena import Arena


@pytest.fixture
def arena():
    return Arena().with_bases()


def shown(arena):
    return {unit["id"]: unit for unit in make_frame(arena.games.state, fog=True)["units"]}


def test_reordering_a_builder_removes_the_foundation_and_refunds_it(arena):
    builder = arena.add(0, "peasant", 10, 10)
    arena.order("build", [builder], what="workshop", cell=(12, 10))
    assert (arena.gold, len(arena.of_type("workshop"))) == (300, 1)
    arena.order("idle", [builder])
    assert (arena.gold, len(arena.of_type("workshop"))) == (500, 0)


def test_a_building_site_snaps_to_the_nearest_free_cell(arena):
    arena.game["water"][9:12] = 0b111 << 11
    arena.game["water"][10] = 0b11 << 11
    arena.order("build", [arena.add(0, "peasant", 5, 10)], what="stable", cell=(12, 10))
    assert arena.of_type("stable")[["x", "y"]].tolist() == [(13, 10)]


def test_a_foundation_gives_sight_only_once_work_starts(arena):
    enemy = arena.add(1, "stable", 26, 16)
    arena.order("build", [arena.add(0, "peasant", 10, 16)], what="barrack", cell=(19, 16))
    arena.games.advance(150)
    assert enemy not in shown(arena)
    arena.games.advance(20)
    assert enemy in shown(arena)


def test_buildings_are_remembered_under_fog_and_soldiers_are_not(arena):
    scout = arena.add(0, "cavalry", 15, 16)
    stable, archer = arena.add(1, "stable", 21, 16), arena.add(1, "archer", 20, 16)
    assert {stable, archer} <= shown(arena).keys()
    arena.order("move", [scout], cell=(8, 16))
    arena.games.advance(200)
    assert shown(arena)[stable]["visible"] is False
    assert archer not in shown(arena)
    assert arena.order("attack", [scout], archer) == 0
    assert arena.games.observe()["seen_types"][0, UnitType.ARCHER]


def test_unaffordable_busy_and_foreign_orders_are_dropped():
    arena = Arena(gold=120).with_bases()
    barrack, theirs = arena.add(0, "barrack", 10, 10), arena.add(1, "archer", 12, 10)
    assert arena.order("train", [barrack], what="archer") == 0
    assert arena.order("move", [theirs], cell=(5, 5)) == 0
    assert arena.order("train", [barrack, barrack], what="spearman") == 1
    assert arena.order("train", [0], what="peasant") == 0
    assert arena.gold == 20


def test_training_past_the_cap_is_refunded_once(arena):
    for number in range(48):
        arena.add(0, "spearman", 5 + number % 8, 5 + number // 8)
    arena.order("train", [0], what="peasant")
    arena.games.advance(60)
    assert (arena.gold, (arena.units["owner"] == 0).sum()) == (500, 50)


def test_an_idle_unit_answers_a_hit(arena):
    attacker, victim = arena.add(0, "archer", 12, 16), arena.add(1, "swordman", 16, 16)
    arena.order("attack", [attacker], victim)
    assert arena.ticks_until(lambda: arena.unit(victim)["order"] == OrderKind.ATTACK) == 20


def test_a_tower_takes_a_target_in_range_and_releases_it_beyond(arena):
    tower, walker = arena.add(1, "guard_tower", 16, 16), arena.add(0, "cavalry", 12, 16)
    arena.order("move", [walker], cell=(5, 16))
    arena.games.advance(2)
    assert arena.unit(tower)["order"] == OrderKind.ATTACK
    arena.games.advance(30)
    assert arena.unit(tower)["order"] == OrderKind.IDLE


@pytest.mark.parametrize(("name", "southmost"), [("dragon", 5), ("cavalry", 11)])
def test_only_dragons_cross_water(arena, name, southmost):
    arena.game["water"][:11] = 1 << 15
    walker = arena.add(0, name, 12, 5)
    arena.order("move", [walker], cell=(18, 5))
    trail = []
    arena.ticks_until(lambda: trail.append(float(arena.unit(walker)["y"])), limit=500)
    assert round(max(trail)) == southmost
    assert arena.unit(walker)["x"] == pytest.approx(18, abs=0.7)


@pytest.mark.parametrize(
    "wall",
    [
        [(14, 15), (15, 15), (16, 15)],
        [(13, 15), (14, 15), (15, 15), (16, 15), (17, 15)],
        [(14.6, 15.4), (15.4, 15.4)],
        [(14, 16), (14.4, 15.3), (15.2, 15.2), (16, 15.6)],
    ],
)
def test_a_walker_gets_round_a_wall_of_still_bodies(arena, wall):
    for x, y in wall:
        arena.add(0, "spearman", x, y)
    walker = arena.add(0, "peasant", 15, 17)
    arena.order("move", [walker], cell=(15, 8))
    arena.games.advance(600)
    assert arena.unit(walker)["y"] == pytest.approx(8, abs=0.7)


def test_a_group_sent_to_one_cell_comes_to_rest(arena):
    group = [arena.add(0, "swordman", 5 + n % 3, 10 + n // 3) for n in range(9)]
    arena.order("move", group, cell=(20, 20))
    arena.games.advance(900)
    soldiers = arena.of_type("swordman")
    assert (soldiers["order"] == OrderKind.IDLE).all()
    assert max(abs(soldiers[axis] - 20).max() for axis in "xy") < 3


def test_razing_the_last_hall_wins(arena):
    arena.order("attack", [arena.add(0, "catapult", 27, 31)], target=2)
    arena.games.advance(2000)
    assert (arena.game["winner"], arena.game["reason"]) == (0, Reason.HALL)


@pytest.mark.parametrize(("gold", "reason"), [(40, Reason.ARMY), (50, Reason.RUNNING)])
def test_no_mobile_unit_loses_only_without_gold_for_a_peasant(gold, reason):
    arena = Arena(gold).with_bases()
    arena.order("attack", [arena.add(0, "dragon", 27, 29)], target=3)
    arena.games.advance(300)
    assert (arena.unit(3), arena.game["reason"]) == (None, reason)


def test_the_tick_limit_draws(arena):
    arena.game["tick_limit"] = 70
    arena.games.advance(100)
    assert arena.game[["tick", "winner", "reason"]].tolist() == (70, -1, Reason.TIME)


def test_progress_is_counted_only_under_a_command_and_reset_by_the_next(arena):
    def made():
        return arena.games.observe()["progress"]["made"][0, UnitType.SPEARMAN]

    first, second = arena.add(0, "barrack", 10, 10), arena.add(0, "barrack", 12, 10)
    arena.order("train", [first], what="spearman")
    assert made() == 0
    arena.games.set_commands(True, True)
    arena.order("train", [first, second], what="spearman")
    assert made() == 1
    arena.games.set_commands(True, True)
    assert made() == 0


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (("attack", (1, 2), ("archer",) * 2, 9, "dragon"), "2 archers attack a dragon"),
        (("train", (1,), ("workshop",), None, "archer"), "a workshop trains an archer"),
        (
            ("move", (1, 2, 3), ("spearman", "spearman", "dragon"), None, None, (30, 2)),
            "2 spearmen and a dragon move to the north-east",
        ),
    ],
)
def test_orders_are_described_in_plain_words(order, words):
    assert GivenOrder(*order).describe() == words


def test_the_counter_chart_agrees_with_the_duels():
    beats = {name: set(facts["beats"]) for name, facts in rules_summary()["types"].items()}
    assert beats["spearman"] == {"cavalry", "archer", "catapult"}
    assert beats["archer"] == {"dragon", "catapult"}
    assert beats["catapult"] == {"guard_tower"}
    assert beats["guard_tower"] == {"spearman", "swordman", "cavalry", "archer", "dragon"}


def test_player_names_ignore_case_and_spaces():
    assert parse_player(" Medium : Archer") == Player(Script.MEDIUM, UnitType.ARCHER)


@pytest.mark.parametrize("name", ["hard", "medium:peasant", "medium:", "strong:archer"])
def test_a_wrong_player_name_is_refused(name):
    with pytest.raises(ValueError, match=r"unknown|takes no"):
        parse_player(name)
