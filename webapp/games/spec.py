"""All that the web application asks of a game. Other code never compares a game's name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from agent.policy import registry
from agent.policy.registry import LoadedExecutor
from game_server.live import protocols
from webapp.core.texts import N_
from webapp.storage.models import Game
from webapp.storage.states import Outcome, Pace, Reason

NO_OPPONENT = "none"


@dataclass(frozen=True)
class Choice:
    """An option on the front page."""

    name: str
    about: str


class Lesson(Protocol):
    @property
    def command(self) -> str: ...

    def for_browser(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class TutorialPlan:
    seed: int
    opponent: str
    lessons: Sequence[Lesson]


@dataclass(frozen=True)
class Reading:
    """How a command was read. In a study it must not depend on which executor plays."""

    lines: tuple[str, ...] = ()  # one for each part
    not_understood: tuple[str, ...] = ()  # the player's own words for each such part
    hands_over: bool | None = None  # None where nothing reads the words
    plan: tuple[Any, ...] = ()  # the parts, in the game's own terms


@dataclass(frozen=True)
class Match:
    """A game that is ready to be played live."""

    game: protocols.Game
    no_order: np.void  # given in place of a decision that was missed
    decision_ticks: int
    hurry_ticks: int  # a command brings the next decision forward at most once in this many
    rules_version: int
    # Whether a command has a known word, or None if nobody can tell. Alike for all executors.
    recognises: Callable[[str], bool | None]
    partner: protocols.Executor | None = None  # the tutorial's script
    needs_command: Callable[[], bool] = field(default=lambda: False)
    read: Callable[[str], Reading] = lambda text: Reading()
    note_command: Callable[[str | None], None] = lambda text: None  # as each comes into force
    # Given the player's view as JSON: why the command is held up. Alike for all executors.
    waits: Callable[[bytes], Sequence[str]] = lambda frame: ()
    # Given `fog`: the frame as JSON, if the game has a quicker way than encoding `game.frame`.
    frame_json: Callable[[bool], bytes] | None = None


@dataclass(frozen=True)
class Summary:
    """Why a game ended as it did, in words for its player."""

    headline: str
    cause: str
    tips: Sequence[str] = ()
    armies: Sequence[Mapping[str, int]] | None = None  # each side's units, by type


HEADLINES = {Outcome.WIN: N_("Victory"), Outcome.LOSS: N_("Defeat"), Outcome.DRAW: N_("Draw")}
# Any game can end in these ways.
COMMON_CAUSES = {
    Reason.RESIGNED: N_("You resigned."),
    Reason.ABANDONED: N_("The game stood still for too long, which counts as a loss."),
}


class GameSpec(ABC):
    """Every command imports the specs, so they import engines and torch only in their methods.

    The browser draws a game with `static/js/play/worlds/NAME.js`.
    """

    name: ClassVar[str]  # in study files, the database and exports; up to 24 characters
    title: ClassVar[str]

    # Free play
    pitch: ClassVar[str]  # on the front page
    executors: ClassVar[Mapping[str, Choice]]  # the shipped ones; the first is the default
    opponents: ClassVar[Mapping[str, Choice]] = {NO_OPPONENT: Choice("None", "")}
    default_opponent: ClassVar[str] = NO_OPPONENT
    # Never fitted to the state of the game: apt hints would make a deaf executor look obedient.
    examples: ClassVar[tuple[str, ...]]
    # If a free game has no winner and goes on until its player leaves: what it is listed as.
    endless_title: ClassVar[str | None] = None

    # A new study
    introduction: ClassVar[str]  # the consent text's first paragraph, in Markdown
    study_defaults: ClassVar[Mapping[str, Any]] = {}  # fields of the design
    # More fields, for the dashboard's blank study and the demo. A study file does not get them,
    # so that one written for an earlier release keeps its meaning.
    blank_study: ClassVar[Mapping[str, Any]] = {}
    questions: ClassVar[tuple[Mapping[str, object], ...]] = ()  # before the usual ones
    minutes: ClassVar[Mapping[Pace, float]]  # a planning figure for one game and its rating

    # Features
    tutorial: ClassVar[TutorialPlan | None] = None
    has_demonstrations: ClassVar[bool] = False  # a person can be the executor
    has_autopilot: ClassVar[bool] = False
    has_fog: ClassVar[bool] = False
    runs_offline: ClassVar[bool] = False  # for `grounded run`, the no-command baseline, rehearsals
    briefing_about: ClassVar[str] = ""  # what a briefing tells, for a report

    # Pages
    side_panel: ClassVar[str | None] = None  # a template with the macro `side(game, config)`
    stylesheets: ClassVar[tuple[str, ...]] = ()  # under static/css/, without the suffix
    pictures: ClassVar[tuple[str, ...]] = ()  # under static/art/, above the consent text

    @property
    def has_opponents(self) -> bool:
        return NO_OPPONENT not in self.opponents

    def executor_names(self) -> tuple[str, ...]:
        """Every executor on offer, the shipped ones first."""
        return tuple(self.executors)

    def checkpoint_path(self, executor: str) -> Path:
        """The file behind a name, which a study copies when it opens."""
        return registry.checkpoint_path(executor)

    @abstractmethod
    def load_executor(self, executor: str | Path) -> LoadedExecutor:
        """By name or by path. Raises ExecutorError."""

    @abstractmethod
    def new_match(self, row: Game) -> Match:
        """The same row always gives the same game."""

    def match_for(
        self, row: Game, executor: LoadedExecutor, peers: Iterable[LoadedExecutor]
    ) -> tuple[Match, protocols.Executor]:
        """A match and who plays it, for a game whose rules depend on what its executors can do.

        `peers` are the executors that the row's study opened with, and are loaded only if used.
        Whatever a participant can notice must follow from them, and not from `executor`.
        """
        return self.new_match(row), executor

    def warm_up(self, load: Callable[[str], LoadedExecutor]) -> None:
        """Runs as the server starts, so that no player waits and a damaged file is found then."""
        for name in self.executor_names():
            load(name)

    def warm_up_pages(self) -> None:
        """Runs as a web process starts, so that no page's first load holds up live games."""
        return

    def briefs(self, opponent: str) -> bool:
        """Whether a person who commands against this opponent gets a briefing."""
        return False

    def briefing(self, row: Game) -> str | None:
        """Marked for translation. It is for the person's page, and must reach no executor."""
        return None

    def browser_config(self) -> dict[str, Any]:
        """Added to what the page's script is told."""
        return {}

    def summary(
        self, row: Game, outcome: Outcome, reason: Reason, whole: protocols.Frame | None
    ) -> Summary:
        """`whole` is the last frame, without fog."""
        return Summary(HEADLINES[outcome], COMMON_CAUSES.get(reason, N_("The game is over.")))
