from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from roids_service.errors import StartupError
from roids_service.store.database import Database
from roids_service.store.migrate import migrate
from roids_service.store.schema import REVISION, metadata


def migrated(url):
    with closing(Database(url)) as database:
        migrate(database)
        with database.read() as connection:
            context = MigrationContext.configure(connection)
            return context.get_current_heads(), compare_metadata(context, metadata)


def test_the_migrations_build_the_schema_that_the_code_uses(database_url):
    assert migrated(database_url) == ((REVISION,), [])


def test_servers_that_start_at_once_migrate_once(database_url):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(migrated, [database_url] * 4)) == [((REVISION,), [])] * 4


def test_a_newer_database_is_refused_and_left_alone(database_url):
    migrated(database_url)
    with closing(Database(database_url)) as database:
        with database.write() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(StartupError, match="newer release"):
            migrate(database)
        with database.read() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


@pytest.mark.parametrize("bad_url", ["nonsense", "sqlite://", "mysql://127.0.0.1/roids"])
def test_an_unusable_url_names_its_variable(bad_url):
    with pytest.raises(StartupError, match="ROIDS_DATABASE_URL"):
        Database(bad_url)


def test_a_wrong_password_stops_the_start_and_is_not_shown(postgres):
    url = postgres.new_database().replace(postgres.password, "mistyped")
    with closing(Database(url)) as database, pytest.raises(StartupError) as caught:
        migrate(database)
    assert "password authentication failed" in str(caught.value)
    assert "mistyped" not in str(caught.value)
