"""A step that needs no table of its own: it is a row of pages.csv, with its answers."""

from abc import abstractmethod

from werkzeug.datastructures import MultiDict

from webapp.storage.columns import now
from webapp.storage.models import Answer, PageVisit
from webapp.study.record import Record
from webapp.study.steps.base import Step


class VisitedStep(Step):
    @property
    def page_id(self) -> str:
        """Tells it from the other pages at its moment."""
        return self.name

    @abstractmethod
    def read(self, record: Record, form: MultiDict[str, str]) -> list[Answer]:
        """The answers in a form, without their participant, page and occasion. May refuse."""

    def is_done(self, record: Record) -> bool:
        return any(visit.sent_at and visit.passed is not False for visit in self.visits(record))

    def prepare(self, record: Record) -> None:
        earlier = self.visits(record)
        if all(visit.sent_at for visit in earlier):
            visit = PageVisit(
                participant_id=record.participant.id,
                page=self.page_id,
                game_number=self.game_number(record),
                attempt=len(earlier) + 1,
                step=self.name,
            )
            record.session.add(visit)
            record.visits.append(visit)

    def save(self, record: Record, action: str, form: MultiDict[str, str]) -> None:
        answers, visit = self.read(record, form), self.visits(record)[-1]
        for place, answer in enumerate(answers, 1):
            answer.participant_id, answer.page = visit.participant_id, visit.page
            answer.game_number, answer.attempt = visit.game_number, visit.attempt
            answer.place = place
        record.session.add_all(answers)
        visit.sent_at = now()
        self.judge(record, visit, answers)

    def judge(self, record: Record, visit: PageVisit, answers: list[Answer]) -> None:
        """Runs once the answers are stored. Setting `visit.passed` to False shows it again."""

    def visits(self, record: Record) -> list[PageVisit]:
        occasion = (self.page_id, self.game_number(record))
        return [visit for visit in record.visits if (visit.page, visit.game_number) == occasion]

    def game_number(self, record: Record) -> int | None:
        """Of the game that it follows: 0 if there is no such game, and None until it is played."""
        if self.moment.slot is None:
            return 0
        game = record.finished_game(self.moment.slot)
        return game.number if game else None
