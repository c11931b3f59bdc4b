import os
from contextlib import closing

import pytest

from roids_service.store.database import Database
from roids_service.store.migrate import migrate
from tests.support.postgres import Postgres, find_binaries


@pytest.fixture(scope="session")
def postgres():
    binaries = find_binaries()
    if binaries is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("PostgreSQL is not installed: pg_ctl is not on PATH or in /usr/lib/postgresql")
    with Postgres(binaries) as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path / 'new' / 'roids.db'}"


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as opened:
        migrate(opened)
        yield opened
