import json

import numpy as np
import pytest

from agent.cerlla.checkpoints import load_babyai
from agent.cerlla.examples import Example, Examples
from agent.cerlla.expressions import Not, joined, spell
from agent.cerlla.parsing import ParserLearner
from agent.policy.checkpoint import training_record
from agent.policy.registry import checkpoint_path
from game_server.babyai.game import Objection, PickUp
from game_server.babyai.tasks import ATTRIBUTES, TASKS
from tests.webapp.visitors import run


class Fixed:
    """Proposes the next list at each visit."""

    def __init__(self, *visits):
        self.visits = iter(visits)

    def propose(self, instruction, examples):
        return [each if type(each) is str else spell(each) for each in next(self.visits)]


def learn(skills, instruction, *visits, budget=10**6):
    task = next(task for task in TASKS if task.instruction == instruction)
    learner = ParserLearner(skills, Fixed(*visits), [task], 0)
    kept = [
        dict(learner.examples.all).get(instruction) for _ in learner.visits(budget, len(visits))
    ]
    return kept, learner.env_steps


def symbols(skills, *names):
    return (skills.attributes.index(ATTRIBUTES.index(name)) for name in names)


def test_a_single_literal_that_passes_gives_way_to_a_longer_better_expression(skills):
    red, box = symbols(skills, "red", "box")
    right, task = joined(True, [box, Not(red)]), "pick up a box or an object that is not red"
    assert learn(skills, task, [Not(red)], [right], [Not(Not(Not(red)))])[0] == [
        Not(red),
        right,
        right,
    ]


def test_length_breaks_an_exact_tie(skills):
    (box,) = symbols(skills, "box")
    twice = Not(Not(box))
    assert learn(skills, "pick up a box", [twice], [box], [Not(Not(twice))])[0] == [twice, box, box]


def test_a_failing_candidate_stops_early_and_a_malformed_one_costs_nothing(skills):
    (box,) = symbols(skills, "box")
    assert learn(skills, "pick up a box", ["Symbol_77", "import os"]) == ([None], 0)
    kept, steps = learn(skills, "pick up a box", [Not(box)], [Not(box)])
    assert kept == [None, None] and 0 < steps < 60
    assert learn(skills, "pick up a box", [box], budget=500) == ([], 0)


def test_bm25_retrieves_the_ten_most_alike():
    examples = Examples(Example(task.instruction, 0) for task in TASKS)
    nearest = [each.instruction for each in examples.nearest("Pick up a yellow box, please")]
    assert (len(nearest), nearest[0]) == (10, "pick up a yellow box")
    assert Examples().nearest("pick up") == []


def test_the_default_proposer_learns_from_nothing_and_reads_held_out_tasks():
    arguments = "babyai eval --seed 11 --held-out --episodes 10 --passes 6 --json"
    result = json.loads(run(*arguments.split()).stdout)
    assert result["tasks"] == 81 and result["env_steps"] <= 600_000
    assert result["success_rate"] >= 0.96 and result["oracle_success_rate"] >= 0.98
    assert min(result["held_out"]["success_rate"], result["held_out"]["equivalent"]) >= 0.9


def test_training_records_its_steps_and_will_not_resume_under_other_options(grounded, tmp_path):
    from agent.cerlla import training

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "PARSER_STEPS", 11_000)
        patch.setattr(training, "CURVE_POINTS", 2)
        patch.setattr(training, "CURVE_EPISODES", 1)
        cerlla, dqn, half = map(training_record, training.train(tmp_path, 9000, 0))
    assert (cerlla["samples"], dqn["samples"], len(half["tasks"])) == (9000, 20_000, 81)
    assert 0 < cerlla["parser_steps"] <= 11_000
    assert dqn["curve"]["steps"] == [10_000, 20_000]
    assert "was started by" in grounded("babyai", "train", "--out", tmp_path).stderr


@pytest.mark.parametrize(
    ("text", "objection"),
    [
        ("a green ball", Objection.UNSATISFIED),
        ("pick up", Objection.UNREADABLE),
        ("?", Objection.UNPARSED),
    ],
)
def test_the_live_executor_objects_when_nothing_fits_or_nothing_is_named(text, objection):
    executor = load_babyai(checkpoint_path("cerlla"))
    game = PickUp(7, targeted=False)
    assert ("green", "ball") not in [(o["colour"], o["type"]) for o in game.frame()["objects"]]
    (decision,) = executor.decide(game.observe(), [text])
    assert decision["objection"] == objection
    assert np.isnan(decision["values"]).all()
