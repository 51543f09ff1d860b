"""The options of a training folder. They are kept in it, so that a resumed run cannot drift."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

PPO_METHODS = ("rl", "joint", "red", "irl")
METHODS = ("bc", *PPO_METHODS)
ENCODER = "encoder"  # in place of a method: only the reading of a checkpoint is taught
TRAINING_COMMANDS = ("na", "random", "proxy")
LATITUDES = ("none", "some", "wide", "rare")  # of `latitude.LEVELS`, whose import is slow


class TrainingError(ValueError):
    """Training cannot start as asked."""


@dataclass(frozen=True)
class TrainingOptions:
    seed: int = 0
    init: str = ""  # a checkpoint's name or path
    phrasings: int = 3_000_000
    phrasings_file: str = ""
    games: int = 12_000
    latitude: str = "rare"  # of the synthetic demonstrations
    samples: int = 20_000_000
    hidden: float = 0.1  # share of each BC batch that has its command hidden
    decisions: int = 20_000_000
    beta: float = 1.0
    commands: str = "na"  # under which RED's PPO phase plays
    own_wins: float = 1.0  # with the next, the ratio of RED's BC batches
    demos_kept: float = 1.0
    demos: list[str] = field(default_factory=list)  # folders
    synthetic_share: float = 0.0  # of each batch, when there are such folders
    processes: int = 1

    def flags(self, method: str) -> str:
        """The options that bear on a method, without the paths of the machine that ran it."""
        sizes = () if method == ENCODER else ("phrasings", "games", "latitude", "samples", "hidden")
        names = ["seed", *sizes, *_OWN_OPTIONS.get(method, ())]
        flags = [f"--{name.replace('_', '-')} {getattr(self, name)}" for name in names]
        if self.init:
            flags.append(f"--init {Path(self.init).name}")
        if self.phrasings_file:
            flags.append(f"--phrasings-file {Path(self.phrasings_file).name}")
        if self.demos:
            flags += [f"--demos {Path(folder).name}" for folder in self.demos]
            flags.append(f"--synthetic-share {self.synthetic_share}")
        return " ".join(flags)


_OWN_OPTIONS = {
    "rl": ("decisions",),
    "joint": ("decisions", "beta"),
    "red": ("decisions", "commands", "own_wins", "demos_kept"),
    "irl": ("decisions",),
}


def _begun(*stages: str) -> tuple[str, ...]:
    return tuple(f"{stage}.{suffix}" for stage in stages for suffix in ("state", "safetensors"))


# Files whose presence shows that an option has already been used.
_USED_BY = {
    **dict.fromkeys(("seed", "phrasings", "init"), _begun("reader", "wordings", ENCODER, "bc")),
    "phrasings_file": _begun("wordings", ENCODER, "bc"),
    **dict.fromkeys(("games", "latitude"), ("demonstrations/demonstrations.json",)),
    "processes": tuple(f"{stage}.state" for stage in ("reader", "gate", "commanders", *METHODS)),
    "samples": _begun("gate", "bc"),
    "hidden": _begun("bc"),
    **dict.fromkeys(("demos", "synthetic_share"), _begun("commanders", "gate", "bc")),
    "decisions": _begun(*PPO_METHODS),
    "beta": _begun("joint"),
    **dict.fromkeys(("commands", "own_wins", "demos_kept"), _begun("red")),
}


def open_folder(folder: Path, given: Mapping[str, Any], resume: bool) -> TrainingOptions:
    """The folder's options, with those given laid over them. Nothing is written."""
    path = folder / "options.json"
    if not resume and folder.exists() and any(folder.iterdir()):
        raise TrainingError(f"{folder} is not empty: add --resume, or choose another folder")
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else {}
        options = TrainingOptions(**stored | dict(given))
    except (ValueError, TypeError) as error:
        raise TrainingError(f"{path}: not a file of training options") from error
    for name, value in given.items():
        if isinstance(value, float) and math.isnan(value):
            raise TrainingError(f"--{name.replace('_', '-')} must be a number")
        if stored.get(name, value) != value and any((folder / f).exists() for f in _USED_BY[name]):
            label = name if name == "processes" else f"--{name.replace('_', '-')}"
            raise TrainingError(f"{folder} was started with {label} {stored[name]}, not {value}")
    return options


def keep_options(folder: Path, options: TrainingOptions) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"options.{os.getpid()}.partial"
    partial.write_text(json.dumps(asdict(options)), encoding="utf-8")
    partial.replace(folder / "options.json")
