import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from roids.data.table import Table
from roids.search.checkpoint import CaseCounts
from roids.study.analysis.inclusion import Inclusion, inclusion_of
from roids.study.analysis.results import StudyResults, Trial
from roids.study.analysis.statistics import summarize
from roids.study.output.embedding import can_embed, embedded
from roids.study.report import report_page, section_of


def test_a_rows_share_counts_only_the_runs_that_trained_on_it():
    table = Table.from_arrays(np.ones((10, 1)), np.arange(10))
    runs = [
        CaseCounts(10, np.array([0, 1]), np.array([10, 2]), np.zeros(2)),
        CaseCounts(10, np.array([1, 2]), np.array([4, 0]), np.zeros(2)),
    ]
    shares = inclusion_of(table, {"ids": runs}).shares["ids"]
    np.testing.assert_array_equal(shares, [1, 0.3, 0] + [np.nan] * 7)


def test_without_umap_the_report_says_what_is_missing_and_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    inclusion = {"yacht": Inclusion(np.eye(10), np.zeros(10), {"ids": np.zeros(10)}, 1)}
    trial = Trial("yacht", "ids", 0, 0, "id", "failed")
    study = StudyResults("name", ["yacht"], ["ids"], 2, [trial], inclusion)
    page = report_page("name", [section_of(study, summarize(study))])
    for words in ("The maps of yacht are missing", ".[umap]", "1 of its 2", "failed", "Gerritsma"):
        assert words in page


def test_the_map_keeps_clusters_apart_whatever_the_units(monkeypatch):
    if not can_embed():
        pytest.skip("umap-learn is not installed")
    X = np.random.default_rng(0).normal(size=(60, 3)) + np.repeat([0, 20], 30)[:, None]
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # UMAP would compile for minutes.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        points = process.submit(
            embedded, Inclusion(X * [1e200, 1, 0], np.zeros(60), {}, 1)
        ).result()
    centres = points.reshape(2, 30, 2).mean(axis=1)
    nearest = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
    assert nearest.tolist() == [0] * 30 + [1] * 30
