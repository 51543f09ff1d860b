"""How CERLLA reads an instruction in play: once, with no roll-outs."""

from typing import NamedTuple, Protocol

from agent.cerlla.examples import Examples
from agent.cerlla.expressions import Expression, with_outer_negations
from agent.cerlla.proposers.alignment import Alignment
from agent.cerlla.reading.screen import Screen
from agent.cerlla.reading.tagger import Tagger
from agent.cerlla.words import respell

SURE_ENOUGH = 0.6  # the least chance of a reading that is acted on


class Reading(NamedTuple):
    expression: Expression | None  # None if it abstains
    passed_over: tuple[str, ...] = ()  # new words, which it took to be harmless
    unreadable: tuple[str, ...] = ()  # the words that made it abstain, if any did


class Reader(Protocol):
    def read(self, text: str) -> Reading: ...


class WordingReader:
    def __init__(self, screen: Screen, tagger: Tagger) -> None:
        self.screen, self.tagger = screen, tagger

    def read(self, text: str) -> Reading:
        vocabulary = self.screen.vocabulary
        words = vocabulary.words(text)
        if unreadable := self.screen.unreadable(words):
            return Reading(None, unreadable=tuple(unreadable))
        candidates = self.tagger.candidates(words)
        if not candidates or candidates[0].chance < SURE_ENOUGH:
            return Reading(None)
        new = tuple(word for word in words if not vocabulary.is_trained(word))
        return Reading(with_outer_negations(candidates[0].expression), new)


class TaskWordsReader:
    """For a checkpoint that has learned only the instructions of the 162 tasks."""

    def __init__(self, examples: Examples) -> None:
        self._alignment = Alignment(examples)

    def read(self, text: str) -> Reading:
        known, unknown = respell(text, self._alignment.vocabulary)
        return Reading(self._alignment.best(known), tuple(unknown))
