"""A page to read."""

from webapp.core.texts import N_
from webapp.study.record import Record
from webapp.study.steps.base import Page
from webapp.study.steps.own_page import OwnPage


class Instructions(OwnPage):
    name, whereabouts, actions = "instructions", "while reading instructions", ("read",)
    kind, usual_title = "instructions", N_("Instructions")

    def page(self, record: Record) -> Page:
        return Page("study/instructions.html", self.context(record))
