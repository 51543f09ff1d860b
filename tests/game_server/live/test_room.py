from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from game_server.live.events import (
    Command,
    CommandGiven,
    DecisionMissed,
    Ended,
    Hold,
    OrderGiven,
    Shown,
)
from game_server.live.protocols import Timing
from game_server.live.room import Room

# One tick a beat, in numbers that binary floats hold exactly.
BEAT = 1 / 64
TIMING = Timing(64, 50, 25, frame_seconds=0.25, deadline_seconds=0.5, abandon_seconds=60)


class Table:
    """Plays the clock's part, with an executor that answers after `delay` beats."""

    def __init__(self, game, delay=1, stepwise=False, **timing):
        timing = replace(TIMING, **timing)
        self.game, self.delay = game, delay
        self.now, self.events, self.questions, self.due = 0.0, [], [], []
        self.room = Room(game, object(), timing, game.no_order, self.events.append, 0.0, stepwise)

    def turn(self, action=lambda: None):
        if self.room.ended:
            return
        self.room.catch_up(self.now)
        action()
        while self.due and self.due[0][0] <= self.now and not self.room.ended:
            _, question = self.due.pop(0)
            self.room.answer(question, question.observation[0])
        if question := self.room.settle():
            self.questions.append(question)
            self.due.append((self.now + self.delay * BEAT, question))

    def wait(self, beats):
        for _ in range(beats):
            self.now += BEAT
            if self.now >= self.room.wake_at or (self.due and self.due[0][0] <= self.now):
                self.turn()
        self.turn()

    def say(self, text):
        self.turn(lambda: self.room.command(Command("id", text)))

    def hold(self, hold, on):
        self.turn(lambda: self.room.hold(hold, on))

    def go_on(self):
        self.turn(self.room.go_on)

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


def test_a_game_waits_for_its_player_then_decides_every_interval(counting):
    table = Table(counting())
    table.wait(100)
    assert (table.game.tick, table.game.observed) == (0, [])
    table.go_on()
    table.wait(160)
    assert (table.game.tick, table.game.observed) == (160, [0, 50, 100, 150])
    assert [question.command for question in table.questions] == [None] * 4


def test_a_command_brings_the_decision_forward_at_most_once_in_25_ticks(counting):
    table = Table(counting())
    table.go_on()
    table.wait(10)
    table.say("one")
    table.wait(5)
    table.say("two")
    table.wait(5)
    table.say("three")
    table.wait(70)
    assert table.game.observed == [0, 10, 35, 85]
    assert [question.command for question in table.questions] == [None, "one", "three", "three"]


def test_the_same_text_is_a_new_command_and_none_is_autopilot(counting):
    table = Table(counting())
    for text in ("again", "again", None):
        table.say(text)
        assert table.game.commanded == (text is not None)
        table.wait(30)
    assert [(given.number, given.tick) for given in table.all(CommandGiven)] == [
        (1, 0),
        (2, 30),
        (3, 60),
    ]
    assert [order.command for order in table.all(OrderGiven)] == [1, 2, 3]
    assert table.room.measures.autopilot_ticks == 30


def test_an_answer_to_replaced_words_is_not_credited_to_the_new_ones(counting):
    table = Table(counting(), delay=10)
    table.say("old")
    table.wait(5)
    table.say("new")
    table.wait(20)
    assert [(given.command, given.order.seen_at) for given in table.all(OrderGiven)] == [(2, 5)]


def test_a_late_answer_counts_as_continue_and_does_not_slow_the_game(counting):
    table = Table(counting(), delay=40)
    table.go_on()
    table.wait(199)
    measures = table.room.measures
    assert (table.game.tick, table.game.continued, table.all(OrderGiven)) == (199, 4, [])
    assert len(table.all(DecisionMissed)) == measures.late_decisions == 4
    assert measures.clock_ratio == 1


def test_an_executor_that_never_answers_interrupts_its_game(counting):
    table = Table(counting(), delay=10**6)
    table.go_on()
    table.wait(50 * TIMING.max_missed)
    assert [ended.outcome for ended in table.all(Ended)] == [None]


STRICT = {"grace_seconds": 4, "max_missed": 1}  # as the server plays


def test_a_game_waits_for_a_late_decision_and_loses_none(counting):
    table = Table(counting(limit=200), delay=100, **STRICT)
    table.go_on()
    table.wait(500)
    measures = table.room.measures
    assert [given.order.seen_at for given in table.all(OrderGiven)] == [0, 50, 100]
    assert (measures.late_decisions, measures.missed, table.room.outcome) == (3, 0, "win")
    assert measures.clock_ratio < 0.9


@pytest.mark.parametrize("meanwhile", ["nothing", "commands", "resigns"])
def test_a_game_that_loses_a_decision_is_never_scored(counting, meanwhile):
    table = Table(counting(limit=1000), delay=10**6, **STRICT)
    table.say("go")
    for _ in range(5):
        table.wait(64)
        if meanwhile == "commands":  # each replaces the question, and must not restart the wait
            table.say("go on")
        elif meanwhile == "resigns":
            table.turn(lambda: table.room.resign("loss", "resigned"))
    assert [(ended.outcome, ended.executor_failed) for ended in table.all(Ended)] == [(None, True)]


def test_a_resignation_stands_once_the_late_decision_has_come(counting):
    table = Table(counting(), delay=100, **STRICT)
    table.say("go")
    table.wait(64)
    table.turn(lambda: table.room.resign("loss", "resigned"))
    table.wait(64)
    assert [ended.reason for ended in table.all(Ended)] == ["resigned"]


@pytest.mark.parametrize(
    ("hold", "spent"),
    [
        (Hold.PAUSE, (2, 0, 0)),
        (Hold.TYPING, (2, 0, 0)),
        (Hold.HIDDEN, (0, 2, 1)),
        (Hold.DISCONNECTED, (0, 2, 1)),
    ],
)
def test_a_hold_stops_the_game_and_its_time_is_measured(counting, hold, spent):
    table = Table(counting(limit=100))
    table.go_on()
    table.wait(30)
    table.hold(hold, True)
    table.wait(128)
    assert (table.game.tick, table.all(Shown)[-1].holds) == (30, {hold})
    table.hold(hold, False)
    table.wait(70)
    measures = table.room.measures
    assert table.all(Ended) == [Ended(100, "win", "limit")]
    assert (measures.paused_seconds, measures.absent_seconds, measures.absences) == spent
    assert (measures.clock_ratio, measures.inference_ms) == (1, 1000 * BEAT)


def test_step_by_step_plays_one_decision_for_each_command_or_go_on(counting):
    table = Table(counting(), stepwise=True)
    table.say("first")
    table.wait(200)
    assert (table.game.tick, table.game.observed, table.room.holds) == (50, [0], {Hold.STEP})
    for _ in range(5):
        table.go_on()
    table.wait(400)
    assert (table.game.tick, table.game.observed) == (150, [0, 50, 100])


def test_a_stall_loses_time_instead_of_decisions(counting):
    table = Table(counting())
    table.go_on()
    table.now += 1000 * BEAT
    table.turn()
    assert (table.game.tick, table.room.measures.clock_ratio) == (50, 0.1)


@pytest.mark.parametrize(
    ("begun", "hold", "endings"),
    [
        (True, Hold.DISCONNECTED, [("loss", "abandoned")]),
        (True, Hold.PAUSE, [("loss", "abandoned")]),
        (False, Hold.DISCONNECTED, [(None, None)]),
        (True, Hold.STORAGE, []),
    ],
)
def test_a_begun_game_left_standing_is_lost_unless_the_server_held_it(
    counting, begun, hold, endings
):
    table = Table(counting())
    if begun:
        table.go_on()
    table.hold(hold, True)
    table.wait(59 * 64)
    assert not table.room.ended
    table.wait(2 * 64)
    assert [(ended.outcome, ended.reason) for ended in table.all(Ended)] == endings


def test_frames_come_at_their_rate_and_unfogged_ones_more_rarely(counting):
    table = Table(counting(limit=128))
    table.go_on()
    table.wait(200)
    assert [shown.tick for shown in table.all(Shown)] == list(range(0, 129, 16))
    assert [shown.tick for shown in table.all(Shown) if shown.whole] == [0, 64, 128]
    assert isinstance(table.events[-1], Ended)


ACTS = st.one_of(
    st.tuples(st.just("wait"), st.integers(0, 120)),
    st.tuples(st.just("say"), st.sampled_from(["go", None])),
    st.tuples(st.just("hold"), st.sampled_from([Hold.PAUSE, Hold.HIDDEN]), st.booleans()),
    st.tuples(st.just("go_on")),
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(ACTS, max_size=30), st.integers(1, 20), st.booleans())
def test_no_play_makes_a_game_miss_a_decision_or_outrun_the_clock(counting, acts, delay, stepwise):
    table = Table(counting(), delay, stepwise)
    for name, *arguments in acts:
        getattr(table, name)(*arguments)
    marks = [*table.game.observed, table.game.tick]
    assert all(0 <= b - a <= 50 for a, b in zip([0, *marks], marks, strict=False))
    assert table.game.tick <= table.now / BEAT
