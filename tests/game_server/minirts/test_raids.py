import numpy as np
import pytest

from game_server.minirts.batch import Games, new_game
from game_server.minirts.observation import Side
from game_server.minirts.players import parse_player
from game_server.minirts.raids import BANDS, briefing
from game_server.minirts.rules import COUNTER, IS_SOLDIER, UnitType
from game_server.minirts.state import join

SEEDS = range(24)


def raids(name="raid:random"):
    return Games(join([new_game(seed, parse_player(name)) for seed in SEEDS]))


def band(game):
    units = game["units"][: game["unit_count"]]
    return units[(units["owner"] == 1) & IS_SOLDIER[units["type"]]]


def test_the_briefing_is_true_until_the_band_sets_out_and_the_executor_sees_none_of_it():
    games = raids()
    told = [briefing(game) for game in games.state]
    assert {each.soldier for each in told} == set(BANDS)
    stood = [band(game)[["x", "y"]].tolist() for game in games.state]
    for _ in range(told[0].seconds):
        games.advance()
    for game, seen, said, places in zip(games.state, games.observe(), told, stood, strict=True):
        assert band(game)["type"].tolist() == [said.soldier] * said.size
        assert band(game)[["x", "y"]].tolist() == places
        assert said.counter == COUNTER[said.soldier]
        assert Side.ENEMY not in seen["units"]["side"][: seen["unit_count"]]
        assert not seen["seen_types"][said.soldier]


@pytest.mark.parametrize("soldier", ["cavalry", "dragon"])
def test_a_raid_soon_destroys_a_player_who_does_nothing(soldier):
    games = raids(f"raid:{soldier}")
    assert {briefing(game).soldier for game in games.state} == {UnitType[soldier.upper()]}
    for _ in range(90):
        games.advance()
    assert np.all(games.state["winner"] == 1)


def test_other_opponents_have_no_briefing_and_a_raid_needs_a_type_with_a_counter():
    assert briefing(new_game(0, parse_player("medium:cavalry"))[0]) is None
    with pytest.raises(ValueError, match="choose from spearman, swordman, cavalry, dragon"):
        parse_player("raid:archer")
