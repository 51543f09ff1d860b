from agent.policy.checkpoint import save_checkpoint
from agent.policy.executor import NeuralExecutor
from webapp.play.executor_cache import ExecutorCache
from webapp.play.setup import load_executor


def test_networks_that_read_commands_alike_share_those_layers(tmp_path):
    cache = ExecutorCache(load_executor)
    red = cache.current("minirts", "red")
    for name in ("same gate", "own gate"):
        other = NeuralExecutor(reader=red.reader)
        if name == "same gate":
            other.gate = red.gate
        save_checkpoint(other, tmp_path / f"{name}.safetensors", {})
        loaded = cache.current("minirts", str(tmp_path / f"{name}.safetensors"))
        assert loaded.reader is red.reader
        assert (loaded.gate is red.gate) == (name == "same gate")
        assert loaded.network is not red.network
