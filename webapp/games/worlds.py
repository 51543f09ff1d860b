"""Each game's executors. Importing this loads neither torch nor an engine."""

from pathlib import Path

from agent.policy import registry
from agent.policy.registry import ExecutorError, LoadedExecutor
from webapp.storage.states import World

SHIPPED = {World.MINIRTS: registry.SHIPPED, World.BABYAI: registry.SHIPPED_FOR_BABYAI}
TITLES: dict[str, str] = {World.MINIRTS: "MiniRTS", World.BABYAI: "BabyAI"}
NO_OPPONENT = "none"  # in BabyAI
_EXECUTOR_TITLES = {
    "red": "RED",
    "switch": "Switch",
    "joint": "Joint",
    "rl": "RL",
    "irl": "IRL",
    "bc": "BC",
    "cerlla": "CERLLA",
    "dqn": "DQN",
}


def executor_names(world: World) -> tuple[str, ...]:
    return registry.executor_names() if world == World.MINIRTS else SHIPPED[world]


def executor_title(name: str) -> str:
    return _EXECUTOR_TITLES.get(name, name)


def load_executor(world: World, executor: str | Path) -> LoadedExecutor:
    """By name or by path."""
    if world == World.MINIRTS:
        return registry.load_executor(executor)
    from agent.cerlla.checkpoints import load_babyai
    from agent.policy.weight_file import CheckpointError

    try:
        return load_babyai(registry.checkpoint_path(executor))
    except CheckpointError as error:
        raise ExecutorError(str(error)) from error
