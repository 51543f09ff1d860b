"""Whose record a browser may open, who may start a study, and making them a participant.

A record opens only in the browser that holds it, and never through a link made for someone else.
A link's ids prove nothing: only the participant's own code moves a record to another browser.
"""

from dataclasses import dataclass

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.storage.models import Game, Invitation, Participant, Recruitment, Study, UsedId
from webapp.storage.states import GameKind, ParticipantKind, StudyStatus
from webapp.study import places, prolific
from webapp.study.counterbalancing import cell_counts, least_filled, orders_by_cell
from webapp.study.design import design_of
from webapp.study.erasure import new_erasure_code
from webapp.study.versions import current_version

# Before a participant's owner, so that a researcher's preview is apart from their own taking part.
PREVIEW_PREFIX = "preview:"

RETURN_SUBMISSION = "Please return your submission on Prolific, which does not count against you."


class NotAdmitted(Refusal):
    """The study is not open or is full, or the link is not a way in."""


class AlreadyBegun(NotAdmitted):
    """The link has been used, and its participant can go on with their code."""


class ProlificPreview(NotAdmitted):
    """The link came from the Preview button on Prolific."""


@dataclass(frozen=True)
class Arrival:
    """A browser at a study's link, with what the link carried."""

    owner: str
    preview: bool = False
    condition: str = ""  # the one to preview
    bot: bool = False
    invitation: str = ""
    invitation_proof: str = ""  # the invitation, signed by this browser
    prolific_pid: str = ""
    prolific_study_id: str = ""
    prolific_session_id: str = ""

    @property
    def participant_owner(self) -> str:
        return PREVIEW_PREFIX + self.owner if self.preview else self.owner


def find_participant(session: Session, study: Study, arrival: Arrival) -> Participant | None:
    """The record that this browser holds, whoever the link was made for.

    Locks the row, so that one person's requests take turns. Call it in a write.
    """
    return session.scalar(
        select(Participant)
        .where(Participant.study_id == study.id, Participant.owner == arrival.participant_owner)
        .with_for_update()
    )


def recognise(session: Session, study: Study, arrival: Arrival) -> Participant | None:
    """The record that this browser holds, unless the link was made for someone else."""
    participant = find_participant(session, study, arrival)
    if participant is None:
        return None
    if arrival.invitation and arrival.invitation_proof != participant.invitation_proof:
        return None
    recruitment = session.get(Recruitment, participant.id)
    own_id = recruitment.prolific_pid.lower() if recruitment else ""
    return participant if arrival.prolific_pid.lower() in ("", own_id) else None


def drop_preview_of_other_condition(session: Session, study: Study, arrival: Arrival) -> None:
    """A researcher who asks to preview another condition starts again."""
    preview = find_participant(session, study, arrival) if arrival.condition else None
    if preview and preview.condition != arrival.condition:
        session.execute(delete(Participant).filter_by(id=preview.id, kind=ParticipantKind.PREVIEW))


def check_admission(session: Session, study: Study, arrival: Arrival) -> None:
    if arrival.preview:
        if arrival.condition and arrival.condition not in design_of(study).groups:
            raise NotAdmitted(f"This study has no condition {arrival.condition[:40]!r}.")
        return
    _check_link(session, study, arrival)
    if study.status == StudyStatus.PILOT:
        return
    advice = f" {RETURN_SUBMISSION}" if arrival.prolific_pid else ""
    if study.status == StudyStatus.DRAFT:
        raise NotAdmitted(f"This study has not opened yet.{advice}")
    if study.status == StudyStatus.CLOSED:
        raise NotAdmitted(f"This study has closed. Thank you for your interest.{advice}")
    recruitment = design_of(study).recruitment
    if recruitment == "prolific" and not (arrival.prolific_pid or arrival.bot):
        raise NotAdmitted("Please open this study from Prolific, so that you can be paid.")
    if recruitment == "invitation" and not _invitation(session, study, arrival):
        raise NotAdmitted("This study is by invitation. Open the whole link that you were sent.")
    if not arrival.bot and not places.has_room(session, study):
        raise NotAdmitted(
            "This study is full for now. A place may come free, so try this link again later."
            + advice
        )


def enrol(session: Session, study: Study, arrival: Arrival) -> Participant:
    """Record consent, and assign a condition and order. A retry finds the same participant."""
    session.refresh(study, with_for_update=True)  # sign-ups take turns, for balance and places
    if participant := recognise(session, study, arrival):
        return participant
    check_admission(session, study, arrival)
    if find_participant(session, study, arrival):
        raise NotAdmitted("Someone else has begun this study in this browser.")
    kind = _kind(study, arrival)
    orders = orders_by_cell(design_of(study))
    cells = [cell for cell in orders if arrival.condition in ("", cell.condition)]
    cell = least_filled(cell_counts(session, study, kind), cells)
    participant = Participant(
        study_id=study.id,
        owner=arrival.participant_owner,
        kind=kind,
        condition=cell.condition,
        order_row=cell.row,
        executors=" ".join(orders[cell]),
        step=GameKind.TUTORIAL,  # until their journey finds the first step
        erasure_code=new_erasure_code(),
        design_version=current_version(session, study),
        invitation_proof=arrival.invitation_proof or None,
    )
    session.add(participant)
    session.flush()
    if invitation := _invitation(session, study, arrival):
        invitation.used = True
    if arrival.prolific_pid:
        digest = prolific.id_digest(study.slug, arrival.prolific_pid)
        session.add(UsedId(study_id=study.id, digest=digest))
        session.add(
            Recruitment(
                participant_id=participant.id,
                prolific_pid=arrival.prolific_pid,
                prolific_study_id=arrival.prolific_study_id,
                prolific_session_id=arrival.prolific_session_id,
            )
        )
    return participant


def move_to_browser(
    session: Session, study: Study, participant: Participant, arrival: Arrival
) -> None:
    """For someone who has given their code. The browser that held the record loses it."""
    participant.owner = arrival.owner
    invitation = _invitation(session, study, arrival)
    if invitation and invitation.used:
        participant.invitation_proof = arrival.invitation_proof
    games = update(Game).where(Game.participant_id == participant.id)
    session.execute(games.values(owner=arrival.owner))


def _check_link(session: Session, study: Study, arrival: Arrival) -> None:
    invitation = _invitation(session, study, arrival)
    if invitation and invitation.used:
        raise AlreadyBegun("This invitation has been used, and it admits only one person.")
    if not arrival.prolific_pid:
        return
    if not prolific.is_id(arrival.prolific_pid):
        raise NotAdmitted(
            "This link is incomplete: it has no Prolific id where one should be. "
            "Please open the study from its page on Prolific."
        )
    if prolific.is_preview(arrival.prolific_session_id):
        raise ProlificPreview("This is Prolific's preview. The link works, and nothing is stored.")
    if session.get(UsedId, (study.id, prolific.id_digest(study.slug, arrival.prolific_pid))):
        raise AlreadyBegun(
            "This Prolific id has already begun the study, which is taken only once."
        )


def _kind(study: Study, arrival: Arrival) -> ParticipantKind:
    if arrival.preview:
        return ParticipantKind.PREVIEW
    if arrival.bot:
        return ParticipantKind.BOT
    return ParticipantKind.PILOT if study.status == StudyStatus.PILOT else ParticipantKind.HUMAN


def _invitation(session: Session, study: Study, arrival: Arrival) -> Invitation | None:
    invitation = session.get(Invitation, arrival.invitation) if arrival.invitation else None
    return invitation if invitation and invitation.study_id == study.id else None
