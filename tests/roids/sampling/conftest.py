from unittest import mock

import pytest

from roids.sampling import acceleration


@pytest.fixture(scope="module", params=["compiled", "NumPy alone"])
def either_traversal(request):
    series = acceleration.NUMBA_SERIES if request.param == "compiled" else "another"
    with mock.patch.object(acceleration, "NUMBA_SERIES", series):
        acceleration.has_kernels.cache_clear()
        assert acceleration.has_kernels() == (request.param == "compiled")
        yield
    acceleration.has_kernels.cache_clear()
