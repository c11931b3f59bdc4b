import numpy as np
import pytest

import roids


def residuals(n_outliers):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(5, 1000))
    values[:, :n_outliers] += rng.uniform(30, 60, n_outliers)
    return values


@pytest.mark.parametrize("n_outliers", [0, 50, 200])
@pytest.mark.parametrize("transform", ["absolute", "squared"])
def test_auto_excludes_the_outliers_that_there_are(n_outliers, transform):
    reply = roids.downsample(residuals(n_outliers), outlier_rate="auto", transform=transform)
    assert reply.excluded == list(range(n_outliers))
    assert reply.warnings == []


def test_outliers_that_barely_stand_out_count_thrice():
    errors = np.abs(residuals(0))
    errors[:, :10], errors[:, 10:20] = 50 + np.arange(10), 6
    assert len(roids.downsample(errors, transform="absolute").excluded) == 10 + 3 * 10


def test_auto_reads_scores_too():
    scores = 3 - np.abs(residuals(50))
    assert roids.downsample(scores, outlier_rate="auto", direction="maximize").excluded == [
        *range(50)
    ]


def test_auto_leaves_room_for_the_subset():
    reply = roids.downsample(residuals(200), outlier_rate="auto", transform="absolute", rate=0.9)
    assert len(reply.excluded) == 100


@pytest.mark.parametrize("errors", [np.zeros((2, 20)), np.ones((2, 20)), np.eye(20)[:3], [[1.0]]])
def test_auto_finds_no_outliers_among_equal_or_mostly_solved_cases(errors):
    assert roids.downsample(errors, outlier_rate="auto").excluded == []
