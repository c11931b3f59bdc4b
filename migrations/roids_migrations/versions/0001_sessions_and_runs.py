"""Sessions, runs and idempotency keys."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _position() -> sa.Column[int]:
    return sa.Column(
        "position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True
    )


def _owner(name: str, key: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(32), sa.ForeignKey(key, ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    _create_sessions()
    _create_runs()
    op.create_table(
        "idempotency_keys",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("body_digest", sa.String(64), nullable=False),
        sa.Column("reply", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_index("ix_idempotency_keys_created_at", "idempotency_keys", ["created_at"])


def _create_sessions() -> None:
    op.create_table(
        "sessions",
        _position(),
        sa.Column("id", sa.String(32), nullable=False, unique=True),
        sa.Column("name", sa.Text),
        sa.Column("n_cases", sa.BigInteger, nullable=False),
        sa.Column("population_size", sa.BigInteger, nullable=False),
        sa.Column("first_generation", sa.BigInteger, nullable=False),
        sa.Column("keep_refreshes", sa.BigInteger),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("latest_generation", sa.BigInteger),
        sa.Column("latest_refresh", sa.BigInteger),
        sa.Column("revision", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "refreshes",
        _owner("session_id", "sessions.id"),
        sa.Column("generation", sa.BigInteger, primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("n_rows", sa.BigInteger, nullable=False),
        sa.Column("matrix_id", sa.String(32)),
        sa.Column("excluded", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "matrix_parts",
        _owner("session_id", "sessions.id"),
        sa.Column("matrix_id", sa.String(32), primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "subsets",
        _owner("session_id", "sessions.id"),
        sa.Column("generation", sa.BigInteger, primary_key=True),
        sa.Column("refresh_generation", sa.BigInteger),
        sa.Column("cases", sa.LargeBinary, nullable=False),
    )


def _create_runs() -> None:
    op.create_table(
        "tables",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "datasets",
        _position(),
        sa.Column("id", sa.String(32), nullable=False, unique=True),
        sa.Column("table_id", sa.String(32), sa.ForeignKey("tables.id"), nullable=False),
        sa.Column("description", sa.Text, nullable=False),
    )
    op.create_table(
        "studies",
        _position(),
        sa.Column("id", sa.String(32), nullable=False, unique=True),
        sa.Column("name", sa.Text),
        sa.Column("design", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("last_command", sa.String(16)),
    )
    op.create_index("ix_datasets_table_id", "datasets", ["table_id"])
    op.create_table(
        "runs",
        _position(),
        sa.Column("id", sa.String(32), nullable=False, unique=True),
        sa.Column("name", sa.Text),
        sa.Column("problem", sa.Text),
        sa.Column("dataset_id", sa.String(32)),
        sa.Column("table_id", sa.String(32), sa.ForeignKey("tables.id")),
        sa.Column("study_id", sa.String(32), sa.ForeignKey("studies.id", ondelete="CASCADE")),
        sa.Column("place", sa.Integer),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("generation", sa.BigInteger, nullable=False),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("test_fraction", sa.Double),
        sa.Column("result", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.Column("finished_at", sa.Double),
        sa.Column("last_command", sa.String(16)),
        sa.Column("ready_at", sa.Double),
        sa.Column("lease", sa.BigInteger, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
    )
    op.create_index("ix_runs_ready_at", "runs", ["ready_at"])
    op.create_index("ix_runs_status_position", "runs", ["status", "position"])
    op.create_index("ix_runs_name_position", "runs", ["name", "position"])
    op.create_index("ix_runs_table_id", "runs", ["table_id"])
    op.create_index("ix_runs_study_id_status", "runs", ["study_id", "status"])
    op.create_index("ix_runs_study_id_ready_at", "runs", ["study_id", "ready_at"])
    op.create_table(
        "run_states",
        _owner("run_id", "runs.id"),
        sa.Column("model", sa.Text),
        sa.Column("checkpoint", sa.LargeBinary),
    )
    op.create_table(
        "run_history",
        _owner("run_id", "runs.id"),
        sa.Column("last_generation", sa.BigInteger, primary_key=True),
        sa.Column("records", sa.Text, nullable=False),
    )
