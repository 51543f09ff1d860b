"""The steps that are games. The live room stores what happens in them."""

from collections.abc import Iterable
from typing import ClassVar

from webapp.core.texts import ENGLISH, N_
from webapp.storage.models import Game
from webapp.storage.states import GameKind, GameStatus
from webapp.study.checkpoints import checkpoint_file
from webapp.study.counterbalancing import label_at
from webapp.study.design import Design
from webapp.study.record import Record
from webapp.study.schedule import Slot, place, rounds, slots
from webapp.study.steps.base import Moment, Page, Step
from webapp.web.language import _, translated


class GameStep(Step):
    """Its name is its games' kind."""

    aim: ClassVar[str] = ""  # `{executor}` is its label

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
        notes = [self.briefing(game)]
        if interrupted:
            notes.insert(0, _("Our server cut your last game short, so it does not count."))
        if self.design.language != ENGLISH:
            notes.append(_("Commands are in English."))
        briefing = " ".join(filter(None, notes))
        context = {"game": game, "examples": self.design.examples, "briefing": briefing}
        return Page("study/game.html", context)

    def briefing(self, game: Game) -> str:
        return _(self.aim, executor=translated(game.label))


class Tutorial(GameStep):
    name, whereabouts = GameKind.TUTORIAL.value, "in the tutorial"
    minutes = 3.0

    @property
    def title(self) -> str:
        return _("Tutorial")


class PracticeGame(GameStep):
    name, whereabouts = GameKind.PRACTICE.value, "in a practice game"
    aim = N_("Find out how well {executor} listens. Winning does not matter yet.")

    @property
    def title(self) -> str:
        assert self.slot.position
        return _("Practice with {executor}", executor=translated(label_at(self.slot.position)))


class ScoredGame(GameStep):
    name, whereabouts = GameKind.SCORED.value, "in a scored game"
    aim = N_("This game counts: try to win it with {executor}.")

    @property
    def title(self) -> str:
        total = len(slots(self.design, GameKind.SCORED))
        number = place(self.design, self.slot) + 1
        return _("Scored game {number} of {total}", number=number, total=total)


class Demonstration(GameStep):
    name, whereabouts = GameKind.DEMONSTRATION.value, "in a game as the executor"
    aim = N_("Now swap places: carry out each command, then press Done.")
    minutes = 5.0

    @property
    def title(self) -> str:
        number, total = self.slot.round, self.design.demonstration_games
        return _("You as the executor, game {number} of {total}", number=number, total=total)
