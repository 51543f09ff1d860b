import json
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from agent.policy.checkpoint import load_checkpoint, save_checkpoint, training_record
from agent.policy.executor import NeuralExecutor
from agent.policy.registry import SHIPPED, WEIGHTS, ExecutorError, checkpoint_path, load_executor


def rewritten(path, change_tensors=lambda tensors: None, **fields):
    with safe_open(checkpoint_path("bc"), "pt") as file:
        record = json.loads(file.metadata()["grounded_play"])
    tensors = load_file(checkpoint_path("bc"))
    change_tensors(tensors)
    save_file(tensors, path, {"grounded_play": json.dumps(record | fields)})


DAMAGE = {
    "no such checkpoint": lambda path: None,
    "not safetensors": lambda path: path.write_bytes(checkpoint_path("bc").read_bytes()[:5000]),
    "damaged or not": lambda path: torch.save({"a": 1}, path),
    "not a Grounded Play checkpoint": lambda path: save_file({"a": torch.ones(1)}, path),
    "rules version 99": lambda path: rewritten(path, rules_version=99),
    "format version 99": lambda path: rewritten(path, format_version=99),
    "fail their checksum": lambda path: rewritten(path, lambda t: t["network.action.bias"].add_(1)),
    "is for babyai": lambda path: path.write_bytes(checkpoint_path("cerlla").read_bytes()),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_checkpoint_that_cannot_be_used_is_named_with_the_cause(cause, tmp_path):
    DAMAGE[cause](path := tmp_path / "mine.safetensors")
    with pytest.raises(ExecutorError, match=f"mine.safetensors: .*{cause}"):
        load_executor(path)


@pytest.mark.parametrize("spelling", [Path, str])
def test_a_saved_executor_comes_back_with_its_record(spelling, tmp_path):
    executor = NeuralExecutor(switching=True)
    save_checkpoint(executor, path := spelling(tmp_path / "a.safetensors"), {"seed": 7})
    for name, tensor in load_checkpoint(path).state_dict().items():
        assert torch.equal(tensor.half(), executor.state_dict()[name].half())
    assert training_record(path) == {"seed": 7}


def test_shipped_weights_are_small_and_say_how_they_were_made():
    assert all(path.stat().st_size < 5_000_000 for path in WEIGHTS.rglob("*"))
    records = {name: training_record(checkpoint_path(name)) for name in SHIPPED}
    for record in records.values():
        assert record["command"].startswith("grounded train ")
        assert record["seed"] == 0 and record["samples"] >= 1_000_000 and record["cpu_seconds"]
    assert len({records[name]["samples"] for name in ("rl", "joint", "red", "irl")}) == 1
