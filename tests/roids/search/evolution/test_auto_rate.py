import numpy as np
import pytest

from roids.search.paper.search import count_with_margin
from tests.roids.search.runs import finish, prepare

Y = np.linspace(-1.6, 1.6, 100)  # Its spread, going by the deciles, is 1.


@pytest.mark.parametrize(
    ("usual_error", "n_outliers", "expected"), [(0.01, 5, 5), (0.3, 5, 15), (0.3, 0, 0), (2, 0, 0)]
)
def test_the_margin_is_only_for_a_poor_formula_that_shows_outliers(
    usual_error, n_outliers, expected
):
    misses = np.full(100, usual_error, float)
    misses[:n_outliers] = 4
    assert count_with_margin(misses, Y) == expected


@pytest.mark.parametrize("preset", ["paper", "robust"])
def test_auto_excludes_cases_only_where_there_are_outliers(preset):
    clean, dirty = (
        finish(problem, 2, preset=preset, sampling={"outlier_rate": "auto"}).result.n_excluded
        for problem in ("nguyen6-even", "nguyen6-even-outliers")
    )
    assert clean == 0
    data, _ = prepare("nguyen6-even-outliers", 2)
    shifts = np.abs(data.table.y - prepare("nguyen6-even", 2)[0].table.y)[data.train]
    assert 0 < (shifts > 1).sum() <= dirty <= 3 * (shifts > 0).sum()
