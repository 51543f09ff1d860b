import numpy as np
import pytest

from agent.demonstrations.dataset import Demonstrations, Source
from agent.demonstrations.executor import demonstrate
from agent.demonstrations.latitude import Latitude
from agent.demonstrations.synthetic import generate
from agent.demonstrations.writer import write_demonstrations
from agent.language.meaning import Clause, Place, Verb, Who
from agent.policy.parts import to_clauses
from agent.training.verifier import disobeyed
from game_server.minirts.game import MiniRTS
from game_server.minirts.rules import FACTORIES, UnitType
from tests.agent.demonstrations.learning import log_likelihoods

HABITS = 400


def openings(clause, level):
    """The first order under this command in one state, for each of many habits."""
    game = MiniRTS(0, "idle")
    game.set_command(True)
    seen, plans = game.observe().repeat(HABITS), to_clauses([(clause,)] * HABITS)
    return demonstrate(seen, plans, Latitude(level, 0).draw(HABITS))[0]


def sites(orders):
    return set(zip(orders["x"], orders["y"], strict=True))


def test_without_latitude_a_command_is_done_in_one_way():
    orders = openings(Clause(Verb.TRAIN), "none")
    assert (set(orders["what"]), len(sites(orders))) == ({UnitType.BARRACK}, 1)


@pytest.mark.parametrize("level", ["some", "wide"])
def test_what_is_unsaid_varies_and_what_is_said_does_not(level):
    soldiers = openings(Clause(Verb.TRAIN), level)
    for factory in FACTORIES:
        assert np.mean(soldiers["what"] == factory) == pytest.approx(1 / 4, abs=0.08)
    assert len(sites(soldiers)) > 5

    assert set(openings(Clause(Verb.TRAIN, UnitType.CAVALRY), level)["what"]) == {UnitType.STABLE}
    assert (
        len(sites(openings(Clause(Verb.BUILD, UnitType.STABLE, 1, place=Place.MINE), level))) == 1
    )


@pytest.mark.parametrize(("level", "mines"), [("none", 1), ("some", 1), ("wide", 2)])
def test_a_mine_is_chosen_only_within_the_slack(level, mines):
    """The other two mines in sight are 5.3 and 9.2 cells farther than the nearest."""
    assert len(set(openings(Clause(Verb.MINE, who=Who.ALL), level)["target"])) == mines


def test_the_widest_demonstrations_still_obey_and_can_be_learned(tmp_path):
    with write_demonstrations(tmp_path, Source.SYNTHETIC) as writer:
        list(generate(writer, 6, seed=1, latitude="wide"))
    made = Demonstrations.read(tmp_path)
    seen, labels = made.take(np.arange(len(made.labels))), made.labels
    assert disobeyed(seen, made.plans[labels["command"]], labels["order"].copy()).mean() < 0.005
    assert log_likelihoods(made).min() > -100
