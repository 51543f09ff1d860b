import numpy as np
import pytest

from game_server.babyai.game import DECISION_TICKS, Objection, PickUp, new_decisions
from game_server.babyai.reference import MinigridRoom
from game_server.babyai.rooms import MAX_STEPS, ROOM, Action, deal, over, step
from game_server.babyai.tasks import KINDS, TASKS, WANTED, split_tasks


def test_there_are_162_different_tasks_that_mean_what_they_say():
    wanted = {task.instruction: {KINDS[k] for k in np.flatnonzero(task.wanted)} for task in TASKS}
    assert len(wanted) == len({frozenset(kinds) for kinds in wanted.values()}) == 162
    red = "pick up a red object that is not a ball"
    assert wanted[red] == {("red", "key"), ("red", "box")}
    assert wanted["pick up an object that is not red or not a ball"] == {*KINDS} - {("red", "ball")}
    training, held_out = split_tasks(0)
    assert (len(training), sorted(training + held_out)) == (81, list(range(162)))


def test_a_room_has_one_target_drawn_evenly_and_four_distractors():
    wanted = np.repeat(WANTED, 20, axis=0)
    rooms = deal(np.random.default_rng(0), wanted)
    assert (np.take_along_axis(wanted, rooms["kinds"], 1).sum(1) == 1).all()
    keys = next(task.wanted for task in TASKS if task.instruction == "pick up a key")
    kinds = deal(np.random.default_rng(0), np.tile(keys, (6000, 1)))["kinds"]
    assert np.bincount(kinds[keys[kinds]])[::3] == pytest.approx([1000] * 6, rel=0.1)


def test_the_vectorised_copy_matches_minigrid_step_for_step():
    rng, minigrid, lengths = np.random.default_rng(0), MinigridRoom(), set()
    for row in range(60):
        room = deal(rng, WANTED[[row]])
        minigrid.start(room[0])
        while not over(room)[0]:
            actions = rng.choice(4, 1, p=[0.2, 0.2, 0.5, 0.1])
            step(room, actions)
            assert minigrid.act(actions[0]) == over(room)[0]
            assert np.array([minigrid.read()], ROOM) == room
        lengths.add(int(room["steps"][0]))
    assert min(lengths) < max(lengths) == MAX_STEPS


def test_a_live_game_waits_for_an_instruction_and_hides_the_reading_in_a_study():
    for targeted in (False, True):
        game, (decision,) = PickUp(0, targeted), new_decisions(1)
        decision["action"], decision["reading"], decision["values"] = Action.LEFT, "red", 0.5
        assert game.needs_command() and game.give(decision) is None
        game.set_command(True)
        assert game.give(decision).describe() == ("turns left" if targeted else "reads it as: red")
        assert (game.frame()["reading"] is None) == (game.frame()["values"] is None) == targeted


def test_in_free_play_an_objection_is_shown_and_waits_for_an_instruction():
    game, (decision,) = PickUp(0, targeted=False), new_decisions(1)
    game.set_command(True)
    decision["objection"] = Objection.UNSATISFIED
    assert "nothing in the room" in game.give(decision).describe()
    game.advance(DECISION_TICKS)
    assert game.needs_command()


def test_in_a_study_an_executor_that_objects_differs_from_one_that_acts_only_in_its_moves():
    for objection in (Objection.UNPARSED, Objection.UNSATISFIED):
        games, decisions = [PickUp(0, True, ends_loops=False) for _ in range(2)], new_decisions(2)
        decisions["objection"][0], decisions["action"][1] = objection, Action.LEFT
        for game in games:
            game.set_command(True)
        for _ in range(MAX_STEPS):
            assert games[0].give(decisions[0]) is None
            games[1].give(decisions[1])
            for game in games:
                game.advance(DECISION_TICKS)
            objecting, acting = (
                (game.frame() | {"robot": None}, game.needs_command(), game.ending)
                for game in games
            )
            assert objecting == acting
        assert games[0].ending == ("loss", "time")


def test_in_a_study_standing_still_and_circling_end_with_the_same_notice():
    decisions, seen = new_decisions(2), []
    decisions["objection"][0], decisions["action"][1] = Objection.UNSATISFIED, Action.LEFT
    for decision, steps in zip(decisions, (1, 4), strict=True):
        game = PickUp(0, targeted=True)
        game.set_command(True)
        *_, last = (game.give(decision) for _ in range(steps))
        assert game.frame()["steps_left"] == MAX_STEPS - steps
        seen.append((last, game.frame() | {"steps_left": None}, game.ending))
    assert seen[0] == seen[1]
    assert "getting nowhere" in seen[0][0].describe() and seen[0][2] == ("loss", "loop")


def test_a_pose_left_under_other_words_is_no_loop_and_free_play_goes_on_after_one():
    game, (decision,) = PickUp(0, targeted=False), new_decisions(1)
    decision["action"] = Action.LEFT
    for _ in range(2):
        game.set_command(True)
        assert [game.give(decision).kind for _ in range(3)] == ["left"] * 3
    assert game.give(decision).kind == "loop" and game.give(decision) is None
    game.advance(DECISION_TICKS)
    assert game.needs_command() and game.frame()["looped"]
    game.set_command(True)
    assert (game.frame()["looped"], game.frame()["steps_left"]) == (False, MAX_STEPS)


@pytest.mark.parametrize("targeted", [False, True])
def test_unreadable_words_are_named_and_cost_no_step(targeted):
    game, (decision,) = PickUp(0, targeted), new_decisions(1)
    game.set_command(True)
    decision["objection"], decision["unreadable"] = Objection.UNREADABLE, "orange"
    assert "cannot read “orange”" in game.give(decision).describe()
    game.advance(DECISION_TICKS)
    assert game.needs_command()
    assert (game.frame()["unreadable"], game.frame()["steps_left"]) == ("orange", MAX_STEPS)
