import copy
import math

import numpy as np
import pytest
import torch

from agent.demonstrations.dataset import KEPT_WAITS
from agent.policy.actions import ACTION_KIND
from agent.policy.executor import NeuralExecutor
from agent.training.bc import BATCH
from agent.training.demo_sampler import DemoSampler, Examples
from agent.training.irl import REWARD_WEIGHT, command_reward, discrimination_loss, in_half_the_games
from agent.training.ppo import PPO, PPOOptions, advantages, clipped_loss, shaped_rewards
from agent.training.red import PHASE_ITERATIONS, QUEUE_SIZE, WinQueue, distillation_batch, train_red
from agent.training.rl import train_rl
from agent.training.rollouts import Rollout, RolloutCollector
from game_server.minirts.rules import MAX_DECISIONS, OrderKind


def column(*values):
    return np.array(values)[:, None]


def test_advantages_by_hand_stop_at_the_end_of_a_game():
    rewards, values = column(0.0, 1.0, 0.0), column(0.5, 0.6, 0.2, 0.4)
    found = advantages(rewards, values, column(False, True, False), discount=0.9, gae_lambda=0.5)
    second = 1.0 - 0.6
    first = 0.9 * 0.6 - 0.5 + 0.9 * 0.5 * second
    assert found[:, 0] == pytest.approx([first, second, 0.9 * 0.4 - 0.2])


@pytest.mark.parametrize(
    ("ratio", "advantage", "loss", "learns"),
    [(1.1, 2, -2.2, True), (1.5, 2, -2.4, False), (0.5, -2, 1.6, False), (1.5, -2, 3.0, True)],
)
def test_the_clipped_objective_stops_rewarding_a_large_step(ratio, advantage, loss, learns):
    new = torch.tensor([math.log(ratio)], requires_grad=True)
    found = clipped_loss(new, torch.zeros(1), torch.tensor([advantage]), 0.2)
    found.backward()
    assert (found.item(), bool(new.grad)) == (pytest.approx(loss), learns)


def test_shaping_adds_the_same_to_a_games_return_however_it_is_played():
    options, ended = PPOOptions(), column(False, False, True)
    for leads in (column(0.2, 0.9, -0.4, 0.7), column(0.2, -1.0, 0.0, 0.1)):
        rollout = Rollout(None, None, None, None, leads, ended, ended)
        total = shaped_rewards(rollout, options)[:, 0] @ options.discount ** np.arange(3)
        assert total == pytest.approx(options.discount**2 - options.shaping * 0.2)


def test_the_discriminators_loss_is_the_cross_entropy():
    loss = discrimination_loss(torch.tensor([math.log(3)]), torch.tensor([0.0]))
    assert loss.item() == pytest.approx(-math.log(0.75) - math.log(0.5))


def test_the_learned_reward_is_clipped_centred_and_paid_only_under_a_command():
    odds = np.array([9.0, -1.0, 2.0], np.float32)
    found = command_reward(odds, np.array([True, True, False]))
    assert found / REWARD_WEIGHT == pytest.approx([2.0, -2.0, 0.0])
    assert command_reward(odds, np.zeros(3, bool)).tolist() == [0.0, 0.0, 0.0]


def test_irl_plays_half_its_games_with_no_command(demonstrations):
    new_commander = in_half_the_games(
        lambda rng: lambda seen, games, in_force: ["mine"] * len(seen)
    )
    collector = RolloutCollector(NeuralExecutor(), 4, demonstrations.states, new_commander)
    commands = collector.play(3, np.random.default_rng(0)).examples.contexts
    assert commands.any(1).reshape(3, 4).tolist() == [[True, False, True, False]] * 3


def test_irl_is_shown_waits_as_often_as_they_were_played(demonstrations):
    labels = demonstrations.labels.compress(~demonstrations.held_out)
    waits = labels["order"]["kind"] == OrderKind.CONTINUE
    played = np.average(waits, weights=np.where(labels["thinned"], 1 / KEPT_WAITS, 1))
    sampler, rng = DemoSampler(demonstrations, NeuralExecutor().reader), np.random.default_rng(0)
    shown = ACTION_KIND[sampler.sample(rng, 2000, "unthinned").choices["action"]]
    # A decision has an example for each open part, so waits are if anything commoner.
    assert waits.mean() + 0.1 < played < (shown == OrderKind.CONTINUE).mean() + 0.03


def small_ppo(demonstrations, folder):
    """An iteration is 32 decisions."""
    executor, options = NeuralExecutor(), PPOOptions(games=4, decisions=8, warm_up_iterations=2)
    collector = RolloutCollector(executor, 4, demonstrations.states)
    return PPO(collector, DemoSampler(demonstrations, executor.reader), options, folder, "test", 0)


@pytest.mark.parametrize(
    "method", [train_rl, lambda ppo, decisions: train_red(ppo, decisions, 1, 1)], ids=["rl", "red"]
)
def test_the_policy_is_frozen_while_the_value_head_warms_up(method, demonstrations, tmp_path):
    ppo = small_ppo(demonstrations, tmp_path)
    policy, critic = copy.deepcopy(ppo.network), copy.deepcopy(ppo.critic)

    def same(first, second):
        return all(map(torch.equal, first.parameters(), second.parameters()))

    method(ppo, 2 * 32)
    assert same(policy, ppo.network) and not same(critic, ppo.critic)
    method(ppo, 3 * 32)
    assert not same(policy, ppo.network)


def test_red_distils_after_a_whole_ppo_phase_and_ends_by_distilling(demonstrations, tmp_path):
    ppo, iterations = small_ppo(demonstrations, tmp_path), []
    sample = ppo.demos.sample
    ppo.demos.sample = lambda *args: iterations.append(ppo.run.done + 1) or sample(*args)
    train_red(ppo, 25 * 32, 1, 1)
    assert iterations == 3 * [5] + 20 * [25]


def test_a_ppo_phase_outlasts_the_longest_game_and_the_queue():
    """Or RED distils the policy from before the phase, which undoes it."""
    stale = MAX_DECISIONS + QUEUE_SIZE / PPOOptions.games
    assert PHASE_ITERATIONS * PPOOptions.decisions > stale


def marked_rollout(demonstrations, ended, won):
    """Two games. Each decision's tick is minus its row, from 1."""
    demos = DemoSampler(demonstrations, NeuralExecutor().reader)
    seen, _, choices = demos.sample(np.random.default_rng(0), np.size(ended))
    seen["tick"] = -1 - np.arange(len(seen))
    examples = Examples.uncommanded(seen, choices)
    return demos, Rollout(examples, None, None, None, None, np.array(ended), np.array(won))


def test_the_queue_keeps_whole_won_games_and_nothing_else(demonstrations):
    no, both = [False, False], [True, True]
    wins = WinQueue(capacity=100)
    wins.add(marked_rollout(demonstrations, [no, no], [no, no])[1])
    assert len(wins) == 0
    wins.add(marked_rollout(demonstrations, [both, no], [[False, True], no])[1])
    assert len(wins) == 3
    assert set(wins.sample(np.random.default_rng(0), 50).observations["tick"]) == {-2, -4}


@pytest.mark.parametrize(("own", "kept"), [(1, 1), (2, 1), (1, 0.25)])
def test_red_mixes_its_wins_with_demonstrations_in_the_stated_ratio(demonstrations, own, kept):
    demos, rollout = marked_rollout(demonstrations, [[True, True]], [[True, True]])
    (wins := WinQueue(capacity=10)).add(rollout)
    batch = distillation_batch(demos, wins, np.random.default_rng(0), own, kept)
    played = batch.observations["tick"] < 0
    assert (played.sum(), (~played).sum()) == (own * BATCH, kept * BATCH)
    assert not batch.contexts[played].any()
