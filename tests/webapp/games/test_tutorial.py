from functools import partial

import pytest

from agent.demonstrations.practice import PracticePartner
from agent.evaluation.phrasings import read_meaning
from game_server.minirts.game import MiniRTS
from webapp.games.minirts.tutorial import LESSONS, SEED, TICK_LIMIT, Tutorial, taught_meaning
from webapp.games.registry import DEFAULT_GAME
from webapp.storage.models import Game
from webapp.storage.states import GameKind

as_written = partial(taught_meaning, read=lambda text: ())


@pytest.mark.parametrize("reading_seconds", [0, 3, 10, 45])
@pytest.mark.parametrize("answer_ticks", [0, 3, 20])
def test_each_lesson_waits_for_its_command_and_is_then_done_before_its_hint(
    reading_seconds, answer_ticks
):
    game, partner = Tutorial(MiniRTS(SEED, "idle", TICK_LIMIT)), PracticePartner(as_written)

    def play_a_second(command):
        order = partner.decide(game.observe(), [command])[0]
        game.advance(answer_ticks)
        game.give(order)
        game.advance(50 - answer_ticks)

    for index, lesson in enumerate(LESSONS):
        assert game.frame()["lesson"] == index
        game.set_command(True)
        game.follow(as_written(lesson.command))
        given_at = game.tick
        while game.frame()["lesson"] == index:
            assert game.tick - given_at < 25 * 50, lesson.title
            play_a_second(lesson.command)
        for _ in range(0 if game.ending else reading_seconds):
            play_a_second(lesson.command)
    assert (game.ending.outcome, game.ending.reason) == ("win", "completed")


def test_only_its_own_command_completes_a_lesson():
    game, partner = Tutorial(MiniRTS(SEED, "idle", TICK_LIMIT)), PracticePartner(as_written)

    def play(command, seconds):
        game.set_command(True)
        game.follow(as_written(command))
        orders = []
        for _ in range(seconds):
            orders.append(game.give(partner.decide(game.observe(), [command])[0]))
            game.advance(50)
        return any(orders)

    assert not play("hello", 5)
    assert play("build a barrack", 60)  # and meanwhile the idle peasants are put to work
    assert (game.frame()["gold"] > 500, game.frame()["lesson"]) == (True, 0)
    play(LESSONS[0].command, 10)
    assert (game.frame()["lesson"], game.frame()["asked"]) == (1, False)


@pytest.mark.parametrize(
    ("meaning", "lessons"),
    [
        ("mine", [0]),
        ("build what=barrack count=1 place=north", [1]),
        ("build what=stable count=1", []),
        ("train what=spearman count=3", [2]),
        ("train what=spearman count=1", []),
        ("attack", []),
        ("train what=spearman count=1 + attack start=after", [4]),
        ("attack + train what=spearman count=1", []),
        ("chat", []),
    ],
)
def test_a_plan_asks_for_a_lesson_if_it_has_its_parts(meaning, lessons):
    plan = read_meaning(meaning)
    assert [at for at, lesson in enumerate(LESSONS) if lesson.is_asked_by(plan)] == lessons


WORDINGS = [  # model-written
    ["get everyone mining", "mine gold", "peasants, go mine", "Send all the peasants to the mine."],
    ["make a barracks", "build barrack", "please build a barracks", "biuld a barrack"],
    ["make 3 spearmen", "train two spearmen", "train spearmen", "build 2 spearman"],
    ["scout", "explore the map", "send a peasant to scout", "find the enemy"],
    ["make a spearman and then attack", "train one spearman then attack their base"],
]


@pytest.mark.parametrize("lesson", range(len(LESSONS)))
def test_the_shipped_reader_takes_ordinary_wordings_and_no_other_command(lesson):
    def is_asked_by(text):
        row = Game(kind=GameKind.TUTORIAL, seed=SEED, opponent="idle")
        match = DEFAULT_GAME.new_match(row)
        for earlier in range(lesson):
            match.game.skip(earlier)
        match.note_command(text)
        return match.game.frame()["asked"]

    texts = [*WORDINGS[lesson], "hello", "build a dragon", "retreat"]
    assert list(filter(is_asked_by, texts)) == WORDINGS[lesson]
