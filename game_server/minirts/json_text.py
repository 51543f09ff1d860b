"""Writing JSON from compiled code, far faster than building Python objects and encoding them.

Each function first writes `before`, such as `,"x":`, and then its value.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from game_server.minirts.rules import NOTHING
from game_server.minirts.state import MAX_BULLETS, MAX_UNITS, Record, compiled, record

Integer = int | np.int64  # callers convert to it, so that each function is compiled once
Words = NDArray[np.uint8]  # a row for each, padded with zeros

# Nothing checks the bounds, so there is room for every number at its longest.
TEXT = record(length="i8", letters=("u1", 2048 + 384 * MAX_UNITS + 128 * MAX_BULLETS))

_ZERO, _MINUS, _POINT, _COMMA = b"0-.,"


def quoted(names: Sequence[str]) -> Words:
    return np.array([f'"{name}"' for name in names], "S").view(np.uint8).reshape(len(names), -1)


@compiled.inline
def write(text: Record, letters: bytes) -> None:
    at = text.length
    for index in range(len(letters)):
        text.letters[np.uint64(at + index)] = letters[index]
    text.length = at + len(letters)


@compiled.inline
def write_integer(text: Record, before: bytes, value: Integer) -> None:
    write(text, before)
    if value < 0:
        _write_letter(text, _MINUS)
    size, digits, limit = abs(int(value)), 1, 10
    while size >= limit:
        digits, limit = digits + 1, 10 * limit
    _write_digits(text, size, digits)


@compiled.inline
def write_optional(text: Record, before: bytes, value: Integer) -> None:
    """NOTHING is null."""
    if value == NOTHING:
        write_null(text, before)
    else:
        write_integer(text, before, value)


@compiled.inline
def write_decimal(text: Record, before: bytes, value: float, places: int) -> None:
    """Rounded, with at least one decimal place."""
    write(text, before)
    if value < 0:
        _write_letter(text, _MINUS)
    whole, fraction = divmod(int(np.rint(abs(value) * 10**places)), 10**places)
    while places > 1 and fraction % 10 == 0:
        places, fraction = places - 1, fraction // 10
    write_integer(text, b"", whole)
    _write_letter(text, _POINT)
    _write_digits(text, fraction, places)


@compiled.inline
def write_flag(text: Record, before: bytes, value: bool) -> None:
    write(text, before)
    write(text, b"true" if value else b"false")


@compiled.inline
def write_word(text: Record, before: bytes, words: Words, index: Integer) -> None:
    """NOTHING is null."""
    if index == NOTHING:
        write_null(text, before)
        return
    write(text, before)
    for place in range(words.shape[1]):
        if words[index, place]:
            _write_letter(text, words[index, place])


@compiled.inline
def write_null(text: Record, before: bytes) -> None:
    write(text, before)
    write(text, b"null")


@compiled
def end_list(text: Record) -> None:
    """Every item is followed by a comma, which this takes back from the last."""
    text.length -= text.letters[text.length - 1] == _COMMA
    write(text, b"]")


@compiled.inline
def _write_letter(text: Record, letter: int) -> None:
    text.letters[np.uint64(text.length)] = letter
    text.length += 1


@compiled
def _write_digits(text: Record, value: Integer, digits: int) -> None:
    rest, ten, end = np.uint64(value), np.uint64(10), text.length + digits
    for place in range(1, digits + 1):
        text.letters[np.uint64(end - place)] = np.uint64(_ZERO) + rest % ten
        rest //= ten
    text.length = end
