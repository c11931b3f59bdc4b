"""The tables. Times are seconds since the epoch, and JSON is stored as text.

Blobs have tables of their own, so that listing sessions and runs reads none of them.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    false,
)

from roids_service.users import current_user

# The latest migration. Knowing it here spares most starts the import of Alembic.
REVISION = "0007"

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _position() -> Column[int]:
    """The order of creation, which lists follow. SQLite numbers only an INTEGER key by itself."""
    return Column("position", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _user() -> tuple[Column[str], Index]:
    """A new row belongs to the user whose call made it."""
    owner = Column("owner", Text, nullable=False, default=current_user, server_default="")
    return owner, Index(None, "owner", "position")


def _owner(name: str, key: str) -> Column[str]:
    return Column(name, String(32), ForeignKey(key, ondelete="CASCADE"), primary_key=True)


sessions = Table(
    "sessions",
    metadata,
    _position(),
    *_user(),
    Column("id", String(32), nullable=False, unique=True),
    Column("name", Text),
    Column("n_cases", BigInteger, nullable=False),
    Column("population_size", BigInteger, nullable=False),  # 0 if it was not given.
    Column("first_generation", BigInteger, nullable=False),
    Column("keep_refreshes", BigInteger),
    Column("settings", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("latest_generation", BigInteger),
    Column("latest_refresh", BigInteger),
    # Raised by each change, to refuse a write that was planned before it.
    Column("revision", BigInteger, nullable=False),
    Column("growth", Text),  # When cases were added, and a digest of the next two.
    Column("strata", Text),  # A label for each case, added ones too.
    Column("costs", Text),  # Likewise.
)

# A session's log. An update outlives its state, because the per-case counts need its exclusions.
updates = Table(
    "updates",
    metadata,
    _owner("session_id", "sessions.id"),
    Column("number", BigInteger, primary_key=True),
    Column("generation", BigInteger, nullable=False),
    Column("since", BigInteger, nullable=False),
    Column("digest", String(64), nullable=False),
    Column("base", BigInteger, nullable=False),
    Column("refreshed_at", BigInteger),
    Column("told_up_to", BigInteger),
    Column("receipt", Text),
    Column("excluded", LargeBinary, nullable=False),
    # A refresh has a matrix, and any other update an .npz file, until keep_refreshes drops it.
    Column("n_rows", BigInteger, nullable=False),
    Column("matrix_id", String(32)),
    Column("state", LargeBinary),
    Index(None, "session_id", "since", "number"),
)

matrix_parts = Table(
    "matrix_parts",
    metadata,
    _owner("session_id", "sessions.id"),
    Column("matrix_id", String(32), primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

subsets = Table(
    "subsets",
    metadata,
    _owner("session_id", "sessions.id"),
    Column("generation", BigInteger, primary_key=True),
    Column("base", BigInteger),  # The update that lists what was excluded from it.
    Column("cases", LargeBinary, nullable=False),
    Column("weights", LargeBinary),  # In proportion, unless they are equal.
    Column("is_offer", Boolean, nullable=False, server_default=false()),
)

tables = Table(
    "tables",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

datasets = Table(
    "datasets",
    metadata,
    _position(),
    *_user(),
    Column("id", String(32), nullable=False, unique=True),
    Column("table_id", String(32), ForeignKey("tables.id"), nullable=False, index=True),
    Column("description", Text, nullable=False),
)

studies = Table(
    "studies",
    metadata,
    _position(),
    *_user(),
    Column("id", String(32), nullable=False, unique=True),
    Column("name", Text),
    Column("design", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("last_command", String(16)),
)

runs = Table(
    "runs",
    metadata,
    _position(),
    *_user(),
    Column("id", String(32), nullable=False, unique=True),
    Column("name", Text),
    Column("problem", Text),
    Column("dataset_id", String(32)),
    Column("target", Text),  # Its name in the data set.
    # Null for a synthetic problem, whose table follows from the seed.
    Column("table_id", String(32), ForeignKey("tables.id"), index=True),
    Column("study_id", String(32), ForeignKey("studies.id", ondelete="CASCADE")),
    Column("origin_id", String(32)),  # The run that it extends, which may be deleted since.
    Column("place", Integer),  # In its study's design.
    Column("status", String(16), nullable=False),
    Column("generation", BigInteger, nullable=False),
    Column("settings", Text, nullable=False),
    Column("test_fraction", Double),
    Column("result", Text),
    Column("error", Text),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("last_command", String(16)),
    # When a slot may take the run: since it was queued, or once its lease ends. Otherwise null.
    Column("ready_at", Double, index=True),
    # The fencing token: raised by each claim, so that only the latest holder can write.
    Column("lease", BigInteger, nullable=False),
    # Claims since the last one that ended in good order.
    Column("attempts", Integer, nullable=False),
    # Whether its latest slice went on far past its time, as when one generation takes minutes.
    Column("is_slow", Boolean, nullable=False, server_default=false()),
    Index(None, "owner", "ready_at"),
    Index(None, "status", "position"),
    Index(None, "name", "position"),
    Index(None, "study_id", "status"),
    Index(None, "study_id", "ready_at"),
)

run_states = Table(
    "run_states",
    metadata,
    _owner("run_id", "runs.id"),
    Column("model", Text),
    Column("checkpoint", LargeBinary),
)

# One row per slice.
run_history = Table(
    "run_history",
    metadata,
    _owner("run_id", "runs.id"),
    Column("last_generation", BigInteger, primary_key=True),
    Column("records", Text, nullable=False),
)

sign_outs = Table(
    "sign_outs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("expires_at", Double, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("body_digest", String(64), nullable=False),
    Column("reply", Text, nullable=False),
    Column("created_at", Double, nullable=False, index=True),
)
