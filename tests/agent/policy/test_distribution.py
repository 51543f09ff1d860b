import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch

from agent.policy.actions import ACTION_COUNT, ACTION_KIND, ACTIONS, to_choices, to_orders
from agent.policy.best_selection import best_selection
from agent.policy.contexts import CONTEXT_WIDTH, no_commands
from agent.policy.distribution import Decoding, choose, likeliest, score
from agent.policy.executor import NeuralExecutor
from agent.policy.selection import SIZE_SCORES, Selection, SizeScores
from game_server.minirts.batch import Games
from game_server.minirts.game import MiniRTS
from game_server.minirts.rules import OrderKind, UnitType
from game_server.minirts.state import join

SUBSETS = [subset for subset in product((False, True), repeat=4) if any(subset)]


def selection(rows, scores, able, sizes, most, wanted=1.0, pull=0.0):
    sizes = [*sizes, *[0.0] * (SIZE_SCORES - len(sizes))]
    scores, able, sizes = (torch.tensor([each] * rows) for each in (scores, able, sizes))
    sizes = SizeScores(sizes, torch.full((rows, 1), wanted), torch.full((rows, 1), pull))
    return Selection(scores, able, sizes, torch.full((rows,), most))


def test_a_selections_likelihood_is_its_weight_among_the_allowed_sets():
    scores, able, sizes = [0.1, -0.2, 0.3, 0.0], [True, True, False, True], [0.0, 1.0, 0.5]
    allowed = [s for s in SUBSETS if not s[2] and sum(s) <= 2]
    weights = np.array([math.exp(sizes[sum(s) - 1] + np.dot(scores, s)) for s in allowed])
    chances = selection(len(allowed), scores, able, sizes, 2).log_prob(torch.tensor(allowed)).exp()
    assert chances.tolist() == pytest.approx(weights / weights.sum(), abs=1e-4)

    torch.manual_seed(0)
    drawn = Counter(map(tuple, selection(20_000, scores, able, sizes, 2).sample().tolist()))
    assert drawn.keys() == set(allowed)
    assert [drawn[s] / 20_000 for s in allowed] == pytest.approx(chances.tolist(), abs=0.012)


def test_it_can_pick_exactly_one_of_like_units():
    torch.manual_seed(0)
    assert (selection(200, [0.0] * 4, [True] * 4, [20.0], 4).sample().sum(1) == 1).all()


@pytest.mark.parametrize(("wanted", "picked"), [(13.0, 13), (20.0, 16)])
def test_it_can_pick_a_large_count_or_else_all_that_there_are(wanted, picked):
    sizes = (
        np.zeros((1, SIZE_SCORES), "f4"),
        np.full((1, 1), wanted, "f4"),
        np.full((1, 1), 9, "f4"),
    )
    best = best_selection(np.zeros(16, "f4"), np.ones((1, 16), bool), sizes, np.full(1, 50))
    assert best.tolist() == [[True] * picked + [False] * (16 - picked)]


def test_the_best_selection_is_the_likeliest_size_filled_with_the_highest_scores():
    torch.manual_seed(0)
    rows, units = 300, 12
    scores, able = 4 * torch.randn(rows, units), torch.rand(rows, units) < 0.6
    able[:, 5] = True
    most = torch.randint(1, units + 1, (rows,))
    sizes = SizeScores(
        3 * torch.randn(rows, SIZE_SCORES), 9 * torch.rand(rows, 2), torch.randn(rows, 2)
    )
    arrays = tuple(each.numpy() for each in sizes)
    best = torch.tensor(best_selection(scores[able].numpy(), able.numpy(), arrays, most.numpy()))
    assert torch.equal(best.sum(1), Selection(scores, able, sizes, most).size_logits.argmax(1) + 1)
    assert not (best & ~able).any()
    lowest_taken = scores.where(best, torch.inf).amin(1)
    assert (lowest_taken > scores.where(able & ~best, -torch.inf).amax(1)).all()


def test_the_likeliest_choices_are_the_same_without_their_probabilities(demonstrations):
    torch.manual_seed(0)
    seen, network = Games(join([demonstrations.states] * 20)).observe(), NeuralExecutor().network
    commands = (20 * torch.randn(len(seen), CONTEXT_WIDTH)).numpy()
    with torch.no_grad():
        choices = likeliest(network, seen, commands)
        assert (choices == choose(network, seen, commands, Decoding.BEST).choices).all()
    assert choices["selected"].any()


def test_an_action_that_no_unit_could_take_has_no_chance():
    seen = join([MiniRTS(0).observe()] * ACTION_COUNT)
    torch.manual_seed(0)
    network, commands = NeuralExecutor().network, no_commands(2000)
    with torch.no_grad():
        made = choose(network, join([seen[:1]] * 2000), commands, Decoding.SAMPLE)
    chances = dict(zip(made.choices["action"], made.action_log_prob.exp().tolist(), strict=True))
    assert sum(chances.values()) == pytest.approx(1, abs=1e-4)
    assert ACTIONS.index((OrderKind.TRAIN, UnitType.PEASANT)) in chances
    assert ACTIONS.index((OrderKind.TRAIN, UnitType.DRAGON)) not in chances
    assert OrderKind.ATTACK not in ACTION_KIND[list(chances)]


def test_sampled_orders_are_taken_by_the_game_and_score_as_they_were_drawn(demonstrations):
    torch.manual_seed(0)
    games, network = Games(join([demonstrations.states] * 20)), NeuralExecutor().network
    seen, commands = games.observe(), torch.rand(len(games), CONTEXT_WIDTH).numpy()
    with torch.no_grad():
        made = choose(network, seen, commands, Decoding.SAMPLE)
        orders = to_orders(seen, made.choices)
        again = score(network, seen, commands, to_choices(seen, orders))
    assert again.log_prob.tolist() == pytest.approx(made.log_prob.tolist(), abs=1e-4)
    training = orders["kind"] == OrderKind.TRAIN
    assert training.any()
    assert (games.give(orders)["count"] == orders["count"])[training].all()
