"""A comprehension check. It explains wrong answers, and after the last try gives the right ones."""

from collections import defaultdict

from sqlalchemy import select
from werkzeug.datastructures import MultiDict

from webapp.core.texts import N_
from webapp.storage.models import Answer, PageVisit
from webapp.study.record import Record
from webapp.study.steps.base import Page
from webapp.study.steps.own_page import OwnPage


class Check(OwnPage):
    name, whereabouts, actions = "check", "at a comprehension check", ("answers",)
    kind, usual_title = "check", N_("Check your understanding")

    def page(self, record: Record) -> Page:
        rows, visit = {row.id: row for row in self.designed.rows}, self.visits(record)[-1]
        earlier = select(Answer).filter_by(
            participant_id=visit.participant_id, page=visit.page, game_number=visit.game_number
        )
        latest, ruled_out = {}, defaultdict(list)
        for answer in record.session.scalars(earlier.order_by(Answer.attempt)):
            latest[answer.question] = answer.value
            if not rows[answer.question].is_right(answer.value):
                ruled_out[answer.question].append(answer.value)
        wrong = {name for name, value in latest.items() if value in ruled_out[name]}
        tries_left = self._tries_left(record)
        feedback = {
            "tries_left": tries_left,
            "wrong": wrong,
            "ruled_out": ruled_out,
            "kept": {name: value for name, value in latest.items() if name not in wrong},
        }
        template = "study/check.html" if tries_left else "study/check_answers.html"
        return Page(template, self.context(record) | feedback)

    def read(self, record: Record, form: MultiDict[str, str]) -> list[Answer]:
        return super().read(record, form) if self._tries_left(record) else []

    def judge(self, record: Record, visit: PageVisit, answers: list[Answer]) -> None:
        if answers:
            rows = {row.id: row for row in self.designed.rows}
            visit.passed = all(rows[answer.question].is_right(answer.value) for answer in answers)
            if not visit.passed and self._tries_left(record) == 1:
                record.participant.failed_comprehension = True

    def _tries_left(self, record: Record) -> int:
        """Counting the present one."""
        return self.designed.retries + 2 - len(self.visits(record))
