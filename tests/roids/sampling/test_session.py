"""The in-process session, against the stateless call and against a server's session."""

import pickle
import random

import numpy as np
import pytest

import roids
from roids_client import APIError
from tests.support.bodies import some_errors

POPULATION = some_errors(individuals=300)


def test_errors_are_asked_for_once_a_refresh_and_give_the_stateless_subsets():
    session = roids.Session(n_cases=60, population_size=300, first_generation=1, seed=7)
    asked = {}
    for generation in range(1, 35):

        def errors_of(parents, generation=generation):
            asked[generation] = parents
            return POPULATION[parents]

        cases = session.cases(generation, errors_of)
        expected = roids.downsample(POPULATION[asked[max(asked)]], seed=7, generation=generation)
        assert cases == expected.subsets[0].cases
    assert list(asked) == [1, 10, 20, 30]


def test_a_caller_may_reuse_its_buffer_and_change_its_subset():
    buffer = some_errors()
    session = roids.Session(n_cases=60, population_size=9, seed=7)
    session.cases(0, lambda parents: buffer).clear()
    buffer[:] = 0
    restored = pickle.loads(pickle.dumps(session)).rewind(5)
    expected = roids.downsample(some_errors(), seed=7, count=10).subsets
    assert [restored.cases(each) for each in range(10)] == [each.cases for each in expected]


def test_a_drawn_seed_survives_pickling():
    session = roids.Session(n_cases=600, population_size=9, method="rds")
    assert pickle.loads(pickle.dumps(session)).cases(3) == session.cases(3)


def test_keep_refreshes_keeps_a_checkpoint_small():
    errors = some_errors(n_cases=2000, individuals=5)
    session = roids.Session(n_cases=2000, population_size=9, size=5, keep_refreshes=1)
    for generation in range(200):
        session.cases(generation, lambda parents: errors)
    assert len(pickle.dumps(session)) < 2 * errors.nbytes


@pytest.mark.parametrize("n_cases", [255, 256])
def test_the_last_case_keeps_its_number_from_one(n_cases):
    session = roids.Session(n_cases=n_cases, population_size=9, method="rds", rate=1, index_base=1)
    assert sorted(session.cases(np.int64(0))) == list(range(1, n_cases + 1))


@pytest.mark.parametrize(
    ("change", "named"),
    [({"n_cases": 0}, "n_cases"), ({"rat": 0.1}, "rat"), ({"size": 61}, "Lower size")],
)
def test_a_bad_setting_is_refused_by_name(change, named):
    with pytest.raises(roids.InvalidInputError, match=named):
        roids.Session(**{"n_cases": 60, "population_size": 9, **change})


def plain(value):
    if isinstance(value, list):
        return [plain(each) for each in value]
    if not hasattr(value, "__dict__"):
        return value
    return {name: plain(each) for name, each in vars(value).items()}


def outcome(session, call, generation, errors, count):
    """All that a caller can see of one call, and of the session after it."""
    asked = []

    def errors_of(parents):
        asked.append(parents)
        return errors

    try:
        if call == "rewind":
            result = session.rewind(generation) is session
        elif call == "cases":
            result = session.cases(generation, None if errors is None else errors_of)
        else:
            result = session.downsample(generation, errors, count=count)
    except (roids.RoidsError, APIError) as error:
        result = error.code
    return plain(
        [result, asked, session.next_refresh, session.latest_generation, session.case_counts()]
    )


def test_random_calls_have_the_same_outcomes_locally_and_on_a_server(client):
    failing = some_errors(2)
    failing[0, :5] = np.nan
    matrices = [None, None, some_errors(0), some_errors(0), failing, some_errors(3, n_cases=59)]
    refusals = set()
    for seed in range(16):
        draw = random.Random(seed)
        settings = {
            "n_cases": 60,
            "population_size": draw.choice([1, 300]),
            "first_generation": draw.choice([0, 1, 4]),
            "keep_refreshes": draw.choice([None, 1, 2]),
            "refresh_interval": draw.choice([1, 3, 3, 10, 150]),
            "method": ["roids", "ids", "roids", "rds"][seed % 4],
            "index_base": draw.choice([0, 1]),
            "seed": seed,
        }
        local, remote = roids.Session(**settings), client.sessions.create(**settings)
        assert plain(local.settings) == plain(remote.settings)
        generation = 0
        for _ in range(40):
            generation = max(0, generation + draw.choice([-9, -2, 0, 1, 1, 1, 2, 4, 11]))
            call = draw.choices(["cases", "downsample", "rewind"], [5, 4, 1])[0]
            step = (call, generation, draw.choice(matrices), draw.choice([1, 1, 4, 20]))
            expected = outcome(remote, *step)
            assert outcome(local, *step) == expected, (settings, call, generation)
            if isinstance(expected[0], str):
                refusals.add(expected[0])
            if draw.random() < 0.2:
                local = pickle.loads(pickle.dumps(local))
        remote.delete()
    assert refusals == {
        "errors_required",
        "generation_conflict",
        "generation_too_early",
        "history_expired",
        "shape_mismatch",
    }
