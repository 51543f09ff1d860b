"""`grounded` with one more kind of step: drawing a card after each executor's practice."""

from pathlib import Path

from flask import current_app

from webapp.cli import main
from webapp.core.refusal import Refusal
from webapp.storage.models import Answer
from webapp.study.steps.base import Page
from webapp.study.steps.registry import STEP_KINDS
from webapp.study.steps.visited import VisitedStep


class DrawCard(VisitedStep):
    name, whereabouts, actions = "card", "while drawing a card", ("draw",)
    title, minutes = "Draw a card", 50

    @classmethod
    def at(cls, design, moment):
        if moment.name == "after_executor" and moment.slot.kind == "practice":
            yield cls(design, moment)

    def page(self, record):
        source = Path(__file__).with_suffix(".html").read_text("utf-8")
        return Page(current_app.jinja_env.from_string(source), {})

    def read(self, record, form):
        if form.get("suit") not in ("hearts", "spades"):
            raise Refusal("Name a suit.")
        return [Answer(question="suit", value=form["suit"])]

    @classmethod
    def bot_answers(cls, form, lot):
        return form.fields | {"suit": ["spades"]}


if __name__ == "__main__":
    STEP_KINDS[DrawCard.name] = DrawCard
    main()
