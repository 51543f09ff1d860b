"""Typed text to hashed word pieces. No word is special here: the network does the reading."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BUCKETS = 8192
MAX_WORDS = 100
MAX_LETTERS = 48  # of one word; room for a whole command typed without spaces

# Kinds of punctuation. A word has a flag for each kind that stands between it and the next word.
MARKS = (
    ",\u3001",
    ".!\u3002\n",
    "?",
    ";|",
    ":=",
    "-\u2013\u2014",
    "&+/",
    ">\u2192",
    "()[]",
    "%",
    " ",
)

_WORD = re.compile(r"(\d+|[^\W\d_]+)")
_APOSTROPHE = re.compile("['`\u00b4\u02bc\u2018\u2019\uff07]")
_INVISIBLE = ("Mn", "Cf")  # Unicode categories of accents and zero-width marks
_ID_BYTES = np.dtype(np.int64).itemsize


class Tokens(NamedTuple):
    """A batch of texts. `pieces` and `offsets` are the arguments of a torch EmbeddingBag."""

    pieces: NDArray[np.int64]  # (all pieces,) ids below BUCKETS
    offsets: NDArray[np.int64]  # (all words,) where each word's pieces start
    keys: NDArray[np.int64]  # (all words,) `word_key` of each
    marks: NDArray[np.bool_]  # (all words, len(MARKS))
    lengths: NDArray[np.int64]  # (texts,) words in each text, 1 to MAX_WORDS


def words(text: str) -> list[str]:
    """The runs of letters and of digits in `text`, without case, accents or apostrophes."""
    return _WORD.findall(_folded(text))


def word_key(word: str) -> int:
    return zlib.crc32(word.encode())


def tokenise(texts: Sequence[str], max_words: int = MAX_WORDS) -> Tokens:
    """Hash the first words of each text. A text with none gets one empty word."""
    # Each word, then what follows it. The last space makes the end of a text like any other gap.
    lines = [_WORD.split(_folded(text) + " ")[1 : 2 * max_words + 1] or ["", " "] for text in texts]
    spellings = [word[:MAX_LETTERS] for line in lines for word in line[::2]]
    bags = list(map(_pieces, spellings))
    sizes = np.fromiter(map(len, bags), np.int64, len(bags)) // _ID_BYTES
    marks = bytearray().join(_marks(gap[:MAX_LETTERS]) for line in lines for gap in line[1::2])
    return Tokens(
        pieces=np.frombuffer(bytearray().join(bags), np.int64),
        offsets=np.cumsum(sizes) - sizes,
        keys=np.fromiter(map(word_key, spellings), np.int64, len(spellings)),
        marks=np.frombuffer(marks, np.bool_).reshape(-1, len(MARKS)),
        lengths=np.fromiter(map(len, lines), np.int64, len(lines)) // 2,
    )


def _folded(text: str) -> str:
    text = _APOSTROPHE.sub("", text)
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in decomposed if unicodedata.category(c) not in _INVISIBLE)
    # Folding alone would keep a dotless i apart from its own capital.
    return text.upper().casefold()


@lru_cache(maxsize=1 << 8)
def _marks(gap: str) -> bytes:
    return bytes(any(mark in gap for mark in kind) for kind in MARKS)


@lru_cache(maxsize=1 << 15)
def _pieces(word: str) -> bytes:
    """Ids of the word and its 2- to 4-grams, as bytes, which join faster than arrays."""
    marked = f"<{word}>"
    sizes = range(2, min(5, len(marked)))
    grams = [marked[i : i + size] for size in sizes for i in range(len(marked) - size + 1)]
    ids = [zlib.crc32(piece.encode()) % BUCKETS for piece in (marked, *grams)]
    return np.array(ids, np.int64).tobytes()
