"""A session's refreshes become a log of updates, in which a generation can stand several times."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    owner = sa.ForeignKey("sessions.id", ondelete="CASCADE")
    op.create_table(
        "updates",
        sa.Column("session_id", sa.String(32), owner, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("generation", sa.BigInteger, nullable=False),
        sa.Column("since", sa.BigInteger, nullable=False),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("base", sa.BigInteger, nullable=False),
        sa.Column("refreshed_at", sa.BigInteger),
        sa.Column("told_up_to", sa.BigInteger),
        sa.Column("receipt", sa.Text),
        sa.Column("excluded", sa.LargeBinary, nullable=False),
        sa.Column("n_rows", sa.BigInteger, nullable=False),
        sa.Column("matrix_id", sa.String(32)),
        sa.Column("state", sa.LargeBinary),
    )
    op.execute(
        """INSERT INTO updates SELECT
            session_id, generation, generation,
            CASE WHEN told IS NULL THEN generation ELSE generation + 1 END,
            digest, COALESCE(base, generation),
            CASE WHEN told IS NULL THEN generation END,
            CASE WHEN told IS NOT NULL THEN generation END,
            told, excluded, n_rows, matrix_id, lesson
        FROM refreshes"""
    )
    op.create_index(
        "ix_updates_session_id_since_number", "updates", ["session_id", "since", "number"]
    )
    op.drop_table("refreshes")
    op.alter_column("subsets", "refresh_generation", new_column_name="base")
