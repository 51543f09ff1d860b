"""Which completion code a person has earned. Exclusion from the results has no say in it."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.storage.models import Answer, Participant, Recruitment, Study
from webapp.storage.states import ParticipantKind
from webapp.study.design import design_of
from webapp.study.recruiters import prolific
from webapp.study.recruiters.recruiter import PROLIFIC
from webapp.study.timeline import expected_minutes
from webapp.study.versions import design_for

Ending = Literal["completed", "failed_check", "no_consent"]

PREVIEW_ID = "PREVIEW"  # in the way back that a researcher is shown


@dataclass(frozen=True)
class Completion:
    ending: Ending | None  # None earns no code
    person: str = ""  # their id at the recruiter, if one sent them

    def shown(self, study: Study) -> dict[str, object]:
        """The study's present codes apply, so that a wrong one can be mended during a pilot."""
        design = design_of(study)
        codes, recruiter = design.completion_codes, design.recruited_by
        code = {
            "completed": codes.completed,
            "failed_check": codes.failed_check or codes.completed,
            "no_consent": codes.no_consent,
            None: "",
        }[self.ending]
        finished = self.ending in ("completed", "failed_check")
        return {
            "completion_code": code,
            "completion_url": self.person and recruiter.way_back(self.person, code, finished),
            "recruiter": recruiter,
            "recruited": bool(self.person),
        }


def earned(session: Session, study: Study, participant: Participant) -> Completion:
    """For someone who has not finished, what they get by withdrawing."""
    design, present = design_for(session, study, participant), design_of(study)
    recruitment = session.get(Recruitment, participant.id)
    person = recruitment.prolific_pid if recruitment else ""
    if present.needs_recruiter_id and participant.kind == ParticipantKind.PREVIEW:
        person = PREVIEW_ID
    if participant.kind == ParticipantKind.BOT or (present.needs_recruiter_id and not person):
        return Completion(None)
    if not participant.finished_at:
        return Completion("no_consent", person)
    failed = participant.failed_check
    if failed and person and present.recruited_by is PROLIFIC:
        answers = session.scalars(select(Answer).filter_by(participant_id=participant.id))
        wrong = design.failed_checks((answer.question, answer.value) for answer in answers)
        taken = (participant.finished_at - participant.created_at).total_seconds() / 60
        failed = prolific.may_reject(wrong, max(taken, expected_minutes(design)))
    return Completion("failed_check" if failed else "completed", person)
