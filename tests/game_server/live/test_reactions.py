"""The game waits for a slow executor, and a reaction time hides how slow it was."""

from dataclasses import replace

import pytest

from game_server.live.events import Command, Ended, Hold, OrderGiven, Replied, Shown
from game_server.live.protocols import Answer, Timing
from game_server.live.room import Room

BEAT = 1 / 64  # and one tick
TIMING = Timing(64, 50, 25, frame_seconds=0.25, deadline_seconds=0.5, hear_seconds=4)


class Table:
    """Plays the clock's part. Hearing and deciding each take a number of beats."""

    def __init__(self, game, hears_in=None, decides_in=1, **timing):
        self.game, self.hears_in, self.decides_in = game, hears_in, decides_in
        self.hear = lambda text: Answer(text)
        self.beat, self.events, self.asked, self.due = 0, [], [], []
        self.room = Room(
            game,
            object(),
            replace(TIMING, **timing),
            game.no_order,
            lambda event: self.events.append((self.beat, event)),
            0.0,
            listener=hears_in and object(),
        )

    def turn(self, *actions):
        room = self.room
        room.catch_up(self.beat * BEAT)
        for method, *arguments in actions:
            method(*arguments)
        if question := room.settle():
            self.asked.append(question.command)
            action = (room.answer, question, question.observation[0])
            self.due.append((self.beat + self.decides_in, action))
        if hearing := room.take_hearing():
            action = (room.heard, hearing, self.hear(hearing.command))
            self.due.append((self.beat + self.hears_in, action))

    def wait(self, beats):
        for _ in range(beats):
            self.beat += 1
            actions = [action for beat, action in self.due if beat == self.beat]
            if not self.room.ended and (actions or self.beat * BEAT >= self.room.wake_at):
                self.turn(*actions)

    def say(self, text, then_wait=0):
        self.turn((self.room.command, Command("id", text)))
        self.wait(then_wait)

    def all(self, kind):
        return [event for _, event in self.events if isinstance(event, kind)]


def test_the_game_waits_for_the_first_decision_under_a_command(counting):
    table = Table(counting(), hears_in=200)
    table.hear = lambda text: Answer("reworded", "Right away.")
    table.say("go", 200)
    assert (table.game.tick, table.all(Shown)[-1].holds) == (0, {Hold.THINKING})
    table.wait(17)
    assert (table.asked, table.game.tick) == (["reworded"], 16)
    assert table.all(Replied) == [Replied(1, 0, "Right away.")]
    assert [(order.command, order.tick) for order in table.all(OrderGiven)] == [(1, 0)]
    assert (table.room.measures.late_decisions, table.room.measures.paused_seconds) == (0, 0)


@pytest.mark.parametrize("gaps", [(300, 300), (10, 300), (70, 300), (140, 300), (130, 5, 300)])
def test_within_the_reaction_time_nothing_tells_a_slow_executor_from_a_quick_one(counting, gaps):
    tables = [Table(counting(), hears_in, reaction_seconds=2) for hears_in in (None, 3, 120)]
    for table in tables:
        for gap in gaps:
            table.say("go", gap)
    quick, *others = tables
    assert [other.events for other in others] == [quick.events] * 2
    assert min(beat for beat, event in quick.events if isinstance(event, OrderGiven)) >= 128
    assert [table.room.measures.overruns for table in tables] == [0, 0, 0]


def test_an_answer_after_the_reaction_time_is_waited_for_and_counted(counting):
    table = Table(counting(), hears_in=150, reaction_seconds=2)
    table.say("go", 160)
    assert (table.room.measures.overruns, table.all(OrderGiven)[0].tick) == (1, 0)


def test_a_question_leaves_the_command_in_force_and_never_starts_autopilot(counting):
    table = Table(counting(), hears_in=1)
    table.hear = lambda text: Answer(None if "?" in text else text)
    for text in ("gold?", "mine", "gold?", None):
        table.say(text, 40)
    assert table.asked == ["", "mine", "mine", None]


def test_commands_that_go_unheard_are_announced_and_then_interrupt_the_game(counting):
    table = Table(counting(), hears_in=10_000, max_unheard=2)
    table.say("go", 300)
    assert (table.all(Replied), table.room.holds) == ([Replied(1, 0, None)], frozenset())
    table.say("go", 300)
    (ended,) = table.all(Ended)
    assert (ended.outcome, ended.executor_failed) == (None, True)


def test_repeating_a_command_does_not_hide_that_none_is_heard(counting):
    table = Table(counting(), hears_in=200, max_unheard=1)
    table.hear = lambda text: Answer(failure="down")
    table.say("go", 150)
    table.say("go", 50)
    assert table.all(Ended) == [Ended(0, None, None, executor_failed=True)]


@pytest.mark.parametrize(("waited", "outcome"), [(100, "loss"), (150, None)])
def test_giving_up_on_an_executor_that_never_answered_is_no_loss(counting, waited, outcome):
    table = Table(counting(), hears_in=10_000, reaction_seconds=2)
    table.say("go", waited)
    table.turn((table.room.end, "loss", "resigned"))
    (ended,) = table.all(Ended)
    assert (ended.outcome, ended.executor_failed) == (outcome, outcome is None)


def test_a_patient_game_loses_no_decision_to_a_slow_executor(counting):
    table = Table(counting(), decides_in=128, patient=True, deadline_seconds=3)
    table.say("go", 600)
    assert table.game.observed == [0, 50, 100, 150, 200]
    assert table.room.measures.late_decisions == 0


def test_a_game_whose_executor_only_ever_raised_is_not_scored(counting):
    table = Table(counting(), decides_in=10_000)
    table.say("go")
    (_, (answer, question, _)) = table.due[0]
    table.turn((answer, question, None))
    table.room.end("loss", "resigned")
    assert table.all(Ended) == [Ended(0, None, None, executor_failed=True)]
