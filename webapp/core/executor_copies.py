"""Copies of executors' files in a data folder, each named by the SHA-256 of its content."""

import hashlib
from pathlib import Path

from agent.policy import registry
from webapp.core.files import flush, write_whole


def copy_in(folder: Path, sha256: str) -> Path:
    """The executor file with this hash if there is one, else the path for such a checkpoint."""
    executor_file = folder / f"{sha256}.toml"
    return executor_file if executor_file.exists() else folder / f"{sha256}.safetensors"


def store_checkpoint(folder: Path, source: Path) -> Path:
    """Copy a checkpoint, or an executor file and the checkpoint that carries out its commands.

    Raises ExecutorError.
    """
    if not registry.is_executor_file(source):
        return _store(folder, source.read_bytes(), ".safetensors")
    store_checkpoint(folder, registry.carrier_path(source))
    return _store(folder, registry.frozen_executor_file(source), ".toml")


def _store(folder: Path, content: bytes, suffix: str) -> Path:
    folder.mkdir(mode=0o700, exist_ok=True)
    copy = folder / f"{hashlib.sha256(content).hexdigest()}{suffix}"
    write_whole(copy, content)
    flush(folder.parent)
    return copy
