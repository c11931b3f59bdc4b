"""The databases that this and earlier releases wrote."""

import shutil

import numpy as np
import pytest

import roids
from roids_client import Client
from roids_service.store.schema import REVISION
from tests.service.databases.write import ERRORS, FOLDER, GENERATIONS
from tests.support.server import PATIENCE_SECONDS, Server


def test_a_database_of_the_current_schema_is_kept():
    assert (FOLDER / f"{REVISION}.sqlite").exists(), "run python -m tests.service.databases.write"


@pytest.mark.parametrize("kept", sorted(FOLDER.glob("*.sqlite")), ids=lambda path: path.stem)
def test_its_runs_study_and_session_go_on_as_they_would_have(tmp_path, kept):
    shutil.copy(kept, tmp_path / "roids.db")
    with Server(tmp_path, slots=1) as server, Client(server.url) as client:
        [finished], [paused] = (client.runs.list(name=name) for name in ("finished", "paused"))
        assert (paused.status, paused.generation) == ("paused", GENERATIONS // 2)
        assert paused.resume().wait(PATIENCE_SECONDS).result.formula == finished.result.formula
        assert paused.history() == finished.history()
        assert paused.case_counts() == finished.case_counts()
        assert np.isfinite(finished.predict(np.ones((1, 5)))).all()

        [study], [dataset] = client.studies.list(), client.datasets.list()
        assert (study.status, dataset.features) == ("paused", ["x"])
        assert study.resume().wait(PATIENCE_SECONDS).tables.medians[0].median < 1e-3

        [session] = client.sessions.list()
        assert session.case_counts().generations == 4
        expected = roids.downsample(ERRORS, seed=7, count=10).subsets
        assert [session.cases(each) for each in range(10)] == [each.cases for each in expected]
