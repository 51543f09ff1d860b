"""A study's votes close, by whichever way its game is left behind."""

import pytest

from tests.webapp.visitors import Visitor, rows
from webapp.play.client import GameClient, PlayError
from webapp.storage.models import Vote

ENDINGS = {
    "rated": lambda visitor, researcher, slug: visitor.take_step(),
    "finished": lambda visitor, researcher, slug: visitor.go_to("finished"),
    "study closed": lambda visitor, researcher, slug: researcher.post(
        f"/studies/{slug}/status", status="closed"
    ).raise_for_status(),
}


def assert_closed(server, visitor, old_tab, votes):
    def refuse_both(game):
        for command in (1, 2):  # a change, and a first vote
            with pytest.raises(PlayError) as refusal:
                game.vote(command, False)
            assert refusal.value.code == "votes_closed"

    refuse_both(old_tab)
    with GameClient(server.url, visitor.http, old_tab.game_id) as new_tab:
        refuse_both(new_tab)
    saved = rows(server, Vote, Vote.game_id == old_tab.game_id)
    assert [(vote.command_number, vote.followed) for vote in saved] == votes


@pytest.mark.parametrize("ending", ENDINGS)
def test_votes_are_taken_until_the_game_is_left_behind(server, researcher, ending):
    slug = researcher.new_study()
    visitor = Visitor(server, slug).go_to("game")
    with visitor.connect() as game:
        game.vote(game.command("mine")["number"], False)
        game.command("attack")
        game.resign()
        assert visitor.open().step == "rating"
        game.vote(1, True)
        ENDINGS[ending](visitor, researcher, slug)
        assert_closed(server, visitor, game, [(1, True)])


def test_an_unrated_games_votes_close_when_the_next_is_offered(server, researcher):
    visitor = Visitor(server, researcher.new_study(tutorial=True)).go_to("game")
    with visitor.connect() as tutorial:
        tutorial.vote(tutorial.command("mine")["number"], True)
        tutorial.command("attack")
        tutorial.resign()
        assert visitor.open().page.game_id != tutorial.game_id
        assert_closed(server, visitor, tutorial, [(1, True)])


def test_a_withdrawn_vote_leaves_no_row_and_a_retry_of_it_does_not_undo_a_later_one(
    server, visitor
):
    player = visitor(server)
    with player.client() as game:
        game.vote(game.command("mine")["number"], True)
        withdrawal = game.vote(1, None)
        assert player.rows(Vote) == []
        game.vote(1, False)
        game.send("vote", {"id": withdrawal["id"], "command": 1, "followed": None})
        game.resign()
    assert [vote.followed for vote in player.rows(Vote)] == [False]
