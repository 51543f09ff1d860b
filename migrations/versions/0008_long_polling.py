"""Whether a game was played over long polling."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "games", sa.Column("long_polling", sa.Boolean(), nullable=False, server_default=sa.false())
    )
