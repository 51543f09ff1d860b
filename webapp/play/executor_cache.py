"""Loaded executors, kept by the SHA-256 of their files, so that a game plays what is on disk."""

import re
from collections.abc import Callable
from pathlib import Path

from agent.policy.registry import (
    ExecutorError,
    LoadedExecutor,
    carrier_path,
    checkpoint_path,
    is_executor_file,
    is_plugin,
)

_SHA256 = re.compile(r"[0-9a-f]{64}")


class ExecutorCache:
    """Files with the same content give one executor, so that all its games share a batch."""

    def __init__(self, load: Callable[[str, str], LoadedExecutor]) -> None:
        self._load = load
        self._by_hash: dict[tuple[str, str], LoadedExecutor] = {}
        self._by_file: dict[tuple[object, ...], LoadedExecutor] = {}

    def current(self, world: str, name: str) -> LoadedExecutor:
        """What a name or path holds now. A study's copy must have the hash that it is named by."""
        path = checkpoint_path(name)
        files = [path, carrier_path(path)] if is_executor_file(path) else [path]
        version = (world, name, *(() if is_plugin(name) else map(_version, files)))
        if version not in self._by_file:
            loaded = self._load(world, name)
            if _SHA256.fullmatch(path.stem) and path.stem != loaded.sha256:
                raise ExecutorError(f"{path} is not the checkpoint that was copied there")
            if not is_plugin(name):
                if (world, loaded.sha256) not in self._by_hash:
                    self._share_layers(loaded)
                loaded = self._by_hash.setdefault((world, loaded.sha256), loaded)
            self._by_file[version] = loaded
        return self._by_file[version]

    def _share_layers(self, loaded: LoadedExecutor) -> None:
        """Networks that read commands alike then decide in one call."""
        from agent.policy.executor import NeuralExecutor  # the web process does without torch

        for other in self._by_hash.values():
            if isinstance(loaded, NeuralExecutor) and isinstance(other, NeuralExecutor):
                loaded.share_with(other)


def _version(path: Path) -> tuple[int, ...] | None:
    """Changes with every write: unlike the modification time, `ctime` cannot be set back."""
    try:
        status = path.stat()
    except OSError:
        return None  # loading names the cause
    return status.st_ino, status.st_size, status.st_ctime_ns
