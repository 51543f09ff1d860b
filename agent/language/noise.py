"""Slips of the keyboard, and stray words that teach the network to pass over the unknown."""

import random

from agent.language.templates import wording
from agent.language.vocabulary import command_words, plan_words

Piece = tuple[str, int]  # a word, and a bit mask of the parts of the plan that it words

TYPO_RATE = 0.22  # each rate is the chance that a text gets one more such slip
JOIN_RATE = 0.07
STRAY_RATE = 0.10
SPLIT_RATE = 0.015
SKIP_RATE = 0.10
MAX_SLIPS = 2  # of each kind

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: "".join(
        _ROWS[row + down][column + right]
        for down, right in ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))
        if 0 <= row + down < len(_ROWS) and 0 <= column + right < len(_ROWS[row + down])
    )
    for row, keys in enumerate(_ROWS)
    for column, key in enumerate(keys)
}
_VOWELS = "aeiou"
_SKIPPABLE = ("the", "to", "of", "in", "at")


def add_noise(pieces: list[Piece], rng: random.Random) -> list[Piece]:
    """A copy of `pieces`, more often than not unchanged."""
    pieces = pieces.copy()
    for _ in range(_slips(SKIP_RATE, rng)):
        if small := [at for at, (word, _) in enumerate(pieces[:-1]) if word in _SKIPPABLE]:
            at = rng.choice(small)
            if not pieces[at + 1][0][0].isdigit():  # "get 6" is not "get to 6"
                del pieces[at]
    for _ in range(_slips(TYPO_RATE, rng)):
        # Longer words offer more keys to miss.
        (at,) = rng.choices(range(len(pieces)), [len(word) for word, _ in pieces])
        pieces[at] = _mistype(pieces[at][0], rng), pieces[at][1]
    for _ in range(_slips(JOIN_RATE, rng)):
        if len(pieces) > 1:
            at = rng.randrange(len(pieces) - 1)
            (first, mask), (second, next_mask) = pieces[at : at + 2]
            if mask == next_mask and not (first[-1].isdigit() and second[0].isdigit()):
                pieces[at : at + 2] = [(first + second, mask)]
    for _ in range(_slips(SPLIT_RATE, rng)):
        at = rng.randrange(len(pieces))
        word, mask = pieces[at]
        if len(word) > 6:
            cut = rng.randrange(1, len(word))
            pieces[at : at + 1] = (word[:cut], mask), (word[cut:], mask)
    for _ in range(_slips(STRAY_RATE, rng)):
        stray = wording().expand("noise", "stray", rng.random)
        if stray not in command_words():
            pieces.insert(rng.randrange(len(pieces) + 1), (stray, 0))
    return pieces


def _slips(rate: float, rng: random.Random) -> int:
    count = 0
    while count < MAX_SLIPS and rng.random() < rate:
        count += 1
    return count


def _mistype(word: str, rng: random.Random) -> str:
    letters = word.rstrip(",.?!:;")
    if len(letters) < 3 or not letters.isalpha():
        return word
    at = rng.randrange(len(letters))
    before, key, after = letters[:at], letters[at], letters[at + 1 :]
    near = rng.choice(_NEIGHBOURS.get(key, key))
    swapped = before + after[:1] + key + after[1:]
    dropped = before + after if len(letters) > 3 else swapped
    misspelt = before + (rng.choice(_VOWELS) if key in _VOWELS else near) + after
    held = key * rng.choice((2, 2, 2, 3, 4))
    doubled, missed, extra = (before + keys + after for keys in (held, near, key + near))
    typo = rng.choice((swapped, swapped, dropped, dropped, misspelt, doubled, missed, extra))
    # "Archer" is no typo of "archers": it asks for something else.
    return word if typo in plan_words() else typo + word[len(letters) :]
