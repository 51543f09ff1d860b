"""How a command was read: shown in free play, and in a study only if its design says so."""

import pytest

from tests.webapp.visitors import Visitor

PLAN = "get to 6 workers and build a farm"


def entry_for(game, text):
    game.command(text)
    game.wait_until(lambda: any(entry.get("text") == text for entry in game.entries))
    return next(entry for entry in game.entries if entry.get("text") == text)


def test_free_play_shows_each_part_and_the_words_that_were_not_understood(server, visitor):
    with visitor(server).client() as game:
        entry = entry_for(game, PLAN)
    assert len(entry["read_back"]) == 2
    assert entry["read_back"][0] == "Train peasants until there are 6"
    assert len(entry["not_understood"]) == 1 and "farm" in entry["not_understood"][0]


@pytest.mark.parametrize("design", [{}, {"read_back": True}])
def test_a_study_names_what_was_not_understood_and_reads_back_if_told(server, researcher, design):
    slug = researcher.new_study(practice_games=0, scored_games=1, **design)
    with Visitor(server, slug).go_to("game").connect() as game:
        entry = entry_for(game, PLAN)
        game.resign()
    assert len(entry["read_back"]) == (2 if design else 0)
    assert len(entry["not_understood"]) == 1
