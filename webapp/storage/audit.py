"""The log of exports, exclusions, erasures and changes to studies and accounts."""

from sqlalchemy.orm import Session

from webapp.storage.models import AuditEntry


def record(session: Session, actor: str, action: str, study: str | None, detail: str) -> None:
    """Call inside the transaction that makes the change. `study` is a slug."""
    session.add(AuditEntry(actor=actor, action=action, study=study, detail=detail))
