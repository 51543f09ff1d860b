"""One participant's way through a study. The step that is due follows from their record."""

import math

from sqlalchemy.orm import Session
from werkzeug.datastructures import MultiDict

from webapp.core.settings import Settings
from webapp.storage.columns import now
from webapp.storage.models import Participant, Study
from webapp.study.record import Record, slot_of
from webapp.study.steps.base import Moment, Page, Step
from webapp.study.steps.finished import Finished
from webapp.study.steps.outage import Outage
from webapp.study.timeline import expected_minutes, steps_of


def advance(
    session: Session, settings: Settings, study: Study, participant: Participant
) -> "Journey":
    """Move to the step that is due. Call it in a write, with the participant's row locked."""
    record = Record(session, settings, study, participant)
    offered = {slot_of(game) for game in record.games}
    steps = [Outage(record.design, Moment("game")), *steps_of(record.design, offered)]
    left = [] if participant.finished_at else [step for step in steps if not step.is_done(record)]
    journey = Journey(record, [*left, Finished(record.design, Moment("end"))])
    participant.last_seen_at = now()
    if participant.step != journey.step.name:
        participant.step = journey.step.name
        participant.turn += 1
    journey.step.prepare(record)
    return journey


class Journey:
    """The steps that a participant has left, from the one that is due."""

    def __init__(self, record: Record, left: list[Step]) -> None:
        self._record, self._left = record, left

    @property
    def step(self) -> Step:
        return self._left[0]

    @property
    def client_id(self) -> str:
        """Carried by the current step's form. A form with any other is a retry or an old tab's."""
        return f"{self._record.participant.id}.{self._record.participant.turn}"

    def page(self) -> Page:
        design, participant = self._record.design, self._record.participant
        minutes_left = sum(step.minutes for step in self._left)
        shared = {
            "design": design,
            "client_id": self.client_id,
            "participant_id": participant.id,
            "stage": self.step.title,
            "upcoming": self._left[1].title if len(self._left) > 1 else None,
            "is_last": len(self._left) == 2,
            "minutes_left": 0 if participant.finished_at else max(1, math.ceil(minutes_left)),
            "progress": max(0, 1 - minutes_left / expected_minutes(design)),
        }
        own = self.step.page(self._record)
        return Page(own.template, shared | own.context)

    def submit(self, action: str, form: MultiDict[str, str]) -> None:
        """Save the current step's form and move on. Any other form is ignored."""
        if action in self.step.actions and form.get("client_id") == self.client_id:
            record = self._record
            self.step.save(record, action, form)
            record.participant.turn += 1
            advance(record.session, record.settings, record.study, record.participant)
