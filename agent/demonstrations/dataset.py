"""Demonstrations on disk: decisions in flat record files, read memory-mapped."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from agent.demonstrations.format_1 import as_one_part, layout_1, widened
from agent.policy.parts import CLAUSE
from game_server.minirts.observation import OBSERVATION
from game_server.minirts.orders import ORDER
from game_server.minirts.rules import MAX_PARTS, RULES_VERSION, OrderKind
from game_server.minirts.state import GAME, Records, record

FORMAT_VERSION = 2  # raise it when OBSERVATION, LABEL or the files change
LABEL = record(
    order=ORDER,
    command="i4",  # an index into the texts
    game="i4",
    planned="?",  # the command was part of a plan to win
    open="u1",  # with plans: a bit for each part that was open
    thinned="?",  # only `KEPT_WAITS` of such decisions were kept
)
# Synthetic demonstrations keep a share of the later decisions at which nothing happens.
FIRST_DECISIONS = 2
KEPT_WAITS = 0.25
VALIDATION_EVERY = 20  # one game in this many is held out

MANIFEST = "demonstrations.json"
OBSERVATIONS, LABELS, STATES, TEXTS, PLANS = FILES = (
    "observations.bin",
    "labels.bin",
    "states.bin",
    "texts.json",
    "plans.bin",
)


def layout_name(layout: np.dtype[np.void]) -> str:
    """States are the engine's own memory, whose layout can change while the rules stay the same."""
    return hashlib.sha256(str(layout.descr).encode()).hexdigest()[:16]


class DemonstrationsError(ValueError):
    """Demonstrations cannot be read or written. The message names the file and the cause."""


class Source(StrEnum):
    SYNTHETIC = auto()
    PUBLIC_DATASET = auto()
    STUDY = auto()  # games that people played in the browser


class Stored(BaseModel):
    size: int = 0  # bytes
    crc32: int = 0


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    rules_version: int = RULES_VERSION
    state_layout: str = layout_name(GAME)
    source: Source
    details: dict[str, Any]  # the writer's own account, such as what it dropped
    held_out_games: list[int]
    files: dict[str, Stored]


@dataclass(frozen=True)
class Demonstrations:
    observations: Records  # as stored; `take` gives them as today's OBSERVATION
    labels: Records
    texts: list[str]
    plans: Records  # (texts, MAX_PARTS): what each text means. Only synthetic ones have any
    states: Records  # whole mid-game states, from which PPO episodes can start; may be empty
    held_out: NDArray[np.bool_]  # for each label, whether its game is kept for validation
    source: Source
    details: dict[str, Any]
    sha256: str  # of the manifest, which holds the other files' checksums
    folder: Path

    @classmethod
    def read(cls, folder: Path) -> "Demonstrations":
        manifest = _read_manifest(folder)
        first_format = manifest.format_version == 1
        for name in FILES[:-1] if first_format else FILES:
            _verify(folder / name, manifest.files.get(name))
        stored = layout_1 if first_format else np.dtype
        observations = _mapped(folder / OBSERVATIONS, stored(OBSERVATION))
        labels, plans = _mapped(folder / LABELS, stored(LABEL)), np.zeros(0, CLAUSE)
        states = np.zeros(0, GAME)
        if manifest.state_layout == layout_name(stored(GAME)):
            states = _mapped(folder / STATES, stored(GAME))
        if first_format:
            labels, states = widened(labels, LABEL), widened(states, GAME)
            if manifest.source == Source.SYNTHETIC:
                later = observations["progress"]["decisions"] >= FIRST_DECISIONS
                labels["thinned"] = later & (labels["order"]["kind"] == OrderKind.CONTINUE)
        else:
            plans = _mapped(folder / PLANS, CLAUSE)
        return cls(
            observations,
            labels,
            json.loads((folder / TEXTS).read_bytes()),
            plans.reshape(-1, MAX_PARTS),
            states,
            np.isin(labels["game"], manifest.held_out_games),
            manifest.source,
            manifest.details,
            hashlib.sha256(manifest.model_dump_json(exclude={"details"}).encode()).hexdigest(),
            folder,
        )

    def take(self, rows: NDArray[np.int64]) -> Records:
        return _current(self.observations.take(rows))

    def read_observations(self, rows: NDArray[np.int64]) -> Records:
        """Bypasses the map, through which a few scattered rows make most of the file resident."""
        found, layout = bytearray(), self.observations.dtype
        with (self.folder / OBSERVATIONS).open("rb") as file:
            for row in rows.tolist():
                file.seek(row * layout.itemsize)
                found += file.read(layout.itemsize)
        return _current(np.frombuffer(found, layout))


def _current(observations: Records) -> Records:
    if observations.dtype == OBSERVATION:
        return observations
    return as_one_part(widened(observations, OBSERVATION))


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"holds no {MANIFEST}" if folder.is_dir() else "no such folder"
        raise DemonstrationsError(
            f"{folder}: {cause}; give the --out of `grounded demos import` or `export`"
        )
    try:
        fields = json.loads(path.read_bytes())
        version = fields["format_version"]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise DemonstrationsError(f"{path}: damaged, or not a record of demonstrations") from error
    if version not in range(1, FORMAT_VERSION + 1):
        raise DemonstrationsError(
            f"{path}: format version {version}, but this release reads up to {FORMAT_VERSION}"
        )
    try:
        manifest = Manifest.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise DemonstrationsError(f"{path}: damaged: {fault['loc'][0]}: {fault['msg']}") from error
    if manifest.rules_version != RULES_VERSION:
        raise DemonstrationsError(
            f"{path}: played under rules version {manifest.rules_version}, "
            f"but this release has {RULES_VERSION}"
        )
    return manifest


def _verify(path: Path, expected: Stored | None) -> None:
    """Compiled code trusts these bytes, so damage must be found before they reach it."""
    if expected is None or not path.is_file():
        raise DemonstrationsError(f"{path}: missing")
    if (size := path.stat().st_size) != expected.size:
        raise DemonstrationsError(f"{path}: damaged: {size:,} bytes, not {expected.size:,}")
    crc32 = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc32 = zlib.crc32(chunk, crc32)
    if crc32 != expected.crc32:
        raise DemonstrationsError(f"{path}: damaged: it fails its checksum")


def _mapped(path: Path, layout: np.dtype[np.void]) -> Records:
    if not path.stat().st_size:
        return np.zeros(0, layout)
    # Copy-on-write, since Numba would compile everything again for a read-only array.
    return np.asarray(np.memmap(path, layout, "c"))
