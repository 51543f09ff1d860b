"""What the novice and the expert share: a player's view, and one speaker for each game."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Protocol

import numpy as np

from agent.commanders.base import Texts
from agent.language.grammar import phrase
from agent.language.meaning import Meaning
from game_server.minirts.observation import Side
from game_server.minirts.rules import IS_SOLDIER, TICKS_PER_SECOND, TYPE_COUNT, UnitType
from game_server.minirts.state import Record, Records

NEAR_HOME = 10  # cells


class View:
    """What a player would take in from the screen. It is made from the observation alone."""

    def __init__(self, seen: Record) -> None:
        units = seen["units"][: seen["unit_count"]]
        types, ours = units["type"], units["side"] == Side.OWN.value
        theirs = units["side"] == Side.ENEMY.value
        self.gold = int(seen["gold"])
        self.ever_seen: list[int] = seen["seen_types"].tolist()
        self.own: list[int] = np.bincount(types[ours], minlength=TYPE_COUNT).tolist()
        making = units["making"][ours] + 1
        self.coming: list[int] = np.bincount(making, minlength=TYPE_COUNT + 1)[1:].tolist()
        self.enemy: list[int] = np.bincount(types[theirs], minlength=TYPE_COUNT).tolist()
        hall = (ours & (types == UnitType.TOWN_HALL.value)).argmax()
        x, y = units["x"], units["y"]
        near, soldiers = np.hypot(x - x[hall], y - y[hall]) <= NEAR_HOME, IS_SOLDIER[types]
        self.soldiers, self.enemy_soldiers = (
            int((ours & soldiers).sum()),
            int((theirs & soldiers).sum()),
        )
        self.raiders = int((theirs & soldiers & near).sum())
        self.abroad = int((ours & soldiers & ~near).sum())

    def has(self, unit_type: int) -> int:
        """Owned or under way."""
        return self.own[unit_type] + self.coming[unit_type]


class Speaker(Protocol):
    def speak(self, second: int, seen: Record) -> Meaning | None:
        """A new command, or None to let the last one stand. There is always one at the start."""


class SpeakingCommander:
    """A speaker's habits depend on the game's seed alone, so every executor meets the same ones."""

    def __init__(self, speaker: Callable[[Random, Record, int], Speaker], seed: int) -> None:
        """`speaker` is given its habits' source, the first observation and the game's number."""
        self._speaker, self._seed = speaker, seed
        self._games: dict[int, tuple[Speaker, Random]] = {}
        self.meanings: dict[str, Meaning] = {}  # of the commands in force

    def __call__(self, observations: Records, games: Sequence[int], in_force: Texts) -> Texts:
        ticks, texts = observations["tick"].tolist(), list(in_force)
        self._games = {
            game: self._games[game] if text and game in self._games else self._begin(seen, game)
            for seen, game, text in zip(observations, games, in_force, strict=True)
        }
        for row, game in enumerate(games):
            speaker, wording = self._games[game]
            if meaning := speaker.speak(ticks[row] // TICKS_PER_SECOND, observations[row]):
                while (text := phrase(meaning, wording)) == in_force[row]:
                    pass  # the same words again would not count as a new command
                texts[row], self.meanings[text] = text, meaning
        self.meanings = {text: self.meanings[text] for text in texts if text in self.meanings}
        return texts

    def _begin(self, seen: Record, game: int) -> tuple[Speaker, Random]:
        seed = self._seed + game
        return self._speaker(Random(f"habits {seed}"), seen, game), Random(f"wording {seed}")
