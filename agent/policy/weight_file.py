"""A network as one safetensors file, with a checksum and the record of how it was trained."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

FORMAT_VERSION = 1
MAX_BYTES = 100_000_000
SMALL_FLOAT = torch.float8_e4m3fn
LARGE = 100_000  # numbers in a tensor


class CheckpointError(ValueError):
    """A checkpoint cannot be used. The message names the file and the cause."""


class WeightFile(NamedTuple):
    path: Path
    record: dict[str, Any]
    tensors: dict[str, Tensor]
    sha256: str

    def fill(self, network: nn.Module) -> None:
        try:
            network.load_state_dict(self.tensors)
        except RuntimeError as error:
            words = "checkpoint does not fit this release's network"
            raise CheckpointError(f"{self.path}: {words}") from error


def write_weights(network: nn.Module, path: Path, game: str, rules: int, **facts: object) -> None:
    tensors = {name: _narrowed(tensor) for name, tensor in network.state_dict().items()}
    versions = {"format_version": FORMAT_VERSION, "game": game, "rules_version": rules}
    record = versions | {"weights_sha256": _digest(tensors)} | facts
    partial = path.with_suffix(".partial")
    partial.write_bytes(save(tensors, {"grounded_play": json.dumps(record)}))
    partial.replace(path)


def _narrowed(tensor: Tensor) -> Tensor:
    """Weights are rounded to float16, and stored in eight bits where that loses nothing more."""
    if not tensor.is_floating_point():
        return tensor
    small = tensor.to(SMALL_FLOAT)
    return small if tensor.numel() >= LARGE and small.float().equal(tensor) else tensor.half()


def read_weights(path: Path, game: str, rules: int, newest: int = FORMAT_VERSION) -> WeightFile:
    """Any format up to `newest` is read."""
    record, tensors = _read(path)
    if (theirs := record.get("game")) != game:
        raise CheckpointError(f"{path}: checkpoint is for {theirs}, not {game}")
    for name, oldest, ours in (("format", 1, newest), ("rules", rules, rules)):
        if (theirs := record.get(f"{name}_version")) not in range(oldest, ours + 1):
            raise CheckpointError(
                f"{path}: checkpoint is for {name} version {theirs}, but this release has {ours}"
            )
    if record.get("weights_sha256") != _digest(tensors):
        raise CheckpointError(f"{path}: checkpoint is damaged: its weights fail their checksum")
    return WeightFile(path, record, tensors, hashlib.sha256(path.read_bytes()).hexdigest())


def training_record(path: str | Path) -> dict[str, Any]:
    """The command, seed, sample counts and CPU time that made a checkpoint."""
    return dict(_read(Path(path))[0]["training"])


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    if not path.is_file():
        raise CheckpointError(f"{path}: no such checkpoint")
    if path.stat().st_size > MAX_BYTES:
        raise CheckpointError(f"{path}: checkpoint is larger than {MAX_BYTES // 10**6} MB")
    try:
        with safe_open(path, "pt") as file:
            record = dict(json.loads((file.metadata() or {})["grounded_play"]))
            return record, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except KeyError as error:
        raise CheckpointError(f"{path}: not a Grounded Play checkpoint") from error
    except (SafetensorError, OSError, ValueError, TypeError) as error:
        raise CheckpointError(f"{path}: checkpoint is damaged or not safetensors") from error


def _digest(tensors: dict[str, Tensor]) -> str:
    return hashlib.sha256(save(tensors)).hexdigest()
