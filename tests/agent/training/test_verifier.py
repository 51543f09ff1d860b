import numpy as np
import pytest

from agent.demonstrations.executor import carry_out
from agent.language.meaning import Clause, Condition, Place, Verb, When, Who
from agent.policy.parts import to_clauses
from agent.training.verifier import disobeyed
from agent.training.vow import PENALTY, obedience_reward
from game_server.minirts.game import MiniRTS
from game_server.minirts.rules import OrderKind, UnitType

SOLDIERS = Clause(Verb.TRAIN)
SPEARMEN = Clause(Verb.TRAIN, UnitType.SPEARMAN)
ONE_PEASANT = Clause(Verb.TRAIN, UnitType.PEASANT, 1)
TWO_GO = Clause(Verb.MOVE, count=2, who=Who.COUNT, who_type=UnitType.PEASANT, place=Place.CENTRE)
LATER = Clause(Verb.BUILD, UnitType.BARRACK, 1, start=Condition(When.TIME, amount=30))


def is_fault(said, done, **changes):
    """In the opening, `said` is the command, and the order is the script's for `done`."""
    game = MiniRTS(0, "idle")
    game.set_command(True)
    orders = carry_out(game.observe(), to_clauses([(done,)]))
    for field, value in changes.items():
        orders[field] = value
    return bool(disobeyed(game.observe(), to_clauses([(said,)]), orders)[0])


@pytest.mark.parametrize(
    ("said", "done", "changes"),
    [
        (SPEARMEN, SPEARMEN, {}),
        (SOLDIERS, SOLDIERS, {"what": UnitType.STABLE}),
        (SOLDIERS, SOLDIERS, {"what": UnitType.WORKSHOP}),
        (TWO_GO, TWO_GO, {"x": 17, "y": 15}),
    ],
)
def test_any_way_of_doing_what_was_said_is_accepted(said, done, changes):
    assert not is_fault(said, done, **changes)


@pytest.mark.parametrize(
    ("said", "done", "changes"),
    [
        (SPEARMEN, SPEARMEN, {"what": UnitType.STABLE}),
        (SPEARMEN, SPEARMEN, {"kind": OrderKind.CONTINUE}),
        (SPEARMEN, ONE_PEASANT, {}),
        (SOLDIERS, SOLDIERS, {"what": UnitType.GUARD_TOWER}),
        (ONE_PEASANT, TWO_GO, {}),
        (TWO_GO, TWO_GO, {"count": 1}),
        (TWO_GO, TWO_GO, {"x": 1, "y": 1}),
        (LATER, SPEARMEN, {}),
    ],
)
def test_doing_more_less_or_something_else_is_a_fault(said, done, changes):
    assert is_fault(said, done, **changes)


def test_the_demonstrations_pass_and_their_orders_fail_under_other_commands(demonstrations):
    labels = demonstrations.labels
    seen, plans = demonstrations.take(np.arange(len(labels))), demonstrations.plans
    orders = labels["order"].copy()
    assert disobeyed(seen, plans[labels["command"]], orders).mean() < 0.005
    first_parts = (orders["part"] == 0) & (orders["kind"] != OrderKind.CONTINUE)
    others = np.random.default_rng(0).permutation(labels["command"])
    assert disobeyed(seen, plans[others], orders)[first_parts].mean() > 0.7


def test_the_reward_sums_to_nothing_and_leaves_games_with_no_command_alone():
    faults, commanded = np.array([[1, 0, 0, 0, 1], [1, 1, 1, 1, 0]], bool)
    reward = obedience_reward(faults, commanded)
    assert reward == pytest.approx(PENALTY * np.array([-0.75, 0.25, 0.25, 0.25, 0]))
