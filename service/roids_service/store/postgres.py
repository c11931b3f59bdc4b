"""Connecting to PostgreSQL."""

from importlib.util import find_spec
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from roids_service.errors import StartupError

_CONNECTIONS = 8
# A host that vanishes closes no connection. The URL's own parameters override these.
_PATIENCE = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}


def engines(url: URL) -> tuple[Engine, Engine]:
    """For writing, and for reading."""
    if find_spec("psycopg") is None:
        raise StartupError(
            "ROIDS_DATABASE_URL names PostgreSQL, whose driver is missing. Install roids with "
            "its extra: pip install '.[postgres]'."
        )
    url = url.set(drivername="postgresql+psycopg", query={**_PATIENCE, **url.query})
    pool = {"pool_pre_ping": True, "pool_size": _CONNECTIONS, "max_overflow": 0}
    writers = create_engine(url, isolation_level="READ COMMITTED", **pool)
    event.listen(writers, "connect", _configure_writer)
    event.listen(writers, "handle_error", _as_outage)
    return writers, create_engine(url, isolation_level="AUTOCOMMIT", **pool)


def _as_outage(context: ExceptionContext) -> OperationalError | None:
    """The driver does not count a transaction that timed out among the lost connections."""
    if context.is_disconnect and not context.is_pre_ping:
        return OperationalError(None, None, context.original_exception)
    return None


def _configure_writer(connection: Any, _record: Any) -> None:
    # A server that freezes in a transaction would otherwise keep its runs locked for ever.
    connection.execute("SET idle_in_transaction_session_timeout = '60s'")
    connection.commit()
