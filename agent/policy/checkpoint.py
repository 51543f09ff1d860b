"""A MiniRTS executor on disk."""

from pathlib import Path
from typing import Any

from agent.policy.executor import NeuralExecutor
from agent.policy.weight_file import CheckpointError as CheckpointError
from agent.policy.weight_file import read_weights, write_weights
from agent.policy.weight_file import training_record as training_record
from game_server.minirts.rules import RULES_VERSION


def save_checkpoint(executor: NeuralExecutor, path: str | Path, training: dict[str, Any]) -> None:
    write_weights(executor, Path(path), "minirts", RULES_VERSION, training=training)


def load_checkpoint(path: str | Path) -> NeuralExecutor:
    file = read_weights(Path(path), "minirts", RULES_VERSION)
    executor = NeuralExecutor(switching=any(name.startswith("autopilot.") for name in file.tensors))
    file.fill(executor)
    executor.sha256 = file.sha256
    return executor
