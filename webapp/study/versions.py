"""A participant keeps the design that they consented to, though a pilot's may be edited."""

import hashlib

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.storage.models import DesignVersion, Participant, Study
from webapp.study.design import Design, design_of


def current_version(session: Session, study: Study) -> int:
    """The number of the study's design, which is stored if it is new. Lock the study first."""
    versions = select(DesignVersion).filter_by(study_id=study.id)
    latest = session.scalar(versions.order_by(DesignVersion.number.desc()).limit(1))
    # Paths change when a backup is restored. Each game records the hash of its weights instead.
    paths: dict[str, object] = {"checkpoints": {}}
    if latest and latest.design | paths == study.design | paths:
        return latest.number
    number = latest.number + 1 if latest else 1
    session.add(DesignVersion(study_id=study.id, number=number, design=study.design))
    return number


def design_for(session: Session, study: Study, participant: Participant) -> Design:
    """As their condition has it."""
    if participant.design_version is None:
        return design_of(study)
    version = session.get_one(DesignVersion, (study.id, participant.design_version))
    return Design.model_validate(version.design).under(participant.condition)


def fingerprint(design: Design, chat_model: bool) -> str:
    """Sent with the consent form. It covers the terms and their wording, and names no executor."""
    fields = {"title", "consent", "scored_games", "tutorial", "bonus", "language", "recruitment"}
    shown = design.model_dump_json(include=fields | {"texts"})
    return hashlib.sha256(f"{shown} {chat_model}".encode()).hexdigest()[:16]
