"""The page that follows every third game which a participant's executors failed."""

import logging
import random
from collections.abc import Iterable

from werkzeug.datastructures import MultiDict

from webapp.core.refusal import Refusal
from webapp.storage import audit
from webapp.storage.columns import now
from webapp.storage.models import Answer
from webapp.study.design import Design
from webapp.study.exclusion_categories import RULE_ACTOR
from webapp.study.exclusions import exclude
from webapp.study.html_form import Form
from webapp.study.record import Record
from webapp.study.steps.base import Moment, Page, Step
from webapp.study.steps.visited import VisitedStep
from webapp.web.language import _

log = logging.getLogger(__name__)

FAILED_GAMES = 3
LEFT = "Technical problem: left after an executor kept failing"


class Outage(VisitedStep):
    """No design plans it: it comes before whichever step is due."""

    name, whereabouts = "outage", "when told that an executor kept failing"
    minutes, actions = 0.0, ("retry", "stop")

    @classmethod
    def at(cls, design: Design, moment: Moment) -> Iterable[Step]:
        return ()

    @property
    def title(self) -> str:
        return _("A fault on our side")

    def game_number(self, record: Record) -> int | None:
        return record.games[-1].number

    def is_done(self, record: Record) -> bool:
        failed = [game for game in record.games if game.executor_failed]
        just_now = failed and failed[-1] is record.games[-1] and len(failed) % FAILED_GAMES == 0
        return not just_now or super().is_done(record)

    def prepare(self, record: Record) -> None:
        if not self.visits(record):
            detail = f"{record.games[-1].executor} keeps failing, and a participant has been told"
            log.error("Study %s: %s", record.study.slug, detail)
            audit.record(record.session, "server", "outage", record.study.slug, detail)
        super().prepare(record)

    def page(self, record: Record) -> Page:
        return Page("study/outage.html", {})

    def read(self, record: Record, form: MultiDict[str, str]) -> list[Answer]:
        return []

    def save(self, record: Record, action: str, form: MultiDict[str, str]) -> None:
        super().save(record, action, form)
        if action == "stop":  # they earn their code, and their place goes to someone else
            exclude(record.session, record.participant, LEFT, RULE_ACTOR)
            record.participant.finished_at = now()

    @classmethod
    def bot_answers(cls, form: Form, lot: random.Random) -> dict[str, list[str]]:
        raise Refusal(f"an executor failed {FAILED_GAMES} games. The study's Watch page says why")
