"""The pickles and models that users of each release have saved."""

import pytest

from tests.releases.kept import assert_as_recorded, kept_files, label
from tests.releases.usage import use_file

pytestmark = pytest.mark.filterwarnings("ignore:Column .* is empty")  # A gap is meant to be there.


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("path", kept_files("*.pickle") + kept_files("*.json"), ids=label)
def test_it_opens_and_goes_on_as_in_its_release(path):
    assert_as_recorded(path, use_file(path))
