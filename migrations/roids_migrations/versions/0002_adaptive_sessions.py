"""Sessions that have strata, that grow, and that learn from every generation."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("growth", sa.Text))
    op.add_column("sessions", sa.Column("strata", sa.Text))
    op.add_column("refreshes", sa.Column("told", sa.Text))
    op.add_column("refreshes", sa.Column("base", sa.BigInteger))
    op.add_column("refreshes", sa.Column("lesson", sa.LargeBinary))
