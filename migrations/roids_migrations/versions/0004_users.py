"""Everything has an owner. What is stored already goes to the shared keys, whose name is empty."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for table in ("sessions", "datasets", "studies", "runs"):
        op.add_column(table, sa.Column("owner", sa.Text, nullable=False, server_default=""))
        op.create_index(f"ix_{table}_owner_position", table, ["owner", "position"])
    op.add_column(
        "runs", sa.Column("is_slow", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_index("ix_runs_owner_ready_at", "runs", ["owner", "ready_at"])
    op.create_table(
        "sign_outs",
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_outs"),
    )
