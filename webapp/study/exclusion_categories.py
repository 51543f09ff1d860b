"""What may be published about an exclusion: its category, never the researcher's own note."""

from sqlalchemy import ColumnElement, case, select

from webapp.core.refusal import Refusal
from webapp.storage.models import AuditEntry, Participant

RULE_ACTOR = "exclusion rule"  # in the log, where one of the design's rules excluded someone
OTHER = "Researcher's decision"
CATEGORIES = (
    OTHER,
    "Technical problem",
    "Did not follow the instructions",
    "Rushed through the study",
    "Took part more than once",
    "Not eligible",
    "Asked to be left out",
)


def with_category(category: str, note: str) -> str:
    """As a researcher's exclusion is stored. An empty note stays empty, and so is refused."""
    if category not in CATEGORIES:
        raise Refusal("Choose one of the listed categories.")
    return f"{category}: {note}" if note.strip() else ""


def exclusion_category() -> ColumnElement[str | None]:
    """Of each participant. The log tells a rule's own words from a note that only looks alike."""
    by_rules = select(AuditEntry.detail).where(AuditEntry.actor == RULE_ACTOR)
    reason = Participant.exclusion
    return case(
        (reason.is_(None), None),
        ((Participant.id + ": " + reason).in_(by_rules), reason),
        *((reason.startswith(f"{category}: "), category) for category in CATEGORIES),
        else_=OTHER,
    )
