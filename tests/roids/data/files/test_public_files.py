import numpy as np
import pytest

from roids.data.files import read_table
from tests.roids.data.files.samples import codes
from tests.support.server import SHARED_DATA

pytestmark = pytest.mark.skipif(not SHARED_DATA.exists(), reason="the public data sets are absent")


@pytest.mark.parametrize(
    ("file", "options", "shape", "mean", "warnings"),
    [
        ("sao-paulo-traffic.csv", {}, (135, 17), 10.051852, []),
        ("winequality-white.csv", {}, (4898, 11), 5.877909, []),
        ("Concrete_Data.csv", {}, (1030, 8), 35.817961, []),
        ("ENB2012_data.xlsx", {"target": "y1", "drop": ["Y2"]}, (768, 8), 22.307195, []),
        ("auto-mpg.data", {"target": "1"}, (398, 7), 23.514573, ["text_column", "gaps_filled"]),
        ("Fish.csv", {}, (159, 7), 402.477358, ["index_column", "gaps_filled"]),
    ],
)
def test_files_as_people_saved_them(file, options, shape, mean, warnings):
    read = read_table((SHARED_DATA / "as-saved" / file).read_bytes(), **options)
    assert (read.table.X.shape, codes(read)) == (shape, warnings)
    assert read.table.y.mean() == pytest.approx(mean, abs=1e-6)


@pytest.mark.parametrize("name", ["airfoil", "concrete", "enh", "housing", "redwine", "yacht"])
def test_upstream_files_match_their_clean_copies(name):
    [file] = (SHARED_DATA / "upstream").glob(f"{name}.*")
    table = read_table(file.read_bytes()).table
    expected = np.loadtxt(SHARED_DATA / f"{name}.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(np.column_stack([table.X, table.y]), expected)
