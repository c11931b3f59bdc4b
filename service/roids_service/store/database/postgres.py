"""Connecting to PostgreSQL."""

import re
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import OperationalError

from roids_service.errors import StartupError

_CONNECTIONS = 8
_SEVERAL_HOSTS = re.compile(r"(postgres[\w+]*://(?:[^@]*@)?+)([^/?@]*,[^/?@]*)(/[^?]*)?(?:\?(.*))?")
_READ_ONLY_TRANSACTION = "25006"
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
    url = _completed(url)
    options = {"pool_pre_ping": True, "pool_size": _CONNECTIONS, "max_overflow": 0}
    writers = create_engine(_primary(url), isolation_level="READ COMMITTED", **options)
    readers = create_engine(url, isolation_level="AUTOCOMMIT", **options)
    event.listen(writers, "connect", _configure_writer)
    event.listen(writers, "handle_error", _as_outage)
    return writers, readers


def with_hosts_in_query(url: str) -> str:
    """SQLAlchemy does not read PostgreSQL's own form, `//a:5432,b:5432/name`. Raises ValueError."""
    if (parts := _SEVERAL_HOSTS.fullmatch(url)) is None:
        return url
    start, hosts, path, query = parts.groups("")
    places = [urlsplit(f"//{host}") for host in hosts.split(",")]
    moved = {
        "host": ",".join(unquote(place.hostname or "") for place in places),
        "port": ",".join(str(place.port or "") for place in places),
    }
    return f"{start}{path or '/'}?{urlencode(moved)}&{query}"


def libpq_parameters(url: URL) -> dict[str, Any]:
    return _parameters(_completed(url))


def check_encoding(connection: Connection) -> None:
    """SQL_ASCII keeps bytes as they come, so it holds UTF-8 too. Raises StartupError."""
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise StartupError(
            f"The database has the encoding {encoding}, which can't hold every name. Use one made "
            "with `createdb --encoding=UTF8 --template=template0`; pg_dump and pg_restore move "
            "what is stored."
        )


def _completed(url: URL) -> URL:
    if find_spec("psycopg") is None:
        raise StartupError(
            "ROIDS_DATABASE_URL names PostgreSQL, whose driver is missing. Install roids with "
            "its extra: pip install '.[postgres]'."
        )
    query = {**_PATIENCE, **url.query, "client_encoding": "utf8"}
    url = url.set(drivername="postgresql+psycopg", query=query)
    # Of several hosts, only the primary has all that was written.
    return _primary(url) if "," in _parameters(url).get("host", "") else url


def _primary(url: URL) -> URL:
    return url.set(query={"target_session_attrs": "read-write", **url.query})


def _parameters(url: URL) -> dict[str, Any]:
    _, parameters = url.get_dialect()().create_connect_args(url)
    return dict(parameters)


def _as_outage(context: ExceptionContext) -> OperationalError | None:
    """The driver counts neither a timed-out transaction nor a demoted server as a lost one."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY_TRANSACTION:
        context.is_disconnect = True  # The next connection looks for the primary again.
    if context.is_disconnect and not context.is_pre_ping:
        return OperationalError(None, None, context.original_exception)
    return None


def _configure_writer(connection: Any, _record: Any) -> None:
    # A server that freezes in a transaction would otherwise keep its runs locked for ever.
    connection.execute("SET idle_in_transaction_session_timeout = '60s'")
    connection.commit()
