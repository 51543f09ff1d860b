import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.cerlla.composition import compose
from agent.cerlla.expressions import Not, joined, length, parse, spell
from agent.cerlla.scoring import Evaluation
from agent.cerlla.values import BASIS, DISCOUNT, extended_reward, task_reward
from game_server.babyai.rooms import NOTHING
from game_server.babyai.tasks import EVERY_TASK, KINDS, TASKS

GOALS = np.arange(len(KINDS))


def solve(rewards):
    """Value iteration in a corridor with one kind of object in each cell.

    `rewards` is [cell, goal] for picking up. Returns [cell, goal, action]: left, right, pick up.
    """
    values = np.zeros((*rewards.shape, 3))
    for _ in range(40):
        best = DISCOUNT * values.max(axis=2)
        left, right = (best[np.clip(GOALS + way, 0, GOALS[-1])] for way in (-1, 1))
        values = np.stack([left, right, rewards], axis=2)
    return values


def test_composed_values_equal_each_tasks_own_optimal_values_exactly(skills):
    cells, goals = (grid.ravel() for grid in np.meshgrid(GOALS, GOALS, indexing="ij"))
    rewards = extended_reward(cells, goals).reshape(len(GOALS), len(GOALS), len(BASIS))
    basis = np.array([solve(rewards[..., task]) for task in range(len(BASIS))])
    for task in TASKS:
        own = np.where(np.eye(len(GOALS)), task_reward(GOALS, task.wanted), -1)
        composed = compose(skills.true_expression(task), basis, skills.attributes)
        assert np.allclose(composed, solve(own), rtol=0, atol=1e-12), task.instruction
        assert np.array_equal(skills.covers(skills.true_expression(task)), task.wanted)


def test_only_a_pick_up_is_paid():
    assert not extended_reward(np.array([NOTHING]), np.array([4])).any()


def test_the_shipped_values_solve_the_tasks_when_composed(skills):
    assert Evaluation(EVERY_TASK, 20, 7).of_oracle(skills).mean() >= 0.98


def test_and_binds_tighter_than_or_and_order_makes_no_difference():
    expected = joined(True, [0, joined(False, [Not(1), 2])])
    assert parse("Symbol_0 | ~Symbol_1 & Symbol_2") == expected
    assert parse(" (symbol_2&~ Symbol_1)|Symbol_0") == expected
    assert spell(expected, ["red", "key", "blue"]) == "(blue and not key) or red"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Symbol_9",
        "Symbol_10",
        "Symbol_1 &",
        "__import__('os')",
        "~" * 12 + "Symbol_1",
        "(" * 9999,
    ],
    ids=range(7),
)
def test_a_malformed_or_oversized_candidate_is_skipped(text):
    assert parse(text) is None


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from(["Symbol_1", "Symbol_8", "~", "&", "|", "(", ")"]), max_size=9))
def test_whatever_parses_is_spelled_so_as_to_parse_the_same(parts):
    if (expression := parse(" ".join(parts))) is not None:
        assert parse(spell(expression)) == expression
        assert length(expression) <= len(parts)
