"""Each check, against real traces: of the command carried out, of nothing, and of too much."""

import pytest

from agent.evaluation.obedience.checks import fault, steps_allowed
from agent.evaluation.obedience.families import FAMILIES
from agent.evaluation.obedience.trace import follow
from agent.evaluation.obedience.trials import Trial, TrialSet, witness
from agent.evaluation.phrasings import read_phrasings
from agent.language.meaning import Clause, Place, Verb
from game_server.minirts.game import MiniRTS
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import UnitType
from game_server.minirts.state import join

ARCHER, BARRACK = UnitType.ARCHER, UnitType.BARRACK


@pytest.fixture(scope="module")
def trials():
    return TrialSet(8, 0, "familiar")


def verdict(asked, done):
    state = MiniRTS(1, "idle").games.state
    return fault(witness([Trial(state, "opening", done, "", "")])[0], asked)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_is_passed_by_obeying_and_failed_by_doing_nothing(trials, family):
    found = trials.of(family)
    assert len(found) == 8
    meanings = [trial.meaning for trial in found]
    assert not any(map(fault, witness(found), meanings))
    idle = follow(
        join([trial.state for trial in found]),
        list(map(steps_allowed, meanings)),
        lambda seen, rows: new_orders(len(rows)),
    )
    # Left alone, units do sometimes break off a fight, stand guard or keep a prohibition.
    least = {"negation": 2, "defend": 4}.get(family, 6)
    assert sum(map(bool, map(fault, idle, meanings))) >= least


@pytest.mark.parametrize(
    ("asked", "done"),
    [
        (Clause(Verb.TRAIN, ARCHER, 2), Clause(Verb.TRAIN, ARCHER, 5)),
        (Clause(Verb.TRAIN, ARCHER, 2), Clause(Verb.TRAIN, ARCHER, 1)),
        (Clause(Verb.TRAIN, ARCHER, 2), Clause(Verb.TRAIN, UnitType.DRAGON, 2)),
        (Clause(Verb.TRAIN_OTHER, ARCHER), Clause(Verb.TRAIN, ARCHER)),
        (Clause(Verb.NO_MAKE, BARRACK), Clause(Verb.BUILD, BARRACK, 1)),
        (Clause(Verb.BUILD, BARRACK, 1), Clause(Verb.BUILD, BARRACK, 2)),
        (
            Clause(Verb.BUILD, BARRACK, 1, place=Place.NORTH),
            Clause(Verb.BUILD, BARRACK, 1, place=Place.SOUTH),
        ),
        (Clause(Verb.CHAT), Clause(Verb.BUILD, BARRACK, 1)),
    ],
)
def test_a_near_miss_fails(asked, done):
    assert verdict((asked,), (asked,)) is None
    assert verdict((asked,), (done,))


def test_doing_something_more_than_was_asked_fails():
    asked = (Clause(Verb.TRAIN, UnitType.PEASANT, 1),)
    assert verdict(asked, (*asked, Clause(Verb.BUILD, BARRACK, 1))) == "made something unasked"


def test_the_two_written_sets_cover_every_family_and_share_no_command():
    first, second = (list(read_phrasings(name)) for name in ("diagnostic", "final"))
    for phrasings in (first, second):
        assert len(phrasings) >= 300
        assert {each.family for each in phrasings} == set(FAMILIES)
    assert not {each.text for each in first} & {each.text for each in second}
