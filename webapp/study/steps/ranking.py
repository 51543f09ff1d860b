"""Ranking the executors by obedience."""

import random
from collections.abc import Iterable

from sqlalchemy import select
from werkzeug.datastructures import MultiDict

from webapp.core.refusal import Refusal
from webapp.storage.models import Ranking
from webapp.study.design import Design
from webapp.study.html_form import Form
from webapp.study.record import Record
from webapp.study.steps.base import Moment, Page, Step
from webapp.study.steps.reminders import reminders
from webapp.web.language import _


class RankingStep(Step):
    name, whereabouts, actions = "ranking", "while ranking the executors", ("ranking", "again")
    minutes = 1.0

    @classmethod
    def at(cls, design: Design, moment: Moment) -> Iterable[Step]:
        if moment.name == "ranking":
            yield cls(design, moment)

    @property
    def title(self) -> str:
        return _("Your ranking")

    def is_done(self, record: Record) -> bool:
        own = select(Ranking.rank).filter_by(participant_id=record.participant.id)
        return record.session.scalar(own.limit(1)) is not None

    def page(self, record: Record) -> Page:
        labels, played = list(record.positions), reminders(record)
        # Listing them as met would hand the first executor every ranking that is sent unchanged.
        random.Random(record.participant.id).shuffle(labels)
        context = {
            "executors": {label: [r for r in played if r.label == label] for label in labels},
            "can_repeat": self._can_repeat,
        }
        return Page("study/ranking.html", context)

    def save(self, record: Record, action: str, form: MultiDict[str, str]) -> None:
        positions = record.positions
        if action == "again":
            if not self._can_repeat or form.get("label") not in positions:
                raise Refusal(_("Choose one of the executors on this page."))
            record.practise_again(positions[form["label"]])
            return
        labels = form.getlist("order")  # from the most obedient to the least
        if sorted(labels) != sorted(positions):
            raise Refusal(_("A ranking must list every executor exactly once."))
        record.session.add_all(
            Ranking(
                participant_id=record.participant.id,
                executor=record.order[positions[label] - 1],
                label=label,
                position=positions[label],
                rank=place,
            )
            for place, label in enumerate(labels, 1)
        )

    @classmethod
    def bot_answers(cls, form: Form, lot: random.Random) -> dict[str, list[str]]:
        labels = form.fields["order"]
        return form.fields | {"order": lot.sample(labels, len(labels))}

    @property
    def _can_repeat(self) -> bool:
        """Practice ends when scored games begin."""
        stages = self.design.stages
        return "scored" not in stages[: stages.index("ranking")]
