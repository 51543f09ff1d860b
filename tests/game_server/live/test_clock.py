import threading
import time
from functools import partial
from queue import SimpleQueue

import pytest

from game_server.live.clock import Clock
from game_server.live.events import Command, CommandGiven, Ended, OrderGiven
from game_server.live.inference import Inference, Question, Quick
from game_server.live.protocols import Timing
from game_server.live.room import Room


class Echoing:
    def __init__(self):
        self.batches = []
        self.entered = threading.Event()
        self.free = threading.Event()
        self.free.set()

    def decide(self, observations, commands):
        self.entered.set()
        self.free.wait()
        self.batches.append(list(commands))
        assert "13" not in commands
        return observations


class Raising:
    def decide(self, observations, commands):
        raise RuntimeError("broken weights")


@pytest.fixture
def clock():
    clock = Clock(Inference(batch_seconds=0), beat_seconds=0.002)
    yield clock
    clock.stop()


def start(clock, game, executor, deadline=60.0):
    events = SimpleQueue()
    timing = Timing(5000, 50, 25, deadline_seconds=deadline)
    room = Room(game, executor, timing, game.no_order, events.put, time.monotonic())
    clock.add(room)
    clock.post(room, room.go_on)
    return room, events


def next_of(events, kind):
    while not isinstance(event := events.get(timeout=30), kind):
        pass
    return event


def test_a_hanging_or_raising_executor_harms_only_its_own_games(clock, counting):
    hanging = Echoing()
    hanging.free.clear()
    _, hung = start(clock, counting(), hanging, deadline=0.01)
    _, raised = start(clock, counting(), Raising())
    room, healthy = start(clock, counting(), Echoing())
    assert next_of(hung, Ended).outcome is next_of(raised, Ended).outcome is None
    clock.post(room, partial(room.command, Command("a", "still there?")))
    next_of(healthy, CommandGiven)
    assert next_of(healthy, OrderGiven).command == 1
    hanging.free.set()


def test_a_game_that_raises_is_interrupted_and_the_clock_goes_on(clock, counting):
    broken = counting()
    broken.advance = broken.frame = None
    _, failed = start(clock, broken, Echoing())
    assert next_of(failed, Ended).outcome is None
    _, later = start(clock, counting(limit=200), Echoing())
    assert next_of(later, Ended).outcome == "win"


def test_time_that_the_clock_stands_still_is_not_held_against_the_executor(counting):
    executor = Echoing()
    executor.free.clear()

    def stall():
        if executor.entered.is_set() and not executor.free.is_set():
            time.sleep(2.1)
            executor.free.set()

    clock = Clock(Inference(batch_seconds=0), 0.002, stall)
    try:
        room, events = start(clock, counting(limit=200), executor, deadline=2)
        assert next_of(events, Ended).outcome == "win"
    finally:
        clock.stop()
    assert (room.measures.missed, room.measures.late_decisions) == (0, 0)


def test_stopping_applies_what_was_posted_then_interrupts(clock, counting):
    room, events = start(clock, counting(), Echoing())
    for number in range(50):
        clock.post(room, partial(room.command, Command(str(number), "go")))
    clock.stop()
    assert [next_of(events, CommandGiven).command.id for _ in range(50)] == [
        str(number) for number in range(50)
    ]
    assert next_of(events, Ended).outcome is None


@pytest.mark.parametrize(
    ("last", "answers", "batches"),
    [(4, [1, 3, 4], [["1"], ["3", "4"]]), (13, [1, 3, None], [["1"], ["3", "13"], ["3"], ["13"]])],
)
def test_waiting_questions_are_one_batch_but_for_the_expired_and_any_that_raises(
    counting, last, answers, batches
):
    inference, executor, replies = Inference(batch_seconds=0), Echoing(), SimpleQueue()

    def ask(tick, asked_at):
        game = counting()
        game.advance(tick)
        inference.ask(
            Question(executor, game.observe(), str(tick), asked_at, asked_at + 1), replies.put
        )

    executor.free.clear()
    ask(1, 0)
    assert executor.entered.wait(30)
    for tick, asked_at in [(2, 0), (3, 5), (last, 5)]:
        ask(tick, asked_at)
    executor.free.set()
    orders = [replies.get(timeout=30) for _ in range(3)]
    assert [None if order is None else order["tick"] for order in orders] == answers
    assert executor.batches == batches


def test_quick_executors_of_one_group_decide_in_one_call_and_not_too_often(counting):
    calls, replies = [], []

    def decide(executors, observations, commands):
        calls.append(list(executors))
        assert "bad" not in commands
        return observations

    inference = Inference(1.0, Quick(lambda executor: executor[0], decide))
    for executor, command in [("a1", "go"), ("b1", "go"), ("a2", "go"), ("b2", "bad")]:
        question = Question(executor, counting().observe(), command, 0, 9)
        inference.ask(question, lambda order, by=executor: replies.append((by, order is not None)))
    assert inference.are_quick_due(5)
    inference.decide_quick(5)
    assert sorted(calls) == [["a1", "a2"], ["b1"], ["b1", "b2"], ["b2"]]
    assert sorted(replies) == [("a1", True), ("a2", True), ("b1", True), ("b2", False)]
    assert not inference.are_quick_due(9)  # nobody waits
    inference.ask(question, replies.append)
    assert [inference.are_quick_due(by) for by in (5.9, 6)] == [False, True]
