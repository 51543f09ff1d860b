"""A page of questions. Those with a right answer are attention checks."""

from webapp.core.texts import N_
from webapp.storage.models import Answer, PageVisit
from webapp.study.page_design import LAST_PAGE
from webapp.study.record import Record
from webapp.study.steps.base import Page
from webapp.study.steps.own_page import OwnPage
from webapp.web.language import _


class Questionnaire(OwnPage):
    name, whereabouts, actions = "questions", "at a questionnaire", ("answers",)
    kind, usual_title = "questionnaire", N_("A few questions")

    def page(self, record: Record) -> Page:
        last = {"heading": _("Nearly done")} if self.page_id == LAST_PAGE else {}
        return Page("study/questions.html", self.context(record) | last)

    def judge(self, record: Record, visit: PageVisit, answers: list[Answer]) -> None:
        if self.design.failed_checks((answer.question, answer.value) for answer in answers):
            record.participant.failed_check = True
