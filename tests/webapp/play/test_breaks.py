"""Before its player's first act, a game waits through anything."""

import pytest

from tests.conftest import Server
from tests.webapp.visitors import Researcher, Visitor
from webapp.storage.models import Command, FrameChunk, Game


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    options = ("--capacity", "1", "--abandon-seconds", "2")
    yield from Server(tmp_path_factory.mktemp("impatient"), *options).serving()


def take_a_break(client):
    client.send("hold", {"reason": "hidden", "on": True})
    client.wait_until(lambda: client.refusals)
    assert ([each["code"] for each in client.refusals], client.result) == (["idle"], None)


@pytest.mark.parametrize("cause", ["break", "stop", "kill"])
def test_a_participant_comes_back_to_the_same_game_with_nothing_counted(impatient, cause):
    visitor = Visitor(impatient, Researcher(impatient).new_study()).go_to("game")
    with visitor.connect() as first:
        if cause == "break":
            take_a_break(first)
        else:
            getattr(impatient, cause)()
            impatient.start()
    assert visitor.open().page.game_id == first.game_id
    assert "cut your last game short" not in visitor.text
    with visitor.connect() as second:
        assert second.frame == first.frame
        second.command("attack")
        second.resign()
    game = visitor.game
    assert (game.reason, game.absences, game.absent_seconds) == ("resigned", 0, 0)


def test_the_scripted_commanders_first_command_does_not_begin_a_game(impatient, visitor):
    player = visitor(impatient, "/play/executor")
    with player.client() as first:
        take_a_break(first)
    assert player.rows(Game)[0].status == "waiting"
    assert player.rows(Command) == player.rows(FrameChunk) == []
    with player.client() as second:
        second.wait_until(lambda: second.entries)
        assert second.entries == first.entries
        second.resign()
    assert [row.text for row in player.rows(Command)] == [first.entries[0]["text"]]
