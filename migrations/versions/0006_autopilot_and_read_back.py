"""A game says how much autopilot it allows, and a command keeps how it was read.

New designs switch autopilot off, so those stored earlier are given the setting that they had.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("games", sa.Column("autopilot_limit", sa.Double(), nullable=True))
    op.add_column("games", sa.Column("read_back", sa.Boolean(), nullable=True))
    op.add_column("commands", sa.Column("read_back", sa.Text(), nullable=True))
    op.add_column("commands", sa.Column("not_understood", sa.Text(), nullable=True))
    op.add_column("commands", sa.Column("hands_over", sa.Boolean(), nullable=True))
    for name, keys in (("studies", ["id"]), ("design_versions", ["study_id", "number"])):
        table = sa.table(name, sa.column("design", sa.JSON()), *map(sa.column, keys))
        for row in op.get_bind().execute(sa.select(table)).all():
            same = (table.c[key] == getattr(row, key) for key in keys)
            design = {**row.design, "autopilot": "allowed"}
            op.get_bind().execute(table.update().where(*same).values(design=design))
