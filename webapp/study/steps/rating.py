"""Rating how well the executor of the last game obeyed."""

from collections.abc import Iterable

from werkzeug.datastructures import MultiDict

from webapp.core.refusal import Refusal
from webapp.storage.models import Game, Rating
from webapp.storage.states import GameKind
from webapp.study.design import Design
from webapp.study.record import Record
from webapp.study.schedule import Slot
from webapp.study.steps.base import Moment, Page, Step
from webapp.study.steps.games import PracticeGame, ScoredGame
from webapp.study.steps.reminders import reminders
from webapp.study.text import checked_text
from webapp.web.language import _

POINTS = ("1", "2", "3", "4", "5")
MAX_NOTE = 1000


class RatingStep(Step):
    name, whereabouts, actions = "rating", "while rating a game", ("rating",)
    priority = -1  # before a researcher's page can colour it
    minutes = 0.0  # part of the game's

    @classmethod
    def at(cls, design: Design, moment: Moment) -> Iterable[Step]:
        if moment.name == "after_game" and design.rating:
            yield cls(design, moment)

    @property
    def title(self) -> str:
        return (PracticeGame if self._is_practice else ScoredGame)(self.design, self.moment).title

    def is_done(self, record: Record) -> bool:
        game = record.finished_game(self._slot)
        return game is not None and game.id in record.ratings

    def page(self, record: Record) -> Page:
        number = self._game(record).number
        context = {
            "played": next(each for each in reminders(record) if each.number == number),
            "points": POINTS,
            "can_repeat": self._is_practice,
            "before_ranking": self._is_practice and self.design.ranking,
        }
        return Page("study/rating.html", context)

    def save(self, record: Record, action: str, form: MultiDict[str, str]) -> None:
        game, obedience = self._game(record), form.get("obedience", "")
        if obedience not in POINTS:
            raise Refusal(_("Choose a rating from 1 to 5."))
        note = checked_text(form.get("note", ""), _("Your note"), MAX_NOTE)
        if "again" in form and self._is_practice:
            record.practise_again(record.positions[game.label])
        record.session.add(Rating(game_id=game.id, obedience=int(obedience), note=note))

    @property
    def _slot(self) -> Slot:
        assert self.moment.slot
        return self.moment.slot

    @property
    def _is_practice(self) -> bool:
        return self._slot.kind == GameKind.PRACTICE

    def _game(self, record: Record) -> Game:
        return record.games_in(self._slot)[-1]
