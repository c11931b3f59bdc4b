"""Bringing a database up to this release's schema."""

from sqlalchemy import Connection, func, inspect, select, text
from sqlalchemy.exc import DBAPIError

from roids_service.errors import StartupError
from roids_service.store.database import Database, cause_of
from roids_service.store.database.postgres import check_encoding
from roids_service.store.schema import REVISION

SCRIPT_LOCATION = "roids_migrations:."
_ADVISORY_LOCK = int.from_bytes(b"roids")


def migrate(database: Database) -> None:
    """Of several servers that start at once, one migrates. A newer database is left untouched."""
    try:
        with database.starting(), database.write() as connection:
            if not database.is_sqlite:
                check_encoding(connection)
                connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            revision = _revision(connection)
            if revision != REVISION:
                _upgrade(connection, revision)
    except DBAPIError as error:
        raise StartupError(
            f"The database {database.url.set(query={})} can't be used: {cause_of(error)}. "
            "Check ROIDS_DATA_DIR and ROIDS_DATABASE_URL."
        ) from error


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _upgrade(connection: Connection, revision: str | None) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", SCRIPT_LOCATION)
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if revision is not None and revision not in known:
        raise StartupError(
            f"The database has schema {revision}, from a newer release; this one knows schemas up "
            f"to {REVISION}. Upgrade roids, or use another database."
        )
    command.upgrade(config, "head")
