"""A free game has a date of expiry. Those stored earlier get none, and so are kept."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("games", sa.Column("expires_at", sa.DateTime(), nullable=True))
    op.create_index("ix_games_expires_at", "games", ["expires_at"])
