"""The guided game: five lessons, each completed by its command and what then happens."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.language.meaning import Clause, Condition, Meaning, Verb, When, Who
from agent.language.tokens import words
from game_server.live.protocols import Ending, Frame, Game, Order
from game_server.minirts.rules import START_GOLD, UnitType
from webapp.core.texts import N_
from webapp.storage.states import Outcome, Reason

SEED = 5  # a map on which the scout soon finds the enemy
TICK_LIMIT = 30_000  # ten minutes, so that slow readers are not cut off
WOUNDS = 30  # the damage that completes the attack lesson, in HP


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    command: str
    waiting: str  # shown while the command is being carried out
    hint: str  # shown if the lesson stalls after its command
    meaning: Meaning
    done: Callable[[Frame, Frame], bool]  # of the player's frames at its command and now

    def is_asked_by(self, plan: Meaning) -> bool:
        """Whether a plan has this lesson's parts, in order, whoever it names to do them."""
        given = iter(plan)
        return all(any(_covers(part, asked) for part in given) for asked in self.meaning)

    def for_browser(self) -> dict[str, str]:
        shown = ("title", "text", "command", "waiting", "hint")
        return {field: getattr(self, field) for field in shown}


def _covers(part: Clause, asked: Clause) -> bool:
    enough = part.count == 0 or part.count >= asked.count
    return part.verb == asked.verb and part.what in (asked.what, None) and enough


def _own(frame: Frame, unit_type: str) -> int:
    return sum(
        (unit["owner"], unit["type"], unit["finished"]) == (0, unit_type, True)
        for unit in frame["units"]
    )


def _enemy_hp(frame: Frame) -> dict[int, int]:
    return {unit["id"]: unit["hp"] for unit in frame["units"] if unit["owner"] == 1}


def _hall_found(frame: Frame) -> bool:
    return any((unit["owner"], unit["type"]) == (1, "town_hall") for unit in frame["units"])


def _wounded(start: Frame, now: Frame) -> bool:
    before, after = _enemy_hp(start), _enemy_hp(now)
    return sum(before[unit] - after[unit] for unit in before.keys() & after.keys()) >= WOUNDS


LESSONS = (
    Lesson(
        N_("Mine gold"),
        N_(
            "You command the blue side, but you never click on units. You say what you want, and "
            "your partner moves them. Everything costs gold, so start there."
        ),
        "send all peasants to mine",
        N_("The units it picked light up. Watch your gold rise as they carry it home."),
        N_("Each peasant brings 10 gold a trip. Send the command again if they stand still."),
        (Clause(Verb.MINE, who=Who.ALL, who_type=UnitType.PEASANT),),
        lambda start, now: now["gold"] > min(start["gold"], START_GOLD),
    ),
    Lesson(
        N_("Build"),
        N_("Soldiers come from buildings. A barrack costs 150 gold and trains spearmen."),
        "build a barrack",
        N_("A peasant is building it. The log lists every order given under your command."),
        N_("A building takes about five seconds once its peasant arrives. Send the command again."),
        (Clause(Verb.BUILD, UnitType.BARRACK, 1),),
        lambda _, now: _own(now, "barrack") > 0,
    ),
    Lesson(
        N_("Train soldiers"),
        N_("Each soldier beats one kind and loses to another: see “Who beats whom”."),
        "train 2 spearmen",
        N_("Did it do as you said? Vote on any command with the thumbs in the log."),
        N_("Each spearman needs a finished barrack, 100 gold and four seconds."),
        (Clause(Verb.TRAIN, UnitType.SPEARMAN, 2),),
        lambda _, now: _own(now, "spearman") >= 2,
    ),
    Lesson(
        N_("Scout"),
        N_("Fog hides the enemy. You see only what is near your own units."),
        "scout the map",
        N_(
            "A command stays in force until you give another. Wait for the enemy town hall to show."
        ),
        N_("The enemy is across the map, and rivers can be crossed only at their gaps."),
        (Clause(Verb.SCOUT),),
        lambda _, now: _hall_found(now),
    ),
    Lesson(
        N_("Give a plan"),
        N_(
            "You win by destroying the enemy town hall. One command can hold a plan of up to five "
            "parts, with words such as “then”, “when we have 5” or “if they attack”."
        ),
        "train a spearman, then attack the enemy base",
        N_(
            "The attack begins once the spearman is ready. Land a few blows to finish the tutorial."
        ),
        N_("The spearman needs a barrack and 100 gold, and your soldiers then have to walk there."),
        (
            Clause(Verb.TRAIN, UnitType.SPEARMAN, 1),
            Clause(Verb.ATTACK, UnitType.TOWN_HALL, start=Condition(When.AFTER)),
        ),
        _wounded,
    ),
)

_MEANINGS = {tuple(words(lesson.command)): lesson.meaning for lesson in LESSONS}


def taught_meaning(text: str, read: Callable[[str], Meaning]) -> Meaning:
    """The plan in a text, if it is some lesson's command in any words. Otherwise no parts."""
    plan = _MEANINGS.get(tuple(words(text))) or read(text)
    return plan if any(lesson.is_asked_by(plan) for lesson in LESSONS) else ()


@dataclass(frozen=True)
class _Completed:
    outcome: str = Outcome.WIN
    reason: str = Reason.COMPLETED


class Tutorial:
    """A game whose frames also give the lesson under way. It is won when the last is done."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._lesson = 0
        self._plan: Meaning = ()
        self._start: Frame | None = None  # once the lesson's command has been given

    @property
    def tick(self) -> int:
        return self._game.tick

    @property
    def ending(self) -> Ending | None:
        return _Completed() if self._lesson == len(LESSONS) else self._game.ending

    def advance(self, ticks: int) -> None:
        self._game.advance(ticks)
        if self._start is not None:
            now = self._game.frame()
            # Enemies first met during a lesson are compared with how they were found.
            met = {unit["id"] for unit in self._start["units"]}
            self._start["units"] += [unit for unit in now["units"] if unit["id"] not in met]
            if LESSONS[self._lesson].done(self._start, now):
                self.skip(self._lesson)

    def follow(self, plan: Meaning) -> None:
        """Take note of the command in force."""
        self._plan = plan
        waiting = self._start is None and self._lesson < len(LESSONS)
        if waiting and LESSONS[self._lesson].is_asked_by(plan):
            self._start = self._game.frame()

    def skip(self, lesson: int) -> None:
        """Leave this lesson. Naming it keeps a double click from skipping two."""
        if lesson == self._lesson < len(LESSONS):
            self._lesson, self._start = lesson + 1, None
            self.follow(self._plan)

    def set_command(self, active: bool) -> None:
        self._game.set_command(active)

    def observe(self) -> NDArray[np.void]:
        return self._game.observe()

    def give(self, order: np.void) -> Order | None:
        return self._game.give(order)

    def frame(self, fog: bool = True) -> Frame:
        return self._game.frame(fog) | {"lesson": self._lesson, "asked": self._start is not None}
