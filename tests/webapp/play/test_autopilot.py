"""A study's limit on autopilot."""

import pytest

from game_server.live.events import Begun, Command, CommandGiven
from game_server.live.protocols import Answer
from tests.game_server.live.conftest import Counting
from tests.game_server.live.test_reactions import Table
from tests.webapp.visitors import Visitor, read_csv, rows, run
from webapp.games.spec import Reading
from webapp.play.autopilot import AutopilotTime
from webapp.play.client import PlayError
from webapp.storage.models import Game


def after(limit, *commands):
    autopilot = AutopilotTime(limit, lambda text: Reading(hands_over=text == "you decide"))
    autopilot.note(Begun())
    for number, (tick, text) in enumerate(commands, 1):
        autopilot.note(CommandGiven(number, tick, Command(str(number), text)))
    return autopilot


@pytest.mark.parametrize("hand_over", [None, "you decide"])
def test_a_share_of_the_time_so_far_may_be_on_autopilot(hand_over):
    autopilot = after(0.25, (0, "mine"), (300, hand_over))
    assert (autopilot.is_used_up(399), autopilot.is_used_up(400)) == (False, True)
    assert not autopilot.forbids(hand_over)
    assert not after(0.25, (0, "mine"), (300, hand_over), (400, "attack")).is_used_up(400)


def test_only_hand_overs_in_words_are_added_to_the_rooms_count():
    autopilot = after(None, (0, "you decide"), (70, None), (100, "mine"), (200, "you decide"))
    assert (autopilot.ticks_in_words(230), autopilot.is_used_up(230)) == (100, False)


@pytest.mark.parametrize(("words", "counted"), [("you decide", True), ("mine", False)])
def test_a_question_to_a_chat_model_does_not_stop_the_count(words, counted):
    table, autopilot = Table(Counting(), hears_in=1), after(0.5)
    table.hear = lambda text: Answer(None if "?" in text else text)
    for text in (words, "gold?", "and now?"):
        table.say(text, 40)
    for _, event in table.events:
        autopilot.note(event)
    tick = table.game.tick
    assert tick > 100
    assert (autopilot.ticks_in_words(tick), autopilot.is_used_up(tick)) == (tick * counted, counted)


def scored_game(server, researcher, **design):
    slug = researcher.new_study(practice_games=0, scored_games=1, **design)
    return Visitor(server, slug).go_to("game")


def test_by_default_a_scored_game_waits_for_its_commander(server, researcher):
    with scored_game(server, researcher).connect() as game:
        game.send("go_on")
        game.wait_until(lambda: list(game.holds) == ["command"])
        with pytest.raises(PlayError) as refusal:
            game.command(None)
        assert refusal.value.code == "no_autopilot"
        game.command("send all peasants to mine")
        game.wait_until(lambda: any(e["kind"] == "order" for e in game.entries))
        game.resign()
    (saved,) = rows(server, Game, Game.id == game.game_id)
    assert saved.autopilot_ticks == 0


def test_a_design_can_allow_it(server, researcher):
    with scored_game(server, researcher, autopilot="allowed").connect() as game:
        assert game.command(None)["text"] is None
        game.wait_until(lambda: any(e["kind"] == "order" for e in game.entries))


def test_handing_over_in_words_is_refused_where_the_button_is(server, researcher):
    with scored_game(server, researcher).connect() as game:
        with pytest.raises(PlayError) as refusal:
            game.command("you decide")
        assert refusal.value.code == "no_autopilot"
        assert game.command("attack")["read_back"] == []


def test_handing_over_in_words_is_exported_with_its_time_and_reading(server, researcher, tmp_path):
    slug = researcher.new_study(practice_games=0, autopilot="allowed", read_back=True)
    with Visitor(server, slug).go_to("game").connect() as game:
        game.command("you decide")
        game.wait_until(lambda: any(e["kind"] == "order" for e in game.entries))
        game.wait_until(lambda: game.tick > 0)
        attack = game.command("attack")
        game.resign()
    run("export", *server.storage, "--study", slug, "--out", tmp_path)
    games, commands = (
        read_csv((tmp_path / f"{n}.csv").read_bytes()) for n in ("games", "commands")
    )
    assert [row["hands_over"] for row in commands] == ["true", "false"]
    assert commands[1]["read_back"].splitlines() == attack["read_back"] != []
    assert int(games[0]["autopilot_ticks"]) == int(commands[1]["tick"]) > 0
