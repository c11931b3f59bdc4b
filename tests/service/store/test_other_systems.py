"""Databases and machines that are not like a developer's."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url
from sqlalchemy.exc import OperationalError

import roids_service
from roids_service.api.replies.problems import outage_reply
from roids_service.config import Config
from roids_service.errors import StartupError
from roids_service.store.database import OUTAGES, Database, explained, parsed_url
from roids_service.store.database.postgres import libpq_parameters
from roids_service.store.jobs.runs import RunStore
from roids_service.store.migrate import migrate
from tests.support.ports import free_port
from tests.support.queued import add_run


@pytest.mark.parametrize("name", ["a%20b", "what?", "a b#c", "é@:&="])
def test_the_database_lands_in_the_data_directory_whatever_its_name(tmp_path, monkeypatch, name):
    monkeypatch.setenv("ROIDS_DATA_DIR", str(tmp_path / name))
    with closing(Database(Config.from_environment().database_url)) as database:
        migrate(database)
    assert list(tmp_path.rglob("*.db")) == [tmp_path / name / "roids.db"]
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_no_statement_needs_the_returning_that_rhel_9s_sqlite_lacks():
    sources = Path(roids_service.__file__).parent.rglob("*.py")
    assert not [path for path in sources if re.search(r"\.returning\(", path.read_text())]


def test_too_old_a_sqlite_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    with pytest.raises(StartupError, match=r"3\.24 or newer"):
        Database(f"sqlite:///{tmp_path}/roids.db")


def test_postgresql_in_sql_ascii_keeps_any_name(postgres):
    with closing(Database(postgres.new_database(encoding="SQL_ASCII"))) as database:
        migrate(database)
        store = RunStore(database)
        id = store.rename(add_run(store), "ΔT 温度").id
        assert [(run.id, run.name) for run in store.page(9, None).items] == [(id, "ΔT 温度")]


def test_postgresql_in_latin1_is_refused_at_the_start(postgres):
    with (
        closing(Database(postgres.new_database(encoding="LATIN1"))) as database,
        pytest.raises(StartupError, match="encoding LATIN1"),
    ):
        migrate(database)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ada:a,b%40c@one:5432,two:5433/name?sslmode=require",
        "postgres://one,two/name",
        "postgresql://ada@[::1]:5433,two",
        "postgresql://%2Frun%2FSockets,two:5433/name",
        "postgresql://ada:a,b@one:5432/name",
    ],
)
def test_a_url_with_several_hosts_is_read_as_postgresql_reads_it(url):
    ours = libpq_parameters(parsed_url(url))
    for name, value in psycopg.conninfo.conninfo_to_dict(url).items():
        assert str(ours[name]) == value
    assert ours.get("target_session_attrs") == ("read-write" if "," in ours["host"] else None)


def test_a_demoted_postgresql_is_an_outage_until_there_is_a_primary_again(postgres):
    url = make_url(postgres.new_database())
    hosts = [f"127.0.0.1:{port}" for port in (free_port(), postgres.port)]
    both = f"postgresql://roids:{url.password}@/{url.database}?host={hosts[0]}&host={hosts[1]}"
    admin = url.set(database="postgres").render_as_string(hide_password=False)
    setting = f"ALTER DATABASE {url.database} SET default_transaction_read_only = "
    with closing(Database(both)) as database, psycopg.connect(admin, autocommit=True) as operator:
        migrate(database)
        store = RunStore(database)
        operator.execute(setting + "on")
        with database.write() as connection:  # As a reloaded configuration would.
            connection.exec_driver_sql("SET default_transaction_read_only = on")
        for _ in range(2):  # On the open connection, and on a new one.
            with pytest.raises(OUTAGES) as caught:
                add_run(store)
            assert "read-only" in explained(caught.value)[1]
        with closing(Database(both)) as other, pytest.raises(StartupError, match="read-only"):
            migrate(other)
        operator.execute(setting + "off")
        assert store.get(add_run(store)).status == "queued"


def test_a_request_that_offers_http2_keeps_its_body(http):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "HTTP2-Settings": "", "Upgrade": "h2c"}
    for _ in range(2):
        assert http.post("/downsample", json={"errors": [[1, 2]]}, headers=offer).status_code == 200


def test_an_outage_gives_a_browsers_event_source_a_stream_to_repeat():
    outage = OperationalError(None, None, Exception("connection refused"))
    from_an_sdk = {"accept": "text/event-stream"}
    assert outage_reply(outage, from_an_sdk).status_code == 503
    reply = outage_reply(outage, from_an_sdk | {"cache-control": "no-cache"})
    assert (reply.status_code, reply.media_type) == (200, "text/event-stream")
