"""Words, their spelling and their pretrained vectors: the same for both executors."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import torch
from spellchecker import SpellChecker
from torch import Tensor, nn

VECTOR_WIDTH = 48
UNKNOWN = 0  # the number of any word with no vector
MAX_LETTERS = 20  # of a word that may be corrected

_REWRITES = (
    (r"(?<=\w)['\u2019`](?=\w)", ""),
    (r"\b(do|does|did|is|are|ca|wo|must|should|would|could)nt\b", r"\1 not"),
    (r"[&+]", " and "),
    (r"\|", " or "),
    (r"~", " not "),
    (r"[:;\u2013\u2014]|\s-+\s", ","),
    (r"[.!?]+", "."),
    (r"[\s.,]+$", ""),
)
_TOKEN = re.compile(r"[^\W_]+|[,.()/\u2600-\u2bff\U0001f300-\U0001faff]")  # emoji count as words


def tokens(text: str) -> list[str]:
    """Words, and the punctuation that groups them."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return _TOKEN.findall(text)


@cache
def english() -> SpellChecker:
    return SpellChecker()


class Vocabulary(nn.Module):
    """`trained` are the training set's words, commonest first. `others` have only a vector."""

    def __init__(self, trained: Sequence[str], others: Sequence[str]) -> None:
        super().__init__()
        self.trained, self.others = list(trained), list(others)
        self._numbers = {word: at for at, word in enumerate([*trained, *others], UNKNOWN + 1)}
        self.vectors = nn.Buffer(torch.zeros(len(self._numbers) + 1, VECTOR_WIDTH))
        self._correct = lru_cache(4096)(self._correct_afresh)

    def words(self, text: str) -> list[str]:
        return [word for token in tokens(text) for word in self._correct(token)]

    def numbers(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([self._numbers.get(word, UNKNOWN) for word in words], dtype=torch.int64)

    def is_trained(self, word: str) -> bool:
        return UNKNOWN < self._numbers.get(word, UNKNOWN) <= len(self.trained)

    def _correct_afresh(self, token: str) -> tuple[str, ...]:
        """Mend one slip or one missing space. A real word stays as it is."""
        mendable = token.isalpha() and 2 < len(token) <= MAX_LETTERS
        if not mendable or self.is_trained(token) or token in english():
            return (token,)

        def unlikeliness(word: str) -> tuple[bool, int]:
            # Letters are more often swapped, dropped or doubled than mistaken for others.
            return not set(token) <= set(word), self._numbers[word]

        if near := [word for word in english().edit_distance_1(token) if self.is_trained(word)]:
            return (min(near, key=unlikeliness),)
        halves = ((token[:cut], token[cut:]) for cut in range(2, len(token) - 1))
        return next((pair for pair in halves if all(map(self.is_trained, pair))), (token,))
