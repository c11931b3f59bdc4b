"""The databases that each release wrote."""

import shutil
from contextlib import closing

import pytest
import sqlalchemy as sql
from alembic import command
from alembic.config import Config

from roids_service.store.database import Database
from roids_service.store.datasets import DatasetStore
from roids_service.store.jobs.runs import RunStore
from roids_service.store.migrate import migrate
from tests.releases.kept import assert_as_recorded, kept_files, label
from tests.releases.usage import use_database

pytestmark = pytest.mark.filterwarnings("ignore:Column .* is empty")  # A gap is meant to be there.


@pytest.mark.parametrize("path", kept_files("*.sqlite"), ids=label)
def test_it_opens_whole_and_goes_on_as_in_its_release(tmp_path, path):
    shutil.copy(path, tmp_path / "roids.db")
    assert_as_recorded(path, use_database(path.name, tmp_path))


@pytest.mark.parametrize("path", kept_files("[a-z]*.sqlite"), ids=label)
def test_so_does_its_content_on_postgresql(tmp_path, postgres, path):
    url = postgres.new_database()
    _copy_rows(shutil.copy(path, tmp_path), url)
    assert_as_recorded(path, use_database(path.name, tmp_path, {"ROIDS_DATABASE_URL": url}))


@pytest.mark.parametrize("path", kept_files("all.sqlite"), ids=label)
def test_its_runs_have_the_targets_of_their_data_sets(tmp_path, path):
    with closing(Database(f"sqlite:///{shutil.copy(path, tmp_path)}")) as database:
        migrate(database)
        targets = {each.id: each.target for each in DatasetStore(database).page(100, None).items}
        runs = RunStore(database).page(100, None).items
    assert any(run.target for run in runs)
    assert [run.target for run in runs] == [targets.get(run.dataset_id) for run in runs]


def _copy_rows(file, url):
    """Into the schema of that release, so that the server has the later migrations to make."""
    old = sql.create_engine(f"sqlite:///{file}", poolclass=sql.NullPool)
    new = sql.create_engine(url.replace(":", "+psycopg:", 1), poolclass=sql.NullPool)
    with old.connect() as source, new.begin() as target:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", "roids_migrations:.")
        command.upgrade(config, source.scalar(sql.text("SELECT version_num FROM alembic_version")))
        schema = sql.MetaData()
        schema.reflect(target, only=lambda name, _: name != "alembic_version")
        for table in schema.sorted_tables:
            if rows := source.execute(table.select()).mappings().all():
                target.execute(table.insert(), rows)
            if (serial := table.autoincrement_column) is not None:
                sequence = sql.func.pg_get_serial_sequence(table.name, serial.name)
                target.execute(sql.select(sql.func.setval(sequence, sql.func.max(serial))))
