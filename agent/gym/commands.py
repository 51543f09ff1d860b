"""The space of commands: text that also crosses from a worker process.

Gymnasium reads a `Text` space's shared memory once, as the workers start, and so never sees a text.
"""

import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory, write_to_shared_memory
from numpy.typing import NDArray

from agent.evaluation.episodes import MAX_COMMAND_LENGTH


class CommandSpace(spaces.Text):
    def __init__(self) -> None:
        super().__init__(MAX_COMMAND_LENGTH, min_length=0, charset=string.printable)


class _SharedTexts(Sequence[str]):
    """Like an array on shared memory, it shows what is there now. A copy of it is a tuple."""

    def __init__(self, texts: NDArray[np.str_]) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, index: Any) -> Any:  # noqa: ANN401
        return self._texts[index].tolist()

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


def _as_texts(space: CommandSpace, memory: Any) -> NDArray[np.str_]:  # noqa: ANN401
    """Gymnasium sets four bytes aside for each character, which is what NumPy's strings take."""
    return np.frombuffer(memory.get_obj(), f"U{space.max_length}")


@read_from_shared_memory.register(CommandSpace)
def _read(space: CommandSpace, shared_memory: object, n: int = 1) -> _SharedTexts:
    return _SharedTexts(_as_texts(space, shared_memory))


@write_to_shared_memory.register(CommandSpace)
def _write(space: CommandSpace, index: int, value: str, shared_memory: object) -> None:
    _as_texts(space, shared_memory)[index] = value
