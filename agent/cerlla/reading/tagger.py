"""The proposer for free wording, which is ours and not the paper's.

It knows no word in advance. From accepted examples alone it learns which words name each symbol,
and a network that tags those names with their negation and grouping (see `tags.py`).
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from math import exp
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agent.cerlla.examples import Example
from agent.cerlla.expressions import SYMBOLS, Expression, length, literals
from agent.cerlla.reading.encoder import WIDTH, SentenceEncoder, fit
from agent.cerlla.reading.tags import MAX_SEARCHED, TAGS, assemble, taggings, truth
from agent.cerlla.reading.vocabulary import Vocabulary
from game_server.babyai.rooms import Flags

# A word names a symbol if this share of its sentences, and enough of them, have that symbol.
NAME_SHARE, NAME_SENTENCES = 0.95, 15
AMBIGUOUS_SHARE = 0.75  # from here up to NAME_SHARE, a word is neither safe to read nor to skip
BEAM = 48


class Candidate(NamedTuple):
    expression: Expression
    chance: float  # of all the taggings that want the same goals


def learn_names(
    vocabulary: Vocabulary, examples: Iterable[Example], share: float = NAME_SHARE
) -> dict[str, int]:
    """Each name's symbol, from sentences that name nothing but what their expressions have."""
    sentences: Counter[str] = Counter()
    together: Counter[tuple[str, int]] = Counter()
    for instruction, expression in examples:
        words = set(vocabulary.words(instruction))
        sentences.update(words)
        together.update((word, symbol) for word in words for symbol in dict(literals(expression)))
    return {
        word: symbol
        for (word, symbol), count in sorted(together.items())
        if count >= max(NAME_SENTENCES, share * sentences[word])
    }


class Tagger(nn.Module):
    """`holds[symbol, goal]` is what the value functions say: which goals each symbol wants."""

    def __init__(self, vocabulary: Vocabulary, names: Mapping[str, int], holds: Flags) -> None:
        super().__init__()
        self.names, self._words, self._numbers = dict(names), vocabulary.words, vocabulary.numbers
        self.encoder = SentenceEncoder(vocabulary, layers=2)
        self.head = nn.Linear(2 * WIDTH, TAGS)
        # The network sees every name of a symbol as one and the same word.
        self._stand_ins = {symbol: word for word, symbol in sorted(names.items())}
        self.encoder.always_show(vocabulary.numbers(list(names)))
        self._cases = [int((1 << np.arange(holds.shape[1])) @ holds[s]) for s in range(SYMBOLS)]
        self._every_goal: int = 2 ** holds.shape[1] - 1
        self._taggings = cache(lambda symbols, goals: taggings(symbols, goals, holds))
        self.eval()

    def forward(self, numbers: Tensor) -> Tensor:
        """(sentences, words, tags): log probabilities."""
        logits: Tensor = self.head(self.encoder(numbers))
        return logits.log_softmax(2)

    @torch.no_grad()
    def candidates(self, words: Sequence[str], temperature: float = 1) -> list[Candidate]:
        """The likeliest first, no two wanting the same goals. Empty if no word is a name."""
        numbers, places, symbols = self._prepare(words)
        if not places:
            return []
        scores = (self(numbers[None])[0, places] / temperature).log_softmax(1).tolist()
        scores[0] = scores[0][:2]  # the first has no link
        beam: list[tuple[float, tuple[int, ...]]] = [(0, ())]
        for row in scores:
            longer = ((sum_ + s, (*tags, tag)) for sum_, tags in beam for tag, s in enumerate(row))
            beam = heapq.nlargest(BEAM, longer)
        alike = defaultdict(list)
        for score, tags in beam:
            expression = assemble(symbols, tags)
            alike[self._goals(expression)].append(Candidate(expression, exp(score)))
        merged = [Candidate(g[0].expression, sum(c.chance for c in g)) for g in alike.values()]
        return sorted(merged, key=lambda each: (-each.chance, length(each.expression)))

    def learn(self, examples: Iterable[Example], updates: int, rng: np.random.Generator) -> None:
        """Maximise the total chance of the taggings that agree with the accepted expression."""
        sentences, agreeing = [], []
        for instruction, expression in examples:
            numbers, places, symbols = self._prepare(self._words(instruction))
            if 0 < len(places) <= MAX_SEARCHED:
                tags = self._taggings(symbols, self._goals(expression))
                if len(tags):
                    sentences.append(numbers)
                    agreeing.append((np.array(places) * TAGS, tags))

        def loss(batch: Tensor, rows: Collection[int]) -> Tensor:
            scores = self(batch).flatten(1)
            cells, taggings_of_cells, sentences_of_taggings = [], [], []
            count = 0
            for at, row in enumerate(rows):
                starts, tags = agreeing[row]
                cells.append((at * scores.shape[1] + starts + tags).ravel())
                taggings_of_cells.append(np.arange(count, count + len(tags)).repeat(len(starts)))
                sentences_of_taggings.append(np.full(len(tags), at))
                count += len(tags)
            picked = scores.flatten().double().index_select(0, _joined(cells))
            each = picked.new_zeros(count).index_add(0, _joined(taggings_of_cells), picked)
            chances = each.new_zeros(len(rows)).index_add(
                0, _joined(sentences_of_taggings), each.exp()
            )
            return torch.neg(chances.log().mean())

        fit(self, sentences, loss, updates, rng)

    def _prepare(self, words: Sequence[str]) -> tuple[Tensor, list[int], tuple[int, ...]]:
        """The network's input, where the names are, and their symbols."""
        places = [at for at, word in enumerate(words) if word in self.names]
        shown = [self._stand_ins[self.names[w]] if w in self.names else w for w in words]
        return self._numbers(shown), places, tuple(self.names[words[at]] for at in places)

    def _goals(self, expression: Expression) -> int:
        return truth(expression, self._cases) & self._every_goal


def _joined(indices: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.concatenate(indices))
