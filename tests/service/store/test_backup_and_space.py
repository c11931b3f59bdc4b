"""Backups under load, and disks that fill up."""

import os
import re
import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import psycopg
import pytest
from sqlalchemy import make_url

from roids_service.cli.main import main
from roids_service.config import sqlite_url
from roids_service.store.database import Database
from roids_service.store.jobs.runs import NewRun, RunStore, Source
from roids_service.store.listing import new_id
from roids_service.store.migrate import migrate
from tests.releases.kept import kept_files
from tests.support.bodies import NPY, assert_refused, npy
from tests.support.ports import free_port
from tests.support.queued import SETTINGS, add_run
from tests.support.server import PATIENCE_SECONDS, Server

MIB = 2**20


def add_large_run(store, megabytes=12):
    source = Source(table_id=new_id(), new_table=os.urandom(megabytes * MIB))
    return store.create(NewRun(None, source, SETTINGS, None), None).id


def test_a_backup_ends_beside_a_busy_writer_and_restores(
    database, database_url, tmp_path, monkeypatch, request
):
    store, copy, is_done = RunStore(database), tmp_path / "copy", threading.Event()
    large = add_large_run(store)
    monkeypatch.setenv("ROIDS_DATABASE_URL", database_url)
    if not database.is_sqlite:
        postgres = request.getfixturevalue("postgres")
        monkeypatch.setenv("PATH", f"{postgres.binaries}{os.pathsep}{os.environ['PATH']}")

    def write():
        while not is_done.is_set():
            add_run(store)

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write)
        try:
            assert main(["backup", str(copy)]) == 0
        finally:
            is_done.set()
        writing.result()
    assert main(["backup", str(copy)]) == 2

    url = sqlite_url(copy)
    if not database.is_sqlite:
        url = postgres.new_database()
        subprocess.run(["pg_restore", "--no-owner", f"--dbname={url}", copy], check=True)
    with closing(Database(url)) as restored:
        migrate(restored)
        assert RunStore(restored).table(large) == store.table(large)
        assert RunStore(restored).get(add_run(RunStore(restored))).status == "queued"


def test_a_backup_from_several_hosts_is_restored_by_another_role(
    postgres, tmp_path, monkeypatch, request
):
    source, target = (make_url(postgres.new_database()) for _ in range(2))
    with psycopg.connect(source.render_as_string(hide_password=False), autocommit=True) as admin:
        for role in ("first", "second"):
            admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'secret'")
        admin.execute(f"ALTER DATABASE {target.database} OWNER TO second")
        admin.execute("GRANT ALL ON SCHEMA public TO first")
        admin.execute("ALTER DEFAULT PRIVILEGES FOR ROLE first GRANT SELECT ON TABLES TO roids")
        admin.execute("COMMENT ON SCHEMA public IS 'Ours'")
    hosts = f"127.0.0.1:{free_port()},127.0.0.1:{postgres.port}"
    url, other = (
        f"postgresql://{role}:secret@{hosts}/{each.database}"
        for role, each in (("first", source), ("second", target))
    )
    with closing(Database(url)) as database:
        migrate(database)
        id = add_run(RunStore(database))
    monkeypatch.setenv("ROIDS_DATABASE_URL", url)
    monkeypatch.setenv("PATH", f"{postgres.binaries}{os.pathsep}{os.environ['PATH']}")
    assert main(["backup", str(tmp_path / "copy.db")]) == 0

    manual = (request.config.rootpath / "docs/operating.md").read_text()
    (documented,) = re.findall(r"^pg_restore .*", manual, re.MULTILINE)
    monkeypatch.setenv("URL", other)
    for restore in (documented, 'pg_restore --no-owner --clean --if-exists -d "$URL" copy.db'):
        subprocess.run(restore, shell=True, check=True, cwd=tmp_path)
    with closing(Database(other)) as restored:
        migrate(restored)
        store = RunStore(restored)
        assert {add_run(store), id} == {run.id for run in store.page(9, None).items}


def test_a_backup_goes_where_a_link_leads_and_replaces_only_files(tmp_path, monkeypatch):
    monkeypatch.setenv("ROIDS_DATA_DIR", str(tmp_path))
    sqlite3.connect(tmp_path / "roids.db").execute("CREATE TABLE kept (x)").connection.close()
    link, copy, loop, pipe = (tmp_path / name for name in ("link", "disk/copy", "loop", "pipe"))
    copy.parent.mkdir()
    copy.write_text("an older copy")
    link.symlink_to("disk/copy")
    assert main(["backup", str(link)]) == 2
    assert main(["backup", "--force", str(link)]) == 0
    assert link.is_symlink()
    assert b"CREATE TABLE kept" in copy.read_bytes()
    loop.symlink_to(loop)
    os.mkfifo(pipe)
    assert [main(["backup", "--force", str(each)]) for each in (loop, pipe)] == [2, 2]
    assert loop.is_symlink()
    assert pipe.is_fifo()


def test_a_backup_neither_invents_a_database_nor_replaces_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ROIDS_DATA_DIR", str(tmp_path))
    assert main(["backup", str(tmp_path / "copy")]) == 1
    assert list(tmp_path.iterdir()) == []
    sqlite3.connect(tmp_path / "roids.db").close()
    assert main(["backup", "--force", str(tmp_path / "roids.db")]) == 1
    assert "the database itself" in capsys.readouterr().err


@pytest.mark.parametrize("earlier", [None, *kept_files("all.sqlite")], ids=["new", "released"])
def test_deleting_shrinks_the_files(tmp_path, earlier):
    file = tmp_path / "roids.db"
    if earlier:
        shutil.copy(earlier, file)
    with closing(Database(sqlite_url(file))) as database:
        migrate(database)
        store = RunStore(database)
        first, second = add_large_run(store), add_large_run(store, 2)
        table = store.table(second)
        store.delete(first)
        assert file.stat().st_size + Path(f"{file}-wal").stat().st_size < 5 * MIB
        assert store.table(second) == table


def test_a_full_disk_is_named_and_deleting_frees_it(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    # A small file system that only the server sees, and that goes with it.
    mount = 'mount -t tmpfs -o size=48m none "$0" && exec "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(disk)]
    if not shutil.which("unshare") or subprocess.run([*launcher, "true"]).returncode:
        pytest.skip("this system does not allow a private mount")
    matrix = npy(np.random.default_rng(0).random((10, 50_000)))
    with (
        Server(tmp_path, environment={"ROIDS_DATA_DIR": str(disk)}, launcher=launcher) as server,
        httpx.Client(base_url=server.url, timeout=PATIENCE_SECONDS) as http,
    ):

        def refresh(id, generation):
            path = f"/sessions/{id}/downsample?generation={generation}"
            return http.post(path, content=matrix, headers=NPY)

        shape = {"n_cases": 50_000, "population_size": 1000, "size": 2}
        first, second = (http.post("/sessions", json=shape).json()["id"] for _ in range(2))
        replies = [refresh(first if at < 5 else second, at) for at in range(14)]
        assert_refused(replies[-1], 503, "disk_full", "disk")
        upload = {"file": b"a,b\n" + b"".join(b"%d,1.5\n" % row for row in range(400_000))}
        assert_refused(http.post("/datasets", files=upload), 503, "disk_full")
        assert http.delete(f"/sessions/{first}").status_code == 204
        assert shutil.disk_usage(f"/proc/{server.pid}/root{disk}").free > 15 * MIB
        assert refresh(second, 20).status_code == 200
    assert "disk is full" in server.log
    assert "Traceback" not in server.log
