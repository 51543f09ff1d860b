"""Which file plays each executor of a study. A plug-in has none, so its name stands for it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agent.policy.registry import ExecutorError, is_executor_file, is_plugin, load_plugin
from game_server.live.protocols import Stateful
from webapp.core.executor_copies import copy_in, store_checkpoint
from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.games.spec import GameSpec
from webapp.storage.models import Study
from webapp.study.design import Design, design_of


def checkpoint_file(settings: Settings, study: Study, executor: str) -> Path:
    """The study's own copy once it has opened; until then, the file that its design names."""
    design = design_of(study)
    if executor in study.checkpoints and not _is_code(design, executor):
        return _copy_of(settings, study.checkpoints[executor])
    return _source(settings, design, executor)


def has_chat_model(settings: Settings, study: Study) -> bool:
    return any(map(is_executor_file, _files(settings, study)))


def has_slow_executor(settings: Settings, study: Study) -> bool:
    """In any condition."""
    return any(map(is_slow, _files(settings, study)))


def is_slow(file: Path) -> bool:
    """Whether it is a chat model or a stateful plug-in, either of which may call a service."""
    return is_executor_file(file) or _stateful_plugin(file) is not None


def check_sources(settings: Settings, design: Design) -> dict[str, str]:
    """Load every executor of the design, and return their SHA-256 by name."""
    hashes = {}
    for name in design.executors:
        source = _source(settings, design, name)
        try:
            hashes[name] = verified_hash(source, design.game)
        except Refusal as cause:
            field = "checkpoints" if name in design.checkpoints else "executors"
            raise Refusal(f"{field}: {cause}") from cause
        if design.replies and not _can_reply(source):
            raise Refusal(f"replies: {name} cannot reply, so showing replies would unblind it")
    return hashes


def copy_checkpoints(settings: Settings, design: Design) -> dict[str, str]:
    """Copy the design's checkpoints into the data folder, and return their SHA-256 by name."""
    hashes = check_sources(settings, design)
    for name, sha256 in hashes.items():
        if _is_code(design, name):
            continue
        source = _source(settings, design, name)
        try:
            copy = store_checkpoint(settings.checkpoints, source)
        except OSError as error:
            raise Refusal(f"Cannot copy {source} to the data folder: {error.strerror}.") from error
        if copy != _copy_of(settings, sha256):
            raise Refusal(f"{source} changed while it was being copied. Open the study again.")
    return hashes


def check_copies(settings: Settings, study: Study) -> None:
    spec = design_of(study).game
    try:
        for name, sha256 in study.checkpoints.items():
            copy = checkpoint_file(settings, study, name)
            if verified_hash(copy, spec) != sha256:
                raise Refusal(f"{copy} is not the executor {name} that it opened with")
    except Refusal as cause:
        raise Refusal(
            f"the study {study.slug} cannot run: {str(cause).rstrip('.')}. Put it back, or "
            f"keep the study closed (grounded study status {study.slug} closed)"
        ) from cause


def verified_hash(path: Path, spec: GameSpec) -> str:
    try:
        return spec.load_executor(path).sha256
    except ExecutorError as error:
        raise Refusal(str(error)) from error
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from error


def _files(settings: Settings, study: Study) -> Iterator[Path]:
    """An executor that this server lacks is refused when its own game is due, and not before."""
    for name in design_of(study).executors:
        with suppress(Refusal):
            yield checkpoint_file(settings, study, name)


def _stateful_plugin(file: Path) -> Stateful | None:
    plugin = load_plugin(str(file)) if is_plugin(file) else None
    return plugin if isinstance(plugin, Stateful) else None


def _can_reply(file: Path) -> bool:
    plugin = _stateful_plugin(file)
    return plugin.replies if plugin else is_executor_file(file)


def _is_code(design: Design, executor: str) -> bool:
    return executor not in design.checkpoints and is_plugin(executor)


def _source(settings: Settings, design: Design, executor: str) -> Path:
    if executor in design.checkpoints:
        return settings.data / design.checkpoints[executor]
    if executor not in (names := design.game.executor_names()):
        raise Refusal(
            f"executors: {executor!r} is not one of {', '.join(names)}, "
            "and none of your checkpoints has that name"
        )
    return design.game.checkpoint_path(executor)


def _copy_of(settings: Settings, sha256: str) -> Path:
    return copy_in(settings.checkpoints, sha256)
