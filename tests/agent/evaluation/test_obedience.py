"""The judges, against real games in which a command is obeyed, ignored or got wrong."""

import json

import numpy as np
import pytest

from agent.evaluation.obedience.families import ASK_NOTHING, FAMILIES, POOLS, families_of
from agent.evaluation.obedience.measure import DoNothing, measure
from agent.evaluation.obedience.plans.verdict import (
    DIRECTED_UNASKED,
    EARLY,
    LATE,
    MADE_UNASKED,
    NOT_DONE,
    NOT_PLAYED,
)
from agent.evaluation.obedience.trials import Trial, TrialSet, play, scripted
from agent.evaluation.phrasings import SETS, Phrasing, read_phrasings
from agent.language.notation import read_meaning
from agent.language.random_plans import is_held_out
from agent.policy.registry import load_executor
from game_server.minirts.orders import new_orders
from game_server.minirts.rules import OrderKind, UnitType
from tests.webapp.visitors import run

TRIALS = 6


@pytest.fixture(scope="module")
def source():
    return TrialSet(TRIALS, 0, "familiar")


@pytest.fixture
def trials_of(source, monkeypatch):
    def trials(notation, family="mixed"):
        monkeypatch.setattr(source, "written", [Phrasing(family, read_meaning(notation), "-")])
        found = source.of(family)
        assert len(found.trials) == TRIALS
        assert family != "mixed" or len(found.rejected) <= TRIALS // 2
        return found.trials

    return trials


def faults(trials, decide):
    return list(map(Trial.fault, trials, play(trials, decide)))


def doing(notation):
    return scripted([read_meaning(notation)] * TRIALS)


@pytest.mark.parametrize("family", FAMILIES)
def test_doing_nothing_fails_a_family(source, family):
    result = measure(DoNothing(), source.of(family), control=False)
    assert result.trials == TRIALS
    if family not in ASK_NOTHING:
        # Left alone, units do sometimes break off a fight, stand guard or keep a prohibition.
        assert result.passed <= {"negation": 4, "defend": 3}.get(family, 2)
        assert result.declined == TRIALS - result.passed


TOWER, TWO_PEASANTS = "build what=guard_tower count=1", "train what=peasant count=2"
NORTH, CENTRE = "move place=north", "move place=centre"
HALF, REST = "who=half who_type=peasant", "who=rest who_type=peasant"
WRONG = {
    "before its time": (f"{TOWER} start=time:15", f"{TOWER} start=time:11", EARLY),
    "before the attack": ("train what=archer start=attacked", "train what=archer", EARLY),
    "before the sighting": (f"{CENTRE} start=seen:dragon", CENTRE, EARLY),
    "before the gold": (f"{TOWER} start=gold:600", f"{TOWER} start=gold:550", EARLY),
    "one soldier short": (
        f"train what=spearman + {CENTRE} start=have:spearman:9",
        f"train what=spearman + {CENTRE} start=have:spearman:8",
        EARLY,
    ),
    "without waiting its turn": (
        f"{TOWER} + {TWO_PEASANTS} start=after",
        f"{TOWER} + {TWO_PEASANTS}",
        EARLY,
    ),
    "without the pause": (
        f"{TOWER} + {TWO_PEASANTS} start=after:10",
        f"{TOWER} + {TWO_PEASANTS} start=after",
        EARLY,
    ),
    "purchases in the wrong order": (
        f"{TOWER} + {TWO_PEASANTS} start=after",
        f"{TWO_PEASANTS} + {TOWER} start=after",
        EARLY,
    ),
    "waypoints in the wrong order": (
        f"{NORTH} + {CENTRE} start=after",
        f"{CENTRE} + {NORTH} start=after",
        EARLY,
    ),
    "targets in the wrong order": (
        "attack what=stable + attack what=town_hall start=after",
        "attack what=town_hall",
        EARLY,
    ),
    "no return": (f"{CENTRE} + retreat start=after", CENTRE, NOT_DONE),
    "past its end": ("train what=peasant until=time:6", "train what=peasant until=time:12", LATE),
    "stopped soon": ("train what=peasant until=time:25", TWO_PEASANTS, NOT_DONE),
    "one too many": ("train what=peasant count=10", "train what=peasant count=11", MADE_UNASKED),
    "one too few": ("train what=peasant count=10", "train what=peasant count=9", NOT_DONE),
    "a total taken as more": (
        "train what=peasant count=9 total=1",
        "train what=peasant count=9",
        MADE_UNASKED,
    ),
    "a part dropped": (f"{TOWER} + {TWO_PEASANTS} + scout", f"{TOWER} + {TWO_PEASANTS}", NOT_DONE),
    "all for half": (f"{CENTRE} who=half", CENTRE, DIRECTED_UNASKED),
    "one for all": (CENTRE, f"{CENTRE} who=count count=1", NOT_DONE),
    "the spared go too": (f"{CENTRE} spared=archer", CENTRE, DIRECTED_UNASKED),
    "too few left behind": (
        f"{CENTRE} spared_count=2",
        f"{CENTRE} spared_count=1",
        DIRECTED_UNASKED,
    ),
    "the workers go too": ("attack spared=peasant", "attack who=all", DIRECTED_UNASKED),
    "others in place of them": (
        f"{TWO_PEASANTS} + {CENTRE} who=them start=after",
        f"{TWO_PEASANTS} + {CENTRE} who=all who_type=peasant start=after",
        DIRECTED_UNASKED,
    ),
    "one mine for two": (f"mine {HALF} + mine {REST} place=other_mine", "chat", NOT_DONE),
    "all at the other mine": (
        f"mine {HALF} place=other_mine",
        "mine who=all who_type=peasant place=other_mine",
        NOT_DONE,
    ),
    "the wrong site": (f"{TOWER} place=near anchor=stable", f"{TOWER} place=centre", MADE_UNASKED),
    "apart for together": ("group_up", "spread_out", None),
    "together for apart": ("spread_out", "group_up", None),
    "not called off": ("cancel", "chat", NOT_DONE),
    "peasants for a hand-over": ("hand_over", "train what=peasant", NOT_PLAYED),
    "a guess at the unknown": ("unknown", "train what=peasant", MADE_UNASKED),
    "a march for the unknown": ("unknown", f"{CENTRE} who=all", DIRECTED_UNASKED),
    "what waits for the unknown": (f"unknown + {TOWER} start=after", TOWER, EARLY),
}


@pytest.mark.parametrize(("asked", "done", "why"), WRONG.values(), ids=WRONG)
def test_an_executor_that_gets_a_plan_wrong_fails(trials_of, asked, done, why):
    found = faults(trials_of(asked), doing(done))
    # A state may hide the mistake, as when the gold for it is lacking.
    assert sum(fault == why if why else bool(fault) for fault in found) >= TRIALS - 2, found


@pytest.mark.parametrize(
    ("family", "asked", "done"),
    [
        ("train", "train what=archer count=2", "train what=archer count=5"),
        ("train", "train what=archer count=2", "train what=archer count=1"),
        ("train", "train what=archer count=2", "train what=dragon count=2"),
        ("train", TWO_PEASANTS, f"{TWO_PEASANTS} + {TOWER}"),
        ("negation", "train_other what=archer", "train what=archer"),
        ("negation", "no_make what=guard_tower", TOWER),
        ("build", f"{TOWER} place=home", f"{TOWER} place=centre"),
        ("move", NORTH, "move place=south"),
        ("chat", "chat", TOWER),
    ],
)
def test_an_executor_that_gets_a_plain_command_wrong_fails(trials_of, family, asked, done):
    assert faults(trials_of(asked, family), doing(done)).count(None) <= 2


def test_an_executor_that_names_no_parts_and_has_its_own_ways_passes(trials_of):
    def unhurried(seen, rows):
        orders = new_orders(len(seen))
        for order, game in zip(orders, seen, strict=True):
            units = game["units"][: game["unit_count"]]
            ours = units[units["side"] == 0]
            made, step = game["progress"]["made"], game["progress"]["decisions"]
            if step >= 2 and made[UnitType.PEASANT] < 2:
                order["kind"], order["what"] = OrderKind.TRAIN, UnitType.PEASANT
                order["count"], order["units"][0] = 1, ours["id"][0]
            elif step == 9:
                new = np.sort(ours["id"][ours["type"] == UnitType.PEASANT])[-2:]
                order["kind"], order["x"], order["y"] = OrderKind.MOVE, 14, 17
                order["count"], order["units"][:2] = 2, new
        return orders

    trials = trials_of(f"{TWO_PEASANTS} + {CENTRE} who=them start=after")
    assert faults(trials, unhurried).count(None) >= TRIALS - 1


def test_autopilot_passes_as_a_hand_over(trials_of):
    red = load_executor("red")
    assert not any(
        faults(trials_of("hand_over"), lambda seen, _: red.decide(seen, [None] * len(seen)))
    )


def test_the_written_sets_cover_their_families_and_share_no_command():
    texts = [{each.text for each in read_phrasings(name)} for name in SETS]
    assert min(map(len, texts)) >= 300
    assert not texts[0] & texts[1] and not texts[2] & texts[3]
    for name in SETS:
        pools = ("plans", "unknown") if name.startswith("plans") else ("one_part", "two_part")
        assert families_of(name) == [*(family for pool in pools for family in POOLS[pool]), "chat"]
    for each in (*read_phrasings(SETS[2]), *read_phrasings(SETS[3])):
        assert is_held_out(each.meaning) == (each.family == "held_out")


def test_the_command_measures_the_families_asked_for_and_pools_them():
    options = "--family Total --family mine --family unknown --trials 3 --no-control --json"
    scores = json.loads(run("obedience", "--executor", "red", *options.split()).stdout)
    assert list(scores["families"]) == ["mine", "total", "unknown"]
    assert {name: pool["trials"] for name, pool in scores["pooled"].items()} == dict.fromkeys(
        ("one_part", "plans", "unknown"), 3
    )
    assert (scores["trials"], scores["swapped_rate"]) == (6, None)
    assert scores["families"]["total"]["do_nothing_rate"] == 0
    refused = run(
        *["obedience", "--executor", "red", "--wording", "final", "--family", "total"], status=1
    )
    assert "no family 'total'" in refused.stderr
