"""The novice and the expert, with the scripted executor told what they mean."""

from collections import defaultdict
from random import Random

import gymnasium
import pytest

from agent.commanders.expert import Expert
from agent.commanders.registry import commander_named
from agent.demonstrations.executor import carry_out
from agent.evaluation.protocol import play, win_rate
from agent.language.meaning import Clause, Verb
from agent.policy.parts import to_clauses
from game_server.minirts.game import MiniRTS
from game_server.minirts.rules import UnitType

GAMES = 48


class Team:
    def __init__(self, name, seed):
        self.commander, self.said = commander_named(name, seed), defaultdict(list)

    def command(self, observations, games, in_force):
        texts = self.commander(observations, games, in_force)
        for game, text, before in zip(games, texts, in_force, strict=True):
            assert text
            if text != before:
                self.said[game].append((text, self.commander.meanings[text]))
        return texts

    def decide(self, observations, texts):
        return carry_out(observations, to_clauses([self.commander.meanings[t] for t in texts]))


def played(name, games, seed):
    team = Team(name, seed)
    return win_rate(play(team, team.command, games, seed)).win_rate, team.said


@pytest.fixture(scope="module")
def results():
    return {name: played(name, GAMES, 0) for name in ("novice", "expert")}


def test_the_novice_wins_some_games_and_the_expert_most(results):
    assert 0.3 < results["novice"][0] < results["expert"][0] - 0.1


@pytest.mark.parametrize("name", ["novice", "expert"])
def test_a_commander_varies_its_words_uses_plans_and_never_hands_over(results, name):
    said = [command for game in results[name][1].values() for command in game]
    assert len({text for text, _ in said}) > 0.8 * len(said)
    assert sum(len(meaning) > 1 for _, meaning in said) > 0.3 * len(said)
    assert all(clause.verb != Verb.HAND_OVER for _, meaning in said for clause in meaning)


@pytest.mark.parametrize("name", ["novice", "expert"])
def test_a_games_commands_depend_on_its_seed_and_not_on_the_games_beside_it(results, name):
    assert played(name, 2, 6)[1] == {0: results[name][1][6], 1: results[name][1][7]}


@pytest.mark.parametrize(
    ("clue", "counter"),
    [("stable", "spearman"), ("spearman", "swordman"), ("workshop", "archer")],
)
def test_the_expert_scouts_and_then_counters_what_was_seen(clue, counter):
    expert, seen = Expert(Random(0)), MiniRTS(0).observe()[0]
    assert Clause(Verb.SCOUT) in expert.speak(0, seen)
    assert expert.speak(10, seen) is None
    seen["seen_types"][UnitType[clue.upper()]] = True
    assert Clause(Verb.TRAIN, UnitType[counter.upper()]) in expert.speak(11, seen)


def test_the_environment_takes_a_commander_by_name():
    env = gymnasium.make("agent.gym:MiniRTS-v0", commander="novice")
    first, again, other = (env.reset(seed=seed)[0]["command"] for seed in (1, 1, 2))
    assert "" != first == again != other
    with pytest.raises(ValueError, match="unknown commander 'nobody'"):
        gymnasium.make("agent.gym:MiniRTS-v0", commander="nobody").reset()
