"""Conditions, a researcher's own pages and pictures, and questions asked more than once."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("participants", sa.Column("condition", sa.Text()))
    op.add_column("participants", _flag("failed_comprehension"))
    # Every earlier answer was to the exit questionnaire.
    for column in (
        sa.Column("page", sa.Text(), nullable=False, server_default="questions"),
        sa.Column("game_number", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("attempt", sa.Integer(), nullable=False, server_default="1"),
        sa.Column("place", sa.Integer()),
        _flag("declined"),
    ):
        op.add_column("answers", column)
    with op.batch_alter_table("answers") as answers:
        answers.drop_constraint("pk_answers", type_="primary")
        answers.create_primary_key(
            "pk_answers", ["participant_id", "question", "game_number", "attempt"]
        )
    op.create_table(
        "page_visits",
        sa.Column("participant_id", sa.Text(), nullable=False),
        sa.Column("page", sa.Text(), nullable=False),
        sa.Column("game_number", sa.Integer(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("passed", sa.Boolean()),
        sa.Column("shown_at", sa.DateTime(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["participants.id"],
            name="fk_page_visits_participant_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "participant_id", "page", "game_number", "attempt", name="pk_page_visits"
        ),
    )
    op.create_table(
        "pictures",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name="fk_pictures_study_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study_id", "name", name="pk_pictures"),
    )


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
