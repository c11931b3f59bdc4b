import numpy as np
import pytest

from roids.data.files import read_features
from roids.errors import InvalidInputError
from tests.roids.data.files.samples import codes


def test_columns_are_matched_by_name_and_the_others_ignored():
    read = read_features(b"note,LOAD,speed\nfine,2,1\n", ["speed", "load"])
    assert (read.X.tolist(), read.file_rows.tolist(), read.warnings) == ([[1, 2]], [2], ())


def test_a_row_with_a_gap_keeps_its_place():
    read = read_features(b"a,b,y\n1,2,\n\n3,,9\nNA,NA,NA\n5,6,\n", ["a", "b"])
    np.testing.assert_array_equal(read.X, [[1, 2], [np.nan] * 2, [np.nan] * 2, [5, 6]])
    assert read.file_rows.tolist() == [2, 4, 5, 6]
    assert codes(read) == ["missing_values"]


def test_a_file_may_have_one_column():
    assert read_features(b"air speed\n1.5\n2\n", ["air speed"]).X.tolist() == [[1.5], [2]]


@pytest.mark.parametrize(
    ("names", "code"),
    [(["c"], "unknown_column"), (["a", "A"], "unknown_column"), (["b"], "not_a_number")],
)
def test_a_needed_column_must_be_there_and_hold_numbers(names, code):
    with pytest.raises(InvalidInputError) as caught:
        read_features(b"a,b\n1,x\n2,y\n", names)
    assert caught.value.code == code
