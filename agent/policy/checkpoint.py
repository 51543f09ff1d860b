"""A MiniRTS executor on disk."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from agent.policy.command_encoder import CommandEncoder
from agent.policy.executor import NeuralExecutor
from agent.policy.features import UNIT_STATE_FEATURES
from agent.policy.network import UNIT_WIDTH
from agent.policy.part_features import UNIT_PART_FEATURES
from agent.policy.weight_file import CheckpointError as CheckpointError
from agent.policy.weight_file import read_weights, write_weights
from agent.policy.weight_file import training_record as training_record
from game_server.minirts.rules import RULES_VERSION

FORMAT_VERSION = 2  # format 1 reads a command as one part


def save_checkpoint(executor: NeuralExecutor, path: str | Path, training: dict[str, Any]) -> None:
    facts = {"format_version": FORMAT_VERSION, "training": training}
    write_weights(executor, Path(path), "minirts", RULES_VERSION, **facts)


def load_checkpoint(path: str | Path) -> NeuralExecutor:
    file = read_weights(Path(path), "minirts", RULES_VERSION, newest=FORMAT_VERSION)
    tensors = file.tensors
    of_reader = {
        name.removeprefix("reader."): tensor
        for name, tensor in tensors.items()
        if name.startswith("reader.")
    }
    try:
        reader = CommandEncoder.for_weights(of_reader)
        executor = NeuralExecutor(any(name.startswith("autopilot.") for name in tensors), reader)
        if file.record["format_version"] == 1:
            file = file._replace(tensors=_from_format_1(tensors, executor.state_dict()))
    except (KeyError, RuntimeError) as error:
        raise CheckpointError(f"{path}: checkpoint does not fit this release's network") from error
    file.fill(executor)
    executor.sha256 = file.sha256
    return executor


def _from_format_1(old: dict[str, Tensor], fresh: dict[str, Tensor]) -> dict[str, Tensor]:
    """The same network, with zero weights for each input that format 1 lacks.

    Its new layers stay as they are made, which is with no effect on the first part.
    """
    tensors = dict(fresh)
    for name in fresh:
        if name.startswith(("reader.", "gate.")) or ".size_pull." in name:
            continue
        tensor = old[name]
        if missing := fresh[name].shape[-1] - tensor.shape[-1]:
            # New inputs come last, except that a target's own features follow its unit's.
            amid = name.endswith("target.key.weight") and missing == UNIT_PART_FEATURES
            at = UNIT_WIDTH + UNIT_STATE_FEATURES if amid else tensor.shape[-1]
            zeros = tensor.new_zeros(len(tensor), missing)
            tensor = torch.cat([tensor[..., :at], zeros, tensor[..., at:]], -1)
        tensors[name] = tensor
    return tensors
