"""Whose record a browser may open, who may start a study, and making them a participant.

A record opens only in the browser that holds it, and never through a link made for someone else.
A link's ids prove nothing: only the participant's own code moves a record to another browser.
"""

from dataclasses import dataclass

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.storage.database import take_turn
from webapp.storage.models import Game, Invitation, Participant, Recruitment, Study, UsedId
from webapp.storage.states import GameKind, ParticipantKind, StudyStatus
from webapp.study import places
from webapp.study.counterbalancing import cell_counts, least_filled, orders_by_cell
from webapp.study.design import design_of
from webapp.study.erasure import new_erasure_code
from webapp.study.recruiters import prolific
from webapp.study.recruiters.recruiter import PROLIFIC, Ids, id_digest
from webapp.study.versions import current_version
from webapp.web.language import _, translated

# Before a participant's owner, so that a researcher's preview is apart from their own taking part.
PREVIEW_PREFIX = "preview:"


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
    ids: Ids = Ids()  # noqa: RUF009 (it is frozen)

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
    return participant if arrival.ids.person.lower() in ("", own_id) else None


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
    design = design_of(study)
    recruiter = design.recruited_by
    advice = f" {_(recruiter.if_unable)}".rstrip() if arrival.ids.person else ""
    if study.status == StudyStatus.DRAFT:
        raise NotAdmitted(_("This study has not opened yet.") + advice)
    if study.status == StudyStatus.CLOSED:
        raise NotAdmitted(_("This study has closed. Thank you for your interest.") + advice)
    if design.needs_recruiter_id and not (arrival.ids.person or arrival.bot):
        raise NotAdmitted(
            _(
                "Please open this study from {recruiter}, so that you can be paid or credited.",
                recruiter=translated(recruiter.name),
            )
        )
    if design.recruitment == "invitation" and not _invitation(session, study, arrival):
        raise NotAdmitted(_("This study is by invitation. Open the whole link that you were sent."))
    if not arrival.bot and not places.has_room(session, study):
        raise NotAdmitted(
            _("This study is full for now. A place may come free, so try this link again later.")
            + advice
        )


def enrol(session: Session, study: Study, arrival: Arrival) -> Participant:
    """Record consent, and assign a condition and order. A retry finds the same participant."""
    take_turn(session, study)  # sign-ups take turns, for balance and places
    if participant := recognise(session, study, arrival):
        return participant
    check_admission(session, study, arrival)
    if find_participant(session, study, arrival):
        raise NotAdmitted(_("Someone else has begun this study in this browser."))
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
    if arrival.ids.person:
        digest = id_digest(study.slug, arrival.ids.person)
        session.add(UsedId(study_id=study.id, digest=digest))
        session.add(
            Recruitment(
                participant_id=participant.id,
                prolific_pid=arrival.ids.person,
                prolific_study_id=arrival.ids.study,
                prolific_session_id=arrival.ids.session,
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
        raise AlreadyBegun(_("This invitation has been used, and it admits only one person."))
    if not arrival.ids.person:
        return
    recruiter = design_of(study).recruited_by
    names = {"id": _(recruiter.id_name), "recruiter": translated(recruiter.name)}
    if not recruiter.is_id(arrival.ids.person):
        raise NotAdmitted(
            _(
                "This link is incomplete: it has no {id} where one should be. "
                "Please open the study from {recruiter}.",
                **names,
            )
        )
    if recruiter is PROLIFIC and prolific.is_preview(arrival.ids.session):
        raise ProlificPreview(
            _("This is Prolific's preview. The link works, and nothing is stored.")
        )
    if _has_begun(session, study, arrival.ids.person):
        raise AlreadyBegun(
            _("This {id} has already begun the study, which is taken only once.", **names)
        )


def _has_begun(session: Session, study: Study, person: str) -> bool:
    """Closing a study deletes its digests, so one that has reopened knows ids by their records."""
    if session.get(UsedId, (study.id, id_digest(study.slug, person))):
        return True
    records = (
        select(Participant.id)
        .join(Recruitment)
        .where(
            Participant.study_id == study.id,
            Participant.kind.in_((ParticipantKind.HUMAN, ParticipantKind.PILOT)),
            func.lower(Recruitment.prolific_pid) == person.lower(),
        )
    )
    return session.scalar(records.limit(1)) is not None


def _kind(study: Study, arrival: Arrival) -> ParticipantKind:
    if arrival.preview:
        return ParticipantKind.PREVIEW
    if arrival.bot:
        return ParticipantKind.BOT
    return ParticipantKind.PILOT if study.status == StudyStatus.PILOT else ParticipantKind.HUMAN


def _invitation(session: Session, study: Study, arrival: Arrival) -> Invitation | None:
    invitation = session.get(Invitation, arrival.invitation) if arrival.invitation else None
    return invitation if invitation and invitation.study_id == study.id else None
