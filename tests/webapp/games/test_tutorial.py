import pytest

from agent.demonstrations.practice import PracticePartner
from game_server.minirts.game import MiniRTS
from webapp.games.minirts.tutorial import LESSONS, MEANINGS, SEED, TICK_LIMIT, Tutorial


@pytest.mark.parametrize("reading_seconds", [0, 3, 10, 45])
@pytest.mark.parametrize("answer_ticks", [0, 3, 20])
def test_each_lesson_waits_for_its_command_and_is_then_done_before_its_hint(
    reading_seconds, answer_ticks
):
    game, partner = Tutorial(MiniRTS(SEED, "idle", TICK_LIMIT)), PracticePartner(MEANINGS)

    def play_a_second(command):
        order = partner.decide(game.observe(), [command])[0]
        game.advance(answer_ticks)
        game.give(order)
        game.advance(50 - answer_ticks)

    for index, lesson in enumerate(LESSONS):
        assert game.frame()["lesson"] == index
        game.set_command(True)
        given_at = game.tick
        while game.frame()["lesson"] == index:
            assert game.tick - given_at < 25 * 50, lesson.title
            play_a_second(lesson.command)
        for _ in range(0 if game.ending else reading_seconds):
            play_a_second(lesson.command)
    assert (game.ending.outcome, game.ending.reason) == ("win", "completed")
