"""The last page, which is due once no other step is."""

from collections.abc import Iterable
from datetime import timedelta

from webapp.storage.columns import now
from webapp.storage.models import Participant
from webapp.study.completion import earned
from webapp.study.design import Design
from webapp.study.exclusions import apply_rules
from webapp.study.places import count_finisher
from webapp.study.record import Record
from webapp.study.recruiters.payments import bonuses
from webapp.study.steps.base import Moment, Page, Step
from webapp.study.steps.registry import FINISHED
from webapp.study.steps.reminders import reminders
from webapp.web.language import _

# After this, whoever opens a finisher's last page may be the next person at the computer.
SHOW_ERASURE_CODE_FOR = timedelta(hours=1)


class Finished(Step):
    name, minutes = FINISHED, 0.0

    @classmethod
    def at(cls, design: Design, moment: Moment) -> Iterable[Step]:
        return ()

    @property
    def title(self) -> str:
        return _("The end")

    def is_done(self, record: Record) -> bool:
        return False

    def prepare(self, record: Record) -> None:
        if not record.participant.finished_at:
            record.participant.finished_at = now()
            apply_rules(record.session, self.design.exclusions, record.participant)
            count_finisher(record.session, record.study, record.participant)

    def page(self, record: Record) -> Page:
        person = record.participant
        just_now = person.finished_at and now() - person.finished_at < SHOW_ERASURE_CODE_FOR
        paid = bonuses(record.session, record.study, Participant.id == person.id)
        context = earned(record.session, record.study, person).shown(record.study) | {
            "bonus": paid and paid[0].rule.in_words(paid[0].amount, self.design.language),
            "erasure_code": person.erasure_code if just_now else None,
            "games": reminders(record),
        }
        return Page("study/finished.html", context)
