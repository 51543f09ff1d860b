"""Writes a folder of demonstrations, which appears whole or not at all."""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.recfunctions import recursive_fill_fields

from agent.demonstrations.dataset import (
    FILES,
    LABEL,
    LABELS,
    MANIFEST,
    OBSERVATIONS,
    PLANS,
    STATES,
    TEXTS,
    VALIDATION_EVERY,
    DemonstrationsError,
    Manifest,
    Source,
    Stored,
)
from game_server.minirts.observation import OBSERVATION
from game_server.minirts.state import GAME, Records

PARTIAL = ".partial"


class Writer:
    def __init__(self, files: dict[str, BinaryIO]) -> None:
        self.texts: list[str] = []  # what the labels' `command` indexes
        self.details: dict[str, Any] = {}
        self.held_out_games: list[int] | None = None  # None leaves the choice to `spread_over`
        self.games: set[int] = set()
        self.decisions = 0
        self._files = files
        self._stored = {name: Stored() for name in files}
        self._text_index: dict[str, int] = {}

    def add(self, observations: Records, labels: Records) -> None:
        if (observations.dtype, labels.dtype, len(labels)) != (
            OBSERVATION,
            LABEL,
            len(observations),
        ):
            raise ValueError("give one LABEL for each OBSERVATION")
        self._write(OBSERVATIONS, observations.tobytes())
        # Copied field by field, since the padding between fields holds stray memory.
        self._write(LABELS, recursive_fill_fields(labels, np.zeros(len(labels), LABEL)).tobytes())
        self.games.update(labels["game"].tolist())
        self.decisions += len(labels)

    def add_game(
        self, observations: Records, orders: Records, commands: Sequence[str], planned: bool
    ) -> int:
        """Add all of one game's decisions, and return the number that it gets."""
        labels = np.zeros(len(orders), LABEL)
        number = len(self.games)
        labels["order"], labels["game"], labels["planned"] = orders, number, planned
        for text in commands:
            if self._text_index.setdefault(text, len(self.texts)) == len(self.texts):
                self.texts.append(text)
        labels["command"] = [self._text_index[text] for text in commands]
        self.add(observations, labels)
        return number

    def add_plans(self, texts: Sequence[str], plans: Records) -> None:
        """Texts with their rows of `to_clauses`. Either every text has one, or none has."""
        self.texts += texts
        self._write(PLANS, plans.tobytes())

    def add_states(self, states: Records) -> None:
        if states.dtype != GAME:
            raise ValueError("give GAME records")
        self._write(STATES, states.tobytes())

    def _write(self, name: str, content: bytes) -> None:
        self._files[name].write(content)
        stored = self._stored[name]
        stored.size, stored.crc32 = stored.size + len(content), zlib.crc32(content, stored.crc32)

    def _finish(self, source: Source) -> Manifest:
        self._write(TEXTS, json.dumps(self.texts).encode())
        held_out = spread_over(self.games) if self.held_out_games is None else self.held_out_games
        return Manifest(
            source=source, details=self.details, held_out_games=held_out, files=self._stored
        )


def spread_over(games: Iterable[int]) -> list[int]:
    """The games to hold out. From two games up, neither side of the split is empty."""
    ordered = sorted(games)
    return ordered[::VALIDATION_EVERY] if len(ordered) > 1 else []


@contextmanager
def write_demonstrations(folder: Path, source: Source, replace: bool = False) -> Iterator[Writer]:
    """If the block raises, the folder is left as it was."""
    _check_free(folder, replace)
    created = [each for each in (folder, *folder.parents) if not each.exists()]
    partial = folder / PARTIAL
    shutil.rmtree(partial, ignore_errors=True)  # left by a run that was killed
    partial.mkdir(parents=True)
    try:
        with ExitStack() as stack:
            writer = Writer({n: stack.enter_context((partial / n).open("wb")) for n in FILES})
            yield writer
            manifest = writer._finish(source)
        (partial / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for name in (*FILES, MANIFEST):
            (partial / name).replace(folder / name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        for each in created:
            with suppress(OSError):  # it has been filled
                each.rmdir()


def _check_free(folder: Path, replace: bool) -> None:
    taken = [name for name in (MANIFEST, *FILES) if (folder / name).exists()]
    if taken and not replace:
        raise DemonstrationsError(
            f"{folder} already holds {taken[0]}: add --replace, or choose another folder"
        )
