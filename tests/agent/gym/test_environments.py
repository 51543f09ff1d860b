import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from agent.commanders import registry
from agent.commanders.expert import Expert
from agent.gym.environments import MiniRTSVectorEnv
from agent.gym.flat import WORD_BUCKETS, Flat
from agent.gym.spaces import UNIT_COLUMNS
from agent.policy.actions import ACTIONS
from game_server.minirts.rules import OrderKind, UnitType
from tests.agent.policy.plugin_package import example

NAME = "agent.gym:MiniRTS-v0"


def test_it_passes_gymnasiums_checker():
    check_env(gymnasium.make(NAME, render_mode="rgb_array").unwrapped)


def test_an_allowed_action_is_carried_out_and_a_masked_one_continues():
    env = gymnasium.make(NAME, commander="oracle", render_mode="rgb_array")
    seen, _ = env.reset(seed=0)
    assert "mine" in seen["command"]
    everyone = {"units": np.ones(50, np.int8), "target": 0, "cell": np.zeros(2, np.int64)}
    for what, gold in ((UnitType.DRAGON, 500), (UnitType.PEASANT, 450)):
        action = ACTIONS.index((OrderKind.TRAIN, what))
        assert seen["action_mask"][action] == (gold < 500)
        seen, *_ = env.step(everyone | {"action": action})
        assert seen["status"][1] == gold
    assert seen["units"][0, UNIT_COLUMNS.index("making")] == UnitType.PEASANT
    assert len(np.unique(env.render().reshape(-1, 3), axis=0)) > 4
    with pytest.raises(ValueError, match="outside the action space"):
        env.step(everyone | {"action": 99})


def test_the_native_vector_form_pays_for_a_loss_and_then_restarts():
    envs = gymnasium.make_vec(NAME, 3, commander="na")
    assert isinstance(envs, MiniRTSVectorEnv)
    envs.reset(seed=0)
    waiting = {name: np.zeros_like(each) for name, each in envs.action_space.sample().items()}
    ended, total, endings = np.zeros(3, bool), 0, 0
    for _ in range(150):
        seen, rewards, terminated, truncated, _ = envs.step(waiting)
        assert seen in envs.observation_space
        assert np.array_equal(seen["status"][:, 0] == 0, ended)
        ended = terminated | truncated
        total, endings = total + rewards.sum(), endings + terminated.sum()
    assert -total == endings >= 2


def test_the_manuals_example_runs(capsys):
    exec(example("wander.py"), {})
    assert capsys.readouterr().out.strip() in ("-1.0", "0.0", "1.0")


@pytest.mark.parametrize("options", [{}, {"shared_memory": False}])
def test_worker_processes_show_what_one_process_does(options):
    one = gymnasium.make_vec(NAME, 2, vectorization_mode="sync")
    workers = gymnasium.make_vec(NAME, 2, vectorization_mode="async", vector_kwargs=options)
    try:
        first, _ = workers.reset(seed=0)
        assert first["command"] == one.reset(seed=0)[0]["command"]
        one.action_space.seed(0)
        for _ in range(8):
            actions = one.action_space.sample()
            assert data_equivalence(workers.step(actions)[0], one.step(actions)[0])
        assert all("mine" in text for text in first["command"])
    finally:
        workers.close()


def test_a_reset_mask_restarts_only_its_games():
    envs = gymnasium.make_vec(NAME, 3, commander="random")
    envs.reset(seed=0)
    for _ in range(4):
        before, *_ = envs.step(envs.action_space.sample())
    after, _ = envs.reset(options={"reset_mask": np.array([False, True, False])})
    assert after["status"][:, 0].tolist() == [200, 0, 200]
    assert data_equivalence(*({n: v[::2] for n, v in seen.items()} for seen in (before, after)))
    with pytest.raises(ValueError, match="3 booleans"):
        envs.reset(options={"reset_mask": np.array([1])})


def test_another_opponent_can_be_chosen():
    envs = gymnasium.make_vec(NAME, 3, opponent="idle")
    envs.reset(seed=0)
    waiting = {name: np.zeros_like(each) for name, each in envs.action_space.sample().items()}
    assert not any(envs.step(waiting)[2].any() for _ in range(150))  # Medium wins by then
    with pytest.raises(ValueError, match="unknown player"):
        gymnasium.make(NAME, opponent="hard")


def test_the_expert_is_briefed_on_each_games_own_raid(monkeypatch):
    told = []
    monkeypatch.setattr(
        registry, "Expert", lambda rng, raiders: told.append(raiders) or Expert(rng)
    )
    envs = MiniRTSVectorEnv(8, "expert", opponent="raid")
    envs.reset(seed=0)
    assert told == envs._games.state["players"]["soldier"][:, 1].tolist()
    assert len(set(told)) > 1


def test_stable_baselines_accepts_the_flat_form_and_trains_on_it():
    from stable_baselines3.common.env_checker import check_env as check_for_baselines

    made = {}
    exec(example("baseline.py").replace("100_000", "32").replace("2048", "32"), made)
    assert made["model"].num_timesteps == 32
    with warnings.catch_warnings(action="error"):
        check_for_baselines(made["env"])
    flat = Flat(gymnasium.make(NAME))
    assert "mine" in flat.reset(seed=0)[1]["command"]
    action = ACTIONS.index((OrderKind.TRAIN, UnitType.PEASANT))
    vector = flat.step(np.array([action, 0, 0, 0, *[1] * 50]))[0]
    assert vector[:WORD_BUCKETS].any()
    assert np.expm1(vector[WORD_BUCKETS + 1]) == pytest.approx(450, abs=0.01)
