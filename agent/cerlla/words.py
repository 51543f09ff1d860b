"""Words for what learns only the instructions of the 162 tasks. Free wording is in `reading/`."""

import difflib
import re
import unicodedata
from collections.abc import Collection


def split_words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return re.findall(r"[^\W_]+", re.sub(r"n['\u2019]t\b", " not", plain))


def respell(text: str, vocabulary: Collection[str]) -> tuple[list[str], list[str]]:
    """The text's known words, and the rest. A plural or a slip counts as the word it is near."""
    known, unknown = [], []
    for word in split_words(text):
        alike = [other for other in vocabulary if other[0] == word[0]]
        if nearest := difflib.get_close_matches(word, alike, n=1, cutoff=0.75):
            known.append(nearest[0])
        else:
            unknown.append(word)
    return known, unknown
