"""Whether a text has any word of a command. For a notice to the player; no executor reads this."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from string import ascii_lowercase

from agent.language.templates import COMMAND_FILES, PLAN_FILES, TALK_FILES, read_source
from agent.language.tokens import MAX_LETTERS, MAX_WORDS, words

MIN_TYPO_LETTERS = 4  # nearly any shorter string is one slip from some word

_MARKUP = re.compile(r"<[^>]*>|\d+\*")


def recognises(text: str) -> bool:
    """True if some word is a telling word of a command, a slip from one, or several joined."""
    return any(_is_recognised(word[:MAX_LETTERS]) for word in words(text)[:MAX_WORDS])


@cache
def command_words() -> frozenset[str]:
    """Every word that the grammar uses in a clause, function words included."""
    return _words_in(COMMAND_FILES)


@cache
def plan_words() -> frozenset[str]:
    """The command words, and those of conditions and joiners."""
    return command_words() | _words_in(PLAN_FILES)


@cache
def known_words() -> frozenset[str]:
    return plan_words() | _words_in(TALK_FILES)


@cache
def _function_words() -> frozenset[str]:
    return frozenset(words(read_source(["sentences"])["function_words"]["all"]))


@cache
def _telling_words() -> frozenset[str]:
    return frozenset(w for w in command_words() - _function_words() if len(w) > 1 and w.isalpha())


def _words_in(names: Iterable[str]) -> frozenset[str]:
    texts = (
        text
        for rules in read_source(names).values()
        for rule, text in rules.items()
        if rule != "like"
    )
    return frozenset(words(_MARKUP.sub(" ", " ".join(texts))))


def _is_recognised(word: str) -> bool:
    telling = _telling_words()
    if word in known_words():
        return word in telling
    if len(word) < MIN_TYPO_LETTERS:
        return False
    near = (other for other in _one_slip_from(word) if len(other) >= MIN_TYPO_LETTERS)
    return not telling.isdisjoint(near) or _is_run_together(word)


def _one_slip_from(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in ascii_lowercase:
            yield before + letter + after
            yield before + letter + after[1:]


def _is_run_together(word: str) -> bool:
    # For each prefix that splits into known words: can one of them be a telling word?
    splits = {0: False}
    for end in range(1, len(word) + 1):
        for start, told in list(splits.items()):
            part = word[start:end]
            tells = len(part) > 2 and part in _telling_words()
            if tells or part in _function_words():
                splits[end] = splits.get(end, False) or told or tells
    return splits.get(len(word), False)
