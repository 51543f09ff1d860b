"""What the shipped RED does with lines that a new player types, judged from the game's state."""

import pytest

from agent.evaluation.obedience.families import POOLS
from agent.evaluation.obedience.measure import measure, pooled
from agent.evaluation.obedience.trials import TrialSet
from agent.evaluation.phrasings import Phrasing
from agent.language.notation import read_meaning
from agent.policy.read_back import read_back
from agent.policy.registry import SHIPPED, load_executor

TYPED = {
    "make 10 peasants": "train what=peasant count=10",
    "peasants until we have 6": "train what=peasant count=6 total=1",
    "build a farm": "unknown",
    "construye dos arqueros": "unknown",
    "attack with everyone except the archers": "attack who=all spared=archer",
    "don't send the archers": "no_attack who=all who_type=archer",
    "attack but leave the workers at home": "attack spared=peasant",
    "if they attack, build archers": "train what=archer start=attacked",
    "attack archers, then peasants": "attack what=archer + attack what=peasant start=after",
    "send half": "attack who=half",
    "no, stop": "cancel",
    "spread out": "spread_out",
    "group up": "group_up",
    "air defense": "train what=archer",
    "win the game": "hand_over",
    "you decide": "hand_over",
    "get to 6 workers, make spearmen, attack when we have 5 and send one guy to scout": (
        "train what=peasant count=6 total=1 + train what=spearman"
        " + attack start=have:spearman:5 + scout"
    ),
}


@pytest.fixture(scope="module")
def source():
    return TrialSet(5, 0, "familiar")


@pytest.mark.parametrize("text", TYPED)
def test_red_carries_out_a_typed_line(source, text, monkeypatch):
    monkeypatch.setattr(source, "written", [Phrasing("mixed", read_meaning(TYPED[text]), text)])
    result = measure(load_executor("red"), source.of("mixed"), control=False)
    assert result.trials >= 4 and len(result.failures) <= 1, result.failures


def test_red_obeys_most_plans_in_wording_that_it_was_not_trained_on():
    source, red = TrialSet(4, 0, "plans_diagnostic"), load_executor("red")
    result = pooled(measure(red, source.of(family), False) for family in POOLS["plans"])
    assert result.rate >= 0.85 and result.do_nothing_rate < 0.3


@pytest.mark.parametrize("name", SHIPPED)
def test_every_executor_reads_a_plan_alike_and_names_the_part_that_it_does_not_know(name):
    parts = read_back(load_executor(name).reader, "get to 6 workers, build a farm and scout")
    assert [part.understood for part in parts] == [True, False, True]
    assert parts[0].line == "Train peasants until there are 6"
    assert "farm" in parts[1].words and "workers" not in parts[1].words
