import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roids
from tests.roids.sampling import naive

METRICS = ["euclidean", "manhattan", "hamming"]

pytestmark = pytest.mark.usefixtures("either_traversal")


def assert_equals_naive(errors, **options):
    reply = roids.downsample(errors, **{"outlier_rate": 0.05, **options})
    assert (reply.subsets[0].cases, reply.excluded) == naive.downsample(errors, **options)


def test_the_oracles_bit_stream_is_splitmix64():
    # The outputs for state 1234567 that implementations of SplitMix64 are commonly checked by.
    assert list(itertools.islice(naive.splitmix(1234567), 3)) == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


@st.composite
def calls(draw):
    transform = draw(st.sampled_from(["none", "absolute", "squared"]))
    direction = draw(st.sampled_from(["minimize", "maximize"]))
    lowest = 0 if (transform, direction) == ("none", "minimize") else -100
    value = st.one_of(
        st.integers(max(lowest, -2), 3).map(float),
        st.floats(lowest, 100).map(lambda x: round(x, 6)),
        st.sampled_from([None, float("nan"), float("inf"), -float("inf")]),
    )
    n_cases = draw(st.integers(1, 45))
    row = st.lists(value, min_size=n_cases, max_size=n_cases)
    return draw(st.lists(row, min_size=1, max_size=4)), {
        "size": draw(st.integers(1, (n_cases + 1) // 2)),
        "seed": draw(st.integers(0, 2**53 - 1) | st.text(min_size=1, max_size=5)),
        "generation": draw(st.integers(0, 1000)),
        "method": draw(st.sampled_from(["roids", "roids", "ids", "rds"])),
        "outlier_rate": draw(st.sampled_from([0.0, 0.05, 0.29, 0.5])),
        "metric": draw(st.sampled_from(METRICS)),
        "solved_threshold": draw(st.sampled_from([0.0, 1.0])),
        "transform": transform,
        "direction": direction,
        "failure_threshold": draw(st.sampled_from([None, 2.0, 50.0])),
    }


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(calls())
def test_any_call_equals_the_naive_definition(call):
    errors, options = call
    assert_equals_naive(errors, **options)


SHAPES = {
    "uniform": lambda rng, shape: rng.random(shape),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape) ** 2,
    "a coarse grid": lambda rng, shape: rng.integers(0, 3, shape) / 10,
    "on a line": lambda rng, shape: np.outer(rng.random(shape[0]), np.arange(shape[1])),
    "all equal": lambda rng, shape: np.ones(shape),
}


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize(
    ("n_individuals", "n_cases", "size"), [(1, 257, 245), (3, 2400, 90), (40, 300, 45)]
)
def test_pruned_traversal_equals_the_naive_one(metric, kind, n_individuals, n_cases, size):
    errors = SHAPES[kind](np.random.default_rng(n_cases), (n_individuals, n_cases))
    assert_equals_naive(errors.tolist(), size=size, seed=3, metric=metric, solved_threshold=0.1)


@pytest.mark.parametrize("kind", SHAPES)
def test_a_deep_index_equals_a_plain_numpy_loop(kind):
    errors = SHAPES[kind](np.random.default_rng(0), (4, 20_000))
    order = np.array(naive.random_order("cases", 1, 5, 20_000))
    points, gaps, picks = errors[:, order], np.full(20_000, np.inf), []
    for _ in range(1500):
        pick = gaps.argmax()
        picks.append(order[pick])
        gaps = np.minimum(gaps, sum((row - row[pick]) ** 2 for row in points))
        gaps[pick] = -1
    reply = roids.downsample(errors, method="ids", size=1500, seed=1, generation=5)
    assert reply.subsets[0].cases == picks
