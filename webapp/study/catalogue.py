"""Finding, creating and editing studies, and moving them between draft, pilot, open and closed."""

from flask import abort
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.games.registry import DEFAULT_GAME
from webapp.storage import audit
from webapp.storage.columns import now
from webapp.storage.database import Database, take_turn
from webapp.storage.models import Participant, Study, UsedId
from webapp.storage.states import ParticipantKind, StudyStatus
from webapp.study import pictures
from webapp.study.checkpoints import check_copies, copy_checkpoints
from webapp.study.design import Design, design_of, stamp
from webapp.study.fields import NAME

DEMO = "demo"

MOVES = {
    StudyStatus.DRAFT: (StudyStatus.PILOT, StudyStatus.OPEN),
    StudyStatus.PILOT: (StudyStatus.DRAFT, StudyStatus.OPEN),
    StudyStatus.OPEN: (StudyStatus.CLOSED,),
    StudyStatus.CLOSED: (StudyStatus.OPEN,),
}


class StaleDesign(Refusal):
    """The page that asked showed an earlier design than the saved one."""


def find_study(session: Session, slug: str) -> Study | None:
    if not NAME.fullmatch(slug.lower()):
        return None
    return session.scalar(select(Study).where(Study.slug == slug.lower()))


def study_or_404(session: Session, slug: str) -> Study:
    return find_study(session, slug) or abort(404, "There is no study at this address.")


def require_study(session: Session, slug: str) -> Study:
    if study := find_study(session, slug):
        return study
    known = ", ".join(session.scalars(select(Study.slug).order_by(Study.slug))) or "none"
    raise Refusal(f"there is no study {slug!r} (studies here: {known})")


def create_study(session: Session, slug: str, design: Design, actor: str) -> Study:
    slug = slug.strip().lower()
    if not NAME.fullmatch(slug):
        raise Refusal("slug: must be 1 to 40 letters, digits, hyphens or underscores")
    if find_study(session, slug):
        raise Refusal(f"slug: there is already a study called {slug!r}")
    study = Study(slug=slug, design=design.model_dump(mode="json"))
    session.add(study)
    session.flush()
    audit.record(session, actor, "create", slug, design.title)
    return study


def redesign(
    session: Session, study: Study, design: Design, actor: str, seen: str | None = None
) -> None:
    """`seen` is the stamp of the design that the researcher started from."""
    take_turn(session, study)
    if study.opened_at:
        raise Refusal(f"{study.slug} has been opened, so its design is frozen. Change a copy.")
    if design != design_of(study):  # a form sent twice is no conflict
        _check_seen(study, seen)
    own = Participant.study_id == study.id
    session.execute(delete(Participant).where(own, Participant.kind == ParticipantKind.PREVIEW))
    tried = session.scalar(select(Participant.id).where(own).limit(1))
    if tried and set(design.executors) != set(design_of(study).executors):
        raise Refusal("executors: pilots or bots have played the present ones. Change a copy.")
    study.design = design.model_dump(mode="json")
    audit.record(session, actor, "edit", study.slug, design.title)


def change_status(
    database: Database,
    settings: Settings,
    slug: str,
    status: StudyStatus,
    actor: str,
    seen: str | None = None,
) -> None:
    """`seen` is the stamp of the design that the researcher was shown.

    Executors take seconds to load, so that is done before the write, for which live games wait.
    """
    with database.read() as session:
        before = require_study(session, slug)
        if not _must_move(session, before, status, seen):
            return
    hashes = None
    if before.status == StudyStatus.CLOSED:
        check_copies(settings, before)
    elif status == StudyStatus.OPEN:
        hashes = copy_checkpoints(settings, design_of(before))
    with database.write() as session:
        take_turn(session, study := require_study(session, slug))
        if _must_move(session, study, status, stamp(before)):
            if hashes is not None and not study.opened_at:
                study.checkpoints, study.opened_at = hashes, now()
            _set_status(session, study, status, actor)


def _must_move(session: Session, study: Study, status: StudyStatus, seen: str | None) -> bool:
    """Refuses a move that is not allowed."""
    _check_seen(study, seen)
    if status == study.status:
        return False
    if status not in MOVES[study.status]:
        raise Refusal(f"A study that is {study.status} cannot become {status}.")
    if status != StudyStatus.DRAFT and (missing := pictures.missing(session, study)):
        raise Refusal(f"Upload the pictures that the pages show first: {', '.join(missing)}.")
    return True


def close_if_full(session: Session, study: Study, newcomer: Participant) -> None:
    """Call when `newcomer` may have joined the finishers who count.

    Only the one who makes up the target closes the study, so one reopened past it stays open.
    """
    design = design_of(study)
    counts = newcomer.kind == ParticipantKind.HUMAN and not newcomer.exclusion
    if not (design.close_at_target and counts and newcomer.finished_at):
        return
    take_turn(session, study)  # finishers take turns, so none skips the target
    finishers = select(func.count(Participant.finished_at)).filter_by(
        study_id=study.id, kind=ParticipantKind.HUMAN, exclusion=None
    )
    if study.status == StudyStatus.OPEN and session.scalar(finishers) == design.target_size:
        _set_status(session, study, StudyStatus.CLOSED, "target size")


def _check_seen(study: Study, seen: str | None) -> None:
    if seen not in (None, stamp(study)):
        raise StaleDesign("Another design has been saved since this page was loaded.")


def _set_status(session: Session, study: Study, status: StudyStatus, actor: str) -> None:
    study.closed_at = now() if status == StudyStatus.CLOSED else None
    if status == StudyStatus.CLOSED:  # nobody can start now, so erased people need not be known
        session.execute(delete(UsedId).filter_by(study_id=study.id))
    audit.record(session, actor, "status", study.slug, f"{study.status} to {status}")
    study.status = status


def delete_study(session: Session, study: Study, actor: str) -> None:
    """With its pilots and bots. A study that has been opened may hold results, and stays."""
    session.refresh(study, with_for_update=True)
    if study.status != StudyStatus.DRAFT:
        raise Refusal("Only a draft can be deleted.")
    audit.record(session, actor, "delete", study.slug, design_of(study).title)
    session.delete(study)


def create_demo(database: Database, settings: Settings) -> None:
    """The paper's comparison against a new study's opponents, open at once and for good."""
    design = Design(
        title="Which executor listens best?",
        autopilot="allowed",
        close_at_target=False,
        **DEFAULT_GAME.blank_study,
    )
    hashes = copy_checkpoints(settings, design)
    with database.write() as session:
        study = create_study(session, DEMO, design, "first start")
        study.checkpoints, study.opened_at = hashes, now()
        _set_status(session, study, StudyStatus.OPEN, "first start")
