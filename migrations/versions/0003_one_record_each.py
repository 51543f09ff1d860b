"""Design versions, answers that keep their wording, places, and one record for a Prolific id."""

import hashlib
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

studies = sa.table(
    "studies",
    sa.column("id"),
    sa.column("slug"),
    sa.column("status"),
    sa.column("design", sa.JSON()),
    sa.column("created_at", sa.DateTime()),
)
participants = sa.table(
    "participants",
    *map(sa.column, ("id", "study_id", "kind", "design_version", "id_problem")),
    sa.column("created_at", sa.DateTime()),
)
answers = sa.table(
    "answers",
    *map(sa.column, ("participant_id", "question", "wording", "choices")),
    sa.column("created_at", sa.DateTime()),
)
recruitments = sa.table("recruitments", sa.column("participant_id"), sa.column("prolific_pid"))
log = sa.table(
    "audit_entries", sa.column("action"), sa.column("study"), sa.column("created_at", sa.DateTime())
)


def upgrade() -> None:
    op.add_column("participants", sa.Column("design_version", sa.Integer()))
    op.add_column("participants", sa.Column("invitation_proof", sa.Text()))
    op.add_column("participants", sa.Column("id_problem", sa.String(24)))
    op.add_column(
        "participants", sa.Column("lapsed", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("answers", sa.Column("wording", sa.Text()))
    op.add_column("answers", sa.Column("choices", sa.Text()))
    versions = _create_for_studies(
        "design_versions",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("design", sa.JSON(), nullable=False),
    )
    used_ids = _create_for_studies("used_ids", sa.Column("digest", sa.Text(), nullable=False))
    for study in op.get_bind().execute(sa.select(studies)).all():
        _record_design(study, versions)
        _record_ids(study, used_ids)


def _create_for_studies(name: str, key: sa.Column[Any], *others: sa.Column[Any]) -> sa.Table:
    return op.create_table(
        name,
        sa.Column("study_id", sa.Integer(), nullable=False),
        key,
        *others,
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name=f"fk_{name}_study_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study_id", key.name, name=f"pk_{name}"),
    )


def _record_design(study: "sa.Row[*tuple[Any, ...]]", versions: sa.Table) -> None:
    """Earlier designs were not kept, so what came before the last edit stays unknown."""
    run = op.get_bind().execute
    edits = sa.select(sa.func.max(log.c.created_at))
    edited = run(edits.where(log.c.study == study.slug, log.c.action == "edit")).scalar()
    since = edited or study.created_at
    own = participants.c.study_id == study.id
    known = participants.update().where(own, participants.c.created_at >= since)
    if run(known.values(design_version=1)).rowcount:
        run(versions.insert().values(study_id=study.id, number=1, design=study.design))
    for question in study.design.get("questions", ()):
        choices = question["options"]
        if question["kind"] == "scale":
            choices = [f"1: {question['low']}", f"5: {question['high']}"]
        given = answers.update().where(
            answers.c.participant_id.in_(sa.select(participants.c.id).where(own)),
            answers.c.question == question["id"],
            answers.c.created_at >= since,
        )
        run(given.values(wording=question["text"], choices="\n".join(choices)))


def _record_ids(study: "sa.Row[*tuple[Any, ...]]", used_ids: sa.Table) -> None:
    """Mark each record after an id's first, and each whose id Prolific never filled in."""
    run = op.get_bind().execute
    recruited = run(
        sa.select(participants.c.id, recruitments.c.prolific_pid)
        .join(recruitments, recruitments.c.participant_id == participants.c.id)
        .where(participants.c.study_id == study.id, participants.c.kind.in_(["human", "pilot"]))
        .order_by(participants.c.created_at, participants.c.id)
    ).all()
    seen = set()
    for person, prolific_id in recruited:
        digest = hashlib.sha256(f"{study.slug} {prolific_id.lower()}".encode()).hexdigest()
        mark = participants.update().where(participants.c.id == person)
        if re.search(r"[{}%]|prolific_pid", prolific_id.lower()):
            run(mark.values(id_problem="placeholder"))
        elif digest in seen:
            run(mark.values(id_problem="repeated"))
        else:
            seen.add(digest)
            if study.status != "closed":
                run(used_ids.insert().values(study_id=study.id, digest=digest))
