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


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path / 'new' / 'roids.db'}"


def migrated(url):
    with closing(Database(url)) as database:
        migrate(database)
        with database.read() as connection:
            context = MigrationContext.configure(connection)
            return context.get_current_heads(), compare_metadata(context, metadata)


def test_the_migrations_build_the_schema_that_the_code_uses(url):
    assert migrated(url) == ((REVISION,), [])


def test_servers_that_start_at_once_migrate_once(url):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(migrated, [url] * 4)) == [((REVISION,), [])] * 4


def test_a_newer_database_is_refused_and_left_alone(url):
    migrated(url)
    with closing(Database(url)) as database:
        with database.write() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(StartupError, match="newer release"):
            migrate(database)
        with database.read() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


@pytest.mark.parametrize("bad_url", ["nonsense", "sqlite://"])
def test_an_unusable_url_names_its_variable(bad_url):
    with pytest.raises(StartupError, match="ROIDS_DATABASE_URL"):
        Database(bad_url)
