"""The parser's memory: instructions with the expressions that worked for them."""

from collections.abc import Iterable
from typing import NamedTuple

import bm25s

from agent.cerlla.expressions import Expression
from agent.cerlla.words import split_words

RETRIEVED = 10


class Example(NamedTuple):
    instruction: str
    expression: Expression


class Examples:
    """Immutable, so a proposer can cache a model that it fitted to one."""

    def __init__(self, examples: Iterable[Example] = ()) -> None:
        self.all = tuple(examples)
        self._index: bm25s.BM25 | None = None

    def nearest(self, instruction: str) -> list[Example]:
        """The most alike by BM25, best first."""
        if not self.all:
            return []
        if self._index is None:
            self._index = bm25s.BM25()
            corpus = [split_words(example.instruction) for example in self.all]
            self._index.index(corpus, show_progress=False)
        count = min(RETRIEVED, len(self.all))
        (rows,), _ = self._index.retrieve([split_words(instruction)], k=count, show_progress=False)
        return [self.all[row] for row in rows]
