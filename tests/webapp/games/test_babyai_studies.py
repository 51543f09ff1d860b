"""A BabyAI study's notices follow from its checkpoints as a whole, never from who is playing."""

import pytest

from tests.agent.cerlla.test_released import RELEASED
from tests.webapp.visitors import Visitor

OLD = {f"old_{name}": str(RELEASED / f"{name}.safetensors") for name in ("cerlla", "dqn")}


def games(server, researcher, executors):
    """One connected game with each executor."""
    own = {name: OLD[name] for name in executors if name in OLD}
    slug = researcher.new_study(world="babyai", executors=executors, checkpoints=own)
    visitors = [Visitor(server, slug).go_to("game") for _ in executors]
    assert {visitor.game.executor for visitor in visitors} == set(executors)
    return [visitor.connect() for visitor in visitors]


@pytest.mark.parametrize("executors", [["cerlla", "dqn"], ["cerlla", "old_dqn"]])
def test_every_executor_names_the_same_unreadable_words(server, researcher, executors):
    for game in games(server, researcher, executors):
        with game:
            game.command("the orange ball")
            assert game.wait_until(lambda game=game: game.frame["unreadable"]) == "orange"
            assert game.frame["steps_left"] == 100


def test_a_robot_that_gets_nowhere_loses_at_once_and_says_so(server, researcher):
    for game in games(server, researcher, ["cerlla", "dqn"]):
        with game:
            game.command("...")
            result = game.wait_until(lambda game=game: game.result)
            assert (result["outcome"], result["reason"]) == ("loss", "loop")
            assert "getting nowhere" in result["cause"]


def test_a_study_of_released_checkpoints_keeps_its_rules(server, researcher):
    for game in games(server, researcher, list(OLD)):
        with game:
            assert game.command("dance")["recognised"] is False
            game.wait_until(lambda game=game: game.frame["steps_left"] < 98)
            assert not game.frame["looped"] and game.frame["objection"] is None
