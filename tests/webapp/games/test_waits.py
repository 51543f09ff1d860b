"""Why nothing is happening, from set positions."""

import pytest

from agent.evaluation.phrasings import read_meaning
from game_server.minirts.frames import frame_json
from tests.game_server.minirts.arena import Arena
from webapp.games.minirts.waits import Waits


class Commanded(Arena):
    """A hall, a peasant and any other units, under one command. No executor takes part."""

    def __init__(self, meaning, gold=500, units=(), detailed=True):
        super().__init__(gold)
        self.with_bases()
        self.ids = [self.add(0, name, 4 + 3 * at, 4) for at, name in enumerate(units)]
        self.games.set_commands(True, True)
        self.waits = Waits(self.games, detailed)
        self.waits.follow(read_meaning(meaning))

    def after(self, seconds=0):
        self.games.advance(50 * seconds)
        return self.waits.explain(frame_json(self.games.state, fog=True))


@pytest.mark.parametrize(
    ("meaning", "gold", "units", "lines"),
    [
        ("build what=barrack count=1", 150, [], []),
        (
            "build what=barrack count=1",
            149,
            [],
            ["Waiting for gold: one barrack costs 150", "No peasant is mining"],
        ),
        ("train what=dragon count=1", 500, [], ["Training dragons needs a workshop"]),
        ("train what=dragon count=1", 500, ["workshop"], []),
        ("train count=1", 500, [], ["You have no building that trains this"]),
        ("train count=1", 100, ["workshop"], []),
        ("train what=archer count=1 total=1", 0, ["archer"], []),
        ("move who=all who_type=cavalry place=north", 0, ["archer"], ["You have no cavalry"]),
        ("defend", 0, [], ["You have no soldiers"]),
        ("attack what=dragon", 0, ["archer"], ["No such enemy has been found yet"]),
        ("mine", 0, [], ["No gold mine is known: scout for one"]),
        ("retreat start=have:archer:2", 0, ["archer"], ["Waiting until you have 2 archers"]),
        ("retreat start=have:archer:1", 0, ["archer"], []),
        ("retreat start=gold:300", 250, [], ["Waiting until you have 300 gold"]),
        ("retreat start=attacked", 0, [], ["Waiting until you are attacked"]),
        ("retreat start=seen:dragon", 0, [], ["Waiting until an enemy dragon is seen"]),
        ("train what=dragon until=gold:100", 100, [], []),
        ("unknown + retreat start=after", 0, [], []),
    ],
)
def test_the_reason_follows_from_the_command_and_the_position(meaning, gold, units, lines):
    assert Commanded(meaning, gold, units).after() == lines


def test_a_plan_is_followed_from_part_to_part():
    meaning = "train what=spearman count=1 + move who_type=cavalry place=east start=after:3"
    game = Commanded(meaning, 100, ["barrack"])
    assert game.after() == ["Part 2 waits for the part before it"]
    game.order("train", game.ids, what="spearman")
    assert game.after(1) == ["Part 2 waits for the part before it"]  # and not for more gold
    assert [game.after(seconds) for seconds in (4, 2, 1)] == [
        ["Waiting 3 s more"],
        ["Waiting 1 s more"],
        ["You have no cavalry"],
    ]


def test_a_factory_that_is_being_built_or_is_busy_is_waited_for():
    game = Commanded("train what=archer count=1", 600, ["peasant"])
    game.order("build", game.ids, what="workshop", cell=(5, 5))
    assert game.after(1) == ["Waiting for the workshop to be built"]
    game.after(6)
    game.order("train", game.of_type("workshop")["id"].tolist(), what="dragon")
    assert game.after(1) == ["Waiting for a workshop to be free"]
    assert game.after(4) == []


def test_where_the_read_back_is_off_the_reason_names_nothing_of_the_command():
    meaning = "train what=dragon count=1 + retreat start=have:archer:2 + scout who_type=cavalry"
    assert Commanded(meaning, 0, ["workshop"], detailed=False).after() == [
        "Waiting for gold",
        "No peasant is mining",
        "Waiting for a condition in your command",
        "You have no such units",
    ]


@pytest.mark.parametrize(
    ("meaning", "price"), [("build what=barrack count=1", 150), ("retreat start=gold:70", 70)]
)
def test_reaching_a_sum_shows_before_the_next_decision(meaning, price):
    game, waiting = Commanded(meaning, price - 10), []
    for gold in (price - 10, price - 1, price):
        game.game["players"]["gold"] = gold
        waiting.append(bool(game.after()))
    assert waiting == [True, True, False]


def test_a_factory_that_is_walled_in_says_so():
    game = Commanded("train what=spearman", 600)
    barrack = game.add(0, "barrack", 15, 15)
    game.game["water"][8:23] = 2**32 - 1
    game.order("train", [barrack], what="spearman")
    assert game.after(1) == []
    assert game.after(6) == ["A building has no room for a new unit: move those round it away"]
