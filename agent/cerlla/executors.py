"""CERLLA and the baseline as live executors. Neither learns during play."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import cast

import numpy as np

from agent.cerlla.baseline import VOCABULARY, LanguageDQN
from agent.cerlla.composition import Skills, Values, compose, is_wanted
from agent.cerlla.expressions import Expression, spell
from agent.cerlla.reading.readers import Reader, Reading, WordingReader
from agent.cerlla.reading.screen import Screen
from agent.cerlla.worded_baseline import WordedDQN
from agent.cerlla.words import respell
from game_server.babyai.game import Objection, new_decisions
from game_server.babyai.rooms import FLOOR, HEADINGS, NOTHING, Flags, Policy, Rooms
from game_server.babyai.tasks import ATTRIBUTES
from game_server.live.protocols import Executor

REMEMBERED = 4096  # instructions, so that one is read once and not at every step


def recognises(text: str, screen: Screen | None = None) -> bool:
    """Whether any word is one that the screen was trained on or, with none, one of the tasks'."""
    if screen is None:
        return bool(respell(text, VOCABULARY)[0])
    vocabulary = screen.vocabulary
    return any(word.isalpha() and vocabulary.is_trained(word) for word in vocabulary.words(text))


class CerllaExecutor:
    def __init__(self, skills: Skills, reader: Reader, sha256: str) -> None:
        self.skills, self.sha256 = skills, sha256
        self.screen = reader.screen if isinstance(reader, WordingReader) else None
        self.read = lru_cache(REMEMBERED)(reader.read)

    def decide(self, observations: Rooms, commands: Sequence[str | None]) -> Rooms:
        decisions = new_decisions(len(observations))
        basis = self.skills.values.of_every_goal(observations)
        for row, (decision, text) in enumerate(zip(decisions, commands, strict=True)):
            if text is None:
                continue
            reading = self.read(text)
            if reading.expression is None:
                _abstain(decision, reading.unreadable)
                continue
            decision["reading"] = self.describe(reading)
            composed = compose(reading.expression, basis[:, row], self.skills.attributes)
            if not is_wanted(composed, basis[:, row]).any():
                decision["objection"] = Objection.UNSATISFIED
                continue
            decision["action"] = composed.max(axis=0).argmax()
            if observations["explain"][row]:
                decision["values"] = self._heat(observations[row : row + 1], reading.expression)
        return decisions

    def accepts(self, text: str) -> Flags | None:
        """The kinds of object that it would pick up, or None if it abstains."""
        expression = self.read(text).expression
        return None if expression is None else self.skills.covers(expression)

    def describe(self, reading: Reading) -> str:
        """In words, for the player. Empty if it abstains."""
        if reading.expression is None:
            return ""
        words = spell(reading.expression, [ATTRIBUTES[each] for each in self.skills.attributes])
        passed = ", ".join(reading.passed_over)
        return f"{words} (passing over: {passed})" if passed else words

    def _heat(self, room: Rooms, expression: Expression) -> Values:
        """[y, x]: the composed value of standing on each free cell, facing the best way."""
        poses = room.repeat(FLOOR * FLOOR * len(HEADINGS))
        y, x, poses["heading"] = np.indices((FLOOR, FLOOR, len(HEADINGS))).reshape(3, -1)
        poses["x"], poses["y"] = x + 1, y + 1
        basis = self.skills.values.of_every_goal(poses)
        heat = compose(expression, basis, self.skills.attributes).reshape(FLOOR, FLOOR, -1).max(2)
        heat[room["ys"][0] - 1, room["xs"][0] - 1] = np.nan
        return np.asarray(heat)


class BaselineExecutor:
    def __init__(self, network: LanguageDQN | WordedDQN, sha256: str) -> None:
        self.network, self.sha256 = network, sha256
        self.screen = network.screen if isinstance(network, WordedDQN) else None
        self._read = lru_cache(REMEMBERED)(self._read_afresh)

    def decide(self, observations: Rooms, commands: Sequence[str | None]) -> Rooms:
        decisions = new_decisions(len(observations))
        for row, (decision, text) in enumerate(zip(decisions, commands, strict=True)):
            if text is None:
                continue
            policy, unreadable = self._read(text)
            if policy is None:
                _abstain(decision, unreadable)
            else:
                (decision["action"],) = policy(observations[row : row + 1], np.zeros(1, np.int64))
        return decisions

    def accepts(self, text: str) -> Flags | None:
        """The kinds of object that it marks as wanted, or None if it abstains."""
        return None if self._read(text)[0] is None else self.network.wanted(text)

    def _read_afresh(self, text: str) -> tuple[Policy | None, list[str]]:
        """How to act on it, or else the words that it cannot read, if any."""
        if self.screen is None:
            return self.network.follow([text]) if recognises(text) else None, []
        words = self.screen.vocabulary.words(text)
        unreadable = self.screen.unreadable(words)
        return self.network.follow([text]) if words and not unreadable else None, unreadable


class Screened:
    """An executor in a study. One screen says what cannot be read, whoever is playing.

    An executor's own screen may differ, so what that finds is a plain objection, which a study
    does not show.
    """

    def __init__(self, executor: Executor, screen: Screen) -> None:
        self._executor = executor
        self._unreadable = lru_cache(REMEMBERED)(
            lambda text: screen.unreadable(screen.vocabulary.words(text))
        )

    def decide(self, observations: Rooms, commands: Sequence[str | None]) -> Rooms:
        decisions = self._executor.decide(observations, commands)
        for decision, text in zip(decisions, commands, strict=True):
            unreadable = self._unreadable(text or "")
            if unreadable or decision["objection"] == Objection.UNREADABLE:
                _abstain(decision, unreadable)
        return decisions


def screen_of(executors: Iterable[Executor]) -> Screen | None:
    """The first that any of them has."""
    own = (e.screen for e in executors if isinstance(e, CerllaExecutor | BaselineExecutor))
    return next((screen for screen in own if screen is not None), None)


# Always the same object for a pair, so that all its games share a batch.
screened = cast(Callable[[Executor, Screen], Screened], cache(Screened))


def _abstain(decision: np.void, unreadable: Sequence[str]) -> None:
    decision["action"] = NOTHING
    decision["objection"] = Objection.UNREADABLE if unreadable else Objection.UNPARSED
    decision["unreadable"] = ", ".join(unreadable)
