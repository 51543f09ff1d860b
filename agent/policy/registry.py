"""Executors by name: shipped, files named in the environment, and plug-ins.

Importing this imports neither torch nor the engine.
"""

import hashlib
import logging
import os
import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from agent.policy.errors import ExecutorError as ExecutorError
from game_server.live.protocols import Executor

if TYPE_CHECKING:
    from agent.policy.plugins import Plugin
    from agent.remote.executor_file import ExecutorFile

log = logging.getLogger(__name__)

SHIPPED = ("red", "switch", "joint", "rl", "irl", "bc")
SHIPPED_FOR_BABYAI = ("cerlla", "dqn")
WEIGHTS = Path(__file__).parent.parent / "weights"
ENTRY_POINTS = "grounded_play.executors"
VARIABLE = "GROUNDED_EXECUTORS"  # NAME=PATH entries, separated as in PATH

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_SHA256 = re.compile(r"[0-9a-f]{64}")


class LoadedExecutor(Executor, Protocol):
    sha256: str  # of a checkpoint's file, or of a plug-in's code and files


def executor_names() -> tuple[str, ...]:
    """Every executor on offer, the shipped ones first. This loads the plug-ins."""
    return (*SHIPPED, *_named_checkpoints(), *_working_plugins())


def is_plugin(executor: str | Path) -> bool:
    """Whether the name is a plug-in's, which has no checkpoint to copy."""
    name = _fold(executor)
    return name in _entry_points() and name not in (*SHIPPED, *_named_checkpoints())


def is_executor_file(executor: str | Path) -> bool:
    """Whether the name or path is that of a file which describes a chat model."""
    return checkpoint_path(executor).suffix.lower() == ".toml"


def checkpoint_path(executor: str | Path) -> Path:
    """The file behind a checkpoint's name. Anything else is a path."""
    name = _fold(executor)
    if name in (*SHIPPED, *SHIPPED_FOR_BABYAI):
        return WEIGHTS / f"{name}.safetensors"
    return _named_checkpoints().get(name, Path(executor))


def load_executor(executor: str | Path) -> LoadedExecutor:
    """Load and compile an executor, so that its first decision is as quick as the rest."""
    if is_plugin(executor):
        return load_plugin(_fold(executor))
    path = checkpoint_path(executor)
    if is_executor_file(path):
        return _load_chat_executor(path)
    if not path.exists() and not path.suffix:
        names = dict.fromkeys((*SHIPPED, *_named_checkpoints(), *_entry_points()))
        raise ExecutorError(
            f"unknown executor {str(executor)!r}: give {', '.join(names)} or a file's path"
        )
    import torch

    from agent.policy.checkpoint import CheckpointError, load_checkpoint
    from agent.policy.distribution import warm_up

    torch.set_num_threads(1)  # batches are small, so more threads only get in each other's way
    try:
        loaded = load_checkpoint(path)
    except CheckpointError as error:
        raise ExecutorError(str(error)) from error
    warm_up()
    return loaded


def read_executor_file(executor: str | Path) -> "ExecutorFile":
    from agent.remote.executor_file import ExecutorFile, ExecutorFileError

    try:
        return ExecutorFile.read(checkpoint_path(executor))
    except ExecutorFileError as error:
        raise ExecutorError(str(error)) from error


def carrier_path(executor: str | Path) -> Path:
    """The checkpoint that carries out an executor file's commands."""
    path, name = checkpoint_path(executor), read_executor_file(executor).executor
    carrier = path.parent / checkpoint_path(name).expanduser()
    if is_executor_file(carrier) or not carrier.is_file():
        raise ExecutorError(
            f"{path}: executor: {name!r} is not one of {', '.join(SHIPPED)} or a checkpoint's path"
        )
    return carrier


def frozen_executor_file(executor: str | Path) -> bytes:
    """The file with every default written out and its carrier named by hash, as a study keeps it.

    The SHA-256 of this is the executor's.
    """
    path, carrier = checkpoint_path(executor), carrier_path(executor)
    carrier_hash = hashlib.sha256(carrier.read_bytes()).hexdigest()
    if _SHA256.fullmatch(carrier.stem) and carrier.stem != carrier_hash:
        raise ExecutorError(f"{carrier} is not the checkpoint that was copied there")
    if hashlib.sha256(content := path.read_bytes()).hexdigest() == path.stem:
        return content  # frozen already, perhaps by a release with fewer keys
    return read_executor_file(path).frozen(f"{carrier_hash}.safetensors")


def _load_chat_executor(path: Path) -> LoadedExecutor:
    from agent.remote.executor import ChatExecutor

    sha256 = hashlib.sha256(frozen_executor_file(path)).hexdigest()
    return ChatExecutor(read_executor_file(path), load_executor(carrier_path(path)), sha256)


@cache
def load_plugin(name: str) -> "Plugin":
    """Once a process: Python keeps the code it imported, so the hash must stay that code's."""
    from agent.policy.plugins import open_plugin

    entry, *rivals = _entry_points()[name]
    if rivals:
        raise ExecutorError(f"executor {name}: both {entry.value} and {rivals[0].value} claim it")
    if not _NAME.fullmatch(name):
        raise ExecutorError(f"executor {name}: use 1 to 40 letters, digits, hyphens or underscores")
    return open_plugin(entry)


def _fold(executor: str | Path) -> str:
    return str(executor).strip().lower()


def _named_checkpoints() -> dict[str, Path]:
    named: dict[str, Path] = {}
    for entry in filter(str.strip, os.environ.get(VARIABLE, "").split(os.pathsep)):
        label, _, path = entry.partition("=")
        name = _fold(label)
        if not _NAME.fullmatch(name) or not path.strip():
            raise ExecutorError(f"{VARIABLE}: write {entry!r} as NAME=PATH, with a plain name")
        if name in (*SHIPPED, *SHIPPED_FOR_BABYAI, *named):
            raise ExecutorError(f"{VARIABLE}: the name {name} is taken; choose another")
        named[name] = Path(path.strip()).expanduser().absolute()
    return named


@cache
def _entry_points() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=ENTRY_POINTS):
        found.setdefault(_fold(entry.name), []).append(entry)
    return dict(sorted(found.items()))


@cache
def _working_plugins() -> tuple[str, ...]:
    """A broken package must not keep a server from running its other executors."""
    working = []
    for name, (entry, *_) in _entry_points().items():
        try:
            if not is_plugin(name):
                raise ExecutorError(f"executor {name} ({entry.value}): a checkpoint has this name")
            load_plugin(name)
        except ExecutorError as error:
            log.warning("Not offering %s", error)
        else:
            working.append(name)
    return tuple(working)
