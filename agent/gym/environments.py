"""The paper's games as environments: one step is one decision."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from agent.commanders.base import Commander, Texts, instruct
from agent.evaluation.protocol import Opponent
from agent.gym.picture import picture
from agent.gym.spaces import action_space, observation_space, to_observations, to_orders
from game_server.minirts.batch import Games
from game_server.minirts.state import GAME, Reason, Records, raw

Fields = dict[str, Any]
Flags = NDArray[np.bool_]
METADATA = {"render_modes": ["rgb_array"], "render_fps": 4}


class MiniRTSVectorEnv(VectorEnv[Fields, Mapping[str, Any], Any]):
    """One compiled call steps every game. One that has ended restarts at its next step."""

    def __init__(
        self,
        num_envs: int = 1,
        commander: str | Commander = "oracle",
        render_mode: str | None = None,
        opponent: str = "medium",
    ) -> None:
        self._opponent = Opponent.named(opponent)
        self.metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space, self.single_action_space = (
            observation_space(),
            action_space(),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._asked_for = commander
        self._commander: Commander | None = None  # until the first reset
        self._games = Games(np.zeros(num_envs, GAME))
        self._numbers = [0] * num_envs  # each game's seed, which also picks its enemy
        self._texts: Texts = [None] * num_envs

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Fields, Fields]:
        """With the option `reset_mask`, only the games that it flags start again."""
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"])
            if mask.dtype != bool or mask.shape != (self.num_envs,):
                raise ValueError(f"reset_mask must be {self.num_envs} booleans")
            if not mask.all():
                return self._show(mask, asked=mask), {}
        asked = self._asked_for
        if isinstance(asked, str):
            asked = self._opponent.commander(asked, self._seed(), games_seed=0)
        self._commander = asked
        return self._show(np.ones(self.num_envs, bool)), {}

    def step(self, actions: Mapping[str, Any]) -> tuple[Fields, Any, Flags, Flags, Fields]:
        """The reward is 1 for a win and -1 for a loss. The time limit truncates."""
        if not self.action_space.contains(actions):
            raise ValueError("the action is outside the action space")
        games, restarting = self._games, self._games.ended
        games.give(to_orders(self._seen, self._shown, actions))
        games.advance()
        shown = self._show(restarting)
        out_of_time = games.state["reason"] == Reason.TIME
        rewards = games.won.astype(float) - (games.state["winner"] == 1)
        return shown, rewards, games.ended & ~out_of_time, out_of_time, {}

    def render(self) -> Any:  # noqa: ANN401
        return tuple(map(picture, self._seen, self._texts)) if self.render_mode else None

    def _seed(self) -> int:
        return int(self.np_random.integers(2**40))

    def _show(self, restarting: Flags, asked: Flags | None = None) -> Fields:
        """The commander speaks in every game, or only in those `asked`."""
        if (commander := self._commander) is None:
            raise ResetNeeded("reset every game first")

        def speak(seen: Records, numbers: Sequence[int], in_force: Texts) -> Texts:
            new = commander(seen, numbers, in_force)
            return [new[r] if asked is None or asked[r] else old for r, old in enumerate(in_force)]

        texts = list(self._texts)
        for row in np.flatnonzero(restarting).tolist():
            number = self._numbers[row] = self._seed()
            state = self._opponent.game(0, number)
            raw(self._games.state)[row], texts[row] = raw(state)[0], None
        self._texts = instruct(self._games, speak, self._numbers, texts)
        self._seen = self._games.observe()
        self._shown = to_observations(self._seen, self._texts)
        return dict(self._shown)


class MiniRTSEnv(Env[Fields, Mapping[str, Any]]):
    """A batch of one."""

    metadata = METADATA

    def __init__(
        self,
        commander: str | Commander = "oracle",
        render_mode: str | None = None,
        opponent: str = "medium",
    ) -> None:
        self._batch = MiniRTSVectorEnv(1, commander, render_mode, opponent)
        self.observation_space, self.action_space = observation_space(), action_space()
        self.render_mode = render_mode

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Fields, Fields]:
        super().reset(seed=seed)
        self._batch.np_random = self.np_random
        return _first(self._batch.reset()[0]), {}

    def step(self, action: Mapping[str, Any]) -> tuple[Fields, float, bool, bool, Fields]:
        batched = {name: np.array([value]) for name, value in action.items()}
        shown, rewards, terminated, truncated, _ = self._batch.step(batched)
        return _first(shown), float(rewards[0]), bool(terminated[0]), bool(truncated[0]), {}

    def render(self) -> Any:  # noqa: ANN401
        return self._batch.render()[0] if self.render_mode else None


def _first(batch: Fields) -> Fields:
    return {name: values[0] for name, values in batch.items()}
