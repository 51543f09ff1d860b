"""Leaving a participant out of the results: by the design's rules, or by a researcher's choice."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.storage import audit
from webapp.storage.models import Command, Game, Participant, Study
from webapp.storage.states import ParticipantKind
from webapp.study import places
from webapp.study.design import Exclusions
from webapp.study.exclusion_categories import RULE_ACTOR
from webapp.study.text import checked_text

MAX_REASON = 500


def apply_rules(session: Session, rules: Exclusions, participant: Participant) -> None:
    if participant.exclusion or participant.kind == ParticipantKind.PREVIEW:
        return
    if reason := _broken_rule(session, rules, participant):
        exclude(session, participant, f"Rule: {reason}", RULE_ACTOR)


def exclude(session: Session, participant: Participant, reason: str, actor: str) -> None:
    if not participant.exclusion:
        _log(session, participant, "exclude", reason, actor)
        participant.exclusion = reason


def restore(session: Session, participant: Participant, reason: str, actor: str) -> None:
    if participant.exclusion:
        _log(session, participant, "restore", reason, actor)
        participant.exclusion = None
        study = session.get_one(Study, participant.study_id)
        if participant.finished_at:
            places.count_finisher(session, study, participant)
        else:  # their place may have been given away meanwhile
            places.claim_place(session, study, participant)


def _log(session: Session, participant: Participant, action: str, reason: str, actor: str) -> None:
    if not checked_text(reason, "The reason", MAX_REASON).strip():
        raise Refusal("Give a reason. It is kept in the log and belongs in your paper.")
    slug = session.get_one(Study, participant.study_id).slug
    audit.record(session, actor, action, slug, f"{participant.id}: {reason}")


def _broken_rule(session: Session, rules: Exclusions, participant: Participant) -> str | None:
    own_games = (Game.participant_id == participant.id, Game.position.is_not(None))
    commands = session.scalar(select(func.count(Command.text)).join(Game).where(*own_games)) or 0
    absent = session.scalar(select(func.sum(Game.absent_seconds)).where(*own_games)) or 0
    if rules.failed_check and participant.failed_check:
        return "failed an attention check"
    if rules.failed_comprehension and participant.failed_comprehension:
        return "failed a comprehension check"
    if commands < rules.min_commands:
        return f"gave fewer than {rules.min_commands} commands"
    if rules.max_absent_minutes and absent > 60 * rules.max_absent_minutes:
        return f"was away from games for over {rules.max_absent_minutes} minutes"
    return None
