"""The steps that are games. The live room stores what happens in them."""

from collections.abc import Iterable
from typing import ClassVar

from webapp.storage.models import Game
from webapp.storage.states import GameKind, GameStatus
from webapp.study.checkpoints import checkpoint_file
from webapp.study.counterbalancing import label_at
from webapp.study.design import Design
from webapp.study.record import Record
from webapp.study.schedule import Slot, place, rounds, slots
from webapp.study.steps.base import Moment, Page, Step

APOLOGY = "Our server cut your last game short, so it does not count. "


class GameStep(Step):
    """Its name is its games' kind."""

    aim: ClassVar[str] = ""  # `{label}` is the executor's

    @classmethod
    def at(cls, design: Design, moment: Moment) -> Iterable[Step]:
        if moment.name == "game" and moment.slot and moment.slot.kind == cls.name:
            yield cls(design, moment)

    @property
    def slot(self) -> Slot:
        assert self.moment.slot
        return self.moment.slot

    @property
    def minutes(self) -> float:
        """With its rating. Practice that a participant asks for is not planned."""
        planned = (self.slot.round or 0) <= rounds(self.design, self.slot.kind)
        return self.design.game.minutes[self.design.pace] * planned

    def is_done(self, record: Record) -> bool:
        return record.finished_game(self.slot) is not None

    def prepare(self, record: Record) -> None:
        if all(game.status == GameStatus.INTERRUPTED for game in record.games_in(self.slot)):
            record.offer(self.slot)
        game = record.games_in(self.slot)[-1]
        if game.status == GameStatus.WAITING and game.position:
            # Set at each visit, since the data folder may have been moved or restored elsewhere.
            game.checkpoint = str(checkpoint_file(record.settings, record.study, game.executor))

    def page(self, record: Record) -> Page:
        *interrupted, game = record.games_in(self.slot)
        briefing = APOLOGY * bool(interrupted) + self.briefing(game)
        context = {"game": game, "examples": self.design.examples, "briefing": briefing}
        return Page("study/game.html", context)

    def briefing(self, game: Game) -> str:
        return self.aim.format(label=game.label)


class Tutorial(GameStep):
    name, whereabouts = GameKind.TUTORIAL.value, "in the tutorial"
    title, minutes = "Tutorial", 3.0


class PracticeGame(GameStep):
    name, whereabouts = GameKind.PRACTICE.value, "in a practice game"
    aim = "Find out how well {label} listens. Winning does not matter yet."

    @property
    def title(self) -> str:
        assert self.slot.position
        return f"Practice with {label_at(self.slot.position)}"


class ScoredGame(GameStep):
    name, whereabouts = GameKind.SCORED.value, "in a scored game"
    aim = "This game counts: try to win it with {label}."

    @property
    def title(self) -> str:
        total = len(slots(self.design, GameKind.SCORED))
        return f"Scored game {place(self.design, self.slot) + 1} of {total}"


class Demonstration(GameStep):
    name, whereabouts = GameKind.DEMONSTRATION.value, "in a game as the executor"
    aim = "Now swap places: carry out each command, then press Done."
    minutes = 5.0

    @property
    def title(self) -> str:
        return f"You as the executor, game {self.slot.round} of {self.design.demonstration_games}"
