"""Request bodies, and the check of a refusal."""

import io

import httpx
import numpy as np

JSON = {"Content-Type": "application/json"}
NPY = {"Content-Type": "application/x-npy"}


def some_errors(seed: int = 0, n_cases: int = 60, individuals: int = 3) -> np.ndarray:
    return np.random.default_rng(seed).lognormal(size=(individuals, n_cases))


def npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def assert_refused(response: httpx.Response, status: int, code: str, *named: str) -> None:
    """The reply is a short problem with this status and code, and its detail holds `named`."""
    problem = response.json()
    assert (response.status_code, problem.get("code")) == (status, code), problem
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["status"] == status
    assert len(response.content) < 1000
    for words in named:
        assert words in problem["detail"]
