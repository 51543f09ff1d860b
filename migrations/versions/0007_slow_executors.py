"""Slow executors: each game's reaction time, and the calls and replies of its executor."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _of_a_command(table: str) -> tuple[sa.schema.SchemaItem, ...]:
    return (
        sa.Column("game_id", sa.Text(), nullable=False),
        sa.Column("command_number", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["game_id"], ["games.id"], name=f"fk_{table}_game_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("game_id", "command_number", name=f"pk_{table}"),
    )


def upgrade() -> None:
    op.add_column(
        "games", sa.Column("reaction_seconds", sa.Double(), nullable=False, server_default="0")
    )
    op.add_column("games", sa.Column("overruns", sa.Integer(), nullable=False, server_default="0"))
    for flag in ("replies", "any_words", "executor_failed"):
        op.add_column(
            "games", sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.create_table(
        "calls",
        *_of_a_command("calls"),
        sa.Column("prompt", sa.Text(), nullable=True),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("command", sa.Text(), nullable=True),
        sa.Column("say", sa.Text(), nullable=True),
        sa.Column("unreadable", sa.Boolean(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("prompt_tokens", sa.Integer(), nullable=True),
        sa.Column("answer_tokens", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "replies",
        *_of_a_command("replies"),
        sa.Column("tick", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
    )
    op.create_table(
        "call_counts",
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("scope", name="pk_call_counts"),
    )
