from contextlib import closing

import pytest

from roids_service.store.database import Database
from roids_service.store.migrate import migrate


@pytest.fixture
def database(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'roids.db'}")) as opened:
        migrate(opened)
        yield opened
