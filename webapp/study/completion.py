"""Which completion code a person has earned. Exclusion from the results has no say in it."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.storage.models import Answer, Participant, Recruitment, Study
from webapp.storage.states import ParticipantKind
from webapp.study import prolific
from webapp.study.design import design_of
from webapp.study.timeline import expected_minutes
from webapp.study.versions import design_for

Ending = Literal["completed", "failed_check", "no_consent"]


@dataclass(frozen=True)
class Completion:
    ending: Ending | None  # None earns no code
    from_prolific: bool

    def shown(self, study: Study) -> dict[str, object]:
        """The study's present codes apply, so that a wrong one can be mended during a pilot."""
        codes = design_of(study).completion_codes
        code = {
            "completed": codes.completed,
            "failed_check": codes.failed_check or codes.completed,
            "no_consent": codes.no_consent,
            None: "",
        }[self.ending]
        return {
            "completion_code": code,
            "completion_url": prolific.return_url(code) if code and self.from_prolific else None,
            "from_prolific": self.from_prolific,
        }


def earned(session: Session, study: Study, participant: Participant) -> Completion:
    """For someone who has not finished, what they get by withdrawing."""
    design = design_for(session, study, participant)
    paid_by_prolific = design_of(study).recruitment == "prolific"
    from_prolific = session.get(Recruitment, participant.id) is not None or (
        paid_by_prolific and participant.kind == ParticipantKind.PREVIEW
    )
    if participant.kind == ParticipantKind.BOT or (paid_by_prolific and not from_prolific):
        return Completion(None, from_prolific=False)
    if not participant.finished_at:
        return Completion("no_consent", from_prolific)
    failed = participant.failed_check
    if failed and from_prolific:
        answers = session.scalars(select(Answer).filter_by(participant_id=participant.id))
        wrong = design.failed_checks((answer.question, answer.value) for answer in answers)
        taken = (participant.finished_at - participant.created_at).total_seconds() / 60
        failed = prolific.may_reject(wrong, max(taken, expected_minutes(design)))
    return Completion("failed_check" if failed else "completed", from_prolific)
