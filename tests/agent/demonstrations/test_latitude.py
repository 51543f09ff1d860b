import numpy as np
import pytest

from agent.demonstrations.dataset import Demonstrations, Source
from agent.demonstrations.executor import demonstrate
from agent.demonstrations.latitude import Latitude
from agent.demonstrations.synthetic import generate
from agent.demonstrations.writer import write_demonstrations
from agent.evaluation.obedience.families import PLAIN
from agent.evaluation.obedience.plans.kinds import PLANS
from agent.evaluation.obedience.plans.verdict import NOT_DONE
from agent.evaluation.obedience.trials import TrialSet, play
from agent.language.meaning import Clause, Place, Verb, Who
from agent.policy.parts import to_clauses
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


def test_the_widest_habits_still_obey():
    """The time limits are set by the direct way, so a habit's longer walk may miss one."""
    drawn = TrialSet(4, 0, "familiar")
    families = [family for family in (*PLAIN, *PLANS) if family not in ("hand_over", "chat")]
    trials = [trial for family in families for trial in drawn.of(family).trials]
    plans = to_clauses([trial.meaning for trial in trials])
    habits = Latitude("wide", 0).draw(len(trials))
    traces = play(trials, lambda seen, rows: demonstrate(seen, plans[rows], habits[rows])[0])
    faults = [trial.fault(trace) for trial, trace in zip(trials, traces, strict=True)]
    assert len(trials) > 100
    assert set(faults) <= {None, NOT_DONE}
    assert faults.count(None) > 0.95 * len(trials)


def test_the_widest_demonstrations_can_be_learned(tmp_path):
    with write_demonstrations(tmp_path, Source.SYNTHETIC) as writer:
        list(generate(writer, 6, seed=1, latitude="wide"))
    assert log_likelihoods(Demonstrations.read(tmp_path)).min() > -100
